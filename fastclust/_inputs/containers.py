"""Tell containers apart, and open them, without importing the libraries that define them."""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from fastclust._types import Array

_LIBRARIES = frozenset({"pandas", "polars", "pyarrow", "scipy", "xarray"})


def library_of(value: object) -> str:
    """The package that defines a container, if it is one that needs its own treatment."""
    packages = (kind.__module__.partition(".")[0] for kind in type(value).__mro__)
    return next((name for name in packages if name in _LIBRARIES), "")


def is_array_like(value: object) -> bool:
    is_array = hasattr(value, "__array__") or hasattr(value, "__dlpack__")
    return (is_array or isinstance(value, Sequence)) and not np.isscalar(value)


def to_numpy(value: Any) -> Array:
    """Like `np.asarray`, but also for tensors that track gradients or lie on another device."""
    if isinstance(value, list | tuple) and value and hasattr(value[0], "detach"):
        value = list(map(to_numpy, value))
    if hasattr(value, "detach"):  # PyTorch
        value = value.detach().cpu()
        if value.is_floating_point() and value.element_size() < 4:  # NumPy has no bfloat16
            value = value.float()
    try:
        array = np.asarray(value)
    except TypeError, ValueError, RuntimeError:
        if not hasattr(value, "__dlpack__"):
            raise
        array = np.from_dlpack(value, device="cpu")
    if array.dtype.type.__module__ == "ml_dtypes":  # the narrow numbers of JAX and TensorFlow
        array = array.astype(np.float32)
    return array


def as_frame(value: Any) -> Any:
    """A narwhals dataframe, or None if the value is not a dataframe in memory."""
    if not hasattr(value, "columns") or not hasattr(value, "shape") or len(value.shape) != 2:
        return None
    import narwhals.stable.v1 as narwhals

    library = library_of(value)
    if library == "pyarrow" and not isinstance(value, sys.modules["pyarrow"].Table):
        value = sys.modules["pyarrow"].table(value)
    if library == "pandas" and not value.columns.is_unique:  # narwhals needs distinct names
        value = value.set_axis([f"{name} ({i})" for i, name in enumerate(value.columns)], axis=1)
    frame = narwhals.from_native(value, pass_through=True)
    return frame if isinstance(frame, narwhals.DataFrame) else None


def as_series(value: Any) -> Any:
    """A narwhals series, or None if the value is not one column of a dataframe library."""
    library = library_of(value)
    if library not in ("pandas", "polars", "pyarrow") or hasattr(value, "columns"):
        return None
    import narwhals.stable.v1 as narwhals

    if library == "pandas":
        value = sys.modules["pandas"].Series(value)
    if library == "pyarrow" and not hasattr(value, "chunks"):
        value = sys.modules["pyarrow"].chunked_array([value])
    series = narwhals.from_native(value, allow_series=True, pass_through=True)
    return series if isinstance(series, narwhals.Series) else None
