"""Rows of a Dask array or dataframe. No process ever holds more than a task needs."""

import copy
import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from fastclust._execution import costs, dask
from fastclust._execution.rows.base import Job, Rows, Step, Work, is_long_integer, prepared
from fastclust._execution.threads import spans, tracked
from fastclust._extras import require
from fastclust._types import Array

_MERGED_AT_ONCE = 8
_JOBS_PER_CALL = 6


class _Piece(NamedTuple):
    """Rows of one chunk, and what a task does with each block of them."""

    span: slice
    as_array: Step
    steps: Sequence[Step]
    block_rows: int
    function: Callable[..., Any]
    aligned: Sequence[Any]

    def results(self, chunk: Any) -> Iterator[Any]:
        stored = self.as_array(dask.cut(chunk, self.span.start, self.span.stop))
        for span in spans(len(stored), self.block_rows):
            block = prepared(stored[span], self.steps)
            yield self.function(block, *(array[span] for array in self.aligned))


class DaskRows(Rows):
    """`as_array` turns a chunk into a NumPy array."""

    is_local = False

    def __init__(self, collection: Any, dtype: Any, as_array: Step) -> None:
        # A cluster drops persisted chunks once nothing refers to their collection.
        self._collection = collection
        self._chunks = dask.chunks_of(collection)
        self._edges = dask.edges_of(collection, self._chunks)
        self._as_array = as_array
        self._is_persisted = False
        dtypes = dask.dtypes_of(collection)
        n_rows = int(self._edges[-1])
        if n_rows and any(dtype.kind == "O" for dtype in dtypes):  # it may hold embeddings
            n_columns = self._stored_head(1).shape[1]
        else:
            n_columns = int(collection.shape[-1]) if collection.ndim > 1 else 1
        super().__init__((n_rows, n_columns), dtype)
        self.may_hold_long_integers = any(map(is_long_integer, dtypes))

    def _is_ready(self) -> bool:
        return len(self.steps) == 1

    def _pieces(
        self, function: Callable[..., Any], aligned: Sequence[Any], work: Work, most_rows: float
    ) -> Iterator[tuple[Any, _Piece]]:
        block_rows = self._block_rows(work)
        bounds = itertools.pairwise(self._edges.tolist())
        for chunk, (start, stop) in zip(self._chunks, bounds, strict=True):
            for span in spans(stop - start, max(most_rows, block_rows)):
                beside = [array[start + span.start : start + span.stop] for array in aligned]
                yield chunk, _Piece(span, self._as_array, self.steps, block_rows, function, beside)

    def map_blocks[R](self, function: Callable[..., R], *aligned: Any, work: Work) -> Iterable[R]:
        most_rows = min(dask.MOST_RESULTS / work.results_per_row, np.diff(self._edges).max())
        pieces = list(self._pieces(function, aligned, work, most_rows))
        tasks = (dask.task(_map_piece, [chunk], piece) for chunk, piece in pieces)
        # The caller may hold a number for each row in any case.
        results = dask.computed(tasks, most_rows * (work.results_per_row - 1))
        return itertools.chain.from_iterable(tracked(results, len(pieces), "Scoring"))

    def reduce_blocks[R](
        self, function: Callable[..., R], merge: Callable[..., Any], *aligned: Any, work: Work
    ) -> R:
        pieces = self._pieces(function, aligned, work, self.shape[0])
        tasks = [dask.task(_reduce_piece, [chunk], piece, merge) for chunk, piece in pieces]
        while len(tasks) > _MERGED_AT_ONCE:
            groups = spans(len(tasks), _MERGED_AT_ONCE)
            tasks = [dask.task(_merge, tasks[group], merge) for group in groups]
        return functools.reduce(merge, dask.computed(tasks))

    def head(self, count: int) -> Array:
        return prepared(self._stored_head(count), self.steps)

    def _stored_head(self, count: int) -> Array:
        chunk = self._chunks[np.flatnonzero(np.diff(self._edges))[0]]
        first = dask.task(dask.cut, [chunk], 0, count)
        return self._as_array(next(dask.computed([first])))

    def job_seconds(self, total_seconds: float) -> float:
        share = min(total_seconds / _JOBS_PER_CALL, costs.LONGEST_DASK_JOB)
        return max(share, costs.DASK_JOB(len(self._chunks)), costs.SHORTEST_DASK_JOB)

    def for_jobs(self) -> Rows:
        # Only a cluster keeps chunks: a local scheduler would keep them all in this process.
        if self._is_persisted or not dask.client():
            return self
        result = copy.copy(self)
        result._chunks = list(require("dask", "dask").persist(*self._chunks))
        result._is_persisted = True
        return result

    def map_jobs(self, jobs: Iterable[Job], count: int, result_size: float = 1) -> Iterable[Any]:
        return tracked(dask.computed(map(self._job_task, jobs), result_size), count, "Scoring")

    def _job_task(self, job: Job) -> Any:
        numbers = job.numbers
        wanted = np.zeros(self.shape[0], np.bool_)
        wanted[numbers] = True
        distinct = np.flatnonzero(wanted)
        by_chunk = np.split(distinct, np.searchsorted(distinct, self._edges[1:-1]))
        steps = (self._as_array, *self.steps)
        parts = [
            dask.task(_take, [chunk], (rows - start).astype(np.uint32), steps)
            for chunk, start, rows in zip(self._chunks, self._edges[:-1], by_chunk, strict=True)
            if len(rows)
        ]
        positions = (wanted.cumsum(dtype=np.uint32) - 1)[numbers]
        return dask.task(_run_job, parts, job, positions)


def _map_piece(chunk: Any, piece: _Piece) -> list[Any]:
    return list(piece.results(chunk))


def _reduce_piece[R](chunk: Any, piece: _Piece, merge: Callable[[R, R], R]) -> R:
    return functools.reduce(merge, piece.results(chunk))


def _merge(*args: Any) -> Any:
    *results, merge = args
    return functools.reduce(merge, results)


def _take(chunk: Any, rows: Array, steps: Sequence[Step]) -> Any:
    return prepared(chunk.take(rows, axis=0), steps)


def _run_job(*args: Any) -> Any:
    *parts, job, positions = args
    return job.run(np.concatenate(parts), positions)
