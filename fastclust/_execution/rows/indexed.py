"""Rows in this process that can be read in any order."""

import mmap
from abc import abstractmethod
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from fastclust._execution.rows.base import Job, Rows, Work, is_long_integer, prepared
from fastclust._execution.threads import ordered_map, spans
from fastclust._types import Array


class _IndexedRows(Rows):
    @abstractmethod
    def _stored(self, rows: slice | Array) -> Any: ...

    def _read(self, rows: slice | Array) -> Any:
        return prepared(self._stored(rows), self.steps)

    def map_blocks[R](self, function: Callable[..., R], *aligned: Any, work: Work) -> Iterable[R]:
        block_rows = self._block_rows(work)
        if block_rows >= self.shape[0]:
            return [function(self._read(slice(None)), *aligned)]

        def run(span: slice) -> R:
            return function(self._read(span), *(array[span] for array in aligned))

        blocks = spans(self.shape[0], block_rows)
        return ordered_map(run, blocks, len(blocks))

    def map_jobs(self, jobs: Iterable[Job], count: int, result_size: float = 1) -> Iterable[Any]:
        return ordered_map(self._run_in_place if self._is_ready() else self._run, jobs, count)

    def _run(self, job: Job) -> Any:
        numbers = job.numbers
        return job.run(self._read(numbers), np.arange(len(numbers)))

    def _run_in_place(self, job: Job) -> Any:
        values = self._stored(slice(None))
        return job.function(*[block.read_from(values, block.numbers) for block in job.blocks])

    def head(self, count: int) -> Array:
        return self._read(slice(min(count, self.shape[0])))

    def take(self, rows: Array, columns: Array | None = None) -> Any:
        if columns is None:
            return self._read(rows)
        runs = spans(len(rows), self._most_block_rows())
        return np.concatenate([self._read(rows[run])[:, columns] for run in runs])


class ArrayRows(_IndexedRows):
    """Rows of a NumPy array. A memory-mapped one is never copied whole."""

    def __init__(self, array: Array, dtype: Any) -> None:
        super().__init__((array.shape[0], array.shape[1]), dtype)
        self._array = array
        self.may_hold_long_integers = is_long_integer(array.dtype)

    def _stored(self, rows: slice | Array) -> Array:
        return self._array[rows]

    def _is_ready(self) -> bool:
        is_unchanged = not self._is_transformed and self._array.dtype == self.dtype
        return is_unchanged and self._array.flags.c_contiguous and self._array.flags.aligned

    def _is_mapped(self) -> bool:
        owner: Any = self._array
        while isinstance(owner, np.ndarray):
            owner = owner.base
        return isinstance(owner, mmap.mmap)

    def for_jobs(self) -> Rows:
        if self._is_ready() or self._is_mapped():
            return self
        return ArrayRows(self.whole(), self.dtype).with_categories(self.categories)

    def take(self, rows: Array, columns: Array | None = None) -> Any:
        if columns is None or self._is_transformed:
            return super().take(rows, columns)
        return prepared(self._array[np.ix_(rows, columns)], self.steps)

    def column(self, index: int) -> Array:
        if self._is_transformed:
            return super().column(index)
        return self._array[:, index].astype(self.dtype)


class SparseRows(_IndexedRows):
    """Rows of a SciPy CSR array with sorted columns. Blocks stay sparse, and are float64."""

    def __init__(self, matrix: Any) -> None:
        super().__init__(matrix.shape, np.float64)
        self.sparse = matrix
        self.steps = ()

    def _stored(self, rows: slice | Array) -> Any:
        is_everything = isinstance(rows, slice) and rows == slice(None)
        return self.sparse if is_everything else self.sparse[rows]

    def _is_ready(self) -> bool:
        return True

    def _most_block_rows(self) -> float:
        return self.shape[0]

    def take(self, rows: Array, columns: Array | None = None) -> Any:
        return self.sparse[rows] if columns is None else self.sparse[np.ix_(rows, columns)]


class DensifiedRows(_IndexedRows):
    """Rows of a SciPy CSR array, made dense a block at a time."""

    def __init__(self, matrix: Any) -> None:
        super().__init__(matrix.shape, np.float64)
        self._matrix = matrix
        self._by_column: Any = None
        self.may_hold_long_integers = is_long_integer(matrix.dtype)

    def _stored(self, rows: slice | Array) -> Array:
        return self._matrix[rows].toarray()

    def column(self, index: int) -> Array:
        if self._is_transformed:
            return super().column(index)
        if self._by_column is None:
            self._by_column = self._matrix.tocsc()
        stored = slice(*self._by_column.indptr[index : index + 2])
        column = np.zeros(self.shape[0])
        column[self._by_column.indices[stored]] = self._by_column.data[stored]
        return column


class CondensedRows(_IndexedRows):
    """Rows of a distance matrix that is held as its upper triangle, as SciPy's `pdist` gives it."""

    def __init__(self, triangle: Array, n_rows: int, dtype: Any) -> None:
        super().__init__((n_rows, n_rows), dtype)
        self._triangle = triangle
        numbers = np.arange(n_rows)
        # For i < j, the distance from i to j is at _row_starts[i] + j.
        self._row_starts = numbers * n_rows - (numbers + 1) * (numbers + 2) // 2

    def take(self, rows: Array, columns: Array | None = None) -> Any:
        if columns is None or self._is_transformed:
            return super().take(rows, columns)
        low = np.minimum.outer(rows, columns)
        high = np.maximum.outer(rows, columns)
        distances = np.where(low < high, self._triangle[self._row_starts[low] + high], 0)
        return prepared(distances, self.steps)

    def _stored(self, rows: slice | Array) -> Array:
        n_rows = self.shape[0]
        numbers = np.arange(n_rows)[rows]
        block = np.zeros((len(numbers), n_rows), self._triangle.dtype)
        for row, i in zip(block, numbers.tolist(), strict=True):
            start = self._row_starts[i]
            row[:i] = self._triangle[self._row_starts[:i] + i]
            row[i + 1 :] = self._triangle[start + i + 1 : start + n_rows]
        return block
