"""X in any container, as rows that kernels can read."""

import functools
import math
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from fastclust._execution import dask
from fastclust._execution.rows import ArrayRows, Rows, SparseRows
from fastclust._inputs.labeling import Labeling, as_labeling
from fastclust._inputs.parameters import check, check_same_length, library_of
from fastclust._types import Array


def as_rows(X: Any) -> Rows:
    """Wrap X without copying it. Its values are checked when they are first read."""
    if isinstance(X, Rows):
        return X
    rows: Rows
    if dask.is_dask(X):
        _check_shape(X.ndim, (1, *X.shape[1:]))
        dtypes = list(X.dtypes) if hasattr(X, "dtypes") else [X.dtype]
        rows = dask.DaskRows(X, _working_type(*dtypes), as_array)
    elif type(X) is not np.ndarray and library_of(X) == "scipy":
        _check_shape(X.ndim, X.shape)
        rows = SparseRows(_canonical_csr(X))
    else:
        array = as_array(X)
        _check_shape(array.ndim, array.shape)
        rows = ArrayRows(array, _working_type(array.dtype))
    _check_shape(2, rows.shape)
    return rows


def rows_and_labeling(X: Any, labels: Any) -> tuple[Rows, Labeling]:
    rows, labeling = as_rows(X), as_labeling(labels)
    check_same_length(rows.shape[0], len(labeling.codes))
    return rows, labeling


def as_array(X: Any) -> Array:
    """A NumPy array of real numbers, in whatever dtype and order X has."""
    if type(X) is not np.ndarray:
        is_array = hasattr(X, "__array__") or isinstance(X, Sequence)
        check(is_array and not np.isscalar(X), "X", X, "an array-like or a sparse matrix")
        if np.ma.is_masked(X):
            raise ValueError("Input X contains NaN: it has masked entries.")
    try:
        array = np.asarray(X)
        if array.dtype.kind in "OSUT":
            array = array.astype(np.float64)
    except (TypeError, ValueError) as error:
        cause = "Input X contains NaN" if "NAType" in str(error) else "X must be a table of numbers"
        raise ValueError(f"{cause}: {error}") from None
    _check_real(array.dtype)
    return array


def _check_real(dtype: Any) -> None:
    if dtype.kind == "c":
        raise ValueError("Complex data not supported: X must hold real numbers.")
    if dtype.kind not in "biuf":
        raise ValueError(f"X must be a table of numbers, but its dtype is {dtype}.")


def _working_type(*dtypes: Any) -> Any:
    is_single = all(getattr(dtype, "char", "") == "f" for dtype in dtypes)
    return np.float32 if is_single else np.float64


def _check_shape(n_dimensions: int, shape: tuple[int, ...]) -> None:
    if n_dimensions != 2:
        hint = " For one feature, pass X.reshape(-1, 1)." if n_dimensions == 1 else ""
        raise ValueError(f"Expected 2D array, got {n_dimensions}D array instead.{hint}")
    if 0 in shape:
        raise ValueError(f"X needs at least one row and one column: its shape is {shape}.")


def _canonical_csr(X: Any) -> Any:
    _check_real(X.dtype)
    matrix = sys.modules["scipy.sparse"].csr_array(X, dtype=np.float64)
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    return matrix


def near_origin(rows: Rows) -> Rows:
    """Shift integers too large for float64, for scores that a shift leaves alone."""
    if type(rows) is not ArrayRows or rows.array.dtype.str[1:] not in ("i8", "u8"):
        return rows
    first = rows.array[0]
    origin = np.where(abs(first.astype(np.float64)) > 2.0**52, first, 0)
    if not origin.any():
        return rows
    return rows.transformed(functools.partial(_shifted, origin), raw=True)


def _shifted(origin: Array, block: Array) -> Array:
    high = (block >> 32).astype(np.float64) - (origin >> 32)
    low = (block & 0xFFFFFFFF).astype(np.float64) - (origin & 0xFFFFFFFF)
    return high * 2.0**32 + low


def magnitude(rows: Rows) -> float:
    """The largest absolute value. Raises ValueError for NaN and infinity."""
    row_seconds = 2e-10 * rows.shape[1]
    if isinstance(rows, SparseRows):
        largest = _largest(rows.array.data)
    else:
        largest = float(np.max(list(rows.map_blocks(_largest, row_seconds=row_seconds))))
    if not math.isfinite(largest):
        by_row = np.concatenate(list(rows.map_blocks(_largest_by_row, row_seconds=row_seconds)))
        cause, bad = ("NaN", np.isnan) if math.isnan(largest) else ("infinity", np.isinf)
        raise ValueError(f"Input X contains {cause}, first in row {bad(by_row).argmax()}.")
    return largest


def _largest(block: Array) -> float:
    return max(float(block.max(initial=0)), -float(block.min(initial=0)))


def _largest_by_row(block: Any) -> Array:
    largest = abs(block).max(axis=1)
    return np.ravel(largest if isinstance(block, np.ndarray) else largest.toarray())


def scale_to(largest: float, exponent: int, dtype: Any = np.float64) -> float:
    """The power of two that takes `largest` just under 2**exponent. Scaling by it is exact."""
    limit = 120 if dtype == np.float32 else 1000
    return math.ldexp(1.0, max(-limit, min(exponent - math.frexp(largest)[1], limit)))


def underflows(rows: Rows, scale: float, least: float) -> bool:
    """Whether float32 is too narrow for a scaled distance that came out as `least`.

    Raises ValueError if float64 is.
    """
    is_single = rows.dtype == np.float32
    if isinstance(rows, SparseRows) or least > (2.0**-45 if is_single else 2.0**-460):
        return False
    # Distances may truly be 0. Only values this small can differ by so little.
    smallest = min(rows.map_blocks(_smallest, row_seconds=2e-9 * rows.shape[1]))
    if smallest * scale > (2.0**-20 if is_single else 2.0**-405):
        return False
    if is_single:
        return True
    raise ValueError(
        f"The values of X span too many orders of magnitude, from {smallest:g} to "
        f"{magnitude(rows):g}: their squared distances do not fit in float64."
    )


def _smallest(block: Array) -> float:
    return float(abs(block[block != 0]).min(initial=np.inf))
