"""What every plot shares."""

from typing import Any

import numpy as np

from fastclust._extras import require
from fastclust._types import Array

INK, ACCENT = "#2b5d8a", "#c8442f"


def axes(ax: Any) -> Any:
    """The given Axes, or those of a new figure."""
    if ax is None:
        ax = require("matplotlib.pyplot", "plot").subplots(layout="constrained")[1]
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def colours(count: int) -> list[Any]:
    palette = require("matplotlib", "plot").colormaps["tab10" if count <= 10 else "tab20"]
    return [palette(index % palette.N) for index in range(count)]


def name_ticks(axis: Any, positions: Any, names: Any, **style: Any) -> None:
    """Label ticks with users' text, which must not be read as mathematics or TeX."""
    texts = [text if len(text) <= 24 else f"{text[:23]}…" for text in map(str, names)]
    axis.set_ticks(positions, texts, parse_math=False, usetex=False, **style)


def finite(values: Any) -> Array:
    """Infinity cannot be drawn, so it leaves a hole."""
    return np.where(np.isfinite(values), values, np.nan)
