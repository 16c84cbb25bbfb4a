"""The public silhouette functions."""

from typing import Any

import numpy as np

from fastclust._execution.rows import Rows
from fastclust._execution.threads import running
from fastclust._geometry.silhouette.planning import Request, silhouettes
from fastclust._geometry.silhouette.precomputed import check_square
from fastclust._geometry.silhouette.result import Silhouette
from fastclust._geometry.silhouette.spaces import check_metric
from fastclust._geometry.silhouette.widths import Widths
from fastclust._inputs import parameters
from fastclust._inputs.keys import Keys
from fastclust._inputs.labeling import Labeling, encoded
from fastclust._inputs.matrix import as_rows, rows_and_labeling
from fastclust._types import Array

# scikit-learn answers float32 data in float32 under these metrics alone.
_KEEP_FLOAT32 = ("euclidean", "l2", "cosine", "nan_euclidean", "precomputed")


def silhouette_score(
    X: Any,
    labels: Any,
    *,
    metric: Any = "euclidean",
    sample_size: int | None = None,
    random_state: Any = None,
    **kwds: Any,
) -> float:
    """The mean of `silhouette_samples`, from -1 to 1. Higher is better.

    `sample_size` scores a random subset among itself, drawn as scikit-learn draws it. That is
    biased where clusters are small; `silhouette(..., tol=...)` is not.

    >>> round(silhouette_score([[0], [1], [10], [11]], [0, 0, 1, 1]), 4)
    0.8997
    """
    parameters.check_random_state(random_state)
    rows, labeling = rows_and_labeling(X, labels)
    if sample_size is not None:
        parameters.check_count("sample_size", sample_size)
        drawn = parameters.random_source(random_state).permutation(rows.shape[0])[:sample_size]
        rows, labeling = _subset(rows, labeling, np.sort(drawn), metric)
    return _widths(rows, labeling, metric, kwds, keep=False).mean(labeling)


def silhouette_samples(X: Any, labels: Any, *, metric: Any = "euclidean", **kwds: Any) -> Array:
    """Each row's silhouette, (b - a) / max(a, b) (Rousseeuw, 1987).

    a is its mean distance to the rest of its cluster, and b to the nearest other cluster. A
    singleton scores 0, as does a row with a = b = 0. There must be 2 to n - 1 clusters. `metric`
    is any that scikit-learn takes; `kwds` go to it, but for `n_jobs`, which limits the threads.

    >>> silhouette_samples([[0], [2], [4]], [0, 0, 1]).tolist()
    [0.5, 0.0, 0.0]
    """
    rows, labeling = rows_and_labeling(X, labels)
    samples = _widths(rows, labeling, metric, kwds, keep=True).samples
    is_single = np.float32 in (rows.dtype, getattr(X, "dtype", None))
    return np.asarray(samples, np.float32 if is_single and metric in _KEEP_FLOAT32 else np.float64)


def silhouette(
    X: Any,
    labels: Any,
    *,
    metric: Any = "euclidean",
    sample_weight: Any = None,
    noise: Any = -1,
    tol: float | None = None,
    random_state: Any = None,
    n_jobs: int | None = None,
    progress: bool = False,
) -> Silhouette:
    """The silhouette by row, by cluster and overall, with each row's neighbouring cluster.

    Rows labelled `noise` are left out; None makes every label a cluster. `sample_weight` gives each
    row a frequency. `tol` allows an estimate whose 95% interval has at most that half-width.

    >>> silhouette([[0], [1], [10], [11], [50]], [0, 0, 1, 1, -1])
    Silhouette(score=0.8997, clusters=2, coverage=0.8)
    """
    request = checked_request(metric, tol, random_state, keep=True)
    with running(parameters.check_jobs(n_jobs), progress):
        rows, labeling = rows_and_labeling(X, labels)
        labeling = labeling.weighted(sample_weight).without(noise)
        return Silhouette.of(silhouettes(rows, [labeling], request)[0], labeling)


def checked_request(metric: Any, tol: Any, random_state: Any, *, keep: bool = False) -> Request:
    check_metric(metric)
    parameters.check_tolerance(tol)
    parameters.check_random_state(random_state)
    return Request(metric, {}, keep, tol, 0 if tol is None else parameters.draw_seed(random_state))


def _widths(
    rows: Rows, labeling: Labeling, metric: Any, kwds: dict[str, Any], *, keep: bool
) -> Widths:
    check_metric(metric)
    kwds.pop("working_memory", None)
    with running(parameters.check_jobs(kwds.pop("n_jobs", None))):
        return silhouettes(rows, [labeling], Request(metric, kwds, keep))[0]


def _subset(rows: Rows, labeling: Labeling, chosen: Array, metric: Any) -> tuple[Rows, Labeling]:
    if metric == "precomputed":
        check_square(rows)
    taken = rows.subset(chosen, chosen if metric == "precomputed" else None)
    return as_rows(taken), encoded(Keys(labeling.codes[chosen]))
