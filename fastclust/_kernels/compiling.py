"""How kernels are compiled and cached.

Kernels release the GIL, allocate nothing and take C-ordered arrays. Each signature gets its own
dispatcher and cache file, named by a hash of all kernel sources and the CPU. So the cache cannot go
stale, and cold processes that race write the same bytes.
"""

import contextlib
import hashlib
import inspect
import os
from collections.abc import Callable
from pathlib import Path
from types import FunctionType
from typing import Any, Generic, ParamSpec, TypeVar, cast

import numba
from llvmlite import binding
from numba.core import caching, config, types
from numba.core.codegen import get_host_cpu_features
from numba.core.compiler_lock import global_compiler_lock

from fastclust._types import Buffer

P = ParamSpec("P")
R = TypeVar("R")

CPU_FEATURES: str = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES

_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
# Sums may be reordered and fused, but NaN and infinity keep their meaning.
_REORDERED = {"reassoc", "contract", "nsz"}

_SOURCES = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
_TARGET = (config.CPU_NAME or binding.get_host_cpu_name(), CPU_FEATURES, config.BOUNDSCHECK)
_BUILD = hashlib.sha256(_SOURCES + repr((_TARGET, numba.__version__)).encode()).hexdigest()

if hasattr(os, "register_at_fork"):
    # A child forked while another thread compiles would inherit a lock that nobody releases.
    os.register_at_fork(
        before=global_compiler_lock.acquire,
        after_in_parent=global_compiler_lock.release,
        after_in_child=global_compiler_lock.release,
    )


class _QuickCache(caching.FunctionCache):  # type: ignore[misc]
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Numba would first import all that it can compile, which a cached kernel never needs."""
        return self._load_overload(sig, target_context)


class Kernel(Generic[P, R]):
    """A function that is compiled on first use, once for each combination of dtypes.

    The first array argument decides the dtypes inside any named tuple, unless that has a `dtype`.
    """

    def __init__(self, function: Callable[P, R], *, reorder: bool) -> None:
        self._function = cast("FunctionType", function)
        self._options = _OPTIONS | {"fastmath": _REORDERED if reorder else False}
        self._variants: dict[tuple[object, ...], Callable[..., R]] = {}

    def __call__(self, *args: P.args, **_: P.kwargs) -> R:
        key = tuple([getattr(arg, "dtype", arg.__class__) for arg in args])
        variant = self._variants.get(key)
        if variant is None:
            with global_compiler_lock:
                variant = self._variants[key] = self._variants.get(key) or self._compile(args)
        return variant(*args)

    def _compile(self, args: tuple[object, ...]) -> Callable[..., R]:
        parameters = inspect.signature(self._function).parameters.values()
        signature = tuple(
            _type_of(arg, written=parameter.annotation is Buffer)
            for arg, parameter in zip(args, parameters, strict=True)
        )
        variant = FunctionType(self._function.__code__, self._function.__globals__)
        digest = hashlib.sha256(f"{_BUILD}{signature}".encode()).hexdigest()
        variant.__qualname__ = f"{self._function.__name__}_{digest[:16]}"

        dispatcher: Any = numba.njit(**self._options)(variant)
        try:
            dispatcher._cache = _QuickCache(variant)
            dispatcher.compile(signature)
        except Exception:  # noqa: BLE001 - a damaged cache can raise anything; real errors recur below
            if not dispatcher.signatures:
                with contextlib.suppress(OSError):
                    dispatcher.recompile()  # empties the cache index, so the next process mends it
                dispatcher = numba.njit(**self._options)(variant)
                dispatcher.compile(signature)
        dispatcher.disable_compile()
        return cast("Callable[..., R]", dispatcher)


def _type_of(arg: object, *, written: bool) -> Any:
    found = numba.typeof(arg)
    if isinstance(found, types.Array):
        return types.Array(found.dtype, found.ndim, "C", readonly=not written)
    return found


def kernel(function: Callable[P, R]) -> Kernel[P, R]:
    """Compile a function that Python calls, with positional arguments only."""
    return Kernel(function, reorder=True)


def strict_kernel(function: Callable[P, R]) -> Kernel[P, R]:
    """Like `kernel`, but arithmetic runs exactly as written."""
    return Kernel(function, reorder=False)


def _inlined(function: Callable[P, R], fastmath: set[str] | bool) -> Callable[P, R]:
    options = _OPTIONS | {"fastmath": fastmath, "no_cpython_wrapper": True, "forceinline": True}
    return cast("Callable[P, R]", numba.njit(**options)(function))


def helper(function: Callable[P, R]) -> Callable[P, R]:
    """Compile a function that only kernels call."""
    return _inlined(function, _REORDERED)


def strict_helper(function: Callable[P, R]) -> Callable[P, R]:
    """Like `helper`, but arithmetic runs exactly as written."""
    return _inlined(function, fastmath=False)
