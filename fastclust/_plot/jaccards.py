"""Each cluster's stability."""

from collections.abc import Sequence
from typing import Any

from fastclust._plot import canvas
from fastclust._types import Array

# Hennig's (2007, 2008) marks.
_MARKS = [(0.75, "stable from 0.75", "--"), (0.5, "dissolved at 0.5", ":")]


def draw(ax: Any, names: Sequence[Any], jaccards: Array, colors: Any) -> Any:
    ax = canvas.axes(ax, (6.4, canvas.inches(len(names), least=2.5)))
    ax.barh(range(len(names)), jaccards, color=canvas.colours(names, colors), height=0.75)
    marks = [ax.axvline(at, color="black", linestyle=style, linewidth=1) for at, _, style in _MARKS]
    canvas.legend_beside(ax, marks, [text for _, text, _ in _MARKS], "")
    ax.set(xlabel="mean Jaccard over resamples", ylabel="cluster", xlim=(0, 1))
    ax.set_ylim(len(names) - 0.5, -0.5)
    canvas.name_ticks(ax.yaxis, range(len(names)), names, len(names))
    return ax
