"""Distances between two groups of rows, summed over the cells of each."""

import dataclasses
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from fastclust import _kernels as kernels
from fastclust._types import Array


class Group(NamedTuple):
    """Rows of X, each in a cell. Cells rise in steps of one; empty weights are all 1."""

    rows: Array
    cells: Array
    weights: Array

    def cut(self, span: slice) -> "Group":
        return Group(self.rows[span], self.cells[span], self.weights[span])

    @property
    def n_cells(self) -> int:
        return int(self.cells[-1] - self.cells[0]) + 1


class Meeting(NamedTuple):
    """A request for sums[cell of targets, query] and, if `mutual`, for the reverse too.

    Where `queries` is None, the targets meet each other.
    """

    targets: Group
    queries: Group | None
    mutual: bool = False


@dataclasses.dataclass(frozen=True)
class TileSummer:
    """Sums from the compiled tiles, which hold no distances beyond a strip."""

    scale: float
    pair_seconds: float
    metric: Any = None
    max_rows = 2**31

    def __call__(self, meeting: Meeting, X: Array, first: Array, second: Array) -> list[Array]:
        targets, queries = meeting.targets, meeting.queries or meeting.targets
        lanes = kernels.strips.side(X, first, self.scale, targets.cells, targets.weights)
        others = lanes
        if meeting.queries:
            others = kernels.strips.side(X, second, self.scale, queries.cells, queries.weights)
        size = targets.n_cells * len(others.rows)
        extra = queries.n_cells * len(first) if meeting.mutual else 0
        backward = size if meeting.mutual else -1 if meeting.queries else 0
        rectangle = np.array([[0, len(first), 0, len(others.rows), 0, backward]])
        out = kernels.pair_sums.sum_rectangles(lanes, others, rectangle, self.metric, size + extra)
        return [out[:size].reshape(-1, len(others.rows)), out[size:].reshape(-1, len(first))]


@dataclasses.dataclass(frozen=True)
class BlockSummer:
    """Sums from a function that gives a block of distances from its first rows to its second.

    The second are None where they are the first.
    """

    distances: Callable[[Any, Any], Array]
    pair_seconds: float
    max_rows = 1024

    def __call__(self, meeting: Meeting, X: Any, first: Array, second: Array) -> list[Array]:
        targets, queries = meeting.targets, meeting.queries or meeting.targets
        if meeting.queries:
            distances = self.distances(X[second], X[first])
        else:
            distances = self.distances(X[first], None)
        distances = np.require(distances, np.float64, ["C", "W"])
        if not meeting.mutual:  # only then can a row meet itself
            distances[queries.rows[:, None] == targets.rows] = 0
        if not (distances.min() >= 0 and distances.max() < 1e250):
            i, j = np.argwhere(~((distances >= 0) & (distances < 1e250)))[0]
            raise ValueError(
                f"The metric gives no usable distance between row {queries.rows[i]} and row "
                f"{targets.rows[j]}: it returned {distances[i, j]}."
            )
        forward = np.zeros((targets.n_cells, len(queries.rows)))
        kernels.widths.sum_columns(
            distances, targets.cells - targets.cells[0], _weights(targets), forward
        )
        backward = np.zeros((queries.n_cells if meeting.mutual else 0, len(first)))
        if meeting.mutual:
            starts = np.searchsorted(queries.cells, np.arange(len(backward) + 1) + queries.cells[0])
            members = np.arange(len(second))
            kernels.widths.sum_rows(distances, members, starts, _weights(queries), backward)
        return [forward, backward]


Summer = TileSummer | BlockSummer


def _weights(group: Group) -> Array:
    return group.weights if len(group.weights) else np.ones(len(group.rows))
