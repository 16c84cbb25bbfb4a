"""How well batches mix within each cluster."""

import numpy as np

from fastclust._distances.metrics import check_metric
from fastclust._docstrings import documented
from fastclust._geometry.silhouette.plan import Request
from fastclust._geometry.silhouette.planner import silhouettes
from fastclust._inputs.encoding import as_labeling, encoded
from fastclust._inputs.keys import Keys
from fastclust._inputs.matrix import rows_and_labeling, subset
from fastclust._inputs.pairing import paired
from fastclust._inputs.parameters import check_same_length
from fastclust._inputs.values import magnitude
from fastclust._types import LabelsLike, MatrixLike, MetricLike


@documented
def batch_silhouette_score(
    X: MatrixLike, labels: LabelsLike, batch: LabelsLike, *, metric: MetricLike = "euclidean"
) -> float:
    """The mean over clusters of 1 - |silhouette of the batches within it| (Luecken et al., 2022).

    A cluster with one batch, or with a batch for each row, is skipped.

    Parameters
    ----------
    $X_or_distances
    $labels
    batch : array-like of shape (n_rows,)
        Each row's batch, such as its sample or its lab.
    $metric

    Returns
    -------
    float
        From 0, where batches lie apart, to 1, where they are mixed.

    Examples
    --------
    >>> X = [[0], [0], [9], [9]]
    >>> batch_silhouette_score(X, ["T cell"] * 4, ["a", "a", "b", "b"])
    0.0
    """
    check_metric(metric)
    X, labels, batch = paired([X, labels, batch])
    rows, labeling = rows_and_labeling(X, labels, metric)
    batches = as_labeling(batch, "batch")
    check_same_length(len(labeling), len(batches))
    if metric != "gower":
        magnitude(rows)  # names a faulty row by its number in X
    means = []
    for members in np.split(labeling.order, labeling.edges[1:-1]):
        within = encoded(Keys(batches.codes[members]))
        if not within.degeneracy:
            request = Request(metric, by_row=True)
            widths, _ = silhouettes(subset(rows, members, metric), [within], request)[0].by_row()
            means.append(1 - abs(widths).mean())
    if not means:
        raise ValueError("No cluster holds two batches and two rows of one, so none can mix.")
    return float(np.mean(means))
