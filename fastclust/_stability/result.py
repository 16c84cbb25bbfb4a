"""What `stability` returns."""

import dataclasses
from typing import Any

from fastclust import _html
from fastclust._docstrings import documented
from fastclust._plot import jaccards
from fastclust._table import Table
from fastclust._types import Array


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Stability:
    """How well a clustering survives resampling: overall, by cluster and by row.

    Attributes
    ----------
    score : float
        The mean adjusted Rand index between a resample's clustering and that of all rows.
    per_cluster : Table
        The columns ``cluster``, ``size`` and ``jaccard``: its mean Jaccard index with the most
        similar cluster of a resample. From 0.75 it is stable, and up to 0.5 it dissolves.
    samples : ndarray of shape (n_rows,)
        For each row, the share of its resamples in which it was in that most similar cluster, or
        for noise was noise again. NaN if it was never drawn.
    labels : ndarray of shape (n_rows,)
        The clustering of all rows.
    """

    score: float
    per_cluster: Table
    samples: Array
    labels: Array

    def __repr__(self) -> str:
        return f"Stability(score={self.score:.4g}, clusters={len(self.per_cluster['cluster'])})"

    def _repr_html_(self) -> str:
        return _html.paragraph(repr(self)) + self.per_cluster._repr_html_()

    @documented
    def plot(self, ax: Any = None, *, colors: Any = None) -> Any:
        """Draw each cluster's mean Jaccard index.

        Parameters
        ----------
        $ax
        $colors

        Returns
        -------
        $axes
        """
        table = self.per_cluster
        return jaccards.draw(ax, table["cluster"].tolist(), table["jaccard"], colors)
