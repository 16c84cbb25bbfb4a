"""From summed distances to silhouette widths. The formula itself is in `_kernels/widths.py`."""

import dataclasses
from typing import Any, NamedTuple, Self

import numpy as np

from fastclust import _kernels as kernels
from fastclust._inputs.labeling import Labeling
from fastclust._types import Array
from fastclust._weights import Weights


@dataclasses.dataclass(frozen=True)
class Members:
    """The part of a labeling that belongs to some rows. Index it to get fewer."""

    codes: Array
    weights: Weights
    peers: Weights

    @classmethod
    def of(cls, labeling: Labeling) -> Self:
        return cls(labeling.codes, labeling.weights, labeling.peers)

    def __getitem__(self, rows: Any) -> Members:
        return Members(self.codes[rows], self.weights[rows], self.peers[rows])


class Margins(NamedTuple):
    """Half the width of the 95% interval around each number that an estimate reports."""

    score: float
    macro_score: float
    by_cluster: Array | float


EXACT = Margins(0.0, 0.0, 0.0)


@dataclasses.dataclass
class Widths:
    """The weighted sum of each cluster's widths and, if asked for, each row's."""

    totals: Array
    # The least max(a, b) of any row, which shows whether distances underflowed.
    least: float
    # The widths and the neighbouring clusters of successive runs of rows.
    runs: list[tuple[Array, Array]] = dataclasses.field(default_factory=list)
    margins: Margins = EXACT
    # The score and the macro score, where the clusters' totals are not known.
    scores: tuple[float, float] | None = None

    @classmethod
    def of_no_rows(cls, n_clusters: int) -> Self:
        return cls(np.zeros(n_clusters), np.inf, [(np.empty(0), np.empty(0, np.int32))])

    def by_row(self) -> tuple[Array, Array]:
        """Each row's width, and its nearest other cluster."""
        if len(self.runs) == 1:
            return self.runs[0]
        samples, neighbors = zip(*self.runs, strict=True)
        return np.concatenate(samples), np.concatenate(neighbors)

    def mean(self, labeling: Labeling) -> float:
        if self.scores:
            return self.scores[0]
        return max(-1.0, min(float(self.totals.sum() / labeling.sizes.sum()), 1.0))

    def by_cluster(self, labeling: Labeling) -> Array:
        return (self.totals / labeling.sizes).clip(-1, 1)

    def macro_mean(self, labeling: Labeling) -> float:
        return self.scores[1] if self.scores else float(self.by_cluster(labeling).mean())

    def interval(self, labeling: Labeling) -> tuple[float, float]:
        return interval(self.mean(labeling), self.margins.score)

    def unsorted(self, order: Array, n_rows: int) -> Widths:
        """Put the values for the rows `order` in their places. Other rows get NaN and -1."""
        if not self.runs:
            return self
        samples = np.full(n_rows, np.nan)
        neighbors = np.full(n_rows, -1, np.int32)
        samples[order], neighbors[order] = self.by_row()
        return Widths(self.totals, self.least, [(samples, neighbors)])


def interval(value: float, margin: float) -> tuple[float, float]:
    return max(value - margin, -1.0), min(value + margin, 1.0)


def extended(earlier: list[Widths], later: list[Widths]) -> list[Widths]:
    """Add the next run of rows to the widths of each labeling, in place."""
    for widths, more in zip(earlier, later, strict=True):
        widths.totals = widths.totals + more.totals
        widths.least = min(widths.least, more.least)
        widths.runs += more.runs
    return earlier


class Tally:
    """For each row: the summed distance to its cluster, and the least mean to another so far.

    Ties between clusters go to the lowest code.
    """

    def __init__(self, codes: Array, sizes: Array) -> None:
        self.codes = codes
        self.sizes = sizes
        self.own = np.zeros(len(codes))
        self.nearest = np.full(len(codes), np.inf)
        self.neighbors = np.zeros(len(codes), np.int32)

    def add(self, sums: Array, first: int = 0, rows: slice = slice(None)) -> Self:
        """Take in the sums from some rows to whole clusters, a row for each from `first` on."""
        state = (self.own[rows], self.nearest[rows], self.neighbors[rows])
        kernels.widths.keep_nearest(sums, first, self.sizes, self.codes[rows], *state)
        return self

    def add_pairs(self, rows: Array, clusters: Array, sums: Array) -> None:
        """Take in the sum from each row to the whole of the other cluster beside it."""
        means = sums / self.sizes[clusters]
        before = self.nearest[rows]
        np.minimum.at(self.nearest, rows, means)
        wins = means == self.nearest[rows]
        self.neighbors[rows[wins & (means < before)]] = len(self.sizes)
        np.minimum.at(self.neighbors, rows[wins], clusters[wins].astype(np.int32))

    def add_tally(self, later: Tally, rows: slice) -> None:
        """Take in what some rows found among later clusters."""
        self.own[rows] += later.own
        np.copyto(self.neighbors[rows], later.neighbors, where=later.nearest < self.nearest[rows])
        np.minimum(self.nearest[rows], later.nearest, out=self.nearest[rows])

    def widths(self, members: Members, by_row: bool) -> Widths:
        totals = np.zeros(len(self.sizes))
        samples = np.empty_like(self.own)
        least = kernels.widths.widths(
            self.own,
            self.nearest,
            members.codes,
            self.sizes,
            members.weights.values,
            members.peers.values,
            samples,
            totals,
        )
        return Widths(totals, least, [(samples, self.neighbors)] if by_row else [])
