"""NumPy's BLAS, held to one thread: with more, its sums change with the number of threads."""

import contextlib
import functools
import os
import sys
import threading
from collections.abc import Iterator
from typing import Any


def thread_pools() -> list[Any]:
    """threadpoolctl's view of each BLAS and OpenMP library that is loaded."""
    return _thread_pools(len(sys.modules))


@functools.lru_cache(1)
def _thread_pools(_n_modules: int) -> list[Any]:
    """The search is slow, and only an import can add a library."""
    from threadpoolctl import ThreadpoolController

    return list(ThreadpoolController().lib_controllers)


class _Hold:
    """The limit is process-wide, so the first thread in sets it and the last one out lifts it."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.holders = 0
        self.earlier: list[tuple[Any, int]] = []

    def reset(self) -> None:
        for pool, count in self.earlier:
            pool.set_num_threads(count)
        self.earlier = []

    def after_fork(self) -> None:
        self.lock = threading.Lock()
        self.holders = 0
        self.reset()


_hold = _Hold()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_hold.after_fork)


def _thread_counts() -> list[tuple[Any, int]]:
    return [(pool, pool.num_threads) for pool in thread_pools() if pool.user_api == "blas"]


def thread_counts() -> list[int]:
    """The threads that each BLAS may use, but for `one_thread`."""
    with _hold.lock:
        return [count for _, count in _hold.earlier or _thread_counts()]


@contextlib.contextmanager
def one_thread() -> Iterator[None]:
    with _hold.lock:
        if not _hold.holders:
            _hold.earlier = _thread_counts()
            for pool, _ in _hold.earlier:
                pool.set_num_threads(1)
        _hold.holders += 1
    try:
        yield
    finally:
        with _hold.lock:
            _hold.holders -= 1
            if not _hold.holders:
                _hold.reset()
