"""Row transforms that turn another metric into a Euclidean one: unit length, and whitening."""

import functools
from collections.abc import Iterable
from typing import Any

import numpy as np

from fastclust import _kernels as kernels
from fastclust._execution.rows import ArrayRows, Rows, SparseRows
from fastclust._inputs.labeling import Labeling
from fastclust._types import Array

# Unit rows are read three times, so up to this many values are kept.
_KEPT_ELEMENTS = 2**23


def unit_rows(rows: Rows, *, centre: bool) -> tuple[Rows, Array]:
    """Rows of length 1, and which are zero. Their squared distance is twice the cosine distance."""
    row_seconds = 2e-8 + 1e-9 * rows.shape[1]
    if isinstance(rows, ArrayRows) and rows.array.size <= _KEPT_ELEMENTS:
        kept = np.empty(rows.shape)
        zeros = rows.map_blocks(functools.partial(_fill, centre), kept, row_seconds=row_seconds)
        return ArrayRows(kept, np.float64), np.concatenate(list(zeros))
    units = rows.transformed(functools.partial(_units, centre))
    return units, np.concatenate(list(units.map_blocks(_are_zero, row_seconds=row_seconds)))


def _units(centre: bool, block: Array) -> Array:
    out = np.empty(block.shape)
    kernels.moments.unit_rows(block, centre, out)
    return out


def _fill(centre: bool, block: Array, out: Array) -> Array:
    kernels.moments.unit_rows(block, centre, out)
    return _are_zero(out)


def _are_zero(units: Array) -> Array:
    zero = units[:, 0] == 0
    zero[zero] = ~units[zero].any(axis=1)
    return zero


def sparse_unit_rows(rows: SparseRows) -> tuple[SparseRows, Array]:
    matrix = rows.array
    values, zero = np.empty(matrix.nnz), np.empty(matrix.shape[0], np.bool_)
    kernels.sparse.unit_rows(kernels.sparse.compressed(matrix), values, zero)
    return SparseRows(type(matrix)((values, matrix.indices, matrix.indptr), matrix.shape)), zero


def whitened(rows: Rows, labeling: Labeling, given: Any, *, full: bool) -> Rows:
    """Rows whose Euclidean distance is the Mahalanobis distance, or seuclidean if not `full`.

    `given` is the inverse covariance or the variances. By default the kept rows supply them.
    """
    rows = _from_row(rows, int((labeling.codes >= 0).argmax()))
    if given is not None:
        factor = _given_factor(np.asarray(given, np.float64), rows.shape[1], full=full)
    else:
        kept = labeling.codes >= 0
        weights = labeling.weights * kept if len(labeling.weights) else kept
        factor = _fitted_factor(rows, weights, full=full)
    return rows.transformed(functools.partial(_times, factor))


def _shifted(origin: Array, block: Array) -> Array:
    return block / 2 - origin / 2


def _times(factor: Array, block: Array) -> Array:
    return block * factor if factor.ndim == 1 else block @ factor


def _given_factor(given: Array, n_columns: int, *, full: bool) -> Array:
    name, shape = ("VI", (n_columns, n_columns)) if full else ("V", (n_columns,))
    if given.shape != shape or not np.isfinite(given).all():
        raise ValueError(f"{name} must be finite and of shape {shape}: its shape is {given.shape}.")
    if not full:
        if given.min() <= 0:
            raise ValueError(f"V must be positive: column {given.argmin()} has {given.min()}.")
        return given**-0.5
    units = np.sqrt(abs(given.diagonal()))
    units[units == 0] = 1
    values, vectors = np.linalg.eigh((given + given.T) / 2 / units / units[:, None])
    if values[0] < -1e-9 * values[-1]:
        raise ValueError("VI must be positive semi-definite, or some distances have no value.")
    return units[:, None] * vectors * np.sqrt(values.clip(0))


def _spread(rows: Rows, weights: Array, *, full: bool) -> tuple[Array, Array, Array]:
    """Each column's largest magnitude, then in those units its mean and its (co)variance."""

    def blocks(function: Any, *args: Any) -> Iterable[Array]:
        partial = functools.partial(function, *args)
        return rows.map_blocks(partial, weights, row_seconds=4e-9 * rows.shape[1])

    reach = functools.reduce(np.maximum, blocks(_reach))
    reach[reach == 0] = 1
    mean = sum(blocks(_column_sums, reach)) / weights.sum()
    return reach, mean, sum(blocks(_scatter, reach, mean, full)) / weights.sum()


def _fitted_factor(rows: Rows, weights: Array, *, full: bool) -> Array:
    """Up to a common scale, which the silhouette ignores."""
    reach, _, covariance = _spread(rows, weights, full=full)
    units = np.sqrt(covariance.diagonal() if full else covariance)
    if not units.all():
        raise ValueError(f"Column {units.argmin()} of X is constant, so it cannot be standardized.")
    if not full:
        return 1 / units / reach
    values, vectors = np.linalg.eigh(covariance / units / units[:, None])
    if values[0] < 1e-13 * values[-1]:
        raise ValueError("The covariance of X is singular, so mahalanobis has no value. Pass VI.")
    return vectors / np.sqrt(values) / units[:, None] / reach[:, None]


def standardized(rows: Rows) -> Rows:
    """Rows whose columns have mean 0 and variance 1, or are all 0."""
    shifted = _from_row(rows, 0)
    reach, mean, variance = _spread(shifted, np.broadcast_to(True, rows.shape[:1]), full=False)
    deviations = np.where(variance > 0, np.sqrt(variance), 1)
    return shifted.transformed(lambda block: (block / reach - mean) / deviations)


def _from_row(rows: Rows, row: int) -> Rows:
    """Halved differences from one row: they cannot overflow, and constant columns become 0."""
    rows = rows.as_float64()
    return rows.transformed(functools.partial(_shifted, rows.take(np.array([row]))[0]))


def _reach(block: Array, weights: Array) -> Array:
    return abs(block[weights > 0]).max(axis=0, initial=0)


def _column_sums(reach: Array, block: Array, weights: Array) -> Array:
    return np.einsum("i,ij", weights, block / reach)


def _scatter(reach: Array, mean: Array, full: bool, block: Array, weights: Array) -> Array:
    gaps = (block / reach - mean) * np.sqrt(weights, dtype=np.float64)[:, None]
    return gaps.T @ gaps if full else np.einsum("ij,ij->j", gaps, gaps)
