"""Clusters in a plane."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fastclust._plot import canvas
from fastclust._types import Array

_PIXELS = 400
_STRAY = (0.6, 0.6, 0.6, 1.0)
# More marks, or regions, would hide the rows.
_MOST_CENTRES = 40


def draw(
    ax: Any,
    points: Array,
    codes: Array,
    names: Sequence[str],
    *,
    clusters: Sequence[Any],
    centres: bool,
    regions: bool,
    colors: Any,
) -> Any:
    """Rows with the code -1 are grey. `regions` shades the plane by its nearest centre."""
    ax = canvas.axes(ax)
    n_clusters = int(codes.max()) + 1
    colours = np.array([*canvas.colours(clusters, colors), _STRAY])
    size = float(np.clip(6000 / len(points), 2, 20))
    ax.scatter(*points.T, s=size, c=colours[codes], linewidths=0, rasterized=True)
    if centres and n_clusters <= _MOST_CENTRES:
        means = np.array([points[codes == code].mean(axis=0) for code in range(n_clusters)])
        ax.scatter(*means.T, s=150, color="white", edgecolors="black", zorder=3)
        for name, mean in zip(clusters, means, strict=True):
            style = {"ha": "center", "va": "center", "size": 7, **canvas.AS_TEXT}
            ax.text(*mean, canvas.shortened(name), **style)
        if regions:
            left, right, bottom, top = extent = (*ax.get_xlim(), *ax.get_ylim())
            x = np.linspace(left, right, _PIXELS)
            y = np.linspace(bottom, top, _PIXELS)[:, None]
            nearest = np.argmin([np.hypot(x - a, y - b) for a, b in means], axis=0)
            ax.imshow(colours[nearest], extent=extent, origin="lower", aspect="auto", alpha=0.15)
    entries = [*clusters, *["stray"] * bool((codes < 0).any())]
    canvas.legend_beside(ax, list(map(canvas.dot, colours)), entries, "cluster")
    ax.set_xlabel(names[0], **canvas.AS_TEXT)
    ax.set_ylabel(names[1], **canvas.AS_TEXT)
    return ax
