"""Sums and histograms of a block of distances. A block on the diagonal counts each pair once."""

import numpy as np

from fastclust._kernels.compiling import kernel
from fastclust._types import Array, Buffer


@kernel
def sum_pairs(
    distances: Array, is_diagonal: bool, ends: Array, unit: float
) -> tuple[float, float, float]:
    """In units: the sum within clusters, the sum between them, and the sum of all squares.

    Row i's own cluster has the columns before ends[i].
    """
    within = between = squares = 0.0
    for i in range(len(distances)):
        for j in range(np.uint64(i + 1 if is_diagonal else 0), np.uint64(ends[i])):
            distance = distances[i, j] * unit
            within += distance
            squares += distance * distance
        for j in range(np.uint64(ends[i]), np.uint64(distances.shape[1])):
            distance = distances[i, j] * unit
            between += distance
            squares += distance * distance
    return within, between, squares


@kernel
def bin_pairs(
    distances: Array, keys: Array, is_diagonal: bool, firsts: Array, shift: int, bins: Buffer
) -> None:
    """Count and sum each distance in bins[window, (key - firsts[window]) >> shift], if it fits.

    A key is the bits of a distance, which rise with it.
    """
    n_bins = np.uint64(bins.shape[1])
    for i in range(len(distances)):
        for window in range(len(firsts)):
            first = firsts[window]
            for j in range(np.uint64(i + 1 if is_diagonal else 0), np.uint64(distances.shape[1])):
                at = (keys[i, j] - first) >> np.uint64(shift)
                if at < n_bins:
                    bins[window, at, 0] += 1.0
                    bins[window, at, 1] += distances[i, j]
