"""X in any container, as rows that kernels can read."""

import math
import sys
from typing import Any

import numpy as np

from fastclust._execution import dask
from fastclust._execution.rows import Rows
from fastclust._execution.rows.distributed import DaskRows
from fastclust._execution.rows.indexed import ArrayRows, CondensedRows, DensifiedRows, SparseRows
from fastclust._inputs.containers import library_of
from fastclust._inputs.encoding import as_labeling
from fastclust._inputs.labeling import Labeling
from fastclust._inputs.mixed import mixed_columns
from fastclust._inputs.numbers import as_array, check_real, has_long_integers
from fastclust._inputs.pairing import paired
from fastclust._inputs.parameters import check_same_length
from fastclust._types import Array


def as_rows(X: Any, metric: Any = None) -> Rows:
    """Wrap X without copying it. Its values are checked when they are first read."""
    if isinstance(X, Rows):
        rows = X
    elif metric == "gower" and library_of(X) != "scipy":
        rows = _from_mixed_table(X.compute() if dask.is_dask(X) else X)
    elif type(X) is np.ndarray:
        rows = _from_array(as_array(X), metric)
    elif dask.is_dask(X):
        rows = _from_dask(X, metric)
    elif library_of(X) == "scipy":
        rows = _from_sparse(X)
    else:
        rows = _from_array(as_array(X), metric)
    if 0 in rows.shape:
        raise ValueError(f"X needs at least one row and one column: its shape is {rows.shape}.")
    if metric == "precomputed" and rows.shape[0] != rows.shape[1]:
        raise ValueError(
            f"A precomputed distance matrix must be square: its shape is {rows.shape}."
        )
    return rows


def rows_and_labeling(X: Any, labels: Any, metric: Any = None) -> tuple[Rows, Labeling]:
    """Pair rows with labels by position."""
    X, labels = paired([X, labels])
    rows = as_rows(X, metric)
    labeling = as_labeling(labels)
    check_same_length(rows.shape[0], len(labeling))
    return rows, labeling


def subset(rows: Rows, chosen: Array, metric: Any) -> Rows:
    """Some rows, whose numbers must rise, or under "precomputed" the distances among them."""
    source = rows.as_stored() if rows.may_hold_long_integers else rows
    taken = as_rows(source.take(chosen, chosen if metric == "precomputed" else None))
    return taken.with_categories(rows.categories)


def densified(rows: Rows) -> Rows:
    """The same rows, with dense blocks."""
    return DensifiedRows(rows.sparse) if rows.is_sparse else rows


def _from_array(array: Array, metric: Any) -> Rows:
    dtype = _working_type([array.dtype])
    if array.ndim == 1 and metric == "precomputed":
        return CondensedRows(array, _condensed_rows(len(array)), dtype)
    _check_2d(array.ndim)
    return ArrayRows(array, dtype)


def _from_mixed_table(X: Any) -> Rows:
    columns = mixed_columns(X)
    values = np.array([column.values for column in columns], ndmin=2).T
    categories = frozenset(index for index, column in enumerate(columns) if column.is_category)
    return ArrayRows(values, np.float64).with_categories(categories)


def _condensed_rows(length: int) -> int:
    n_rows = (1 + math.isqrt(1 + 8 * length)) // 2
    if n_rows * (n_rows - 1) // 2 != length:
        raise ValueError(
            f"Precomputed distances must be a square matrix, or a condensed vector of "
            f"n(n - 1) / 2 values. No n gives {length}."
        )
    return n_rows


def _from_dask(X: Any, metric: Any) -> Rows:
    dtypes = dask.dtypes_of(X)
    if X.ndim == 1 and metric == "precomputed":
        return _from_array(as_array(X.compute()), metric)
    if not (X.ndim == 1 and dtypes[0].kind == "O"):  # that is a column of embeddings
        _check_2d(X.ndim)
    return DaskRows(X, _working_type(dtypes), _chunk_as_array)


def _chunk_as_array(chunk: Any) -> Array:
    array = as_array(chunk.toarray() if library_of(chunk) == "scipy" else chunk)
    _check_2d(array.ndim)
    return array


def _from_sparse(X: Any) -> Rows:
    _check_2d(X.ndim)
    check_real(X.dtype)
    matrix = sys.modules["scipy.sparse"].csr_array(X)
    if has_long_integers(matrix.data):
        return DensifiedRows(matrix)  # only dense rows can be shifted towards the origin
    matrix = matrix.astype(np.float64, copy=False)
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    return SparseRows(matrix)


def _working_type(dtypes: list[Any]) -> Any:
    is_single = all(dtype.kind == "f" and dtype.itemsize == 4 for dtype in dtypes)
    return np.float32 if is_single else np.float64


def _check_2d(n_dimensions: int) -> None:
    if n_dimensions != 2:
        hint = (
            " For one feature, pass X.reshape(-1, 1). For condensed distances, pass"
            " metric='precomputed'."
        )
        raise ValueError(
            f"Expected 2D array, got {n_dimensions}D array instead.{hint * (n_dimensions == 1)}"
        )
