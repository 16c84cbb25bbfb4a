"""Cluster moments of sparse rows. The means stay sparse too."""

import functools
from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from fastclust import _kernels as kernels
from fastclust._execution.rows import SparseRows
from fastclust._inputs.labeling import Labeling
from fastclust._inputs.matrix import magnitude, scale_to
from fastclust._types import Array


def conditioned(rows: SparseRows) -> tuple[SparseRows, float]:
    """Rows with the same distances times a scale, which is safe to square, and that scale."""
    matrix, largest = rows.array, magnitude(rows)
    scale = 1.0 if 1e-30 < largest < 1e30 else scale_to(largest, 400)
    values, indices, n_columns = matrix.data, matrix.indices, matrix.shape[1]
    if scale != 1:
        values = values * scale
    if n_columns > min(4 * matrix.nnz, 2**31 - 1):  # work would grow with columns that hold nothing
        used, indices = np.unique(indices, return_inverse=True)
        n_columns = max(1, len(used))
    # A column stored in every row can move to the origin and stay as sparse.
    full = first = indices[: matrix.indptr[1]]
    for row in np.linspace(0, matrix.shape[0] - 1, 8).astype(int):
        full = np.intersect1d(full, indices[matrix.indptr[row] : matrix.indptr[row + 1]], True)
    if len(full):
        origin = np.zeros(n_columns)
        origin[first] = values[: len(first)]
        origin[np.bincount(indices, minlength=n_columns) < matrix.shape[0]] = 0
        # Within a factor of 2, subtraction is exact.
        origin[indices[abs(values - origin[indices]) > abs(origin[indices]) / 2]] = 0
        values = values - origin[indices]
    shape = (matrix.shape[0], n_columns)
    return SparseRows(type(matrix)((values, indices, matrix.indptr), shape=shape)), scale


class SparseTargets:
    """Sparse rows, arranged for measuring distances to them."""

    def __init__(self, matrix: Any, *, squared: bool) -> None:
        self._by_row = kernels.sparse.compressed(matrix)
        self._by_column = kernels.sparse.compressed(matrix.tocsc())
        self._squared, self._norms = squared, np.empty(matrix.shape[0])
        kernels.sparse.norms(self._by_row, squared, self._norms)

    def distances(self, queries: Any) -> Array:
        """Squared Euclidean, or else Manhattan, distances with a row for each query."""
        out = np.zeros((queries.shape[0], len(self._norms)))
        rows = kernels.sparse.compressed(queries)
        kernels.sparse.distances(
            rows, self._by_row, self._by_column, self._norms, self._squared, out
        )
        return out


class SparseMoments:
    """The counterpart of DenseMoments."""

    @classmethod
    def of(cls, rows: SparseRows, labelings: Sequence[Labeling]) -> list[Self]:
        rows, scale = conditioned(rows)
        return [cls(rows, labeling, scale) for labeling in labelings]

    def __init__(self, rows: SparseRows, labeling: Labeling, scale: float) -> None:
        self.rows, self.labeling, self.scale = rows, labeling, scale
        weights = labeling.weights if len(labeling.weights) else np.ones(rows.shape[0])
        self._means, self._remainders, self._squares = _means(
            rows.array, labeling.order, labeling.edges, weights
        )
        self.scatter = self._by_cluster(self._squares * weights)

    def _by_cluster(self, values: Array) -> Array:
        return np.bincount(self.labeling.codes + 1, values)[1:]

    @functools.cached_property
    def _targets(self) -> SparseTargets:
        return SparseTargets(self._means, squared=True)

    def between(self) -> float:
        sizes = self.labeling.sizes
        squares = _means(self._means, np.arange(len(sizes)), np.array([0, len(sizes)]), sizes)[2]
        return float((sizes * squares).sum())

    def radii(self) -> Array:
        return self._by_cluster(np.sqrt(self._squares)) / self.labeling.sizes

    def centre_distances(self, span: slice) -> Array:
        return np.sqrt(self._targets.distances(self._means[span]))

    def gaps(self, partners: Array) -> Array:
        coarse, fine = (part - part[partners] for part in (self._means, self._remainders))
        return np.sqrt((coarse + fine).power(2).sum(axis=1))

    def measurer(self) -> Any:
        targets, remainders = self._targets, self._remainders
        spreads = np.sqrt(self.scatter / self.labeling.sizes)
        if abs(remainders.data).max(initial=0) <= 1e-13 * spreads[spreads > 0].min(initial=np.inf):
            return lambda block: np.ascontiguousarray(targets.distances(block).T)
        # The clusters are so tight that the rounding of their means would show.
        constants = (remainders * (2 * self._means + remainders)).sum(axis=1)

        def squares(block: Any) -> Array:
            corrections = constants - 2 * (block @ remainders.T).toarray()
            return np.ascontiguousarray((targets.distances(block) + corrections).clip(0).T)

        return squares


def _means(matrix: Any, order: Array, edges: Array, weights: Array) -> tuple[Any, Any, Array]:
    """The means of groups of rows, their rounding errors, and each row's squared distance."""
    n_groups, n_columns = len(edges) - 1, matrix.shape[1]
    room = min(matrix.nnz, n_groups * n_columns)
    starts, indices = np.zeros(n_groups + 1, np.int64), np.empty(room, np.int32)
    values, squares = np.empty((2, room)), np.zeros(matrix.shape[0])
    slots, scratch = np.full(n_columns, -1), np.zeros((3, n_columns))
    rows = kernels.sparse.compressed(matrix)
    kernels.sparse.cluster_means(
        rows, order, edges, weights, slots, scratch, starts, indices, values[0], values[1], squares
    )
    size, shape = starts[-1], (n_groups, n_columns)
    means, remainders = (type(matrix)((v[:size], indices[:size], starts), shape) for v in values)
    # Two transposes sort the columns in linear time.
    return means.tocsc().tocsr(), remainders, squares
