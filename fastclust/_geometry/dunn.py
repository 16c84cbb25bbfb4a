"""The Dunn index. Bounds from the cluster means leave few rows that can be in an extreme pair."""

import math

import numpy as np

from fastclust import _kernels as kernels
from fastclust._distances.metrics import check_metric
from fastclust._distances.points import Points
from fastclust._docstrings import documented
from fastclust._execution import costs
from fastclust._execution.threads import items_per_task, ordered_map, spans
from fastclust._geometry.extremes import extremes
from fastclust._geometry.moments import dense
from fastclust._inputs.labeling import Labeling
from fastclust._inputs.matrix import as_rows, rows_and_labeling
from fastclust._types import Array, LabelsLike, MatrixLike, MetricLike

_SLACK = 1e-9
# The most promising rows, which are searched first to give the bounds something to beat.
_FIRST_ROWS = 384
# Bounds pay where clusters have this many rows on average.
_LARGE_CLUSTER = 64
# Distances to means that a task holds.
_HELD_DISTANCES = 2**17


@documented
def dunn_score(X: MatrixLike, labels: LabelsLike, *, metric: MetricLike = "euclidean") -> float:
    """The least distance between clusters over the greatest within one (Dunn, 1974).

    Parameters
    ----------
    $X_or_distances
    $labels
    $metric

    Returns
    -------
    float
        At least 0; higher is better. It is 0 if two clusters share a point, and otherwise
        infinite if each cluster is one point.

    Examples
    --------
    >>> dunn_score([[0], [2], [10], [14]], [0, 0, 1, 1])
    2.0
    """
    check_metric(metric)
    rows, labeling = rows_and_labeling(X, labels, metric)
    return dunn(Points(rows, metric, labeling), labeling)


def dunn(points: Points, labeling: Labeling) -> float:
    labeling.require_clusters()
    points.check_defined(labeling)
    reaches = np.full(len(labeling), np.inf)
    clearances = np.zeros(len(labeling))
    is_large = labeling.n_kept > max(3 * _FIRST_ROWS, _LARGE_CLUSTER * labeling.n_clusters)
    if is_large and points.coordinates is not None:
        reaches, clearances = _bounds(points.coordinates, labeling)
    diameter = -_least(points, labeling, -reaches, within=True)
    separation = _least(points, labeling, clearances, within=False)
    if separation <= points.zero:
        return 0.0
    if diameter <= points.zero:
        return math.inf
    return math.prod([separation / diameter] * points.power)


def _least(points: Points, labeling: Labeling, bounds: Array, *, within: bool) -> float:
    """The least distance between clusters, or negated distance within, given a bound by row."""

    def among(rows: Array) -> float:
        found = extremes(points, rows, labeling.codes[rows], within=within)
        return float(-found.max(initial=0) if within else found.min(initial=np.inf))

    order = labeling.order
    best = np.inf
    if len(order) > 3 * _FIRST_ROWS:
        promising = np.argpartition(bounds[order], _FIRST_ROWS)[:_FIRST_ROWS]
        best = among(order[np.sort(promising)])
    return min(best, among(order[bounds[order] < best]))


def _bounds(coordinates: Array, labeling: Labeling) -> tuple[Array, Array]:
    """For each row: at most how far is its own cluster, and at least how far is any other."""
    centres = dense.measure(as_rows(coordinates), [labeling], 1.0)[0].means
    no_offsets = np.zeros_like(centres)
    order = labeling.order
    codes = labeling.codes[order]
    n_clusters = labeling.n_clusters

    def to_centres(block: Array) -> Array:
        return np.sqrt(kernels.centres.squares_to_means(block, 1.0, centres, no_offsets))

    def radii_in(span: slice) -> Array:
        gaps = coordinates[order[span]] - centres[codes[span]]
        return np.linalg.norm(gaps, axis=1) * (1 + _SLACK)

    def clearances_in(span: slice) -> tuple[Array, Array]:
        """Past the other cluster's ball, and past the plane halfway between the two means."""
        own = codes[span]
        far = to_centres(coordinates[order[span]]) * (1 - _SLACK)
        spacings = to_centres(centres[own[0] : own[-1] + 1])[:, own - own[0]]
        past_balls = far - widest[:, None]
        with np.errstate(all="ignore"):
            past_planes = (far * far - radii[span] ** 2) / (2 * spacings)
        own_cluster = (own, np.arange(len(own)))
        past_balls[own_cluster] = past_planes[own_cluster] = np.inf
        return past_balls.min(axis=0), past_planes.min(axis=0)

    n_columns = coordinates.shape[1]
    by_time = items_per_task(len(order), n_clusters * costs.CLEARANCE(n_columns))
    tasks = spans(len(order), min(by_time, _HELD_DISTANCES / max(n_clusters, n_columns)))
    radii = np.concatenate(list(ordered_map(radii_in, tasks, len(tasks))))
    widest = np.maximum.reduceat(radii, labeling.edges[:-1])
    past_balls, past_planes = np.hstack(list(ordered_map(clearances_in, tasks, len(tasks))))
    # Two rows are at least the sum of their margins apart. Means that coincide give no margin.
    lowest = past_planes.min()
    past_planes = past_planes + lowest if np.isfinite(lowest) else 0.0

    reaches, clearances = np.zeros((2, len(labeling)))
    reaches[order] = radii + widest[codes]
    clearances[order] = np.maximum(np.maximum(past_balls, past_planes), 0)
    return reaches, clearances
