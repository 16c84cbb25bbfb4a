"""Two ways to visit X: every row in order, a block at a time, or chosen rows, in jobs."""

import copy
import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from fastclust._execution import costs
from fastclust._execution.threads import items_per_task, task_seconds
from fastclust._types import Array
from fastclust._weights import UNWEIGHTED, Weights

Step = Callable[[Any], Any]

_BLOCK_VALUES = 2**21
# A block that is converted first should still be in cache when the kernel reads it.
_CONVERTED_VALUES = 2**17
_NO_ROWS = np.empty(0, np.int32)


class Block(NamedTuple):
    """Some rows of X, by their numbers. Where they have clusters, they are sorted by them.

    Once a block has been read, its rows are values[positions].
    """

    numbers: Array
    clusters: Array = _NO_ROWS
    weights: Weights = UNWEIGHTED
    values: Any = None
    positions: Array = _NO_ROWS

    @property
    def n_rows(self) -> int:
        return len(self.numbers)

    @property
    def n_clusters(self) -> int:
        return int(self.clusters[-1] - self.clusters[0]) + 1

    def cut(self, span: slice) -> Block:
        numbers, clusters, weights, values, positions = self
        return Block(numbers[span], clusters[span], weights[span], values, positions[span])

    def read_from(self, values: Any, positions: Array) -> Block:
        return Block(self.numbers, self.clusters, self.weights, values, positions)


class Job(NamedTuple):
    """A call of function(*blocks), once the blocks have been read."""

    function: Callable[..., Any]
    blocks: Sequence[Block]

    @property
    def numbers(self) -> Array:
        return np.concatenate([block.numbers for block in self.blocks])

    def run(self, values: Any, positions: Array) -> Any:
        """`positions` says where in `values` each of `numbers` is."""
        ends = np.cumsum([block.n_rows for block in self.blocks])
        places = np.split(positions, ends[:-1])
        read = [block.read_from(values, at) for block, at in zip(self.blocks, places, strict=True)]
        return self.function(*read)


class Work(NamedTuple):
    """What a function does with each row of a block, which decides how large blocks are."""

    row_seconds: float
    # Smaller blocks would spend their time on what does not depend on the rows.
    min_rows: int = 1
    # The numbers that it holds while it runs, and those that it returns, for each row.
    scratch_per_row: float = 1
    results_per_row: float = 1


def prepared(chunk: Any, steps: Sequence[Step]) -> Any:
    for step in steps:
        chunk = step(chunk)
    return chunk


def is_long_integer(dtype: Any) -> bool:
    """Python's integers, in an array of objects, count too."""
    return bool(dtype.kind == "O" or (dtype.kind in "iu" and dtype.itemsize == 8))


def _as_dtype(dtype: Any, block: Any) -> Array:
    array = np.asarray(block, dtype, "C")
    return array if array.flags.aligned else array.copy()


class Rows(ABC):
    """A matrix whose blocks reach kernels as C-ordered float32 or float64, or as sparse rows."""

    # Whether the blocks are read in this process. Only then can whole columns be read.
    is_local = True
    # The SciPy CSR array, if the blocks are sparse.
    sparse: Any = None
    # Whether the stored values may be integers that float64 would round.
    may_hold_long_integers = False
    # In a mixed table: the columns that hold codes of categories.
    categories: frozenset[int] = frozenset()

    def __init__(self, shape: tuple[int, int], dtype: Any) -> None:
        self.shape = shape
        self.dtype = np.dtype(dtype)
        # What turns a block as it is stored into one for the kernels.
        self.steps: tuple[Step, ...] = (functools.partial(_as_dtype, dtype),)
        self._is_transformed = False

    @property
    def is_sparse(self) -> bool:
        return self.sparse is not None

    def transformed(self, step: Step, dtype: Any = np.float64, *, stored: bool = False) -> Self:
        """Apply a row-wise step to each block as it is read: if `stored`, before any other."""
        result = copy.copy(self)
        result.dtype = np.dtype(dtype)
        steps = (step, *self.steps) if stored else (*self.steps, step)
        result.steps = (*steps, functools.partial(_as_dtype, dtype))
        result._is_transformed = True
        result.may_hold_long_integers = False
        return result

    def with_categories(self, categories: frozenset[int]) -> Self:
        result = copy.copy(self)
        result.categories = categories
        return result

    def as_float64(self) -> Self:
        if self.dtype == np.float64:
            return self
        result = copy.copy(self)
        result.dtype = np.dtype(np.float64)
        result.steps = (*self.steps, functools.partial(_as_dtype, np.float64))
        return result

    def as_stored(self) -> Self:
        """The rows in the dtype that they came in."""
        result = copy.copy(self)
        result.steps = (np.asarray,)
        return result

    @abstractmethod
    def map_blocks[R](self, function: Callable[..., R], *aligned: Any, work: Work) -> Iterable[R]:
        """Yield function(block, *matching slices of `aligned`) for each block of rows, in order."""

    def reduce_blocks[R](
        self, function: Callable[..., R], merge: Callable[..., Any], *aligned: Any, work: Work
    ) -> R:
        """Like `map_blocks`, but the results are merged as they come, so few are ever held."""
        return functools.reduce(merge, self.map_blocks(function, *aligned, work=work))

    def _block_rows(self, work: Work) -> int:
        by_time = items_per_task(self.shape[0], work.row_seconds)
        by_scratch = _BLOCK_VALUES / work.scratch_per_row
        return max(int(min(by_time, by_scratch, self._most_block_rows())), work.min_rows, 1)

    def _most_block_rows(self) -> float:
        return (_BLOCK_VALUES if self._is_ready() else _CONVERTED_VALUES) / self.shape[1]

    def _is_ready(self) -> bool:
        """Whether kernels can read the rows as they are stored."""
        return False

    @abstractmethod
    def map_jobs(self, jobs: Iterable[Job], count: int, result_size: float = 1) -> Iterable[Any]:
        """Yield the result, of about `result_size` numbers, of each of about `count` jobs."""

    def job_seconds(self, total_seconds: float) -> float:
        """How long each job should take."""
        return task_seconds(total_seconds)

    def for_jobs(self) -> Rows:
        """The same rows, made ready to be read many times and in any order."""
        return self

    @abstractmethod
    def head(self, count: int) -> Array:
        """Up to `count` of the first rows, and at least one."""

    def take(self, rows: Array, columns: Array | None = None) -> Any:
        """The given rows, whose numbers must rise, and perhaps only some of their columns."""
        wanted = np.zeros(self.shape[0], np.bool_)
        wanted[rows] = True
        chosen = functools.partial(_chosen, columns)
        return np.concatenate(list(self.map_blocks(chosen, wanted, work=Work(costs.COPY_ROW(1)))))

    def read(self, block: Block) -> Block:
        rising, positions = np.unique(block.numbers, return_inverse=True)
        return block.read_from(self.take(rising), positions)

    def column(self, index: int) -> Array:
        work = Work(costs.COPY_ROW(1))
        return np.concatenate(list(self.map_blocks(lambda rows: rows[:, index].copy(), work=work)))

    def whole(self) -> Array:
        """A copy of every row, in one dense array."""
        out = np.empty(self.shape, self.dtype)
        filled = 0
        for block in self.map_blocks(np.asarray, work=Work(costs.COPY_ROW(self.shape[1]))):
            out[filled : filled + len(block)] = block
            filled += len(block)
        return out


def _chosen(columns: Array | None, block: Array, wanted: Array) -> Array:
    return block[wanted] if columns is None else block[np.ix_(wanted, columns)]
