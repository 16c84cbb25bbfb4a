"""Clusters in levels, joined by the rows that they share."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fastclust._extras import require
from fastclust._plot import canvas
from fastclust._types import Array

# Thinner flows would hide the tree.
_LEAST_SHARE = 0.05
_MOST_NAMED = 30


def draw(
    ax: Any, levels: Sequence[Any], nodes: Sequence[Any], flows: Sequence[Any], colors: Any
) -> Any:
    """A level's nodes are their names and sizes. Its flows are their starts, ends and sizes."""
    widest = max(len(names) for names, _ in nodes)
    ax = canvas.axes(ax, (canvas.inches(widest, 0.35, 5) + 1.5, canvas.inches(len(levels), 0.5)))
    places = _places(nodes, flows)
    n_rows = nodes[0][1].sum()
    collection = require("matplotlib.collections", "plot").LineCollection
    shade = require("matplotlib", "plot").colormaps["Greys"]
    for level, (starts, ends, sizes) in enumerate(flows):
        shares = sizes / nodes[level + 1][1][ends]
        shown = np.flatnonzero(shares >= _LEAST_SHARE)
        shown = shown[np.argsort(shares[shown])]
        lines = [
            [(places[level][starts[i]], level), (places[level + 1][ends[i]], level + 1)]
            for i in shown
        ]
        widths = 0.4 + 6 * np.sqrt(sizes[shown] / n_rows)
        drawn = collection(
            lines, array=shares[shown], linewidths=widths, cmap=shade, clim=(-0.2, 1)
        )
        ax.add_collection(drawn)
    ticks = [_LEAST_SHARE, 0.5, 1]
    bar = ax.figure.colorbar(
        drawn, ax=ax, label="share of the lower cluster", ticks=ticks, shrink=0.6
    )
    bar.ax.set_ylim(_LEAST_SHARE, 1)

    for level, colour in enumerate(canvas.colours(levels, colors)):
        names, sizes = nodes[level]
        is_named = len(names) <= _MOST_NAMED
        areas = (130 if is_named else 6) + 900 * sizes / n_rows
        ax.scatter(
            places[level], [level] * len(names), areas, color=colour, edgecolors="white", zorder=2
        )
        for name, place in zip(names, places[level], strict=True) if is_named else ():
            style = {"ha": "center", "va": "center", "size": 7, **canvas.AS_TEXT}
            ax.text(place, level, canvas.shortened(name), **style)
    ax.set(xticks=[], xlim=(0, 1), ylim=(len(levels) - 0.5, -0.5), ylabel="labeling")
    canvas.name_ticks(ax.yaxis, range(len(levels)), levels, len(levels))
    ax.spines[["left", "bottom"]].set_visible(False)
    return ax


def _places(nodes: Sequence[Any], flows: Sequence[Any]) -> list[Array]:
    """Nodes are evenly spaced, each under the one that gave it most rows."""

    def spaced(order: Array) -> Array:
        return (np.argsort(order) + 0.5) / len(order)

    places = [spaced(np.arange(len(nodes[0][1])))]
    for (starts, ends, sizes), (_, totals) in zip(flows, nodes[1:], strict=True):
        above = places[-1][starts]
        parents = np.zeros(len(totals))
        rising = np.argsort(sizes, kind="stable")
        parents[ends[rising]] = above[rising]
        means = np.bincount(ends, above * sizes, len(totals)) / totals
        places.append(spaced(np.lexsort((means, parents))))
    return places
