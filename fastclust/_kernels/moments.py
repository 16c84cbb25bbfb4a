"""Sums over each cluster's rows, in float64 and relative to an anchor among them.

Rows with code -1 go to the last slot, so that a NaN shows wherever it is.
"""

from typing import NamedTuple

import numpy as np

from fastclust._kernels.compiling import helper, kernel, strict_helper
from fastclust._kernels.weights import weight_at
from fastclust._types import Array, Buffer

# An anchor is an outlier if its squared distance from the mean is this many times the usual one.
FAR_ANCHOR = 64.0


@strict_helper
def _gap(value: float, scale: float, anchor: float) -> float:
    return np.float64(value) * scale - anchor


@strict_helper
def _less(value: float, offset: float) -> float:
    """A subtraction that the compiler may not merge with an earlier one."""
    return value - offset


class ClusterSums(NamedTuple):
    """A cluster's mean is anchor + offset, which keeps its digits far from the origin."""

    sizes: Array
    anchors: Array
    offsets: Array
    scatter: Array


def sum_clusters(
    X: Array, scale: float, codes: Array, weights: Array, n_clusters: int
) -> ClusterSums:
    by_column = np.zeros((2, n_clusters + 1, X.shape[1]))
    by_cluster = np.zeros((3, n_clusters + 1))
    sums = ClusterSums(by_cluster[0], by_column[0], by_column[1], by_cluster[1])
    _sum_clusters(X, scale, codes, weights, by_cluster[2], sums)
    return sums


@kernel
def _sum_clusters(
    X: Array, scale: float, codes: Array, weights: Array, heaviest: Buffer, sums: ClusterSums
) -> None:
    """Each anchor is the cluster's heaviest row or, if that proves an outlier, its mean."""
    for i in range(len(X)):
        code = codes[i]
        if weight_at(weights, i) > heaviest[code]:
            heaviest[code] = weight_at(weights, i)
            for j in range(X.shape[1]):
                sums.anchors[code, j] = X[i, j] * scale

    for is_last_try in (False, True):
        _sum_gaps(X, scale, codes, weights, sums)
        cancelled = _centre_sums(sums)
        if is_last_try or not cancelled:
            return
        for code in range(len(sums.sizes)):
            sums.sizes[code] = sums.scatter[code] = 0.0
            for j in range(X.shape[1]):
                sums.anchors[code, j] += sums.offsets[code, j]
                sums.offsets[code, j] = 0.0


@helper
def _sum_gaps(X: Array, scale: float, codes: Array, weights: Array, sums: ClusterSums) -> None:
    sizes, anchors, offsets, scatter = sums
    for i in range(len(X)):
        slot = np.uint64(codes[i] if codes[i] >= 0 else len(sizes) - 1)
        weight = weight_at(weights, i)
        squares = 0.0
        for j in range(X.shape[1]):
            gap = _gap(X[i, j], scale, anchors[slot, j])
            offsets[slot, j] += weight * gap
            squares += gap * gap
        sizes[slot] += weight
        scatter[slot] += weight * squares


@helper
def _centre_sums(sums: ClusterSums) -> bool:
    """Turn sums about the anchors into means and scatter. Returns whether that cost digits."""
    cancelled = False
    for code in range(len(sums.sizes)):
        if sums.sizes[code] > 0:
            drift = 0.0
            for j in range(sums.offsets.shape[1]):
                total = sums.offsets[code, j]
                sums.offsets[code, j] = total / sums.sizes[code]
                drift += total * sums.offsets[code, j]
            sums.scatter[code] -= drift
            cancelled |= drift > FAR_ANCHOR * sums.scatter[code]
    return cancelled


@kernel
def sum_radii(
    X: Array, scale: float, codes: Array, anchors: Array, offsets: Array, out: Buffer
) -> None:
    """Add each row's distance from its cluster's mean to out[code]."""
    for i in range(len(X)):
        if codes[i] >= 0:
            code = np.uint64(codes[i])
            squares = 0.0
            for j in range(X.shape[1]):
                gap = _less(_gap(X[i, j], scale, anchors[code, j]), offsets[code, j])
                squares += gap * gap
            out[code] += np.sqrt(squares)


@kernel
def unit_rows(X: Array, centre: bool, out: Buffer) -> None:
    """Scale each row to length 1, first taking away its mean if `centre`. Zero rows stay zero."""
    n_columns = X.shape[1]
    for i in range(len(X)):
        first = np.float64(X[i, 0]) if centre else 0.0
        total = 0.0
        for j in range(n_columns):
            out[i, j] = _gap(X[i, j], 0.5, first * 0.5)
            total += abs(out[i, j]) * (1 / n_columns)
        # Dividing by the mean size keeps the squares in range.
        unit = 1 / (total if total > 1e-300 else 1e-300)
        mean = squares = 0.0
        for j in range(n_columns):
            out[i, j] *= unit
            mean += out[i, j]
        mean = mean / n_columns if centre else 0.0
        for j in range(n_columns):
            out[i, j] -= mean
            squares += out[i, j] * out[i, j]
        unit = 1 / np.sqrt(squares) if squares != 0 else 0.0
        for j in range(n_columns):
            out[i, j] *= unit
