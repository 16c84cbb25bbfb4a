"""The classic silhouette plot."""

from typing import Any

import numpy as np

from fastclust._plot import canvas
from fastclust._types import Array

# Steps in the outline of the whole plot: more than a page has pixels.
_STEPS = 4000


def draw(
    ax: Any, profiles: list[Array], sizes: Array, names: list[Any], score: float, colors: Any
) -> Any:
    """Draw each cluster's rising widths as a band as tall as its share of the rows."""
    ax = canvas.axes(ax, (6.4, canvas.inches(len(names), least=4.8)))
    heights = sizes / sizes.sum()
    tops = np.cumsum(heights + 0.15 / len(sizes)) - heights
    for profile, top, height, colour in zip(
        profiles, tops, heights, canvas.colours(names, colors), strict=True
    ):
        places = np.linspace(len(profile) - 1, 0, min(len(profile), 2 + int(_STEPS * height)))
        steps = profile[places.round().astype(int)]
        edges = np.linspace(top, top + height, len(steps) + 1)
        ax.stairs(steps, edges, orientation="horizontal", fill=True, color=colour)
    ax.axvline(score, color=canvas.ACCENT, linestyle="--", label=f"mean {score:.3f}")
    canvas.name_ticks(ax.yaxis, tops + heights / 2, names, 1.16)
    ax.set(xlabel="silhouette", ylabel="cluster", ylim=(1.16, 0))
    ax.set_xlim(min(-0.1, *(profile[0] - 0.05 for profile in profiles)), 1)
    ax.legend(loc="lower right", bbox_to_anchor=(1, 1), frameon=False)
    return ax
