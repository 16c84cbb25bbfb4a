"""NumPy's BLAS, held to one thread: with more, its sums change with the number of threads."""

import contextlib
import functools
import os
import sys
import threading
from collections.abc import Iterator
from typing import Any

# The limit can be process-wide, and two that overlap would leave it in place for good.
_lock = threading.RLock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
    )


@functools.lru_cache(1)
def _controller(_n_modules: int) -> Any:
    """The search for libraries is slow, and only an import can add one."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def thread_limits(*apis: str) -> list[int]:
    """The threads that each loaded "blas" or "openmp" library may use, outside `one_thread`."""
    with _lock:
        pools = _controller(len(sys.modules)).lib_controllers
        return [pool.num_threads for pool in pools if pool.user_api in apis]


@contextlib.contextmanager
def one_thread() -> Iterator[None]:
    """One thread is inside at a time, so nothing inside may wait for tasks.

    From threadpoolctl 3.8, this has no effect on OpenBLAS while another thread holds a limit.
    """
    with _lock, _controller(len(sys.modules)).limit(limits=1, user_api="blas"):
        yield
