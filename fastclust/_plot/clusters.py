"""Clusters in a plane, with their centres."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fastclust._plot import canvas
from fastclust._types import Array

_MOST_POINTS = 20_000
_PIXELS = 500


def draw(
    ax: Any, points: Array, codes: Array, centres: Array, names: Sequence[str], *, regions: bool
) -> Any:
    ax, colours = canvas.axes(ax), np.array(canvas.colours(len(centres)))
    shown = slice(None, None, -(-len(points) // _MOST_POINTS))
    size = float(np.clip(6000 / len(points), 2, 20))
    ax.scatter(*points[shown].T, s=size, c=colours[codes[shown]], linewidths=0, rasterized=True)
    ax.scatter(*centres.T, s=90, marker="X", color="black", edgecolors="white", zorder=3)
    if regions:
        left, right, bottom, top = extent = (*ax.get_xlim(), *ax.get_ylim())
        x, y = np.linspace(left, right, _PIXELS), np.linspace(bottom, top, _PIXELS)[:, None]
        nearest = np.argmin([np.hypot(x - a, y - b) for a, b in centres], axis=0)
        ax.imshow(colours[nearest], extent=extent, origin="lower", aspect="auto", alpha=0.15)
    ax.set_xlabel(names[0], parse_math=False, usetex=False)
    ax.set_ylabel(names[1], parse_math=False, usetex=False)
    return ax
