"""What every plot shares."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from fastclust._extras import require
from fastclust._types import Array

INK, ACCENT, GREY = "#2b5d8a", "#c8442f", "#999999"
_LONGEST_NAME = 24
_MOST_IN_LEGEND = 20
# Users' text must not be read as mathematics or TeX.
AS_TEXT = {"parse_math": False, "usetex": False}


def axes(ax: Any, size: tuple[float, float] | None = None) -> Any:
    """The given Axes, or those of a new figure, perhaps of this size in inches."""
    if ax is None:
        ax = require("matplotlib.pyplot", "plot").subplots(layout="constrained", figsize=size)[1]
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def inches(count: int, each: float = 0.16, least: float = 4.0) -> float:
    """The room for so many labelled ticks, up to a page."""
    return float(np.clip(1.5 + each * count, least, 11))


def colours(names: Sequence[Any], given: Any = None) -> list[Any]:
    """An RGBA colour for each name. `given` is a list, a dict by name, or a colormap."""
    matplotlib = require("matplotlib", "plot")
    count = len(names)
    if isinstance(given, Mapping):
        given = [given.get(name, GREY) for name in names]
    elif given is None:
        pairs = matplotlib.colormaps["tab20"].colors
        given = pairs[::2] + pairs[1::2]
    elif (isinstance(given, str) and given in matplotlib.colormaps) or callable(given):
        palette = matplotlib.colormaps.get_cmap(given)
        given = palette(np.arange(palette.N) if palette.N <= 20 else np.linspace(0, 1, count))
    palette = require("matplotlib.colors", "plot").to_rgba_array(given)
    return [tuple(palette[index % len(palette)]) for index in range(count)]


def shortened(name: Any) -> str:
    text = str(name)
    return text if len(text) <= _LONGEST_NAME else f"{text[: _LONGEST_NAME - 1]}…"


def name_ticks(axis: Any, positions: Any, names: Any, span: float, **style: Any) -> None:
    """Label rising positions on an axis of this span, skipping those that would overlap."""
    frame = axis.axes.get_window_extent()
    length = (frame.width if axis.axis_name == "x" else frame.height) * 72 / axis.figure.dpi
    size = 9 if len(positions) <= 20 else 7
    room = span * size * (1.5 if style.get("rotation") == 45 else 1.1) / length
    kept: list[int] = []
    for index, position in enumerate(positions):
        if not kept or position - positions[kept[-1]] >= room:
            kept.append(index)
    texts = [shortened(names[index]) for index in kept]
    axis.set_ticks([positions[index] for index in kept], texts, fontsize=size, **AS_TEXT, **style)


def legend_beside(ax: Any, marks: Sequence[Any], names: Sequence[Any], title: str) -> None:
    texts = list(map(shortened, names[:_MOST_IN_LEGEND]))
    if len(names) > len(texts):
        title = f"{title}: {len(texts)} of {len(names)}"
    place = {"loc": "upper left", "bbox_to_anchor": (1, 1), "frameon": False}
    legend = ax.legend(marks[: len(texts)], [" "] * len(texts), title=title, fontsize=8, **place)
    # Set afterwards, since a legend drops names that start with an underscore.
    for entry, text in zip(legend.get_texts(), texts, strict=True):
        entry.set(text=text, **AS_TEXT)


def dot(colour: Any, size: float = 6) -> Any:
    """A mark for a legend."""
    line = require("matplotlib.lines", "plot").Line2D
    return line([], [], color=colour, marker="o", markersize=size, linestyle="")


def finite(values: Any) -> Array:
    """Infinity cannot be drawn, so it leaves a hole."""
    return np.where(np.isfinite(values), values, np.nan)
