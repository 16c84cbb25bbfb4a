"""Distances and cluster means for rows in CSR form, with sorted columns and float64 values."""

from typing import Any, NamedTuple

import numpy as np

from fastclust._kernels.compiling import helper, kernel, strict_kernel
from fastclust._types import Array, Buffer

# A difference of sums that is under this share of them is computed again, term by term.
_CANCELLED = 1 / 1024


class Compressed(NamedTuple):
    starts: Array
    indices: Array
    values: Array


def compressed(matrix: Any) -> Compressed:
    """View a SciPy CSR or CSC matrix with the types that the kernels are compiled for."""
    parts = (
        matrix.indptr.astype(np.int64),
        matrix.indices.astype(np.int32, copy=False).view(),
        np.ascontiguousarray(matrix.data).view(),
    )
    for part in parts:
        part.flags.writeable = False
    return Compressed(*parts)


@helper
def _term(gap: float, squared: bool) -> float:
    return gap * gap if squared else abs(gap)


@helper
def _span(matrix: Compressed, row: int) -> range:
    return range(np.uint64(matrix.starts[row]), np.uint64(matrix.starts[row + 1]))


@helper
def _norm(matrix: Compressed, row: int, squared: bool) -> float:
    total = 0.0
    for at in _span(matrix, row):
        total += _term(matrix.values[at], squared)
    return total


@helper
def _merged(a: Compressed, i: int, b: Compressed, j: int, squared: bool) -> float:
    at, stop, total = a.starts[i], a.starts[i + 1], 0.0
    for other in _span(b, j):
        while at < stop and a.indices[at] < b.indices[other]:
            total += _term(a.values[at], squared)
            at += 1
        shared = at < stop and a.indices[at] == b.indices[other]
        total += _term(b.values[other] - (a.values[at] if shared else 0.0), squared)
        at += shared
    for rest in range(at, stop):
        total += _term(a.values[rest], squared)
    return total


@kernel
def norms(matrix: Compressed, squared: bool, out: Buffer) -> None:
    for row in range(len(out)):
        out[row] = _norm(matrix, row, squared)


@kernel
def distances(
    queries: Compressed,
    targets: Compressed,
    by_column: Compressed,
    target_norms: Array,
    squared: bool,
    out: Buffer,
) -> None:
    """Fill a zeroed out[query, target] with squared Euclidean, or else Manhattan, distances."""
    for i in range(len(out)):
        overlap = out[i]
        for at in _span(queries, i):
            x = queries.values[at]
            for other in _span(by_column, queries.indices[at]):
                y = by_column.values[other]
                shared = 2 * x * y if squared else abs(x) + abs(y) - abs(x - y)
                overlap[np.uint64(by_column.indices[other])] += shared
        norm, doubts = _norm(queries, i, squared), 0
        for j in range(len(overlap)):
            overlap[j] = norm + target_norms[j] - overlap[j]
            doubts += overlap[j] < norm * _CANCELLED
        for j in range(len(overlap) if doubts else 0):
            if overlap[j] < norm * _CANCELLED:
                overlap[j] = _merged(queries, i, targets, j, squared)


@strict_kernel
def cluster_means(
    X: Compressed,
    order: Array,
    edges: Array,
    weights: Array,
    slots: Buffer,
    scratch: Buffer,
    starts: Buffer,
    indices: Buffer,
    means: Buffer,
    remainders: Buffer,
    squares: Buffer,
) -> None:
    """Write the means of the row groups order[edges[c]:edges[c + 1]] as unsorted CSR rows.

    `remainders` gets what rounding took from each mean, and squares[row] the row's squared
    distance from its mean. `slots` comes holding -1 for each column, and `scratch` has three
    zeroed rows with a place for each column.
    """
    anchors, stored, dense = scratch[0], scratch[1], scratch[2]
    size = 0
    for cluster in range(len(edges) - 1):
        first, total = size, 0.0
        members = order[edges[cluster] : edges[cluster + 1]]
        for row in members:
            total += weights[row]
            for at in _span(X, row):
                column = np.uint64(X.indices[at])
                if slots[column] < first:
                    slots[column], indices[size], means[size] = size, column, 0.0
                    anchors[column], stored[column] = X.values[at], 0.0
                    size += 1
                means[np.uint64(slots[column])] += weights[row] * (X.values[at] - anchors[column])
                stored[column] += weights[row]
        norm = 0.0
        for at in range(first, size):
            # Sums are relative to a stored value, so a constant column's mean is exact.
            column = indices[at]
            base, offset = anchors[column] * (stored[column] / total), means[at] / total
            means[at] = anchors[column] = base + offset
            remainders[at] = stored[column] = (base - means[at]) + offset
            norm += means[at] * means[at]
        starts[cluster + 1] = size

        for row in members:
            present, absent = 0.0, norm
            for at in _span(X, row):
                mean = anchors[np.uint64(X.indices[at])]
                present += (X.values[at] - mean - stored[np.uint64(X.indices[at])]) ** 2
                absent -= mean * mean
            if present + absent < norm * _CANCELLED:
                absent = 0.0
                for at in _span(X, row):
                    dense[X.indices[at]] = 1.0
                for at in range(first, size):
                    absent += means[at] * means[at] * (1.0 - dense[indices[at]])
                    dense[indices[at]] = 0.0
            squares[row] = present + absent


@kernel
def unit_rows(X: Compressed, out: Buffer, is_zero: Buffer) -> None:
    """Write the values of each row scaled to length 1."""
    for row in range(len(is_zero)):
        size = squares = 0.0
        for at in _span(X, row):
            size += abs(X.values[at]) * 2.0**-40
        unit = 2.0**-40 / (size if size > 1e-300 else 1e-300)  # keeps the squares in range
        for at in _span(X, row):
            out[at] = X.values[at] * unit
            squares += out[at] * out[at]
        is_zero[row] = squares == 0
        unit = 1 / np.sqrt(squares) if squares else 0.0
        for at in _span(X, row):
            out[at] *= unit
