"""What clusters the data and its references: the built-in k-means, or the user's estimator."""

import functools
import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from fastclust import _kernels as kernels
from fastclust._execution.threads import map_long_tasks, tracked
from fastclust._geometry.dispersion import within_cluster_dispersion
from fastclust._inputs.labeling import as_labeling
from fastclust._inputs.parameters import check, check_count
from fastclust._selection.dataset import Box, Dataset
from fastclust._types import Array

N_INIT = 10
# scikit-learn's: a share of the mean variance of a column.
_TOLERANCE = 1e-4
# float32 cannot tell clusters apart once Wk is under this share of the total.
_RESOLUTION = 1e-8


class KMeans:
    """Whole fits run side by side, each from its own stream of random numbers."""

    def __init__(self, n_init: int, seed: int) -> None:
        self._n_init, self._seed = n_init, seed

    def labelings(self, data: Dataset, k_values: Sequence[int]) -> list[Array]:
        tolerance, n_rows = _TOLERANCE / data.n_columns, len(data.unit)
        packed = functools.cache(lambda dtype: _packed(data.unit, dtype))
        packed(np.float32)

        def fit(k: int, stop: Array) -> Array:
            draws = self._draws(np.random.default_rng([self._seed, 0, k]), k)
            labels, wk = kernels.kmeans.fit(packed(np.float32), draws, tolerance, stop)
            if wk < _RESOLUTION * n_rows:
                labels, _ = kernels.kmeans.fit(packed(np.float64), draws, 0.0, stop)
            return labels.astype(np.int32)

        return map_long_tasks(fit, list(k_values)[::-1], "Clustering")[::-1]

    def reference_wks(self, box: Box, k_values: Sequence[int], n_refs: int) -> Array:
        """In the units of `box`. K-means ignores rotation, so the box is not turned back."""
        tolerance = _TOLERANCE * float((box.sides**2).mean()) / 12

        def fit(reference: int, stop: Array) -> list[float]:
            points = kernels.kmeans.empty_points(box.n_rows, len(box.sides), np.float32)
            blocks = kernels.kmeans.blocks_of(points)
            np.random.default_rng([self._seed, 1, reference]).random(dtype=np.float32, out=blocks)
            blocks -= 0.5
            blocks *= box.sides[:, None].astype(np.float32)
            streams = (np.random.default_rng([self._seed, 2, reference, k]) for k in k_values)
            draws = map(self._draws, streams, k_values)
            return [kernels.kmeans.fit(points, each, tolerance, stop)[1] for each in draws]

        return np.array(map_long_tasks(fit, list(range(n_refs)), "References"))

    def _draws(self, random: np.random.Generator, k: int) -> Array:
        return random.random((self._n_init if k > 1 else 1, k, 2 + int(math.log(k))))


def _packed(X: Array, dtype: Any) -> "kernels.kmeans.Points":
    points = kernels.kmeans.empty_points(len(X), X.shape[1], dtype)
    blocks = kernels.kmeans.blocks_of(points).transpose(0, 2, 1)
    n_whole, rest = divmod(len(X), blocks.shape[1])
    blocks[-1] = 0
    blocks[:n_whole] = X[: len(X) - rest].reshape(n_whole, *blocks.shape[1:])
    blocks[-1, :rest] = X[len(X) - rest :]
    return points


class Custom:
    """The user's clusterer, called on one thread, with data in its own units."""

    def __init__(self, cluster: Callable[[Any, int], Any], seed: int) -> None:
        self._cluster, self._seed = cluster, seed

    def _labels(self, X: Any, k: int) -> Array:
        if k == 1:
            return np.zeros(len(X), np.int32)
        labeling = as_labeling(self._cluster(X, k), "the estimator's labels")
        if len(labeling) != len(X) or labeling.n_clusters > k:
            raise ValueError(
                f"Asked for {k} clusters of {len(X)} rows, the estimator gave "
                f"{labeling.n_clusters} distinct labels for {len(labeling)} rows."
            )
        return labeling.names[labeling.codes]

    def labelings(self, data: Dataset, k_values: Sequence[int]) -> list[Array]:
        ks: Iterable[int] = tracked(k_values, len(k_values), "Clustering")
        return [self._labels(data.in_container(None), k) for k in ks]

    def reference_wks(self, box: Box, k_values: Sequence[int], n_refs: int) -> Array:
        wks = []
        for reference in tracked(range(n_refs), n_refs, "References"):
            random = np.random.default_rng([self._seed, 1, reference])
            drawn = (random.random((box.n_rows, len(box.sides))) - 0.5) * box.sides
            X = box.restore(drawn)
            wks.append([within_cluster_dispersion(drawn, self._labels(X, k)) for k in k_values])
        return np.array(wks)


Clusterer = KMeans | Custom


def clusterer_for(estimator: Any, n_init: int, seed: int) -> Clusterer:
    check_count("n_init", n_init)
    if estimator is None:
        return KMeans(int(n_init), seed)
    if hasattr(estimator, "get_params") and not isinstance(estimator, type):
        return Custom(_fitter(estimator, seed), seed)
    is_function = callable(estimator) and not isinstance(estimator, type)
    check(
        is_function, "estimator", estimator, "a clusterer instance or a function (X, k) -> labels"
    )
    return Custom(estimator, seed)


def _fitter(estimator: Any, seed: int) -> Callable[[Any, int], Any]:
    from sklearn.base import clone

    last, prefix = estimator, ""
    while hasattr(last, "steps"):
        prefix, last = f"{prefix}{last.steps[-1][0]}__", last.steps[-1][1]
    params = estimator.get_params()
    counts = [prefix + name for name in ("n_clusters", "n_components") if prefix + name in params]
    is_clusterer = counts and hasattr(estimator, "fit_predict")
    check(is_clusterer, "estimator", estimator, "a clusterer with n_clusters or n_components")
    unseeded = [
        name for name, value in params.items() if name.endswith("random_state") and value is None
    ]
    settings = dict.fromkeys(unseeded, seed % 2**32)
    return lambda X, k: clone(estimator).set_params(**settings, **{counts[0]: k}).fit_predict(X)
