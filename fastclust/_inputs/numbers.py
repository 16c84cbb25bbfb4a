"""X in any container in memory, as a NumPy array of real numbers."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fastclust._inputs.containers import as_frame, as_series, is_array_like, to_numpy
from fastclust._inputs.parameters import check
from fastclust._types import Array

# From here on, float64 skips integers.
LONG_INTEGER = 2.0**53


def as_array(X: Any) -> Array:
    """Keeps the dtype and order of X. Long integers that share no dtype stay Python objects."""
    if type(X) is np.ndarray and X.dtype.kind != "V":
        return _numeric(X, "X")
    if (frame := as_frame(X)) is not None:
        return _from_frame(frame)
    if (series := as_series(X)) is not None:
        return _from_series(series, "X")
    check(is_array_like(X), "X", X, "an array-like or a sparse matrix")
    if np.ma.is_masked(X):
        raise ValueError("Input X contains NaN: it has masked entries.")
    try:
        array = to_numpy(X)
    except (TypeError, ValueError) as error:
        raise ValueError(f"X must be a table of numbers: {error}") from None
    if isinstance(X, Sequence) and array.dtype.kind == "f" and _has_long_values(array):
        array = np.array(X, object)
    return _numeric(array, "X")


def side_by_side(parts: Sequence[Array]) -> Array:
    """Join columns, or blocks of them, without rounding any integer."""
    joined = np.column_stack(parts)
    if joined.dtype.kind == "f" and any(map(has_long_integers, parts)):
        return np.column_stack([part.astype(object) for part in parts])
    return joined


def check_real(dtype: Any, what: str = "X") -> None:
    if dtype.kind == "c":
        raise ValueError(f"Complex data not supported: {what} must hold real numbers.")
    if dtype.kind not in "biuf":
        raise ValueError(f"X must be a table of numbers, but the dtype of {what} is {dtype}.")


def has_long_integers(array: Array) -> bool:
    return array.dtype.kind in "iu" and array.itemsize == 8 and _has_long_values(array)


def _has_long_values(array: Array) -> bool:
    return bool(array.max(initial=0) >= LONG_INTEGER or array.min(initial=0) <= -LONG_INTEGER)


def _from_frame(frame: Any) -> Array:
    dtypes = list(frame.schema.values())
    is_uniform = all(dtype.is_integer() and dtype == dtypes[0] for dtype in dtypes)
    if is_uniform or all(dtype.is_float() for dtype in dtypes):
        return _numeric(frame.to_numpy(), "X")
    return side_by_side(
        [_from_series(frame.get_column(name), f"column {name!r}") for name in frame.columns]
    )


def _from_series(series: Any, what: str) -> Array:
    """A vector, or a matrix if the column holds an embedding in each row."""
    if series.dtype.is_temporal():
        raise ValueError(
            f"X must be a table of numbers, but {what} holds dates or times. Drop it, or convert "
            "it to a unit that suits the other columns."
        )
    return _numeric(series.to_numpy(), what)


def _numeric(array: Array, what: str) -> Array:
    if array.dtype.kind not in "OSUT":
        check_real(array.dtype, what)
        return array
    if array.ndim == 1 and any(map(is_array_like, array[:100])):
        return _numeric(_stacked(array, what), what)
    try:
        floats = array.astype(np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        cause = "Input X contains NaN" if "NAType" in str(error) else "X must be a table of numbers"
        raise ValueError(
            f"{cause}, in {what}: {error}" if what != "X" else f"{cause}: {error}"
        ) from None
    return array if array.dtype.kind == "O" and _has_long_values(floats) else floats


def _stacked(embeddings: Array, what: str) -> Array:
    """A missing embedding becomes a row of NaN."""
    is_present = np.fromiter(map(is_array_like, embeddings), np.bool_, len(embeddings))
    try:
        stacked = to_numpy(embeddings[is_present].tolist())
    except ValueError:
        raise ValueError(f"The embeddings in {what} differ in length.") from None
    if is_present.all():
        return stacked
    padded = np.full((len(embeddings), *stacked.shape[1:]), np.nan)
    padded[is_present] = stacked
    return padded
