"""Scores made of cluster means and spreads."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from fastclust._execution.threads import ordered_map, spans, task_seconds
from fastclust._geometry.moments import Moments, moments_of
from fastclust._inputs.matrix import near_origin, rows_and_labeling
from fastclust._types import Array

# Means this close, beside their clusters' spread, differ by rounding alone.
_COINCIDENT = 2.0**-46


def within_cluster_dispersion(X: Any, labels: Any, *, sample_weight: Any = None) -> float:
    """Wk: the summed squared distance of each row from its cluster's mean. Lower is tighter.

    One cluster is allowed. `sample_weight` gives each row a frequency.

    >>> within_cluster_dispersion([[0], [2], [10], [14]], [0, 0, 1, 1])
    10.0
    """
    return wk(_moments(X, labels, sample_weight))


def calinski_harabasz_score(X: Any, labels: Any) -> float:
    """Variance between clusters over variance within them (Calinski and Harabasz, 1974).

    Higher is better. It is infinite if each cluster is one point, and 1 if all rows are equal.

    >>> calinski_harabasz_score([[0], [2], [10], [14]], [0, 0, 1, 1])
    24.2
    """
    return calinski_harabasz(_moments(X, labels))


def davies_bouldin_score(X: Any, labels: Any) -> float:
    """Each cluster's worst ratio of spread to separation, averaged (Davies and Bouldin, 1979).

    Lower is better, down to 0. It is infinite if clusters with any spread share a centre.

    >>> round(davies_bouldin_score([[0], [2], [10], [14]], [0, 0, 1, 1]), 4)
    0.2727
    """
    return davies_bouldin(_moments(X, labels))


def xie_beni_score(X: Any, labels: Any) -> float:
    """Wk / n over the least squared distance between two means (Xie and Beni, 1991).

    Lower is better, down to 0. It is infinite if two clusters share a centre.

    >>> round(xie_beni_score([[0], [2], [10], [14]], [0, 0, 1, 1]), 4)
    0.0207
    """
    return xie_beni(_moments(X, labels))


def _moments(X: Any, labels: Any, sample_weight: Any = None) -> Moments:
    rows, labeling = rows_and_labeling(X, labels)
    return moments_of(near_origin(rows), [labeling.weighted(sample_weight)])[0]


def wk(moments: Moments) -> float:
    return float(moments.scatter.sum()) / moments.scale / moments.scale


def calinski_harabasz(moments: Moments) -> float:
    labeling = moments.labeling
    labeling.require_clusters()
    within, between = float(moments.scatter.sum()), moments.between()
    if not within:
        return math.inf if between else 1.0
    if between < within * _COINCIDENT**2:
        return 0.0
    return between / within * (labeling.n_kept - labeling.n_clusters) / (labeling.n_clusters - 1)


def davies_bouldin(moments: Moments) -> float:
    moments.labeling.require_clusters()
    radii = moments.radii()
    gaps, partners = _partners(moments, radii, lambda span, d: (radii[span, None] + radii) / d)
    spreads = radii + radii[partners]
    with np.errstate(all="ignore"):
        return float(np.where(spreads > 0, spreads / gaps, 0).mean())


def xie_beni(moments: Moments) -> float:
    labeling = moments.labeling
    labeling.require_clusters()
    spreads = np.sqrt(moments.scatter / labeling.sizes)
    least = float(_partners(moments, spreads, lambda _, distances: -distances)[0].min())
    return float(moments.scatter.sum()) / labeling.n_kept / least / least if least else math.inf


def _partners(
    moments: Moments, spreads: Array, badness: Callable[[slice, Array], Array]
) -> tuple[Array, Array]:
    """For each cluster, the distance to the other one that is worst for it, and which that is."""
    n_clusters = len(spreads)

    def worst(span: slice) -> Array:
        distances = moments.centre_distances(span)
        distances += 1e-300  # two clusters that are one point then have a ratio of 0
        with np.errstate(over="ignore"):
            scores = badness(span, distances)
        np.fill_diagonal(scores[:, span], -np.inf)
        return scores.argmax(axis=1)

    row_seconds = n_clusters * (3e-9 + 4e-11 * min(moments.rows.shape[1], 3000))
    size = min(task_seconds(n_clusters * row_seconds) / row_seconds, 2**19 / n_clusters)
    tasks = spans(n_clusters, max(size, 96))
    partners = np.concatenate(list(ordered_map(worst, tasks, len(tasks))))
    gaps = moments.gaps(partners)
    return np.where(gaps > _COINCIDENT * (spreads + spreads[partners]), gaps, 0.0), partners
