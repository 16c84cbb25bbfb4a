"""The public silhouette functions."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fastclust._distances.metrics import check_metric
from fastclust._docstrings import documented
from fastclust._execution.rows import Rows
from fastclust._execution.threads import running
from fastclust._geometry.silhouette.plan import Request
from fastclust._geometry.silhouette.planner import silhouettes
from fastclust._geometry.silhouette.result import Silhouette, result_of
from fastclust._geometry.silhouette.widths import Widths
from fastclust._inputs import parameters
from fastclust._inputs.encoding import encoded
from fastclust._inputs.keys import Keys
from fastclust._inputs.labeling import Labeling
from fastclust._inputs.matrix import rows_and_labeling, subset
from fastclust._inputs.noise import as_label_list
from fastclust._inputs.pairing import check_indexes, paired
from fastclust._inputs.values import finite_where_kept
from fastclust._types import (
    Array,
    LabelOrLabels,
    LabelsLike,
    MatrixLike,
    MetricLike,
    RandomStateLike,
)

# scikit-learn answers float32 data in float32 under these metrics alone.
_KEEP_FLOAT32 = ("euclidean", "l2", "cosine", "nan_euclidean", "precomputed")


@documented
def silhouette_score(
    X: MatrixLike,
    labels: LabelsLike,
    *,
    metric: MetricLike = "euclidean",
    sample_size: int | None = None,
    random_state: RandomStateLike = None,
    **kwds: Any,
) -> float:
    """The mean of `silhouette_samples`.

    Parameters
    ----------
    $X_or_distances
    $labels
    $metric
    sample_size : int, optional
        Scores this many random rows among themselves, drawn as scikit-learn draws them. That is
        biased where clusters are small; ``silhouette(..., tol=...)`` is not.
    $random_state
    $metric_keywords

    Returns
    -------
    float
        From -1 to 1; higher is better.

    Examples
    --------
    >>> round(silhouette_score([[0], [1], [10], [11]], [0, 0, 1, 1]), 4)
    0.8997
    """
    check_metric(metric)
    parameters.check_random_state(random_state)
    rows, labeling = rows_and_labeling(X, labels, metric)
    if sample_size is not None:
        parameters.check_count("sample_size", sample_size)
        shuffled = parameters.random_source(random_state).permutation(rows.shape[0])
        drawn = np.sort(shuffled[:sample_size])
        rows = subset(rows, drawn, metric)
        labeling = encoded(Keys(labeling.codes[drawn]))
    return _widths(rows, labeling, metric, kwds, by_row=False).mean(labeling)


@documented
def silhouette_samples(
    X: MatrixLike, labels: LabelsLike, *, metric: MetricLike = "euclidean", **kwds: Any
) -> Array:
    """Each row's silhouette width, (b - a) / max(a, b) (Rousseeuw, 1987).

    a is its mean distance to the rest of its cluster, and b to the nearest other cluster. There
    must be 2 to n - 1 clusters.

    Parameters
    ----------
    $X_or_distances
    $labels
    $metric
    $metric_keywords

    Returns
    -------
    ndarray of shape (n_rows,)
        From -1 to 1. A row alone in its cluster scores 0, as does one with a = b = 0.

    Examples
    --------
    >>> silhouette_samples([[0], [2], [4]], [0, 0, 1]).tolist()
    [0.5, 0.0, 0.0]
    """
    check_metric(metric)
    rows, labeling = rows_and_labeling(X, labels, metric)
    samples, _ = _widths(rows, labeling, metric, kwds, by_row=True).by_row()
    is_single = (X.dtype if rows.is_sparse else rows.dtype) == np.float32  # type: ignore[union-attr]
    return np.asarray(samples, np.float32 if is_single and metric in _KEEP_FLOAT32 else np.float64)


@documented
def silhouette(
    X: MatrixLike,
    labels: LabelsLike,
    *,
    metric: MetricLike = "euclidean",
    sample_weight: ArrayLike | None = None,
    noise: LabelOrLabels = -1,
    tol: float | None = None,
    row_tol: float | None = None,
    max_seconds: float | None = None,
    random_state: RandomStateLike = None,
    n_jobs: int | None = None,
    progress: bool = False,
) -> Silhouette:
    """The silhouette overall, by cluster and by row, with each row's neighbouring cluster.

    Parameters
    ----------
    $X_or_distances
    $labels
    $metric
    $sample_weight
    $noise
    $tol
    row_tol : float, optional
        Allows an estimate of every row's width, in time linear in the rows. At least 99% of them
        are within this of the exact width. It also serves as `tol`, if that is not given.
    $max_seconds
    $random_state
    $n_jobs
    $progress

    Returns
    -------
    Silhouette

    Raises
    ------
    ValueError
        If two pandas inputs hold the same keys in different orders.

    Examples
    --------
    >>> silhouette([[0], [1], [10], [11], [50]], [0, 0, 1, 1, -1])
    Silhouette(score=0.8997, clusters=2, coverage=0.8)
    """
    request = checked_request(metric, tol, random_state, max_seconds, row_tol)._replace(by_row=True)
    noise_labels = as_label_list(noise, "noise")
    check_indexes({"X": X, "labels": labels, "sample_weight": sample_weight})
    with running(parameters.check_jobs(n_jobs), progress):
        X, labels, weights = paired([X, labels, sample_weight])
        rows, labeling = rows_and_labeling(X, labels, metric)
        labeling = labeling.weighted(weights).without(noise_labels)
        rows = finite_where_kept(rows, [labeling], metric)
        return result_of(silhouettes(rows, [labeling], request)[0], labeling, X, labels)


def checked_request(
    metric: Any, tol: Any, random_state: Any, max_seconds: Any = None, row_tol: Any = None
) -> Request:
    check_metric(metric)
    parameters.check_positive_or_none("tol", tol)
    parameters.check_positive_or_none("row_tol", row_tol)
    parameters.check_positive_or_none("max_seconds", max_seconds)
    parameters.check_random_state(random_state)
    seed = parameters.draw_seed(random_state) if tol or row_tol else 0
    limit = max_seconds or math.inf
    return Request(metric, tol=tol, row_tol=row_tol, seed=seed, seconds_to_beat=limit)


def _widths(
    rows: Rows, labeling: Labeling, metric: Any, kwds: dict[str, Any], *, by_row: bool
) -> Widths:
    kwds.pop("working_memory", None)  # memory is always O(n)
    with running(parameters.check_jobs(kwds.pop("n_jobs", None))):
        if metric == "precomputed":
            parameters.refuse_unused("the distances are given", **dict.fromkeys(kwds, True))
        return silhouettes(rows, [labeling], Request(metric, kwds, by_row))[0]
