"""The data to cluster, freed of its position and its units."""

import dataclasses
import math
from collections.abc import Callable, Iterable
from numbers import Integral
from typing import Any

import numpy as np

from fastclust import _kernels as kernels
from fastclust._execution import blas, dask
from fastclust._execution.rows import Rows
from fastclust._inputs.containers import as_frame
from fastclust._inputs.matrix import as_rows
from fastclust._inputs.parameters import check
from fastclust._inputs.values import TYPICAL_ROWS, magnitude, near_origin, safe_scale
from fastclust._types import Array


@dataclasses.dataclass(frozen=True)
class Observations:
    """X is about `unit * size + centre`."""

    unit: Array
    # X as an estimator expects it: in its own units, and a dataframe if it was one.
    as_given: Callable[[], Any]
    size: float = 1.0
    centre: Array | float = 0.0
    # The mean squared norm of `unit`.
    variance: float = 1.0


def rows_in_memory(X: Any, metric: Any = None) -> Rows:
    if dask.is_dask(X):
        raise ValueError("Choosing k needs X in memory. Pass a sample, or X.compute().")
    return as_rows(X, metric)


def observations_of(X: Any) -> Observations:
    """Centre X, and scale it so that its mean squared norm is 1."""
    given = rows_in_memory(X)
    if given.is_sparse:
        raise ValueError(
            "The built-in k-means and the gap statistic need dense X. "
            "Reduce its columns, as TruncatedSVD does."
        )
    rows = near_origin(given).as_float64()
    scale = safe_scale(magnitude(rows))
    unit = rows.whole()
    unit *= scale
    # Unlike the mean, a median is exact for a constant column.
    unit -= np.sort(unit[:TYPICAL_ROWS], axis=0)[min(len(unit), TYPICAL_ROWS) // 2]
    unit -= unit.mean(axis=0)
    spread = math.sqrt(np.einsum("ij,ij", unit, unit) / len(unit)) or scale
    unit /= spread
    size = spread / scale
    centre = given.head(1)[0] - unit[0] * size
    return Observations(unit, lambda: X if as_frame(X) is not None else given.whole(), size, centre)


def like(X: Any, values: Array) -> Any:
    """Other values for X, in its kind of dataframe if it is one."""
    frame = as_frame(X)
    if frame is None or len(frame.columns) != values.shape[1]:
        return values
    import narwhals.stable.v1 as narwhals

    columns = dict(zip(frame.columns, values.T, strict=True))
    return narwhals.from_dict(columns, backend=frame.implementation).to_native()


def principal_axes(centred: Array) -> Array:
    """As columns, widest first."""
    n_rows, n_columns = centred.shape
    with blas.one_thread():
        if n_columns > n_rows:
            return np.linalg.svd(centred, full_matrices=False)[2].T
        return np.linalg.eigh(centred.T @ centred)[1][:, ::-1]


def checked_k_values(k_values: Any) -> list[int]:
    """The distinct k, in rising order."""
    check(isinstance(k_values, Iterable), "k_values", k_values, "a sequence of ints >= 1")
    given = list(k_values)
    valid = given and all(isinstance(k, Integral) and int(k) >= 1 for k in given)
    check(valid, "k_values", given, "a sequence of ints >= 1")
    return sorted(set(map(int, given)))


def most_clusters(values: Array, wanted: int) -> int:
    """How many clusters the rows can hold, or any number above `wanted` if it is more."""
    for some in (values[: 8 * wanted], values):
        words = (some + 0.0).view(f"u{some.itemsize}")  # adding 0 drops the sign of zero
        n_distinct = len(kernels.labels.factorize(words)[1])
        if n_distinct > wanted:
            break
    return min(n_distinct, max(1, len(values) - 1))


def feasible(ks: list[int], most: int, n_rows: int) -> list[int]:
    if ks[0] > most:
        raise ValueError(
            f"X has {n_rows} rows, which can hold at most {most} clusters, as they must be "
            f"distinct; the least of k_values is {ks[0]}."
        )
    return [k for k in ks if k <= most]
