"""A graph of neighbours, found from X or given by the user."""

import functools
from typing import Any, Self

import numpy as np

from fastclust._execution.rows import Rows
from fastclust._graphs.search import nearest_rows
from fastclust._inputs.containers import library_of
from fastclust._inputs.matrix import subset
from fastclust._inputs.numbers import as_array, check_real
from fastclust._types import Array

N_NEIGHBORS = 15
# Weights this close are those of one undirected edge.
_SAME_WEIGHT = 1e-5


def square_matrix(graph: Any, name: str) -> Any:
    """A CSR array, which may share its memory with the user's."""
    from scipy.sparse import csr_array

    source = graph if library_of(graph) == "scipy" else as_array(graph)
    if source.ndim != 2 or not source.shape[0] == source.shape[1] > 0:
        raise ValueError(f"{name} must be a square matrix: its shape is {source.shape}.")
    check_real(source.dtype, name)
    return csr_array(source, dtype=np.float32 if source.dtype == np.float32 else np.float64)


class Graph:
    """A CSR array, whose stored entries are the edges. `is_found` if we searched X for them."""

    def __init__(self, matrix: Any, *, is_found: bool = False) -> None:
        self.matrix = matrix
        self._is_found = is_found

    @classmethod
    def found(cls, rows: Rows, metric: Any, count: int, among: Array | None = None) -> Self:
        """Each row's nearest others, nearest first. Rows not `among` those searched get none."""
        from scipy.sparse import csr_array

        n_rows = rows.shape[0]
        searched = rows if among is None else subset(rows, among, metric)
        count = min(count, searched.shape[0] - 1)
        distances, indices = nearest_rows(searched, metric, count)
        counts = np.zeros(n_rows + 1, np.int32 if n_rows * count < 2**31 else np.int64)
        counts[1:][slice(None) if among is None else among] = count
        indices = indices if among is None else among[indices]
        cells = (distances.ravel(), indices.ravel(), np.cumsum(counts, dtype=counts.dtype))
        return cls(csr_array(cells, shape=(n_rows, n_rows)), is_found=True)

    @classmethod
    def given(cls, graph: Any) -> Self:
        matrix = square_matrix(graph, "graph")
        if not (matrix.data.min(initial=0) >= 0 and matrix.data.max(initial=0) < np.inf):
            raise ValueError("graph contains NaN, infinity or a negative value.")
        return cls(matrix)

    def __len__(self) -> int:
        return int(self.matrix.shape[0])

    @functools.cached_property
    def sources(self) -> Array:
        """The row that each edge leaves. `matrix.indices` has the row that it reaches."""
        return np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self.matrix.indptr))

    def with_edges(self, is_kept: Array) -> Graph:
        matrix = self.matrix
        starts = np.append(0, is_kept.cumsum())[matrix.indptr]
        cells = (matrix.data[is_kept], matrix.indices[is_kept], starts)
        return Graph(type(matrix)(cells, shape=matrix.shape))

    @functools.cached_property
    def without_loops(self) -> Graph:
        is_loop = self.sources == self.matrix.indices
        return self.with_edges(~is_loop) if is_loop.any() else self

    @functools.cached_property
    def undirected(self) -> Graph:
        """A symmetric matrix holds weights. Any other lists neighbours, and each edge weighs 1."""
        matrix = self.matrix.astype(np.float64)  # a copy, which SciPy may sort
        if not self._is_found:
            excess = abs(matrix - matrix.T) - _SAME_WEIGHT * matrix
            if excess.data.max(initial=0) <= 0:
                return Graph(matrix)
        links = self.without_loops.matrix.astype(np.float64)
        links.data[:] = 1
        links = (links + links.T).tocsr()
        links.data[:] = 1
        return Graph(links)
