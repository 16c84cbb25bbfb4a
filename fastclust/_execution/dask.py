"""Tasks and chunks of Dask collections. Dask schedules; each task runs the usual kernels."""

import itertools
import sys
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from fastclust._execution import limits
from fastclust._execution.threads import as_task
from fastclust._extras import require
from fastclust._types import Array

# What one graph may hold and return. This bounds the caller's memory.
_MOST_TASKS = 256
MOST_RESULTS = 2**22


def is_dask(value: Any) -> bool:
    """xarray's objects have the method whether or not they hold Dask arrays."""
    return hasattr(value, "__dask_graph__") and (is_frame(value) or hasattr(value, "rechunk"))


def is_frame(collection: Any) -> bool:
    """Whether a Dask collection is a dataframe, a series or an index."""
    return hasattr(type(collection), "npartitions") and hasattr(type(collection), "map_partitions")


def dtypes_of(collection: Any) -> list[Any]:
    return (
        list(collection.dtypes)
        if hasattr(collection, "columns") and collection.ndim > 1
        else [collection.dtype]
    )


def client() -> Any:
    """The client of the cluster that would run the tasks, or None for a local scheduler."""
    owner = getattr(require("dask", "dask").base.get_scheduler(), "__self__", None)
    return owner if hasattr(owner, "submit") else None


class _Hidden:
    """Keeps Dask from searching a function's arguments for collections."""

    def __init__(self, function: Callable[..., Any], args: tuple[Any, ...]) -> None:
        self.function = function
        self.args = args


def _call(hidden: _Hidden, *inputs: Any) -> Any:
    return as_task(hidden.function, *inputs, *hidden.args)


def task(function: Callable[..., Any], inputs: Sequence[Any], *args: Any) -> Any:
    """Delay function(*inputs, *args), where `inputs` are chunks or other tasks."""
    delayed = require("dask", "dask").delayed(_call, pure=False)
    name = f"{function.__name__}-{uuid.uuid4().hex}"
    return delayed(_Hidden(function, args), *inputs, dask_key_name=name)


def computed(tasks: Iterable[Any], result_size: float = 1) -> Iterator[Any]:
    """Yield the results of tasks in order. Each holds about `result_size` numbers."""
    dask = require("dask", "dask")
    batch_size = min(_MOST_TASKS, int(MOST_RESULTS / max(result_size, 1)))
    if batch_size < _MOST_TASKS:
        n_threads = sum(client().nthreads().values()) if client() else limits.cores()
        batch_size = max(batch_size, 2 * n_threads, 1)
    remaining = iter(tasks)
    while batch := list(itertools.islice(remaining, batch_size)):
        # Row numbers and label codes travel in the graph, so that a lost worker loses nothing.
        quiet = {"distributed.admin.large-graph-warning-threshold": "1 TB"}
        with dask.config.set(quiet if "distributed" in sys.modules else {}):
            results = dask.compute(*batch, optimize_graph=False)
        yield from results


def map_chunks(function: Callable[..., Any], collection: Any, *args: Any) -> Iterator[Any]:
    return computed(task(function, [chunk], *args) for chunk in chunks_of(collection))


def chunks_of(collection: Any) -> list[Any]:
    """A delayed object for each run of whole rows of an array, series or dataframe."""
    if is_frame(collection):
        return list(collection.to_delayed())
    whole_rows = collection.rechunk(dict.fromkeys(range(1, collection.ndim), -1))
    return list(whole_rows.to_delayed().flat)


def edges_of(collection: Any, chunks: list[Any]) -> Array:
    """The row at which each chunk starts, then the number of rows."""
    lengths = [np.nan] if is_frame(collection) else collection.chunks[0]
    if np.isnan(lengths).any():
        lengths = list(computed(task(len, [chunk]) for chunk in chunks))
    return np.cumsum([0, *lengths])


class Column:
    """Labels, in Dask or in memory, that tasks can read by row."""

    def __init__(self, values: Any) -> None:
        self._values = values
        self._chunks = chunks_of(values) if is_dask(values) else []
        self.edges = edges_of(values, self._chunks) if self._chunks else np.array([0, len(values)])

    def __len__(self) -> int:
        return int(self.edges[-1])

    def piece(self, start: int, stop: int) -> Any:
        """A task for rows that lie in one chunk."""
        if not self._chunks:
            return task(cut, [], cut(self._values, start, stop), 0, stop - start)
        index = np.searchsorted(self.edges[:-1], start, "right") - 1
        offset = self.edges[index]
        return task(cut, [self._chunks[index]], start - offset, stop - offset)


def segments(columns: Sequence[Column]) -> Iterator[list[Any]]:
    """Cut columns of one length wherever any has a chunk edge. Yield each run of rows."""
    cuts = np.unique(np.concatenate([column.edges for column in columns])).tolist()
    for start, stop in itertools.pairwise(cuts if len(cuts) > 1 else [0, 0]):
        yield [column.piece(start, stop) for column in columns]


def cut(chunk: Any, start: int, stop: int) -> Any:
    return getattr(chunk, "iloc", chunk)[start:stop]
