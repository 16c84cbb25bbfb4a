"""How many threads the machine and the user allow."""

import functools
import os
import sys

from fastclust._execution import blas

_LIMITS = ("OMP_NUM_THREADS", "NUMBA_NUM_THREADS")
# People set these to leave the cores to other code, such as ours.
_BLAS_ONLY = ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "BLIS_NUM_THREADS")


@functools.cache
def cores() -> int:
    import joblib  # knows container quotas, but is slow to import

    return int(joblib.cpu_count())


def allowed_threads() -> int:
    """Every core, or fewer if the environment or threadpoolctl says so."""
    limits = [*map(_from_environment, _LIMITS), *_from_threadpoolctl()]
    return min([cores(), *filter(None, limits)])


def _from_environment(name: str) -> int | None:
    outermost = os.environ.get(name, "").partition(",")[0].strip()
    return int(outermost) if outermost.isdecimal() else None


def _from_threadpoolctl() -> list[int]:
    """It cannot see our threads, so we follow the libraries that it can see."""
    if "threadpoolctl" not in sys.modules:
        return []
    if any(name in os.environ for name in _BLAS_ONLY):
        return blas.thread_limits("openmp")
    return blas.thread_limits("openmp", "blas")
