"""What `silhouette` returns."""

import dataclasses
from typing import Any, Self

import numpy as np

from fastclust._geometry.silhouette.widths import Widths
from fastclust._inputs.labeling import Labeling
from fastclust._plot import silhouettes
from fastclust._table import Table
from fastclust._types import Array


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Silhouette:
    """A silhouette, by row and by cluster.

    `samples` and `neighbors` have an entry for every row of X, and are None for an estimate. A
    row that is left out has NaN, and itself no neighbour: that entry is masked.
    `per_cluster` has the columns cluster, size and silhouette; `macro_score` is the plain mean
    of the last.
    """

    score: float
    macro_score: float
    samples: Array | None
    neighbors: Array | None
    per_cluster: Table
    coverage: float
    exact: bool
    interval: tuple[float, float]
    _codes: Array

    @classmethod
    def of(cls, widths: Widths, labeling: Labeling) -> Self:
        means = (widths.totals / labeling.sizes).clip(-1, 1)
        sizes = labeling.sizes if len(labeling.weights) else labeling.counts
        score, neighbors = widths.mean(labeling), None
        if widths.neighbors is not None:
            neighbors = labeling.names[widths.neighbors]
            if labeling.n_kept < len(neighbors):
                neighbors = np.ma.masked_array(neighbors, labeling.codes < 0)
        return cls(
            score=score,
            macro_score=float(means.mean()),
            samples=widths.samples,
            neighbors=neighbors,
            per_cluster=Table({"cluster": labeling.names, "size": sizes, "silhouette": means}),
            coverage=labeling.coverage,
            exact=widths.margin is None,
            interval=widths.interval(labeling),
            _codes=labeling.codes,
        )

    def __repr__(self) -> str:
        low, high = self.interval
        interval = "" if self.exact else f", interval=({low:.5g}, {high:.5g})"
        return (
            f"Silhouette(score={self.score:.4g}{interval}, "
            f"clusters={len(self.per_cluster['cluster'])}, coverage={self.coverage:.4g})"
        )

    def plot(self, ax: Any = None) -> Any:
        """Draw each cluster's sorted widths, or for an estimate its mean. Returns the Axes."""
        table = self.per_cluster
        if self.samples is None:
            profiles = [np.array([mean]) for mean in table["silhouette"]]
        else:
            order = np.lexsort((self.samples, self._codes))
            profiles = np.split(self.samples[order], np.bincount(self._codes + 1).cumsum()[:-1])[1:]
        return silhouettes.draw(ax, profiles, table["size"], table["cluster"], self.score)
