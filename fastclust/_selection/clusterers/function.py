"""The user's function (X, k) -> labels. It is called on one thread, with X in its own units."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from fastclust._execution.threads import tracked
from fastclust._inputs.encoding import as_labeling
from fastclust._selection.clusterers.base import Fit, Settings
from fastclust._selection.observations import Observations


def adapt(estimator: Any, _settings: Settings) -> Function | None:
    if not callable(estimator) or isinstance(estimator, type):
        return None
    return Function(lambda X, k: Fit(estimator(X, k)))


class Function:
    is_built_in = False
    can_refit = True

    def __init__(self, cluster: Callable[[Any, int], Fit], *, fits_one: bool = False) -> None:
        """Only if `fits_one` is it asked for a single cluster."""
        self._cluster = cluster
        self._fits_one = fits_one

    def fit(self, data: Observations, k_values: Sequence[int], stream: int = 0) -> list[Fit]:
        return [self._fit(data, k) for k in tracked(k_values, len(k_values), "Clustering")]

    def _fit(self, data: Observations, k: int) -> Fit:
        n_rows = len(data.unit)
        if k == 1 and not self._fits_one:
            return Fit(np.zeros(n_rows, np.int32))
        fit = self._cluster(data.as_given(), k)
        labeling = as_labeling(fit.labels, "the estimator's labels")
        if len(labeling) != n_rows or labeling.n_clusters > k:
            raise ValueError(
                f"Asked for {k} clusters of {n_rows} rows, the estimator gave "
                f"{labeling.n_clusters} distinct labels for {len(labeling)} rows."
            )
        return fit._replace(labels=labeling.names[labeling.codes])
