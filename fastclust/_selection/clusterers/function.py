"""The user's function (X, k) -> labels. It is called on one thread, with X in its own units."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from fastclust._execution.threads import tracked
from fastclust._inputs.encoding import as_labeling
from fastclust._selection.clusterers.base import Fit, Settings
from fastclust._selection.observations import Observations
from fastclust._types import Array


def adapt(estimator: Any, _settings: Settings) -> "Function | None":
    return Function(estimator) if callable(estimator) and not isinstance(estimator, type) else None


class Function:
    is_thread_safe = False

    def __init__(self, cluster: Callable[[Any, int], Any]) -> None:
        self._cluster = cluster

    def fit(self, data: Observations, k_values: Sequence[int], stream: int = 0) -> list[Fit]:
        ks = tracked(k_values, len(k_values), "Clustering")
        return [Fit(self._labels(data, k)) for k in ks]

    def _labels(self, data: Observations, k: int) -> Array:
        n_rows = len(data.unit)
        if k == 1:
            return np.zeros(n_rows, np.int32)
        labeling = as_labeling(self._cluster(data.as_given(), k), "the estimator's labels")
        if len(labeling) != n_rows or labeling.n_clusters > k:
            raise ValueError(
                f"Asked for {k} clusters of {n_rows} rows, the estimator gave "
                f"{labeling.n_clusters} distinct labels for {len(labeling)} rows."
            )
        return labeling.names[labeling.codes]
