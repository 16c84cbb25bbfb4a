"""A SciPy linkage matrix, cut into each number of clusters."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fastclust._selection.clusterers.base import Fit, Settings
from fastclust._selection.observations import Observations
from fastclust._types import Array


def adapt(estimator: Any, _settings: Settings) -> Linkage | None:
    if not isinstance(estimator, np.ndarray):
        return None
    from scipy.cluster import hierarchy

    hierarchy.is_valid_linkage(estimator.astype(np.float64), throw=True, name="estimator")
    return Linkage(estimator)


class Linkage:
    is_built_in = can_refit = False

    def __init__(self, matrix: Array) -> None:
        self._children = matrix[:, :2].astype(np.int64)

    def fit(self, data: Observations, k_values: Sequence[int], stream: int = 0) -> list[Fit]:
        n_rows = len(self._children) + 1
        if n_rows != len(data.unit):
            raise ValueError(f"The linkage matrix is of {n_rows} rows, and X has {len(data.unit)}.")
        return [Fit(self._cut(n_rows, k)) for k in k_values]

    def _cut(self, n_rows: int, k: int) -> Array:
        """Undo the last k - 1 merges. Cutting by height would miss k where heights tie."""
        n_merges = n_rows - k
        tops = np.arange(n_rows + n_merges)
        tops[self._children[:n_merges]] = n_rows + np.arange(n_merges)[:, None]
        while not np.array_equal(tops, higher := tops[tops]):
            tops = higher
        return np.unique(tops[:n_rows], return_inverse=True)[1].astype(np.int32)
