"""Several ways to choose k from one set of fits, and one recommendation."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from fastclust._batch.evaluate import evaluate
from fastclust._batch.registry import chosen_names
from fastclust._execution.threads import running
from fastclust._inputs import parameters
from fastclust._selection import observations
from fastclust._selection.clusterers import clusterer_for
from fastclust._selection.elbow import find_elbow
from fastclust._selection.estimators import metric_for, steps_of
from fastclust._selection.gap import gap_of
from fastclust._selection.result import Selection
from fastclust._table import Table

_SCORED = ("silhouette", "calinski_harabasz", "davies_bouldin")
METHODS = ("gap", "elbow", *_SCORED)


def select_k(
    X: Any,
    k_values: Iterable[int] = range(1, 11),
    *,
    methods: str | Iterable[str] = METHODS,
    estimator: Any = None,
    n_init: int | None = None,
    tol: float | None = None,
    random_state: Any = None,
    n_jobs: int | None = None,
    progress: bool = False,
) -> Selection:
    """Cluster X once for each k, score the results, and recommend a k.

    The answer is 1 if the gap statistic finds no clusters, and else the median of the methods'
    picks. `estimator` replaces k-means, as in `gap_statistic`; `tol` is the silhouette's.

    >>> from sklearn.datasets import make_blobs
    >>> select_k(make_blobs(300, centers=3, random_state=1)[0], random_state=0).k
    3
    """
    methods, seed = chosen_names("methods", methods, METHODS), parameters.draw_seed(random_state)
    parameters.check_positive_or_none("tol", tol)
    ks = observations.checked_k_values(k_values)
    if metric_for(steps_of(estimator)[-1], "euclidean") == "precomputed":
        raise ValueError("select_k needs points, and the estimator takes distances.")
    clusterer = clusterer_for(estimator, n_init, seed)
    scored = [name for name in _SCORED if name in methods]
    with running(parameters.check_jobs(n_jobs), progress):
        data = observations.observations_of(X)
        most = observations.most_clusters(data.unit, ks[-1])
        ks = observations.feasible(ks, most, len(data.unit))
        labelings = {k: fit.labels for k, fit in zip(ks, clusterer.fit(data, ks), strict=True)}
        result = evaluate(
            data.unit,
            labelings,
            scores=["wk", *scored],
            noise=None,
            tol=tol,
            random_state=seed % 2**32,
            progress=progress,
        )
        wks = result["wk"]
        gap = gap_of(data, clusterer, ks, wks.tolist(), seed) if "gap" in methods else None

    found: dict[str, int | None] = {"gap": gap.k if gap else None, "elbow": find_elbow(ks, wks)}
    found |= {name: result.best(name) if not all(result.reasons[name]) else None for name in scored}
    picks = {name: found[name] for name in METHODS if name in methods}
    with np.errstate(over="ignore"):
        columns = {"k": np.array(ks), "wk": wks * data.size * data.size}
    columns |= {name: result[name] for name in scored}
    columns |= {"gap": gap.gap, "gap_se": gap.standard_error} if gap else {}
    peaks = picks | ({"gap": gap.picks["global_max"]} if gap else {})
    rising = tuple(name for name, k in peaks.items() if k == ks[-1] and name != "elbow")
    k = _recommended(picks, rising, ks[0])
    table = Table(columns)
    return Selection(k, picks, labelings[k], table, rising, gap, data.unit, most, estimator is None)


def _recommended(picks: Mapping[str, int | None], rising: tuple[str, ...], least: int) -> int:
    """`rising` names the methods whose score is best at the largest k."""
    if picks.get("gap") == 1:
        return 1
    silent: set[str] = set()
    if picks.get("silhouette"):
        # Davies-Bouldin errs where the silhouette does, and would give that view two votes.
        silent.add("davies_bouldin")
        # Long clusters reward ever more cuts under the other scores, but not under the silhouette.
        silent.update(() if "silhouette" in rising else rising)
    votes = sorted(k for name, k in picks.items() if k and name not in silent)
    # The upper median: the methods merge close clusters more often than they split one.
    return votes[len(votes) // 2] if votes else least
