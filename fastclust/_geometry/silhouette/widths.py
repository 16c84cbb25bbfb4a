"""From summed distances to silhouette widths: the one home of s = (b - a) / max(a, b)."""

import dataclasses
from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from fastclust import _kernels as kernels
from fastclust._inputs.labeling import Labeling
from fastclust._types import Array


@dataclasses.dataclass(frozen=True)
class Members:
    """What the formula must know of some rows. Index it to get fewer."""

    codes: Array
    weights: Array
    peers: Array

    @classmethod
    def of(cls, labeling: Labeling) -> Self:
        return cls(labeling.codes, labeling.weights, labeling.peers)

    def __getitem__(self, index: Any) -> "Members":
        if not len(self.weights):
            return Members(self.codes[index], self.weights, self.peers)
        return Members(self.codes[index], self.weights[index], self.peers[index])


@dataclasses.dataclass
class Widths:
    """The weighted sum of each cluster's widths and, if kept, each row's width and neighbour."""

    totals: Array
    # The least max(a, b) of any row, which shows whether distances underflowed.
    least: float
    samples: Array | None = None
    neighbors: Array | None = None
    # Half the width of the 95% interval, where the totals are an estimate.
    margin: float | None = None

    def mean(self, labeling: Labeling) -> float:
        return max(-1.0, min(float(self.totals.sum() / labeling.sizes.sum()), 1.0))

    def interval(self, labeling: Labeling) -> tuple[float, float]:
        mean, margin = self.mean(labeling), self.margin or 0.0
        return max(mean - margin, -1.0), min(mean + margin, 1.0)

    @classmethod
    def joined(cls, blocks: Iterable["Widths"]) -> "Widths":
        """Join the widths of successive runs of rows."""
        parts = list(blocks)
        joined = cls(np.sum([part.totals for part in parts], 0), min(part.least for part in parts))
        if parts[0].samples is not None:
            joined.samples = np.concatenate([part.samples for part in parts])
            joined.neighbors = np.concatenate([part.neighbors for part in parts])
        return joined

    def unsorted(self, order: Array, n_rows: int) -> "Widths":
        """Put the values for the rows `order` in their places. Other rows get NaN and -1."""
        if self.samples is None or self.neighbors is None:
            return self
        samples, neighbors = np.full(n_rows, np.nan), np.full(n_rows, -1, np.int32)
        samples[order], neighbors[order] = self.samples, self.neighbors
        return Widths(self.totals, self.least, samples, neighbors)


class Tally:
    """For each row: the summed distance to its cluster, and the least mean to another so far."""

    def __init__(self, members: Members, sizes: Array) -> None:
        self.members, self.sizes = members, sizes
        self.own = np.zeros(len(members.codes))
        self.nearest = np.full(len(members.codes), np.inf)
        self.neighbors = np.zeros(len(members.codes), np.int32)

    def add(self, sums: Array, first: int = 0, span: slice = slice(None)) -> Self:
        """Take in whole sums from the rows in `span`, with a row for each cluster from `first`."""
        state = (self.own[span], self.nearest[span], self.neighbors[span])
        kernels.widths.keep_nearest(sums, first, self.sizes, self.members.codes[span], *state)
        return self

    def add_pairs(self, rows: Array, clusters: Array, sums: Array) -> None:
        """Take in whole sums from rows to other clusters. Ties go to the lowest code."""
        means, before = sums / self.sizes[clusters], self.nearest[rows]
        np.minimum.at(self.nearest, rows, means)
        wins = means == self.nearest[rows]
        self.neighbors[rows[wins & (means < before)]] = len(self.sizes)
        np.minimum.at(self.neighbors, rows[wins], clusters[wins].astype(np.int32))

    def widths(self, keep: bool) -> Widths:
        """Finish. Each row's values are returned only if `keep`."""
        members, totals, samples = self.members, np.zeros(len(self.sizes)), np.empty_like(self.own)
        least = kernels.widths.widths(
            self.own,
            self.nearest,
            members.codes,
            self.sizes,
            members.weights,
            members.peers,
            samples,
            totals,
        )
        return Widths(totals, least, samples, self.neighbors) if keep else Widths(totals, least)
