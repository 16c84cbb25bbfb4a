"""A table of numbers, categories, booleans and dates, any of them missing, as float64 columns."""

import datetime
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from fastclust._inputs.containers import as_frame, is_array_like, library_of, to_numpy
from fastclust._inputs.encoding import as_partial_labeling
from fastclust._inputs.numbers import check_real
from fastclust._inputs.parameters import check
from fastclust._types import Array


class Column(NamedTuple):
    """NaN marks a missing value. A category is a whole number."""

    values: Array
    is_category: bool = False


def mixed_columns(X: Any) -> list[Column]:
    if (frame := as_frame(X)) is not None:
        return [_from_series(frame.get_column(name), f"column {name!r}") for name in frame.columns]
    check(is_array_like(X), "X", X, "a dataframe or an array-like")
    array = np.array(X, object) if isinstance(X, list | tuple) else to_numpy(X)
    if array.ndim != 2:
        raise ValueError(f"Expected 2D array, got {array.ndim}D array instead.")
    if np.ma.is_masked(X):
        array = np.where(X.mask, np.array(None), array)
    return [_from_array(column, f"column {index}") for index, column in enumerate(array.T)]


def _from_series(series: Any, what: str) -> Column:
    import narwhals.stable.v1 as narwhals

    native = series.to_native()
    if series.dtype.is_nested():
        raise ValueError(f"The gower metric takes one value in each cell, and {what} has lists.")
    if series.dtype.is_numeric() or series.dtype.is_temporal():
        return _from_array(series.to_numpy(), what)
    if series.dtype == narwhals.Object:
        return _from_objects(native, what)
    labeling = as_partial_labeling(native, what)
    if (levels := _ordered_levels(native)) is None:
        return _categories(labeling.codes)
    # Levels that no row has still lie between their neighbours.
    rank_of = {level: rank for rank, level in enumerate(levels.tolist())}
    ranks = np.array([rank_of[name] for name in labeling.names.tolist()])
    return Column(np.append(ranks, np.nan)[labeling.codes])


def _ordered_levels(native: Any) -> Array | None:
    if library_of(native) == "pyarrow" and getattr(native.type, "ordered", False):
        return np.asarray(native.combine_chunks().dictionary)
    if library_of(native) == "pandas" and getattr(native.dtype, "ordered", False):
        return np.asarray(native.dtype.categories)
    return None


def _from_array(values: Array, what: str) -> Column:
    kind = values.dtype.kind
    if kind in "OSUT":
        return _from_objects(values, what)
    if kind in "mM":
        elapsed = values - np.fmin.reduce(values)
        return Column(elapsed / np.ones(1, elapsed.dtype))
    check_real(values.dtype, what)
    if kind in "iu" and values.itemsize == 8 and len(values):  # float64 may not hold them
        values = (values - values.min()).view(np.uint64)
    return Column(values.astype(np.float64))


def _from_objects(values: Any, what: str) -> Column:
    labeling = as_partial_labeling(values, what)
    names = labeling.names.tolist()
    if all(isinstance(name, int) for name in names):
        offsets = [float(name - names[0]) for name in names]
    elif all(isinstance(name, Real | Decimal) for name in names):
        offsets = list(map(float, names))
    elif all(isinstance(name, datetime.date) for name in names):
        offsets = [(name - names[0]).total_seconds() for name in names]
    else:
        return _categories(labeling.codes)
    return Column(np.append(offsets, np.nan)[labeling.codes])


def _categories(codes: Array) -> Column:
    return Column(np.where(codes < 0, np.nan, codes).astype(np.float64), is_category=True)
