"""Clusters that one column shows by itself. Columns of noise beside it hide them from the rest."""

import math
from typing import NamedTuple

import numpy as np

from fastclust._selection.search.sample import Sample
from fastclust._selection.search.valleys import LEAST_Z_IN_ONE_COLUMN, depths
from fastclust._types import Array

_BINS = 64
# The widths, in bins, of the windows that are compared.
_WINDOWS = (3, 5, 7, 11)
_MOST_COLUMNS = 200


class Split(NamedTuple):
    """Where a column is cut, in the sample's centred units."""

    column: int
    cuts: Array

    @property
    def k(self) -> int:
        return len(self.cuts) + 1

    def labels(self, centred: Array) -> Array:
        return np.searchsorted(self.cuts, centred[:, self.column])


def best_split(sample: Sample, shallowest: float = 1.0) -> Split | None:
    """That of the column with the most valleys, which are at most this share of their peaks."""
    columns = sample.columns
    if columns is None or not 1 < columns.shape[1] <= _MOST_COLUMNS:
        return None
    least_z = LEAST_Z_IN_ONE_COLUMN + 0.3 * math.log(columns.shape[1])  # more tests, more luck
    lows, highs = np.quantile(columns, [0.01, 0.99], axis=0)
    splits = []
    for j in set(np.flatnonzero(highs > lows).tolist()) - set(sample.coded):
        margin = (highs[j] - lows[j]) / 10
        counts, edges = np.histogram(columns[:, j], _BINS, (lows[j] - margin, highs[j] + margin))
        bins = max((_valleys(counts, width, least_z, shallowest) for width in _WINDOWS), key=len)
        split = Split(j, (edges[bins] + edges[1:][bins]) / 2)
        if bins and np.bincount(split.labels(columns)).min() >= sample.fewest_rows:
            splits.append(split)
    return max(splits, key=lambda split: (split.k, -split.column), default=None)


def _valleys(counts: Array, width: int, least_z: float, shallowest: float) -> list[int]:
    """The bins at the bottom of significant valleys, from left to right."""
    windows = np.convolve(counts, np.ones(width), "same")

    def within(start: int, stop: int) -> list[int]:
        part = windows[start:stop]
        left, right = np.maximum.accumulate(part), np.maximum.accumulate(part[::-1])[::-1]
        peaks = np.minimum(left, right)
        z = depths(peaks, part) * (part <= shallowest * peaks)
        if z.max(initial=0) < least_z:
            return []
        bottom = np.flatnonzero(z == z.max())
        cut = start + int(bottom[len(bottom) // 2])
        return [*within(start, cut), cut, *within(cut + 1, stop)]

    return within(0, len(windows))
