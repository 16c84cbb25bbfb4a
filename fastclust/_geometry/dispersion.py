"""Scores made of cluster means and spreads."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from fastclust._docstrings import documented
from fastclust._execution import costs
from fastclust._execution.threads import items_per_task, ordered_map, spans
from fastclust._geometry.moments import Moments, moments_of
from fastclust._inputs.matrix import rows_and_labeling
from fastclust._inputs.pairing import paired
from fastclust._inputs.values import finite_where_kept
from fastclust._types import Array, LabelsLike, MatrixLike

# Means this close, beside their clusters' spread, differ by rounding alone.
_COINCIDENT = 2.0**-46
# Distances between means that a task holds.
_HELD_DISTANCES = 2**19
# Wider rows are sparse, and cost far less than their width.
_WIDEST = 3000


@documented
def within_cluster_dispersion(
    X: MatrixLike, labels: LabelsLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """Wk: the summed squared distance of each row from its cluster's mean.

    Parameters
    ----------
    $X
    $labels
    $sample_weight

    Returns
    -------
    float
        At least 0; lower is tighter. One cluster is allowed.

    Examples
    --------
    >>> within_cluster_dispersion([[0], [2], [10], [14]], [0, 0, 1, 1])
    10.0
    """
    X, labels, weights = paired([X, labels, sample_weight])
    rows, labeling = rows_and_labeling(X, labels)
    labelings = [labeling.weighted(weights)]
    return wk(moments_of(finite_where_kept(rows, labelings), labelings)[0])


@documented
def calinski_harabasz_score(X: MatrixLike, labels: LabelsLike) -> float:
    """Variance between clusters over variance within them (Calinski and Harabasz, 1974).

    Parameters
    ----------
    $X
    $labels

    Returns
    -------
    float
        At least 0; higher is better. It is infinite if each cluster is one point, and 1 if all
        rows are equal.

    Examples
    --------
    >>> calinski_harabasz_score([[0], [2], [10], [14]], [0, 0, 1, 1])
    24.2
    """
    return calinski_harabasz(_moments(X, labels))


@documented
def davies_bouldin_score(X: MatrixLike, labels: LabelsLike) -> float:
    """Each cluster's worst ratio of spread to separation, averaged (Davies and Bouldin, 1979).

    Parameters
    ----------
    $X
    $labels

    Returns
    -------
    float
        At least 0; lower is better. It is infinite if clusters with any spread share a centre.

    Examples
    --------
    >>> round(davies_bouldin_score([[0], [2], [10], [14]], [0, 0, 1, 1]), 4)
    0.2727
    """
    return davies_bouldin(_moments(X, labels))


@documented
def xie_beni_score(X: MatrixLike, labels: LabelsLike) -> float:
    """Wk / n over the least squared distance between two means (Xie and Beni, 1991).

    Parameters
    ----------
    $X
    $labels

    Returns
    -------
    float
        At least 0; lower is better. It is infinite if two clusters share a centre.

    Examples
    --------
    >>> round(xie_beni_score([[0], [2], [10], [14]], [0, 0, 1, 1]), 4)
    0.0207
    """
    return xie_beni(_moments(X, labels))


def _moments(X: MatrixLike, labels: LabelsLike) -> Moments:
    rows, labeling = rows_and_labeling(X, labels)
    return moments_of(rows, [labeling])[0]


def wk(moments: Moments) -> float:
    return float(moments.scatter.sum()) / moments.scale / moments.scale


def calinski_harabasz(moments: Moments) -> float:
    labeling = moments.labeling
    labeling.require_clusters()
    within = float(moments.scatter.sum())
    between = moments.between()
    if not within:
        return math.inf if between else 1.0
    if between < within * _COINCIDENT**2:
        return 0.0
    return between / within * (labeling.n_kept - labeling.n_clusters) / (labeling.n_clusters - 1)


def davies_bouldin(moments: Moments) -> float:
    moments.labeling.require_clusters()
    radii = moments.radii()

    def ratios(span: slice, distances: Array) -> Array:
        return (radii[span, None] + radii) / distances

    gaps, partners = _worst_partners(moments, radii, ratios)
    spreads = radii + radii[partners]
    with np.errstate(all="ignore"):
        return float(np.where(spreads > 0, spreads / gaps, 0).mean())


def xie_beni(moments: Moments) -> float:
    labeling = moments.labeling
    labeling.require_clusters()
    spreads = np.sqrt(moments.scatter / labeling.sizes)
    gaps, _ = _worst_partners(moments, spreads, lambda _, distances: -distances)
    least = float(gaps.min())
    return float(moments.scatter.sum()) / labeling.n_kept / least / least if least else math.inf


def pbm(moments: Moments, as_one: Moments) -> float:
    """`as_one` has the same rows in one cluster."""
    labeling = moments.labeling
    labeling.require_clusters()
    radii = moments.radii()
    gaps, _ = _worst_partners(moments, radii, lambda _, distances: distances)
    widest = float(gaps.max()) / moments.scale
    within = float((radii * labeling.sizes).sum()) / moments.scale
    if not within:
        return math.inf if widest else 0.0
    total = float(as_one.radii()[0]) * labeling.n_kept / as_one.scale
    root = total / within * widest / labeling.n_clusters
    return root * root


def _worst_partners(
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

    cluster_seconds = n_clusters * costs.PAIR_OF_MEANS(min(moments.rows.shape[1], _WIDEST))
    size = max(items_per_task(n_clusters, cluster_seconds), costs.REPAYING_ROWS)
    size = min(size, _HELD_DISTANCES / n_clusters)
    tasks = spans(n_clusters, max(size, costs.TILE_ROWS))
    partners = np.concatenate(list(ordered_map(worst, tasks, len(tasks))))
    gaps = moments.gaps(partners)
    is_apart = gaps > _COINCIDENT * (spreads + spreads[partners])
    return np.where(is_apart, gaps, 0.0), partners
