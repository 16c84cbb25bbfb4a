"""One score for several labelings."""

from collections.abc import Sequence
from typing import Any

from fastclust._plot import canvas


def draw(names: Sequence[Any], values: Sequence[float], score: str, ax: Any = None) -> Any:
    ax = canvas.axes(ax)
    ax.barh(range(len(names)), canvas.finite(values), color=canvas.INK, height=0.6)
    canvas.name_ticks(ax.yaxis, range(len(names)), names, max(len(names), 3))
    ax.set(xlabel=score, ylim=(max(len(names), 3) - 0.5, -0.5))
    return ax
