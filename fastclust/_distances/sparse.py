"""Distances between sparse rows."""

from typing import Any

import numpy as np

from fastclust import _kernels as kernels
from fastclust._execution.rows import Rows
from fastclust._inputs.matrix import as_rows
from fastclust._inputs.values import magnitude, safe_scale
from fastclust._types import Array


def conditioned(rows: Rows) -> tuple[Rows, float]:
    """Rows with the same distances times a scale, which is safe to square, and that scale."""
    matrix = rows.sparse
    largest = magnitude(rows)
    scale = 1.0 if 1e-30 < largest < 1e30 else safe_scale(largest)
    values = matrix.data if scale == 1 else matrix.data * scale
    indices = matrix.indices
    n_rows, n_columns = matrix.shape
    if n_columns > min(4 * matrix.nnz, 2**31 - 1):  # work would grow with columns that hold nothing
        used, indices = np.unique(indices, return_inverse=True)
        n_columns = max(1, len(used))
    values = _shifted(values, indices, matrix.indptr, n_columns)
    return with_values(matrix, values, indices, (n_rows, n_columns)), scale


def with_values(matrix: Any, values: Array, indices: Array, shape: tuple[int, int]) -> Rows:
    """Rows like those of a CSR array, whose columns stay sorted."""
    changed = type(matrix)((values, indices, matrix.indptr), shape=shape)
    changed.has_canonical_format = True
    return as_rows(changed)


def _shifted(values: Array, indices: Array, starts: Array, n_columns: int) -> Array:
    """A column that every row stores can move to the origin and stay as sparse."""
    n_rows = len(starts) - 1
    first_columns = maybe_full = indices[: starts[1]]
    for row in np.linspace(0, n_rows - 1, 8).astype(int):
        maybe_full = np.intersect1d(maybe_full, indices[starts[row] : starts[row + 1]], True)
    if not len(maybe_full):
        return values
    origin = np.zeros(n_columns)
    origin[first_columns] = values[: len(first_columns)]
    origin[np.bincount(indices, minlength=n_columns) < n_rows] = 0
    # Only within a factor of 2 is subtraction exact.
    is_far = abs(values - origin[indices]) > abs(origin[indices]) / 2
    origin[indices[is_far]] = 0
    return values - origin[indices]


class SparseTargets:
    """Sparse rows, arranged for measuring distances to them."""

    def __init__(self, matrix: Any, *, squared: bool) -> None:
        self._by_row = kernels.sparse.compressed(matrix)
        self._by_column = kernels.sparse.compressed(matrix.tocsc())
        self._squared = squared
        self._norms = np.empty(matrix.shape[0])
        kernels.sparse.norms(self._by_row, squared, self._norms)

    def distances(self, queries: Any) -> Array:
        """Squared Euclidean, or else Manhattan, distances with a row for each query."""
        out = np.zeros((queries.shape[0], len(self._norms)))
        rows = kernels.sparse.compressed(queries)
        kernels.sparse.distances(
            rows, self._by_row, self._by_column, self._norms, self._squared, out
        )
        return out


def distances(name: str, queries: Any, targets: Any) -> Array:
    arranged = SparseTargets(queries if targets is None else targets, squared=name != "manhattan")
    found = arranged.distances(queries)
    return np.sqrt(found, out=found) if name == "euclidean" else found
