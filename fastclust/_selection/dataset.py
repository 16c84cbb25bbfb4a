"""The data to cluster, freed of its position and units, and the boxes that references fill."""

import functools
import math
from collections.abc import Callable, Iterable
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from fastclust import _kernels as kernels
from fastclust._execution import dask
from fastclust._execution.rows import SparseRows
from fastclust._inputs.matrix import as_rows, magnitude, near_origin, scale_to
from fastclust._inputs.parameters import check, library_of
from fastclust._types import Array


class Box(NamedTuple):
    """A box about the origin. `restore` takes points in it to the space and container of X."""

    n_rows: int
    sides: Array
    restore: Callable[[Array], Any]


class Dataset:
    """`unit` is X centred, and scaled so that its mean squared norm is 1."""

    def __init__(self, X: Any) -> None:
        if dask.is_dask(X):
            raise ValueError("Choosing k needs X in memory. Pass a sample, or X.compute().")
        self.rows, self._given = as_rows(X), X
        if isinstance(self.rows, SparseRows):
            raise ValueError("Choosing k needs dense X. Reduce its columns, as TruncatedSVD does.")
        rows = near_origin(self.rows).as_float64()
        scale = scale_to(magnitude(rows), 400)
        self.unit, self.n_columns = rows.whole(), rows.shape[1]
        self.unit *= scale
        self.unit -= self.unit[0].copy()  # exact for constant columns, unlike the mean
        mean = self.unit.mean(axis=0)
        self.unit -= mean
        spread = math.sqrt(np.einsum("ij,ij", self.unit, self.unit) / len(self.unit)) or scale
        self.unit /= spread
        self.size = spread / scale
        self.centre = self.rows.take(np.zeros(1, np.intp))[0] + mean / scale

    def feasible(self, k_values: Any) -> list[int]:
        """The distinct k in rising order that the rows can support."""
        check(isinstance(k_values, Iterable), "k_values", k_values, "a sequence of ints >= 1")
        given = list(k_values)
        valid = given and all(isinstance(k, Integral) and int(k) >= 1 for k in given)
        check(valid, "k_values", given, "a sequence of ints >= 1")
        ks = sorted(set(map(int, given)))
        for sample in (self.unit[: 8 * ks[-1]], self.unit):
            n_distinct = len(kernels.labels.factorize((sample + 0.0).view(np.uint64))[1])
            if n_distinct > ks[-1]:
                break
        most = self.most_clusters = min(n_distinct, max(1, len(self.unit) - 1))
        if ks[0] > most:
            raise ValueError(
                f"X has {len(self.unit)} rows, {n_distinct} of them distinct, so it can hold at "
                f"most {most} clusters; the least of k_values is {ks[0]}."
            )
        return [k for k in ks if k <= most]

    @functools.cached_property
    def axes(self) -> Array:
        """The principal axes as columns, widest first."""
        n_rows, n_columns = self.unit.shape
        if n_columns > n_rows:
            return np.linalg.svd(self.unit, full_matrices=False)[2].T
        return np.linalg.eigh(self.unit.T @ self.unit)[1][:, ::-1]

    def box(self, reference: str) -> Box:
        """The bounding box along the columns, or for "pca" along the principal axes."""
        turned = self.unit @ self.axes if reference == "pca" else self.unit
        low, high = turned.min(axis=0), turned.max(axis=0)

        def restore(points: Array) -> Any:
            points = points + (low + high) / 2
            points = points @ self.axes.T if reference == "pca" else points
            return self.in_container(points * self.size + self.centre)

        return Box(len(turned), high - low, restore)

    def plane(self) -> tuple[Array, list[str]]:
        """The rows in two dimensions, and what the axes are."""
        if self.n_columns > 2:
            return self.unit @ self.axes[:, :2] * self.size, [
                f"principal component {i}" for i in (1, 2)
            ]
        points = self.unit * self.size + self.centre
        columns = getattr(self._given, "column_names", getattr(self._given, "columns", None))
        names = list(map(str, ("column 0", "column 1") if columns is None else columns))
        if self.n_columns == 1:
            return np.column_stack([points, np.arange(len(points))]), [names[0], "row"]
        return points, names

    def in_container(self, values: Array | None) -> Any:
        """X, or other values for it, as an estimator expects them: a dataframe keeps its names."""
        X, library = self._given, library_of(self._given)
        if library not in ("pandas", "polars"):
            return self.rows.whole() if values is None else values
        if values is None:
            return X
        return (
            type(X)(values, columns=X.columns)
            if library == "pandas"
            else type(X)(values, X.columns, orient="row")
        )
