"""A heat map of scores between labelings."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fastclust._plot import canvas
from fastclust._types import Array

_MOST_WRITTEN = 12


def draw(ax: Any, values: Array, rows: Sequence[Any], columns: Sequence[Any], score: str) -> Any:
    ax = canvas.axes(ax)
    image = ax.imshow(values, cmap="Blues", vmin=min(0, values.min()), vmax=max(1, values.max()))
    ax.figure.colorbar(image, ax=ax, label=score)
    canvas.name_ticks(ax.xaxis, range(len(columns)), columns, rotation=45, ha="right")
    canvas.name_ticks(ax.yaxis, range(len(rows)), rows)
    if max(values.shape) <= _MOST_WRITTEN:
        for (i, j), value in np.ndenumerate(values):
            colour = "white" if image.norm(value) > 0.6 else "black"
            ax.text(j, i, f"{value:.2f}", ha="center", va="center", color=colour, size="small")
    return ax
