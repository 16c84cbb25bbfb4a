"""Scores along a sweep of labelings."""

from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np

from fastclust._extras import require
from fastclust._plot import canvas

_PER_ROW = 3
# A sweep that spans this factor, in growing steps, is drawn on a logarithmic axis.
_WIDE = 30


def panels(count: int) -> list[Any]:
    n_rows, n_columns = -(-count // _PER_ROW), min(count, _PER_ROW)
    size = (3.4 * n_columns + 1, 2.7 * n_rows + 0.3)
    pyplot = require("matplotlib.pyplot", "plot")
    figure = pyplot.figure(figsize=size, layout="constrained")
    return [figure.add_subplot(n_rows, n_columns, index + 1) for index in range(count)]


def draw(
    ax: Any, names: Sequence[Any], values: Any, score: str, best: int | None, ends: Any, colour: Any
) -> Any:
    """Names that are numbers are placed by their values. `ends` are those of intervals, or None."""
    ax = canvas.axes(ax)
    is_numeric = all(isinstance(name, Real) for name in names)
    places = np.array(names, np.float64) if is_numeric else np.arange(len(names))
    order = np.argsort(places, kind="stable")
    values = canvas.finite(values)
    ax.plot(places[order], values[order], marker="o", markersize=4, color=colour)
    if ends is not None:
        ax.vlines(places, *ends, color=colour)
    if not is_numeric:
        slant = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
        canvas.name_ticks(ax.xaxis, places, names, len(names), **slant)
    elif places.max() > _WIDE * places.min() > 0 and places.mean() > 1.3 * np.median(places):
        ax.set_xscale("log")
        ax.xaxis.set_major_formatter("{x:g}")
    else:
        ax.locator_params(axis="x", integer=bool((places % 1 == 0).all()))
    if best is not None:
        label = f"best: {canvas.shortened(names[best])}"
        ax.axvline(places[best], color=canvas.ACCENT, linestyle="--", label=label)
        ax.legend(fontsize=8).get_texts()[0].set(**canvas.AS_TEXT)
    ax.set(xlabel="labeling", ylabel=score)
    return ax
