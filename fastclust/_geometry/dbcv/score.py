"""DBCV's formula."""

import numpy as np

from fastclust._distances.metrics import check_metric
from fastclust._distances.points import Points
from fastclust._docstrings import documented
from fastclust._geometry.dbcv.cores import Clusters, core_distances
from fastclust._geometry.dbcv.trees import spanning_trees
from fastclust._geometry.extremes import extremes
from fastclust._inputs.labeling import DegenerateError, Labeling
from fastclust._inputs.matrix import rows_and_labeling
from fastclust._inputs.parameters import check_count
from fastclust._inputs.values import finite_where_kept
from fastclust._types import Array, LabelsLike, MatrixLike, MetricLike


@documented
def dbcv_score(
    X: MatrixLike,
    labels: LabelsLike,
    *,
    metric: MetricLike = "euclidean",
    n_features: int | None = None,
) -> float:
    """How much denser clusters are inside than between them (Moulavi et al., 2014).

    Rows labelled -1, and clusters of one row, are noise and count as 0. The authors' own code
    uses ``metric="sqeuclidean"``.

    Parameters
    ----------
    $X_or_distances
    $labels
    $metric
    $n_features

    Returns
    -------
    float
        From -1 to 1; higher is better.

    Examples
    --------
    >>> round(dbcv_score([[0], [1], [2], [10], [11], [12]], [0, 0, 0, 1, 1, 1]), 4)
    0.8667
    """
    check_metric(metric)
    check_n_features(n_features)
    rows, labeling = rows_and_labeling(X, labels, metric)
    labeling = labeling.without([-1])
    rows = finite_where_kept(rows, [labeling], metric)
    return dbcv(Points(rows, metric, labeling), labeling, n_features)


def check_n_features(n_features: int | None) -> None:
    if n_features is not None:
        check_count("n_features", n_features)


def dbcv(points: Points, labeling: Labeling, n_features: int | None) -> float:
    points.check_defined(labeling)
    clusters = _in_canonical_order(points, labeling)
    dimension = n_features or points.dimension(clusters.rows)
    if dimension is None:
        raise ValueError(
            "DBCV needs the number of features behind the distances, and these do not show it. "
            "Pass n_features."
        )
    cores = core_distances(points, clusters, int(dimension))
    tree = spanning_trees(points, clusters, cores)

    degrees = np.bincount(np.concatenate([tree.firsts, tree.seconds]), minlength=len(cores))
    is_interior = degrees > 1
    edge_codes = clusters.codes[tree.firsts]
    is_interior_edge = _or_all(is_interior[tree.firsts] & is_interior[tree.seconds], edge_codes)
    sparseness = np.zeros(len(clusters.sizes))
    np.maximum.at(sparseness, edge_codes[is_interior_edge], tree.reaches[is_interior_edge])

    interior = np.flatnonzero(_or_all(is_interior, clusters.codes))
    floors = np.zeros(len(labeling))
    floors[clusters.rows] = cores
    rows, codes = clusters.rows[interior], clusters.codes[interior]
    nearest = extremes(points, rows, codes, within=False, floors=floors)
    separation = np.minimum.reduceat(nearest, np.searchsorted(interior, clusters.edges[:-1]))

    larger = np.maximum(separation, sparseness)
    is_spread = larger > points.zero
    ratios = np.minimum(separation, sparseness) / np.where(is_spread, larger, 1)
    validity = np.sign(separation - sparseness) * (1 - ratios**points.power) * is_spread
    return float((clusters.sizes * validity).sum() / len(labeling))


def _or_all(is_chosen: Array, codes: Array) -> Array:
    """A tree too small to have an interior counts whole."""
    return is_chosen | (np.bincount(codes, is_chosen) == 0)[codes]


def _in_canonical_order(points: Points, labeling: Labeling) -> Clusters:
    """The clusters of two or more rows. Dense rows are ordered by value, and so are the clusters.

    Ties in the spanning trees then depend neither on the order of X nor on the labels' names.
    """
    is_cluster = np.append(labeling.counts > 1, False)
    if is_cluster.sum() < 2:
        raise DegenerateError(
            f"DBCV needs two clusters of at least two rows, and there are {is_cluster.sum()}."
        )
    rows = np.flatnonzero(is_cluster[labeling.codes])
    values = points.values
    if isinstance(values, np.ndarray):
        rows = rows[np.argsort(values[rows, 0])]
        if not np.diff(values[rows, 0]).all():
            rows = rows[np.lexsort(values[rows].T[::-1])]
    _, firsts, codes = np.unique(labeling.codes[rows], return_index=True, return_inverse=True)
    ranks = np.argsort(np.argsort(firsts))[codes]
    by_cluster = np.argsort(ranks, kind="stable")
    sizes = np.bincount(ranks)
    return Clusters(rows[by_cluster], ranks[by_cluster], sizes, np.append(0, sizes.cumsum()))
