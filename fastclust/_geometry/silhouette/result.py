"""What `silhouette` returns."""

import dataclasses
from typing import Any

import numpy as np

from fastclust import _html
from fastclust._docstrings import documented
from fastclust._geometry.silhouette.widths import Widths, interval
from fastclust._inputs.display import display_order, index_of
from fastclust._inputs.labeling import Labeling
from fastclust._inputs.parameters import check_count
from fastclust._plot import silhouettes
from fastclust._table import Table
from fastclust._types import Array


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Silhouette:
    """A silhouette, overall, by cluster and by row.

    Attributes
    ----------
    score : float
        The mean width over rows, from -1 to 1.
    interval : tuple of two floats
        The 95% interval around `score`. Both ends are `score` if it is exact.
    macro_score : float
        The plain mean of the clusters' silhouettes, so that small ones count as much as large.
    macro_interval : tuple of two floats
        The 95% interval around `macro_score`.
    per_cluster : Table
        The columns ``cluster``, ``size``, ``silhouette``, and ``low`` and ``high``, the ends of
        that cluster's 95% interval. An estimate over 5,000 clusters or more may give NaN,
        between -1 and 1.
    samples : ndarray of shape (n_rows,) or None
        Each row's width, or NaN if it was left out. None for an estimate without `row_tol`.
    neighbors : ndarray of shape (n_rows,) or None
        Each row's nearest other cluster, masked if it was left out. None where `samples` is.
    coverage : float
        The share of rows, or of weight, that is not noise.
    exact : bool
        Whether every number is exact.
    """

    score: float
    interval: tuple[float, float]
    macro_score: float
    macro_interval: tuple[float, float]
    per_cluster: Table
    samples: Array | None
    neighbors: Array | None
    coverage: float
    exact: bool
    _codes: Array
    # The order in which to draw the clusters, and the pandas index of the rows or None.
    _order: Array
    _index: Any

    def __repr__(self) -> str:
        low, high = self.interval
        interval = "" if self.exact else f", interval=({low:.5g}, {high:.5g})"
        return (
            f"Silhouette(score={self.score:.4g}{interval}, "
            f"clusters={len(self.per_cluster['cluster'])}, coverage={self.coverage:.4g})"
        )

    def _repr_html_(self) -> str:
        return _html.paragraph(repr(self)) + self.per_cluster._repr_html_()

    def worst(self, n: int = 10) -> Table:
        """The rows with the lowest widths, the worst first.

        Parameters
        ----------
        n : int, default=10
            How many. Rows that were left out are never among them.

        Returns
        -------
        Table
            The columns ``row``, its position; ``index``, if X or the labels had a pandas index;
            ``cluster``; ``silhouette``; and ``neighbor``, the cluster that it may belong in.
        """
        check_count("n", n)
        if self.samples is None or self.neighbors is None:
            raise ValueError("An estimate with tol has no widths of rows. Pass row_tol too.")
        rows = np.flatnonzero(self._codes >= 0)
        if n < len(rows):
            rows = rows[self.samples[rows] <= np.partition(self.samples[rows], n - 1)[n - 1]]
        rows = rows[np.argsort(self.samples[rows], kind="stable")[:n]]
        columns = {"row": rows}
        if self._index is not None:
            columns["index"] = np.asarray(self._index[rows])
        columns["cluster"] = self.per_cluster["cluster"][self._codes[rows]]
        columns["silhouette"] = self.samples[rows]
        columns["neighbor"] = np.ma.getdata(self.neighbors)[rows]
        return Table(columns)

    @documented
    def plot(self, ax: Any = None, *, colors: Any = None) -> Any:
        """Draw each cluster's sorted widths, or for an estimate its mean.

        Parameters
        ----------
        $ax
        $colors

        Returns
        -------
        $axes
        """
        table = self.per_cluster
        if np.isnan(table["silhouette"]).any():
            raise ValueError("This estimate has no silhouette for each cluster. Pass row_tol.")
        if self.samples is None:
            profiles = [np.array([mean]) for mean in table["silhouette"]]
        else:
            rising = self.samples[np.lexsort((self.samples, self._codes))]
            ends = np.bincount(self._codes + 1).cumsum()
            _left_out, *profiles = np.split(rising, ends[:-1])
        order = self._order
        in_order = [profiles[cluster] for cluster in order]
        names = table["cluster"][order].tolist()
        return silhouettes.draw(ax, in_order, table["size"][order], names, self.score, colors)


def result_of(widths: Widths, labeling: Labeling, X: Any, labels: Any) -> Silhouette:
    margins = widths.margins
    means = widths.by_cluster(labeling)
    macro_score = widths.macro_mean(labeling)
    per_cluster = {
        "cluster": labeling.names,
        "size": labeling.sizes if labeling.weights else labeling.counts,
        "silhouette": means,
        "low": np.fmax(means - margins.by_cluster, -1),
        "high": np.fmin(means + margins.by_cluster, 1),
    }
    samples = neighbors = None
    if widths.runs:
        samples, neighbor_codes = widths.by_row()
        neighbors = labeling.names[neighbor_codes]
        if labeling.n_kept < len(labeling):
            neighbors = np.ma.masked_array(neighbors, labeling.codes < 0)
    return Silhouette(
        score=widths.mean(labeling),
        interval=widths.interval(labeling),
        macro_score=macro_score,
        macro_interval=interval(macro_score, margins.macro_score),
        per_cluster=Table(per_cluster, unprinted=() if margins.score else ("low", "high")),
        samples=samples,
        neighbors=neighbors,
        coverage=labeling.coverage,
        exact=not margins.score,
        _codes=labeling.codes,
        _order=display_order(labels, labeling.names),
        _index=index_of(X, labels),
    )
