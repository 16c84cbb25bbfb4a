"""The built-in k-means. Whole fits run side by side, each from its own random numbers."""

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from fastclust import _kernels as kernels
from fastclust._execution.threads import map_long_tasks
from fastclust._selection.clusterers.base import Fit, Settings
from fastclust._selection.observations import Observations
from fastclust._types import Array

N_INIT = 10
# scikit-learn's: a share of the mean variance of a column.
TOLERANCE = 1e-4
# float32 cannot tell clusters apart once Wk is under this share of the total.
_RESOLUTION = 1e-8


def adapt(estimator: Any, settings: Settings) -> KMeans | None:
    return KMeans(int(settings.n_init or N_INIT), settings.seed) if estimator is None else None


class KMeans:
    is_built_in = can_refit = True

    def __init__(self, n_init: int, seed: int) -> None:
        self._n_init = n_init
        self._seed = seed

    def fit(self, data: Observations, k_values: Sequence[int], stream: int = 0) -> list[Fit]:
        n_rows, n_columns = data.unit.shape
        packed = functools.cache(lambda dtype: kernels.kmeans.packed(data.unit, dtype))
        single = packed(np.float32)
        tolerance = TOLERANCE * data.variance / n_columns

        def fit_one(k: int, stop: Array) -> Fit:
            random = np.random.default_rng([self._seed, 2 * stream, k])
            draws = random.random((self._n_init if k > 1 else 1, k, 2 + int(math.log(k))))
            found = kernels.kmeans.fit(single, draws, tolerance, stop)
            if found.wk < _RESOLUTION * n_rows * data.variance:
                found = kernels.kmeans.fit(packed(np.float64), draws, 0.0, stop)
            return Fit(found.labels, found.wk)

        slowest_first = list(k_values)[::-1]
        return map_long_tasks(fit_one, slowest_first, "Clustering")[::-1]
