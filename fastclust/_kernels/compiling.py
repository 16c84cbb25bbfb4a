"""How kernels are compiled: on first use, once for each combination of dtypes.

Kernels release the GIL, allocate nothing and take C-ordered arrays.
"""

import contextlib
import gc
import inspect
import os
import threading
from collections.abc import Callable, Iterator
from types import FunctionType
from typing import Any, cast

import numba

from fastclust._kernels import cache, cpu, pipelines
from fastclust._types import Buffer

if cpu.setting("DISABLE_JIT"):
    raise RuntimeError(
        "fastclust cannot run with NUMBA_DISABLE_JIT set: its kernels use vector instructions "
        "that exist only when compiled. Unset that variable."
    )


def _known(**options: bool) -> dict[str, bool]:
    """Those of Numba's private options that this release of it has. They only save time."""
    try:
        from numba.core.cpu import CPUTargetOptions
    except ImportError:
        return {}
    return {name: value for name, value in options.items() if hasattr(CPUTargetOptions, name)}


def _compiler_lock() -> Any:
    try:
        from numba.core.compiler_lock import global_compiler_lock
    except ImportError:
        return threading.RLock()
    return global_compiler_lock


_OPTIONS = {"nogil": True, "error_model": "numpy", **_known(no_cfunc_wrapper=True, _nrt=False)}
_HELPER_OPTIONS = (
    _OPTIONS | _known(no_cpython_wrapper=True, forceinline=True) | pipelines.FOR_HELPERS
)
# Sums may be reordered and fused, but NaN and infinity keep their meaning.
_REORDERED = {"reassoc", "contract", "nsz"}
_LOCK = _compiler_lock()

if hasattr(os, "register_at_fork"):
    # A child forked while another thread compiles would inherit a lock that nobody releases.
    os.register_at_fork(
        before=_LOCK.acquire, after_in_parent=_LOCK.release, after_in_child=_LOCK.release
    )


@contextlib.contextmanager
def _collector_paused() -> Iterator[None]:
    """Compiling makes so many objects that searching them for cycles takes a twentieth of it."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class Kernel[**P, R]:
    """A function with a compiled variant for each combination of argument types.

    The first array argument decides the dtypes inside any named tuple, unless that has a `dtype`.
    """

    def __init__(self, function: Callable[P, R], *, reorder: bool) -> None:
        self._function = cast("FunctionType", function)
        self._options = _OPTIONS | {"fastmath": _REORDERED if reorder else False}
        self._variants: dict[tuple[object, ...], Callable[..., R]] = {}

    def __call__(self, *args: P.args, **_: P.kwargs) -> R:
        key = tuple([getattr(arg, "dtype", arg.__class__) for arg in args])
        if (variant := self._variants.get(key)) is None:
            with _LOCK, _collector_paused():
                if (variant := self._variants.get(key)) is None:
                    variant = self._variants[key] = self._compile(args)
        return variant(*args)

    @property
    def as_helper(self) -> Callable[P, R]:
        """The same function, for other kernels to call."""
        make = helper if self._options["fastmath"] else strict_helper
        return make(self._function)

    def _compile(self, args: tuple[object, ...]) -> Callable[..., R]:
        parameters = inspect.signature(self._function).parameters.values()
        signature = tuple(
            _type_of(arg, written=parameter.annotation is Buffer)
            for arg, parameter in zip(args, parameters, strict=True)
        )
        # Variants that shared a name could run each other's code once loaded from the cache.
        variant = FunctionType(self._function.__code__, self._function.__globals__)
        digest = cache.digest(self._function.__module__, str(signature))
        variant.__qualname__ = f"{self._function.__name__}_{digest}"

        dispatcher: Any = numba.njit(**self._options, **pipelines.FOR_KERNELS)(variant)
        try:
            dispatcher._cache = cache.KernelFile(variant.__qualname__)
            dispatcher.compile(signature)
        except Exception:  # noqa: BLE001 - the cache uses private API; a real error recurs below
            if not dispatcher.signatures:
                dispatcher = numba.njit(**self._options)(variant)
                dispatcher.compile(signature)
        dispatcher.disable_compile()
        return cast("Callable[..., R]", dispatcher)


def _type_of(arg: object, *, written: bool) -> Any:
    found = numba.typeof(arg)
    if isinstance(found, numba.types.Array):
        return numba.types.Array(found.dtype, found.ndim, "C", readonly=not written)
    return found


def kernel[**P, R](function: Callable[P, R]) -> Kernel[P, R]:
    """Compile a function that Python calls, with positional arguments only."""
    return Kernel(function, reorder=True)


def strict_kernel[**P, R](function: Callable[P, R]) -> Kernel[P, R]:
    """Like `kernel`, but arithmetic runs exactly as written."""
    return Kernel(function, reorder=False)


def helper[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Compile a function that only kernels call."""
    return cast("Callable[P, R]", numba.njit(**_HELPER_OPTIONS, fastmath=_REORDERED)(function))


def strict_helper[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Like `helper`, but arithmetic runs exactly as written."""
    return cast("Callable[P, R]", numba.njit(**_HELPER_OPTIONS, fastmath=False)(function))


def method_of_tuples[**P, R](stub: Callable[P, R]) -> Callable[P, R]:
    """Make a function, in kernels, call the method of that name on its first argument."""

    def method(receiver: Any, *_: Any) -> Any:
        return getattr(receiver.instance_class, stub.__name__)

    options = _HELPER_OPTIONS | {"fastmath": _REORDERED}
    numba.extending.overload(stub, options, strict=False)(method)
    return stub
