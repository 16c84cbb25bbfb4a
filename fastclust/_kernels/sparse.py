"""Distances and cluster means for rows in CSR form, with sorted columns and float64 values."""

from typing import Any, NamedTuple

import numpy as np

from fastclust._kernels.compiling import helper, kernel, strict_helper, strict_kernel
from fastclust._kernels.moments import FAR_ANCHOR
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
    at, stop = a.starts[i], a.starts[i + 1]
    total = 0.0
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
        norm = _norm(queries, i, squared)
        doubts = 0
        for j in range(len(overlap)):
            overlap[j] = norm + target_norms[j] - overlap[j]
            doubts += overlap[j] < norm * _CANCELLED
        for j in range(len(overlap) if doubts else 0):
            if overlap[j] < norm * _CANCELLED:
                overlap[j] = _merged(queries, i, targets, j, squared)


class Means(NamedTuple):
    """Unsorted CSR rows. `remainders` holds what rounding took from each of `values`."""

    starts: Array
    indices: Array
    values: Array
    remainders: Array


class _ByColumn(NamedTuple):
    """Scratch memory for one cluster at a time."""

    # Where in Means the column is, if that is within the current cluster.
    slots: Array
    anchors: Array
    summed_gaps: Array
    summed_weights: Array
    in_row: Array


def cluster_means(matrix: Any, order: Array, edges: Array, weights: Array) -> tuple[Means, Array]:
    """The means of the rows order[edges[c]:edges[c + 1]], and each row's squared distance."""
    n_rows, n_columns = matrix.shape
    room = min(matrix.nnz, (len(edges) - 1) * n_columns)
    starts = np.zeros(len(edges), np.int64)
    means = Means(starts, np.empty(room, np.int32), np.empty(room), np.empty(room))
    by_column = _ByColumn(np.full(n_columns, -1), *np.zeros((4, n_columns)))
    squares = np.zeros(n_rows)
    _cluster_means(compressed(matrix), order, edges, weights, by_column, means, squares)
    return Means(starts, *(array[: starts[-1]] for array in means[1:])), squares


@strict_kernel
def _cluster_means(
    X: Compressed,
    order: Array,
    edges: Array,
    weights: Array,
    by_column: _ByColumn,
    means: Means,
    squares: Buffer,
) -> None:
    for cluster in range(len(edges) - 1):
        members = order[edges[cluster] : edges[cluster + 1]]
        means.starts[cluster + 1] = means.starts[cluster]
        for _ in range(2):  # the second time, about the means of the stored values
            drift = _find_mean(X, members, weights, cluster, by_column, means)
            scatter = 0.0
            norm = _squared_norm(means, cluster)
            for row in members:
                squares[row] = _square_to_mean(X, row, cluster, norm, by_column, means)
                scatter += weights[row] * squares[row]
            if drift <= FAR_ANCHOR * scatter:
                break


@strict_helper
def _find_mean(
    X: Compressed, members: Array, weights: Array, cluster: int, by_column: _ByColumn, means: Means
) -> float:
    """Sum about a stored value, so that a constant column's mean is exact.

    Leaves each anchor at the mean of the stored values, and returns the squares that this saves.
    """
    slots, anchors, summed_gaps, summed_weights, _ = by_column
    first, stop = means.starts[cluster], means.starts[cluster + 1]
    size = 0.0
    for row in members:
        weight = weights[row]
        size += weight
        for at in _span(X, row):
            column = np.uint64(X.indices[at])
            if slots[column] < first:
                slots[column] = stop
                means.indices[stop] = column
                anchors[column] = X.values[at]
                stop += 1
            summed_gaps[column] += weight * (X.values[at] - anchors[column])
            summed_weights[column] += weight
    means.starts[cluster + 1] = stop

    drift = 0.0
    for at in range(first, stop):
        column = means.indices[at]
        base = anchors[column] * (summed_weights[column] / size)
        offset = summed_gaps[column] / size
        means.values[at] = base + offset
        means.remainders[at] = (base - means.values[at]) + offset
        shift = summed_gaps[column] / summed_weights[column]
        drift += shift * summed_gaps[column]
        anchors[column] += shift
        summed_gaps[column] = summed_weights[column] = 0.0
    return drift


@strict_helper
def _squared_norm(means: Means, cluster: int) -> float:
    total = 0.0
    for at in range(means.starts[cluster], means.starts[cluster + 1]):
        total += means.values[at] ** 2
    return total


@strict_helper
def _square_to_mean(
    X: Compressed, row: int, cluster: int, norm: float, by_column: _ByColumn, means: Means
) -> float:
    """Sum over the columns that the row stores, and over those that only the mean does."""
    stored, absent = 0.0, norm
    for at in _span(X, row):
        slot = np.uint64(by_column.slots[np.uint64(X.indices[at])])
        stored += (X.values[at] - means.values[slot] - means.remainders[slot]) ** 2
        absent -= means.values[slot] ** 2
    if stored + absent >= norm * _CANCELLED:
        return stored + absent
    for at in _span(X, row):
        by_column.in_row[X.indices[at]] = 1.0
    absent = 0.0
    for at in range(means.starts[cluster], means.starts[cluster + 1]):
        column = means.indices[at]
        absent += means.values[at] ** 2 * (1.0 - by_column.in_row[column])
        by_column.in_row[column] = 0.0
    return stored + absent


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
