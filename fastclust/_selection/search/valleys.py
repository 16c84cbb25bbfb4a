"""Whether the density falls between neighbouring k-means clusters.

The rows are counted along a tube between two centres. If their density is log-concave, so are the
counts, wherever the centres lie (Prekopa, 1973). Counting the two clusters' own rows would not do:
their cells narrow towards the border.
"""

import functools
import math
from collections.abc import Iterator

import numpy as np

from fastclust import _kernels as kernels
from fastclust._selection.search.compact import Solution
from fastclust._types import Array

# Bins along a tube, which is twice as long as the line between the centres.
_BINS = 32
# The widths, in bins, of the windows that are compared.
_WINDOWS = (3, 5, 7)
# A valley is at most this share of the lower peak, and this many standard errors under it.
_SHALLOWEST, _LEAST_Z = 0.65, 3.3
_CHANCE_Z = 2.1
# In one column k-means puts its borders right in the chance gaps.
_MORE_Z_IN_ONE_COLUMN = 0.8
LEAST_Z_IN_ONE_COLUMN = _LEAST_Z + _MORE_Z_IN_ONE_COLUMN
# Clusters are neighbours if one is the next nearest for this share of the other's rows.
_NEIGHBOURLY = 0.15


class Tubes:
    """Counts along the line between each of some pairs of clusters."""

    def __init__(self, points: Array, fit: Solution, pairs: Array | None = None) -> None:
        """By default the pairs are neighbours, and connect all the clusters."""
        self._labels = fit.labels
        self._more_z = _MORE_Z_IN_ONE_COLUMN if points.shape[1] == 1 else 0.0
        self._sizes = np.bincount(fit.labels, minlength=len(fit.centres))
        self._squares = _squared_distances(fit.centres, points)
        between = _squared_distances(fit.centres, fit.centres).astype(np.float64).clip(1e-30)
        pairs = self._neighbours(between) if pairs is None else pairs
        self.pairs = np.ascontiguousarray(pairs[self._sizes[pairs].all(axis=1)], np.int64)
        self._counts = np.zeros((len(self.pairs), _BINS))
        spreads = np.zeros(len(self.pairs))
        kernels.tubes.count_in_tubes(
            self._squares,
            fit.labels,
            np.argsort(fit.labels, kind="stable"),
            np.append(0, self._sizes.cumsum()),
            self.pairs,
            between[self.pairs[:, 0], self.pairs[:, 1]],
            self._counts,
            spreads,
        )
        # The distance of two centres over the sum of their clusters' deviations towards each other.
        self.separations: Array = 1 / spreads.clip(1e-9)

    def _neighbours(self, between: Array) -> Array:
        from scipy.sparse import csgraph

        k = len(self._sizes)
        others = self._squares.copy()
        others[self._labels, np.arange(len(self._labels))] = np.inf
        next_nearest = np.empty((1, len(self._labels)), np.int32)
        kernels.neighbors.least_in_each(others, np.array([0, k]), next_nearest)
        rows = np.bincount(self._labels * k + next_nearest[0], minlength=k * k).reshape(k, k)
        is_pair = rows > _NEIGHBOURLY * self._sizes[:, None]
        is_pair |= csgraph.minimum_spanning_tree(between + 1).toarray() > 0
        return np.argwhere(np.triu(is_pair | is_pair.T, 1))

    def _windows(self) -> Iterator[tuple[int, Array, Array]]:
        """Each width, the counts in every window, and which windows lie between the centres."""
        passed = np.cumsum(np.pad(self._counts, ((0, 0), (1, 0))), axis=1)
        for width in _WINDOWS:
            counts = passed[:, width:] - passed[:, :-width]
            middles = (np.arange(counts.shape[1]) + width / 2) * 2 / _BINS - 0.5
            yield width, counts, np.flatnonzero(abs(middles - 0.5) < 0.35)

    @functools.cached_property
    def valleys(self) -> Array:
        """For each pair, by how many standard errors its best valley lies under the lower peak."""
        found = np.zeros(len(self.pairs))
        for width, counts, between in self._windows():
            left = np.maximum.accumulate(counts, axis=1)[:, between - width]
            right = np.maximum.accumulate(counts[:, ::-1], axis=1)[:, ::-1][:, between + width]
            z = depths(np.minimum(left, right), counts[:, between])
            found = np.maximum(found, z.max(axis=1))
        return found - self._more_z

    def n_groups(self, fewest_rows: int) -> int:
        """How many clusters remain once neighbours with no valley between them are joined."""
        is_large = self._sizes[self.pairs].min(axis=1) >= fewest_rows
        least_z = _LEAST_Z + 0.3 * math.log(max(1, len(self.pairs)))  # more tests, more luck
        firsts, seconds = self.pairs[~((self.valleys > least_z) & is_large)].T.copy()
        n_joins = kernels.modes.spanning_edges(firsts, seconds, len(self._sizes)).sum()
        return int(np.count_nonzero(self._sizes) - n_joins)

    def are_valleys_together(self) -> bool:
        """Whether many faint valleys add up. k-means alone finds dips of about two errors."""
        n_pairs = len(self.pairs)
        return n_pairs > 1 and bool(self.valleys.mean() > _CHANCE_Z + 1.2 / math.sqrt(n_pairs))

    def sag(self) -> float:
        """By how many standard errors any window falls short of log-concave counts."""
        deepest = -math.inf
        for width, all_counts, between in self._windows():
            counts = all_counts + 0.5
            for step in (width, width + 2):
                at = between[(between >= step) & (between + step < counts.shape[1])]
                left, middle, right = counts[:, at - step], counts[:, at], counts[:, at + step]
                chord = np.sqrt(left * right)
                variance = 1 / np.sqrt(middle * chord) + 0.25 / left + 0.25 / right
                deepest = (np.log(chord / middle) / np.sqrt(variance)).max(initial=deepest)
        return deepest


def depths(peaks: Array, valleys: Array) -> Array:
    """By how many standard errors counts lie under their peaks, or 0 if they are too shallow."""
    # Anscombe's transform gives Poisson counts a variance of a quarter.
    z = math.sqrt(2) * (np.sqrt(peaks + 3 / 8) - np.sqrt(valleys + 3 / 8))
    return np.where(valleys < _SHALLOWEST * peaks, z, 0)


def _squared_distances(centres: Array, points: Array) -> Array:
    return np.square(kernels.pair_sums.distances_between(centres, points))
