"""The values of X: that they are finite, and a scale and an origin that keep their digits."""

import functools
import math
from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np

from fastclust._execution import costs
from fastclust._execution.rows import Rows, Work
from fastclust._inputs.labeling import Labeling
from fastclust._inputs.matrix import as_rows
from fastclust._inputs.numbers import LONG_INTEGER
from fastclust._types import Array

# Enough for their median to be a usual row, even if the first is an outlier.
TYPICAL_ROWS = 63


def magnitude(rows: Rows) -> float:
    """The largest absolute value. Raises ValueError for NaN and infinity."""
    largest = _largest_of(rows)
    if not math.isfinite(largest):
        _refuse_non_finite(_largest_by_row(rows))
    return largest


def finite_where_kept(rows: Rows, labelings: Sequence[Labeling], metric: Any = None) -> Rows:
    """Rows that every labeling leaves out may hold NaN or infinity. Those values become 0."""
    if metric == "gower" or all(labeling.n_kept == len(labeling) for labeling in labelings):
        return rows  # gower takes missing values anywhere
    if math.isfinite(_largest_of(rows)):
        return rows
    is_kept = _is_kept(labelings)
    largest = _largest_by_row(rows, is_kept if metric == "precomputed" else None)
    _refuse_non_finite(np.where(is_kept, largest, 0))
    if not rows.is_sparse:
        return rows.transformed(_finite, rows.dtype)
    matrix = rows.sparse.copy()
    matrix.data = _finite(matrix.data)
    return as_rows(matrix)


def usable_rows(rows: Rows, labelings: Sequence[Labeling]) -> Array | None:
    """The rows that are finite or that some labeling keeps, or None if that is all of them."""
    if all(labeling.n_kept == len(labeling) for labeling in labelings):
        return None
    is_usable = np.isfinite(_largest_by_row(rows)) | _is_kept(labelings)
    return None if is_usable.all() else np.flatnonzero(is_usable)


def _is_kept(labelings: Sequence[Labeling]) -> Array:
    return functools.reduce(np.logical_or, (labeling.codes >= 0 for labeling in labelings))


def _finite(values: Array) -> Array:
    return np.where(np.isfinite(values), values, 0)


def _largest_of(rows: Rows) -> float:
    if rows.is_sparse:
        return _largest(rows.sparse.data)
    work = Work(costs.SCAN_ROW(rows.shape[1]))
    return rows.reduce_blocks(_largest, _larger, work=work)


def _largest(block: Array) -> float:
    return max(float(block.max(initial=0)), -float(block.min(initial=0)))


def _larger(a: float, b: float) -> float:
    return a if a > b or math.isnan(a) else b


def _largest_by_row(rows: Rows, columns: Array | None = None) -> Array:
    function = functools.partial(_largest_in_each, columns)
    return np.concatenate(
        list(rows.map_blocks(function, work=Work(costs.NUMPY_ROW(rows.shape[1]))))
    )


def _largest_in_each(columns: Array | None, block: Any) -> Array:
    largest = abs(block if columns is None else block[:, columns]).max(axis=1)
    return np.ravel(largest if isinstance(block, np.ndarray) else largest.toarray())


def _refuse_non_finite(by_row: Array) -> None:
    for cause, is_bad in (("NaN", np.isnan(by_row)), ("infinity", np.isinf(by_row))):
        if is_bad.any():
            raise ValueError(f"Input X contains {cause}, first in row {is_bad.argmax()}.")


def near_origin(rows: Rows) -> Rows:
    """Shift integers too long for float64, for scores that a shift leaves alone."""
    if not rows.may_hold_long_integers:
        return rows
    head = rows.as_stored().head(TYPICAL_ROWS)
    rounded = head.astype(np.float64)
    if not abs(rounded).max() > LONG_INTEGER / 2:
        return rows
    middle = np.argsort(rounded, axis=0)[len(head) // 2]
    medians = head[middle, np.arange(head.shape[1])].tolist()
    origin = [int(median) if _is_long(median) else 0 for median in medians]
    return rows.transformed(functools.partial(_shifted, origin), stored=True)


def _is_long(value: Any) -> bool:
    return isinstance(value, Integral) and abs(int(value)) > LONG_INTEGER / 2


def _shifted(origin: list[int], chunk: Any) -> Array:
    block = np.asarray(chunk)
    if block.dtype.kind not in "iu":
        exact = np.frompyfunc(_difference, 2, 1)(block, np.array(origin, object))
        return exact.astype(np.float64)
    high = (block >> 32).astype(np.float64) - [value >> 32 for value in origin]
    low = (block & 0xFFFFFFFF).astype(np.float64) - [value & 0xFFFFFFFF for value in origin]
    return high * 2.0**32 + low


def _difference(value: Any, origin: int) -> float:
    return (int(value) if isinstance(value, Integral) else float(value)) - origin


def scale_to(largest: float, exponent: int, dtype: Any = np.float64) -> float:
    """The power of two that takes `largest` just under 2**exponent. Scaling by it is exact."""
    limit = 120 if dtype == np.float32 else 1000
    shift = exponent - math.frexp(largest)[1]
    return math.ldexp(1.0, max(-limit, min(shift, limit)))


def safe_scale(largest: float, dtype: Any = np.float64) -> float:
    """As large as can be squared and summed, so that small gaps do not underflow."""
    return scale_to(largest, 48 if dtype == np.float32 else 400, dtype)


def underflows(rows: Rows, scale: float, least: float) -> bool:
    """Whether float32 is too narrow for a scaled distance that came out as `least`.

    Raises ValueError if float64 is.
    """
    is_single = rows.dtype == np.float32
    if rows.is_sparse or least > (2.0**-45 if is_single else 2.0**-460):
        return False
    # Distances may truly be 0. Only values this small can differ by so little.
    smallest = least_magnitude(rows)
    if smallest * scale > (2.0**-20 if is_single else 2.0**-405):
        return False
    if is_single:
        return True
    raise ValueError(
        f"The values of X span too many orders of magnitude, from {smallest:g} to "
        f"{magnitude(rows):g}: their squared distances do not fit in float64."
    )


def least_magnitude(rows: Rows) -> float:
    """The least absolute value other than 0."""
    return rows.reduce_blocks(_smallest, min, work=Work(costs.NUMPY_ROW(rows.shape[1])))


def _smallest(block: Array) -> float:
    return float(abs(block[block != 0]).min(initial=np.inf))
