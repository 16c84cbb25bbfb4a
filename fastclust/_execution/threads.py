"""Run tasks on kept threads, and yield their results in order."""

import contextlib
import functools
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import ContextVar
from typing import Any, NamedTuple

import numpy as np

from fastclust._execution import costs, limits
from fastclust._types import Array

_SECONDS_BEFORE_A_BAR = 0.25
_TASKS_PER_JOB = 12


class _Settings(NamedTuple):
    n_jobs: int | None = None
    progress: bool = False


_settings = ContextVar("fastclust_settings", default=_Settings())  # noqa: B039 - it is immutable
# A task starts no tasks of its own: it could wait for ever on the pool that it occupies.
_is_in_task = ContextVar("fastclust_is_in_task", default=False)
# Long tasks inside a long task stop when it does.
_stop_flag: ContextVar[Array] = ContextVar("fastclust_stop_flag")


@contextlib.contextmanager
def running(n_jobs: int | None, progress: bool | None = False) -> Iterator[None]:
    """Set the threads and progress bars for the work inside. None keeps either as it is."""
    outer = _settings.get()
    progress = outer.progress if progress is None else progress
    token = _settings.set(_Settings(n_jobs or outer.n_jobs, progress))
    try:
        yield
    finally:
        _settings.reset(token)


def as_task[R](function: Callable[..., R], *args: Any) -> R:
    """Call a function, and keep all of its work on this thread."""
    token = _is_in_task.set(True)
    try:
        return function(*args)
    finally:
        _is_in_task.reset(token)


def thread_count() -> int:
    """How many threads may work: `n_jobs` if it was given, or else all that are allowed."""
    if _is_in_task.get() or not threading.main_thread().is_alive():
        return 1
    n_jobs = _settings.get().n_jobs
    if n_jobs is None:
        return limits.allowed_threads()
    return n_jobs if n_jobs > 0 else max(1, limits.cores() + 1 + n_jobs)


@functools.cache
def _pool(size: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(size, "fastclust", initializer=_is_in_task.set, initargs=(True,))


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)


def task_seconds(total_seconds: float) -> float:
    """How long each task of a job should take."""
    return min(max(total_seconds / _TASKS_PER_JOB, costs.SHORTEST_TASK), costs.LONGEST_TASK)


def spans(count: int, size: float) -> list[slice]:
    """Cut range(count) into the fewest equal slices of at most `size`."""
    n_spans = -(-count // max(1, int(size)))
    return [slice(i * count // n_spans, (i + 1) * count // n_spans) for i in range(n_spans)]


def items_per_task(count: int, item_seconds: float) -> float:
    return task_seconds(count * item_seconds) / item_seconds


def spans_by_cost(count: int, item_seconds: float) -> list[slice]:
    """Cut range(count) into a slice for each task."""
    return spans(count, items_per_task(count, item_seconds))


def tracked[R](results: Iterable[R], total: int, title: str) -> Iterable[R]:
    """Show a bar over the results, if progress was asked for and they are slow to come."""
    if not _settings.get().progress or _is_in_task.get():
        return results
    from tqdm.auto import tqdm

    bar: Iterable[R] = tqdm(results, title, total, leave=False, delay=_SECONDS_BEFORE_A_BAR)
    return bar


def ordered_map[T, R](
    function: Callable[[T], R], items: Iterable[T], count: int, title: str = "Scoring"
) -> Iterable[R]:
    """Apply a function to about `count` short tasks. The calling thread takes its share."""
    if count <= 1:
        return map(function, items)
    n_threads = thread_count()
    if n_threads == 1:
        return tracked(map(function, items), count, title)
    return tracked(_shared(function, items, n_threads), count, title)


def _shared[T, R](function: Callable[[T], R], items: Iterable[T], n_threads: int) -> Iterator[R]:
    pool = _pool(n_threads - 1)
    pending: deque[tuple[Future[R], T]] = deque()

    def oldest() -> R:
        """Until it is done, run the tasks that no other thread has begun."""
        for index, (future, item) in enumerate(tuple(pending)):
            if pending[0][0].done():
                break
            if future.cancel():
                pending[index] = (_run_here(function, item), item)
        return pending.popleft()[0].result()

    try:
        for item in items:
            pending.append((_submitted(pool, function, item), item))
            if len(pending) > 2 * n_threads:
                yield oldest()
        while pending:
            yield oldest()
    finally:
        for future, _ in pending:
            future.cancel()


def _submitted[R](pool: ThreadPoolExecutor, function: Callable[..., R], *args: Any) -> Future[R]:
    try:
        return pool.submit(function, *args)
    except RuntimeError:  # the main thread has just ended, and pools with it
        return _run_here(function, *args)


def _run_here[R](function: Callable[..., R], *args: Any) -> Future[R]:
    done: Future[R] = Future()
    done.set_result(as_task(function, *args))
    return done


def map_long_tasks[T, R](
    function: Callable[[T, Array], R], items: Sequence[T], title: str
) -> list[R]:
    """Apply a function to tasks that cannot be cut short, while this thread waits for Ctrl-C.

    The function also gets a flag, and should return early once flag[0] is set.
    """
    stop = _stop_flag.get(np.zeros(1, np.bool_))
    if _is_in_task.get():
        return [function(item, stop) for item in items]

    def run(item: T) -> R:
        token = _stop_flag.set(stop)
        try:
            return function(item, stop)
        finally:
            _stop_flag.reset(token)

    pool = _pool(thread_count())
    futures = [_submitted(pool, run, item) for item in items]
    try:
        return list(tracked((future.result() for future in futures), len(items), title))
    finally:
        stop[0] = True
        for future in futures:
            future.cancel()
