"""Run tasks on kept threads, and yield their results in order."""

import contextlib
import functools
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import ContextVar
from typing import Any, NamedTuple, TypeVar

import numpy as np

from fastclust._types import Array

T = TypeVar("T")
R = TypeVar("R")

# Work that is estimated to take less stays on the calling thread.
_SHORTEST_TASK = 3e-4
# Ctrl-C takes effect between tasks.
_LONGEST_TASK = 2e-2
_SHORTEST_BAR = 0.25


class _Settings(NamedTuple):
    n_jobs: int | None = None
    progress: bool = False


_ALONE = _Settings(n_jobs=1)
_settings = ContextVar("fastclust_settings", default=_Settings())  # noqa: B039 - it is immutable


@contextlib.contextmanager
def running(n_jobs: int | None, progress: bool = False) -> Iterator[None]:
    """Set the threads and progress bars for the work inside. None keeps the threads as they are."""
    token = _settings.set(_Settings(n_jobs or _settings.get().n_jobs, progress))
    try:
        yield
    finally:
        _settings.reset(token)


@functools.cache
def _cores() -> int:
    import joblib  # knows container quotas, but is slow to import

    return int(joblib.cpu_count())


def thread_count() -> int:
    """How many threads may work: n_jobs, else OMP_NUM_THREADS, else every allowed core."""
    n_jobs = _settings.get().n_jobs
    if n_jobs is not None:
        return n_jobs if n_jobs > 0 else max(1, _cores() + 1 + n_jobs)
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return min(int(limit), _cores()) if limit.isdecimal() and int(limit) else _cores()


@functools.cache
def _pool(size: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(size, "fastclust", initializer=_settings.set, initargs=(_ALONE,))


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)


def task_seconds(total_seconds: float) -> float:
    """How long each task of a job should take."""
    return min(max(total_seconds / 12, _SHORTEST_TASK), _LONGEST_TASK)


def spans(count: int, size: float) -> list[slice]:
    """Cut range(count) into the fewest equal slices of at most `size`."""
    n_spans = -(-count // max(1, int(size)))
    return [slice(i * count // n_spans, (i + 1) * count // n_spans) for i in range(n_spans)]


def spans_by_cost(count: int, item_seconds: float) -> list[slice]:
    """Cut range(count) into a slice for each task."""
    return spans(count, task_seconds(count * item_seconds) / item_seconds)


def tracked(results: Iterable[R], total: int, title: str) -> Iterable[R]:
    """Show a bar over the results, if progress was asked for and they are slow to come."""
    if not _settings.get().progress:
        return results
    from tqdm.auto import tqdm

    bar: Iterable[R] = tqdm(results, title, total, leave=False, delay=_SHORTEST_BAR)
    return bar


def ordered_map(
    function: Callable[[T], R], items: Iterable[T], count: int, title: str = "Scoring"
) -> Iterable[R]:
    """Apply a function to about `count` short tasks. The calling thread takes its share."""
    if count <= 1:
        return map(function, items)
    n_threads = thread_count()
    if n_threads == 1:
        return tracked(map(function, items), count, title)
    return tracked(_shared(function, items, _pool(n_threads - 1), 2 * n_threads), count, title)


def _shared(
    function: Callable[[T], R], items: Iterable[T], pool: ThreadPoolExecutor, ahead: int
) -> Iterator[R]:
    pending: deque[tuple[Future[R], T]] = deque()

    def oldest() -> R:
        for index, (future, item) in enumerate(tuple(pending)):
            if pending[0][0].done():
                break
            if future.cancel():
                pending[index] = (_run_here(function, item), item)
        return pending.popleft()[0].result()

    try:
        for item in items:
            pending.append((pool.submit(function, item), item))
            if len(pending) > ahead:
                yield oldest()
        while pending:
            yield oldest()
    finally:
        for future, _ in pending:
            future.cancel()


def _run_here(function: Callable[[T], R], item: T) -> Future[R]:
    done: Future[R] = Future()
    done.set_result(alone(function, item))
    return done


def alone(function: Callable[..., R], *args: Any) -> R:
    """Call a function that must start no tasks of its own, since it is one."""
    token = _settings.set(_ALONE)
    try:
        return function(*args)
    finally:
        _settings.reset(token)


def map_long_tasks(function: Callable[[T, Array], R], items: list[T], title: str) -> list[R]:
    """Apply a function to tasks that cannot be cut short, while this thread waits for Ctrl-C.

    The function also gets a flag, and should return early once flag[0] is set.
    """
    stop = np.zeros(1, np.bool_)
    if _in_pool():
        return [function(item, stop) for item in items]
    pool = _pool(thread_count())
    futures = [pool.submit(function, item, stop) for item in items]
    try:
        return list(tracked((future.result() for future in futures), len(items), title))
    finally:
        stop[0] = True
        for future in futures:
            future.cancel()


def _in_pool() -> bool:
    return _settings.get() is _ALONE
