"""Sums over each cluster's rows, in float64 and relative to one of those rows.

Rows with code -1 go to the last slot, so that a NaN shows wherever it is.
"""

import numpy as np

from fastclust._kernels.compiling import helper, kernel, strict_helper
from fastclust._types import Array, Buffer


@strict_helper
def _gap(value: float, scale: float, anchor: float) -> float:
    return np.float64(value) * scale - anchor


@strict_helper
def _less(value: float, offset: float) -> float:
    """A subtraction that the compiler may not merge with an earlier one."""
    return value - offset


@helper
def _weight(weights: Array, row: int) -> float:
    return weights[row] if len(weights) else 1.0


@kernel
def sum_clusters(
    X: Array,
    scale: float,
    codes: Array,
    weights: Array,
    sizes: Buffer,
    anchors: Buffer,
    offsets: Buffer,
    scatter: Buffer,
) -> None:
    """Fill zeroed buffers. A cluster's mean is anchor + offset; its anchor is its heaviest row."""
    heaviest = scatter  # borrowed until the sums start
    for i in range(len(X)):
        code = codes[i]
        if _weight(weights, i) > heaviest[code]:
            heaviest[code] = _weight(weights, i)
            for j in range(X.shape[1]):
                anchors[code, j] = X[i, j] * scale
    for code in range(len(scatter)):
        scatter[code] = 0.0

    for i in range(len(X)):
        code, weight, squares = codes[i], _weight(weights, i), 0.0
        slot = np.uint64(code if code >= 0 else len(sizes) - 1)
        for j in range(X.shape[1]):
            gap = _gap(X[i, j], scale, anchors[slot, j])
            offsets[slot, j] += weight * gap
            squares += gap * gap
        sizes[slot] += weight
        scatter[slot] += weight * squares

    for code in range(len(sizes)):
        if sizes[code] > 0:
            drift = 0.0
            for j in range(X.shape[1]):
                total = offsets[code, j]
                offsets[code, j] = total / sizes[code]
                drift += total * offsets[code, j]
            scatter[code] -= drift


@kernel
def sum_radii(
    X: Array, scale: float, codes: Array, anchors: Array, offsets: Array, out: Buffer
) -> None:
    """Add each row's distance from its cluster's mean to out[code]."""
    for i in range(len(X)):
        if codes[i] >= 0:
            code, squares = np.uint64(codes[i]), 0.0
            for j in range(X.shape[1]):
                gap = _less(_gap(X[i, j], scale, anchors[code, j]), offsets[code, j])
                squares += gap * gap
            out[code] += np.sqrt(squares)


@kernel
def unit_rows(X: Array, centre: bool, out: Buffer) -> None:
    """Scale each row to length 1, first taking away its mean if `centre`. Zero rows stay zero."""
    n_columns = X.shape[1]
    for i in range(len(X)):
        first, total = np.float64(X[i, 0]) if centre else 0.0, 0.0
        for j in range(n_columns):
            out[i, j] = _gap(X[i, j], 0.5, first * 0.5)
            total += abs(out[i, j]) * (1 / n_columns)
        # Dividing by the mean size keeps the squares in range.
        unit, mean, squares = 1 / (total if total > 1e-300 else 1e-300), 0.0, 0.0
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
