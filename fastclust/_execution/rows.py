"""The rows of X, wherever they live, behind two ways to visit them."""

import copy
import functools
import mmap
import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np

from fastclust._execution.threads import ordered_map, spans, task_seconds
from fastclust._types import Array

R = TypeVar("R")
Step = Callable[[Any], Any]

_BLOCK_ELEMENTS = 2**21
# A block that is converted first should still be in cache when the kernel reads it.
_CONVERTED_ELEMENTS = 2**17


class Job(NamedTuple):
    """Work on two sets of rows. `run` gets an array, then where each set lies in it."""

    run: Callable[[Any, Array, Array], Any]
    first_rows: Array
    second_rows: Array


def prepared(chunk: Any, steps: Sequence[Step]) -> Any:
    for step in steps:
        chunk = step(chunk)
    return chunk


def run_blocks(
    function: Callable[..., R], chunk: Any, steps: Sequence[Step], size: int, *aligned: Any
) -> list[R]:
    """Apply a function to each block of one chunk."""
    return [
        function(prepared(chunk[span], steps), *(array[span] for array in aligned))
        for span in spans(chunk.shape[0], size)
    ]


def _as_dtype(dtype: Any, block: Any) -> Array:
    return np.require(block, dtype, ["C", "A", "E"])


class Rows(ABC):
    """A matrix whose blocks reach kernels as C-ordered float32 or float64."""

    def __init__(self, shape: tuple[int, int], dtype: Any) -> None:
        self.shape = shape
        self.dtype = np.dtype(dtype)
        self.steps: tuple[Step, ...] = (functools.partial(_as_dtype, dtype),)

    def transformed(self, step: Step, dtype: Any = np.float64, *, raw: bool = False) -> Self:
        """Apply a row-wise step to each block as it is read; if `raw`, before any conversion."""
        result = copy.copy(self)
        result.dtype = np.dtype(dtype)
        earlier = () if raw else self.steps
        result.steps = (*earlier, step, functools.partial(_as_dtype, dtype))
        return result

    def as_float64(self) -> Self:
        if self.dtype == np.float64:
            return self
        result = copy.copy(self)
        result.dtype = np.dtype(np.float64)
        result.steps = (*self.steps, functools.partial(_as_dtype, np.float64))
        return result

    def map_blocks(
        self,
        function: Callable[..., R],
        *aligned: Any,
        row_seconds: float,
        min_rows: int = 1,
        row_width: int = 1,
    ) -> Iterable[R]:
        """Yield function(block, *matching slices of `aligned`) for each block of rows, in order.

        `row_width` is how many numbers the function makes for each row.
        """
        n_rows, n_columns = self.shape
        elements = _BLOCK_ELEMENTS if self._is_ready() else _CONVERTED_ELEMENTS
        size = min(
            task_seconds(n_rows * row_seconds) / row_seconds,
            elements / n_columns,
            _BLOCK_ELEMENTS / row_width,
        )
        return self._map_blocks(function, aligned, max(int(size), min_rows))

    def _is_ready(self) -> bool:
        """Whether kernels can read the rows as they are stored."""
        return False

    @abstractmethod
    def _map_blocks(
        self, function: Callable[..., R], aligned: Sequence[Any], size: int
    ) -> Iterable[R]: ...

    @abstractmethod
    def map_jobs(self, jobs: Iterable[Job], count: int) -> Iterable[Any]:
        """Yield the result of each of about `count` jobs, in order."""

    def job_seconds(self, total_seconds: float) -> float:
        """How long each job should take."""
        return task_seconds(total_seconds)

    def for_jobs(self) -> "Rows":
        """The same rows, made ready to be read many times and in any order."""
        return self

    def take(self, rows: Array) -> Any:
        """The given rows, whose numbers must rise."""
        return self.subset(rows, None)

    def subset(self, rows: Array, columns: Array | None) -> Any:
        """Like `take`, for some columns. The values may be as they are stored."""
        wanted = np.zeros(self.shape[0], np.bool_)
        wanted[rows] = True
        chosen = functools.partial(_chosen, columns)
        return np.concatenate(list(self.map_blocks(chosen, wanted, row_seconds=1e-9)))

    def whole(self) -> Any:
        """Every row, in one array."""
        out, filled = np.empty(self.shape, self.dtype), 0
        for block in self.map_blocks(np.asarray, row_seconds=1e-9 * self.shape[1]):
            out[filled : filled + len(block)] = block
            filled += len(block)
        return out


def _chosen(columns: Array | None, block: Array, wanted: Array) -> Array:
    return block[wanted] if columns is None else block[np.ix_(wanted, columns)]


class ArrayRows(Rows):
    """Rows of a NumPy array. A memory-mapped one is never copied whole."""

    def __init__(self, array: Any, dtype: Any) -> None:
        super().__init__(array.shape, dtype)
        self.array = array

    def _map_blocks(
        self, function: Callable[..., R], aligned: Sequence[Any], size: int
    ) -> Iterable[R]:
        if size >= self.shape[0]:
            return [function(prepared(self.array, self.steps), *aligned)]
        blocks = spans(self.shape[0], size)

        def run(span: slice) -> R:
            return function(prepared(self.array[span], self.steps), *(a[span] for a in aligned))

        return ordered_map(run, blocks, len(blocks))

    def _is_ready(self) -> bool:
        array, is_unchanged = self.array, len(self.steps) == 1 and self.array.dtype == self.dtype
        return is_unchanged and array.flags.c_contiguous and array.flags.aligned

    def _is_mapped(self) -> bool:
        owner = self.array
        while isinstance(owner, np.ndarray):
            owner = owner.base
        return isinstance(owner, mmap.mmap)

    def for_jobs(self) -> Rows:
        return (
            self if self._is_ready() or self._is_mapped() else ArrayRows(self.whole(), self.dtype)
        )

    def map_jobs(self, jobs: Iterable[Job], count: int) -> Iterable[Any]:
        return ordered_map(self._in_place if self._is_ready() else self._gathered, jobs, count)

    def _in_place(self, job: Job) -> Any:
        return job.run(self.array, job.first_rows, job.second_rows)

    def _gathered(self, job: Job) -> Any:
        rows = np.concatenate([job.first_rows, job.second_rows])
        return job.run(self.take(rows), *np.split(np.arange(len(rows)), [len(job.first_rows)]))

    def take(self, rows: Array) -> Any:
        return prepared(self.array[rows], self.steps)

    def subset(self, rows: Array, columns: Array | None) -> Any:
        return self.array[rows if columns is None else np.ix_(rows, columns)]

    def column(self, index: int) -> Array:
        if self._is_only_converted():
            return self.array[:, index].astype(self.dtype)
        blocks = self.map_blocks(lambda block: block[:, index].copy(), row_seconds=1e-9)
        return np.concatenate(list(blocks))

    def _is_only_converted(self) -> bool:
        return all(getattr(step, "func", None) is _as_dtype for step in self.steps)


class SparseRows(ArrayRows):
    """Rows of a SciPy CSR array of float64 with sorted columns. Blocks stay sparse."""

    def __init__(self, array: Any) -> None:
        super().__init__(array, np.float64)
        self.steps = ()

    def map_blocks(
        self,
        function: Callable[..., R],
        *aligned: Any,
        row_seconds: float,
        min_rows: int = 1,
        row_width: int = 1,
    ) -> Iterable[R]:
        size = task_seconds(self.shape[0] * row_seconds) / row_seconds
        size = min(size, _BLOCK_ELEMENTS / row_width)
        return self._map_blocks(function, aligned, max(int(size), min_rows))

    def _is_ready(self) -> bool:
        return True


class DenseBlocks(ArrayRows):
    """Rows of a SciPy CSR array, made dense a block at a time."""

    def __init__(self, array: Any) -> None:
        super().__init__(array, np.float64)
        self.steps = (operator.methodcaller("toarray"), *self.steps)

    def for_jobs(self) -> Rows:
        return self

    def column(self, index: int) -> Array:
        return self.array[:, [index]].toarray().ravel()


class StreamedRows(Rows):
    """Rows that can only be read from first to last, a chunk at a time.

    A chunk has a `shape`, can be sliced by row and converts to an array.
    """

    def __init__(
        self, read: Callable[[], Iterator[Any]], shape: tuple[int, int], dtype: Any
    ) -> None:
        super().__init__(shape, dtype)
        self._read = read

    def _map_blocks(
        self, function: Callable[..., R], aligned: Sequence[Any], size: int
    ) -> Iterable[R]:
        def blocks() -> Iterator[tuple[Any, slice]]:
            start = 0
            for chunk in self._read():
                for span in spans(chunk.shape[0], size):
                    yield chunk[span], slice(start + span.start, start + span.stop)
                start += chunk.shape[0]

        def run(block: tuple[Any, slice]) -> R:
            return function(prepared(block[0], self.steps), *(a[block[1]] for a in aligned))

        return ordered_map(run, blocks(), -(-self.shape[0] // size))

    def for_jobs(self) -> Rows:
        return ArrayRows(self.whole(), self.dtype)

    def map_jobs(self, jobs: Iterable[Job], count: int) -> Iterable[Any]:
        return self.for_jobs().map_jobs(jobs, count)
