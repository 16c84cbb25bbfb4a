"""Rows and labels in Dask collections. Dask schedules; each task runs the usual kernels."""

import copy
import itertools
import sys
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np

from fastclust._execution.rows import Job, Rows, Step, prepared, run_blocks
from fastclust._execution.threads import alone, tracked
from fastclust._extras import require
from fastclust._types import Array

R = TypeVar("R")

# Tasks in one graph: this bounds what the caller holds at once.
_BATCH = 256


def is_dask(value: object) -> bool:
    return hasattr(value, "__dask_graph__")


def task(function: Callable[..., Any], *args: Any) -> Any:
    """Delay a call that runs on one thread."""
    delayed = require("dask", "dask").delayed(alone, pure=False)
    return delayed(function, *args, dask_key_name=f"{function.__name__}-{uuid.uuid4().hex}")


def computed(tasks: Iterable[Any]) -> Iterator[Any]:
    """Yield the results of tasks in order, from the user's scheduler."""
    dask, remaining = require("dask", "dask"), iter(tasks)
    while batch := list(itertools.islice(remaining, _BATCH)):
        # Row numbers and label codes travel in the graph, so that a lost worker loses nothing.
        quiet = {"distributed.admin.large-graph-warning-threshold": "1 TB"}
        with dask.config.set(quiet if "distributed" in sys.modules else {}):
            results = dask.compute(*batch, optimize_graph=False)
        yield from results


def chunks_of(collection: Any) -> list[Any]:
    """A delayed object for each run of whole rows of an array, series or dataframe."""
    if hasattr(collection, "rechunk"):
        return list(
            collection.rechunk(dict.fromkeys(range(1, collection.ndim), -1)).to_delayed().flat
        )
    return list(collection.to_delayed())


def edges_of(collection: Any, chunks: list[Any]) -> Array:
    """The row at which each chunk starts, then the number of rows."""
    lengths = collection.chunks[0] if hasattr(collection, "rechunk") else [np.nan]
    if np.isnan(lengths).any():
        lengths = list(computed(task(len, chunk) for chunk in chunks))
    return np.cumsum([0, *lengths])


def segments(columns: Sequence[Any]) -> Iterator[list[Any]]:
    """Cut columns, some of them Dask's, wherever any has a chunk edge. Yield each run of rows."""
    chunks = [chunks_of(column) if is_dask(column) else None for column in columns]
    edges = [
        np.array([0, len(column)]) if parts is None else edges_of(column, parts)
        for column, parts in zip(columns, chunks, strict=True)
    ]
    lengths = [int(column_edges[-1]) for column_edges in edges]
    if len(set(lengths)) > 1:
        raise ValueError(f"Found input variables with inconsistent numbers of samples: {lengths}")
    cuts = np.unique(np.concatenate(edges))
    for start, stop in itertools.pairwise(cuts.tolist() if len(cuts) > 1 else [0, 0]):
        pieces = []
        for column, parts, starts in zip(columns, chunks, edges, strict=True):
            if parts is None:
                pieces.append(task(_unwrapped, _Opaque(_cut(column, start, stop))))
            else:
                index = np.searchsorted(starts[:-1], start, "right") - 1
                pieces.append(task(_cut, parts[index], start - starts[index], stop - starts[index]))
        yield pieces


def _cut(column: Any, start: int, stop: int) -> Any:
    return getattr(column, "iloc", column)[start:stop]


def _unwrapped(hidden: "_Opaque") -> Any:
    return hidden.value


class _Opaque:
    """Hides an argument from Dask, which would search it for collections."""

    def __init__(self, value: Any) -> None:
        self.value = value


class DaskRows(Rows):
    """Rows of a Dask array or dataframe. No process ever holds more than a task needs."""

    def __init__(self, collection: Any, dtype: Any, first_step: Step) -> None:
        self._chunks = chunks_of(collection)
        self._edges = edges_of(collection, self._chunks)
        n_columns = collection.shape[1]
        super().__init__((int(self._edges[-1]), int(n_columns)), dtype)
        self._first_step = first_step
        self._persisted = False

    def _map_blocks(
        self, function: Callable[..., R], aligned: Sequence[Any], size: int
    ) -> Iterable[R]:
        tasks = (
            task(
                _run_chunk,
                chunk,
                _Opaque(
                    (function, self._first_step, self.steps, size, [a[start:stop] for a in aligned])
                ),
            )
            for chunk, (start, stop) in zip(
                self._chunks, itertools.pairwise(self._edges), strict=True
            )
        )
        return itertools.chain.from_iterable(tracked(computed(tasks), len(self._chunks), "Scoring"))

    def _is_ready(self) -> bool:
        return len(self.steps) == 1

    def job_seconds(self, total_seconds: float) -> float:
        # A job takes rows from every chunk, and each of those steps costs the scheduler time.
        return max(min(total_seconds / 6, 2.0), 0.05 * len(self._chunks), 0.1)

    def for_jobs(self) -> Rows:
        dask = require("dask", "dask")
        # Only a cluster keeps chunks: a local scheduler would keep them all in this process.
        if self._persisted or not hasattr(
            getattr(dask.base.get_scheduler(), "__self__", 0), "submit"
        ):
            return self
        result = copy.copy(self)
        result._chunks, result._persisted = list(dask.persist(*self._chunks)), True
        return result

    def map_jobs(self, jobs: Iterable[Job], count: int) -> Iterable[Any]:
        return tracked(computed(map(self._job_task, jobs)), count, "Scoring")

    def _job_task(self, job: Job) -> Any:
        rows = np.concatenate([job.first_rows, job.second_rows])
        wanted = np.zeros(self.shape[0], np.bool_)
        wanted[rows] = True
        distinct = np.flatnonzero(wanted)
        steps = (self._first_step, *self.steps)
        cuts = np.split(distinct, np.searchsorted(distinct, self._edges[1:-1]))
        pieces = [
            task(_take, chunk, _Opaque(((cut - start).astype(np.uint32), steps)))
            for chunk, start, cut in zip(self._chunks, self._edges, cuts, strict=False)
            if len(cut)
        ]
        places = (wanted.cumsum(dtype=np.uint32) - 1)[rows]
        return task(_run_job, _Opaque((job.run, places, len(job.first_rows))), *pieces)


def _run_chunk(chunk: Any, details: _Opaque) -> list[Any]:
    function, first_step, steps, size, aligned = details.value
    return run_blocks(function, first_step(chunk), steps, size, *aligned)


def _take(chunk: Any, details: _Opaque) -> Any:
    rows, steps = details.value
    return prepared(chunk.take(rows, axis=0), steps)


def _run_job(details: _Opaque, *pieces: Array) -> Any:
    run, places, n_first = details.value
    return run(np.concatenate(pieces), places[:n_first], places[n_first:])
