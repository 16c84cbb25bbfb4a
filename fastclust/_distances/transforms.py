"""Row transforms that turn another metric into a Euclidean one: unit length, and whitening."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from fastclust import _kernels as kernels
from fastclust._distances.sparse import with_values
from fastclust._execution import blas, costs
from fastclust._execution.rows import Rows, Work
from fastclust._inputs.labeling import Labeling
from fastclust._inputs.matrix import as_rows
from fastclust._inputs.values import TYPICAL_ROWS, near_origin
from fastclust._types import Array

# Unit rows are read three times, so up to this many values are kept.
_KEPT_VALUES = 2**23


def unit_rows(rows: Rows, *, centre: bool) -> tuple[Rows, Array]:
    """Rows of length 1, and which are zero. Their squared distance is twice the cosine distance."""
    work = Work(costs.UNIT_ROW(rows.shape[1]))
    if rows.is_local and rows.shape[0] * rows.shape[1] <= _KEPT_VALUES:
        kept = np.empty(rows.shape)
        are_zero = list(rows.map_blocks(functools.partial(_fill, centre), kept, work=work))
        return as_rows(kept), np.concatenate(are_zero)
    units = rows.transformed(functools.partial(_units, centre))
    return units, np.concatenate(list(units.map_blocks(_are_zero, work=work)))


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


def sparse_unit_rows(rows: Rows) -> tuple[Rows, Array]:
    matrix = rows.sparse
    values = np.empty(matrix.nnz)
    are_zero = np.empty(matrix.shape[0], np.bool_)
    kernels.sparse.unit_rows(kernels.sparse.compressed(matrix), values, are_zero)
    return with_values(matrix, values, matrix.indices, matrix.shape), are_zero


def whitened(rows: Rows, labeling: Labeling, given: Any, *, full: bool) -> Rows:
    """Rows whose Euclidean distance is the Mahalanobis distance, or seuclidean if not `full`.

    `given` is the inverse covariance or the variances. By default the kept rows supply them.
    """
    is_kept = labeling.codes >= 0
    rows = _about_median(rows, np.flatnonzero(is_kept)[:TYPICAL_ROWS])
    if given is not None:
        factor = _given_factor(np.asarray(given, np.float64), rows.shape[1], full=full)
    else:
        factor = _fitted_factor(rows, labeling.weights.times(is_kept), full=full)
    return rows.transformed(functools.partial(_times, factor))


def standardized(rows: Rows) -> Rows:
    """Rows whose columns have mean 0 and variance 1, or are all 0."""
    n_rows = rows.shape[0]
    rows = _about_median(rows, np.arange(min(n_rows, TYPICAL_ROWS)))
    spread = _spread(rows, np.broadcast_to(True, n_rows), full=False)
    deviations = np.where(spread.covariance > 0, np.sqrt(spread.covariance), 1)
    return rows.transformed(lambda block: (block / spread.reach - spread.mean) / deviations)


def _about_median(rows: Rows, some: Array) -> Rows:
    """Halved differences from usual values: they cannot overflow, and constant columns become 0."""
    rows = near_origin(rows).as_float64()
    medians = np.sort(rows.take(some), axis=0)[len(some) // 2]
    return rows.transformed(functools.partial(_halved_gaps, medians))


def _halved_gaps(origin: Array, block: Array) -> Array:
    return block / 2 - origin / 2


def _times(factor: Array, block: Array) -> Array:
    if factor.ndim == 1:
        return block * factor
    with blas.one_thread():
        return block @ factor


def _given_factor(given: Array, n_columns: int, *, full: bool) -> Array:
    name = "VI" if full else "V"
    shape = (n_columns, n_columns) if full else (n_columns,)
    if given.shape != shape or not np.isfinite(given).all():
        raise ValueError(f"{name} must be finite and of shape {shape}: its shape is {given.shape}.")
    if not full:
        if given.min() <= 0:
            raise ValueError(f"V must be positive: column {given.argmin()} has {given.min()}.")
        return given**-0.5
    units = np.sqrt(abs(given.diagonal()))
    units[units == 0] = 1
    with blas.one_thread():
        values, vectors = np.linalg.eigh((given + given.T) / 2 / units / units[:, None])
    if values[0] < -1e-9 * values[-1]:
        raise ValueError("VI must be positive semi-definite, or some distances have no value.")
    return units[:, None] * vectors * np.sqrt(values.clip(0))


def _fitted_factor(rows: Rows, weights: Array, *, full: bool) -> Array:
    """Up to a common scale, which scores ignore."""
    reach, _, covariance = _spread(rows, weights, full=full)
    units = np.sqrt(covariance.diagonal() if full else covariance)
    if not units.all():
        raise ValueError(f"Column {units.argmin()} of X is constant, so it cannot be standardized.")
    if not full:
        return 1 / units / reach
    with blas.one_thread():
        values, vectors = np.linalg.eigh(covariance / units / units[:, None])
    if values[0] < 1e-13 * values[-1]:
        raise ValueError("The covariance of X is singular, so mahalanobis has no value. Pass VI.")
    return vectors / np.sqrt(values) / units[:, None] / reach[:, None]


class _Spread(NamedTuple):
    """Each column's largest magnitude, then in those units its mean and its (co)variance."""

    reach: Array
    mean: Array
    covariance: Array


def _spread(rows: Rows, weights: Array, *, full: bool) -> _Spread:
    def over_blocks(merge: Any, function: Callable[..., Array], *args: Any) -> Array:
        work = Work(costs.NUMPY_ROW(rows.shape[1]))
        return rows.reduce_blocks(functools.partial(function, *args), merge, weights, work=work)

    reach = over_blocks(np.maximum, _reach)
    reach = np.where(reach > 0, reach, 1)
    mean = over_blocks(np.add, _column_sums, reach) / weights.sum()
    covariance = over_blocks(np.add, _scatter, reach, mean, full) / weights.sum()
    return _Spread(reach, mean, covariance)


def _reach(block: Array, weights: Array) -> Array:
    return abs(block[weights > 0]).max(axis=0, initial=0)


def _column_sums(reach: Array, block: Array, weights: Array) -> Array:
    return np.einsum("i,ij", weights, block / reach)


def _scatter(reach: Array, mean: Array, full: bool, block: Array, weights: Array) -> Array:
    gaps = (block / reach - mean) * np.sqrt(weights, dtype=np.float64)[:, None]
    if not full:
        return np.einsum("ij,ij->j", gaps, gaps)
    with blas.one_thread():
        return gaps.T @ gaps
