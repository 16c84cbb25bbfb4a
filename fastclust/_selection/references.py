"""The gap statistic's references: uniform data in a box around X."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fastclust._execution import blas
from fastclust._execution.threads import map_long_tasks, tracked
from fastclust._geometry.dispersion import within_cluster_dispersion
from fastclust._selection.clusterers.base import Clusterer
from fastclust._selection.observations import Observations, like, principal_axes
from fastclust._types import Array


class Box:
    """The bounding box along the columns, or for "pca" along the principal axes."""

    def __init__(self, data: Observations, reference: str) -> None:
        self._data = data
        self._axes = principal_axes(data.unit) if reference == "pca" else None
        with blas.one_thread():
            turned = data.unit if self._axes is None else data.unit @ self._axes
        low, high = turned.min(axis=0), turned.max(axis=0)
        self._middle = (low + high) / 2
        self.sides: Array = high - low

    def drawn(self, random: np.random.Generator) -> Observations:
        """Its `unit` stays along the box, since Wk ignores rotation."""
        shape = (len(self._data.unit), len(self.sides))
        points = random.random(shape, np.float32)
        points -= 0.5
        points *= self.sides.astype(np.float32)
        variance = float((self.sides**2).sum()) / 12
        return Observations(points, lambda: self._restored(points), variance=variance)

    def _restored(self, points: Array) -> Any:
        points = points + self._middle
        if self._axes is not None:
            with blas.one_thread():
                points = points @ self._axes.T
        return like(self._data.as_given(), points * self._data.size + self._data.centre)


def reference_wks(
    box: Box, clusterer: Clusterer, k_values: Sequence[int], n_refs: int, seed: int
) -> Array:
    """A row for each reference, and a column for each k. Each thread holds one reference."""

    def wks(reference: int, _stop: Any = None) -> list[float]:
        data = box.drawn(np.random.default_rng([seed, 1, reference]))
        return [
            within_cluster_dispersion(data.unit, fit.labels) if fit.wk is None else fit.wk
            for fit in clusterer.fit(data, k_values, stream=1 + reference)
        ]

    if clusterer.is_built_in:
        return np.array(map_long_tasks(wks, range(n_refs), "References"))
    return np.array(list(map(wks, tracked(range(n_refs), n_refs, "References"))))
