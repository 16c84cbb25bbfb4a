"""A heat map with named rows and columns."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fastclust._plot import canvas
from fastclust._types import Array

_MOST_WRITTEN = 16


def draw(
    ax: Any,
    values: Array,
    rows: Sequence[Any],
    columns: Sequence[Any],
    title: str,
    colormap: Any,
    counts: Array | None = None,
) -> Any:
    """A small map has its values written in it, or else its counts."""
    size = canvas.inches(len(columns), 0.3, 4.5) + 1.5, canvas.inches(len(rows), 0.3)
    ax = canvas.axes(ax, size)
    limits = {"vmin": min(0, values.min()), "vmax": max(1, values.max())}
    image = ax.imshow(values, cmap=colormap, aspect="auto", interpolation="nearest", **limits)
    ax.figure.colorbar(image, ax=ax, label=title)
    is_long = any(len(str(name)) > 2 for name in columns) or len(columns) > 30
    slant = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if is_long else {}
    canvas.name_ticks(ax.xaxis, range(len(columns)), columns, len(columns), **slant)
    canvas.name_ticks(ax.yaxis, range(len(rows)), rows, len(rows))
    if max(values.shape) <= _MOST_WRITTEN:
        for (i, j), value in np.ndenumerate(values):
            text = f"{value:.2f}" if counts is None else f"{counts[i, j]:,}" * bool(counts[i, j])
            is_dark = np.dot(image.to_rgba(value)[:3], (0.3, 0.59, 0.11)) < 0.5
            colour = "white" if is_dark else "black"
            ax.text(j, i, text, ha="center", va="center", color=colour, size=8)
    return ax
