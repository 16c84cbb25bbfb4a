"""Density-based clustering validation."""

from typing import Any

import numpy as np

from fastclust import _kernels as kernels
from fastclust._execution.rows import Rows
from fastclust._execution.threads import map_long_tasks, ordered_map, spans_by_cost, task_seconds
from fastclust._geometry.extremes import extremes, pair_seconds, scaled_points
from fastclust._inputs.labeling import DegenerateError, Labeling
from fastclust._inputs.matrix import rows_and_labeling
from fastclust._types import Array


def dbcv_score(X: Any, labels: Any) -> float:
    """How much denser clusters are inside than between (Moulavi et al., 2014), from -1 to 1.

    Rows labelled -1, and clusters of one row, are noise and count as 0. Ties in a spanning tree go
    to the edge with the densest end, then to the rows with the lower coordinates, so that neither
    the order of the rows nor the names of the labels matter.

    >>> round(dbcv_score([[0], [1], [2], [10], [11], [12]], [0, 0, 0, 1, 1, 1]), 4)
    0.8667
    """
    rows, labeling = rows_and_labeling(X, labels)
    return dbcv(rows, labeling.without(-1))


def dbcv(rows: Rows, labeling: Labeling) -> float:
    points, sizes = _canonical(scaled_points(rows, "DBCV"), labeling)
    edges, clusters = np.append(0, sizes.cumsum()), np.repeat(np.arange(len(sizes)), sizes)
    members = kernels.strips.side(points, np.arange(len(points)), 1.0, clusters)
    row_seconds = 2 * pair_seconds(points) * (float(sizes.max()) + 100)
    tasks = spans_by_cost(len(points), min(row_seconds, 1e-3))
    parts = ordered_map(
        lambda span: kernels.density.core_distances(members, edges, span.start, span.stop),
        tasks,
        len(tasks),
    )
    cores = np.concatenate(list(parts))
    parents, reaches = _trees(points, cores, edges)

    def or_all(chosen: Array) -> Array:
        """A tree too small to have an interior counts whole."""
        return chosen | ~np.logical_or.reduceat(chosen, edges[:-1])[clusters]

    has_edge = parents != np.arange(len(points))
    is_interior = has_edge + np.bincount(parents[has_edge], minlength=len(points)) > 1
    interior_edges = or_all(has_edge & is_interior & is_interior[parents])
    sparseness = np.sqrt(np.maximum.reduceat(reaches * interior_edges, edges[:-1]))
    interior = np.flatnonzero(or_all(is_interior))
    nearest = extremes(points, interior, clusters[interior], within=False, floors=cores[interior])
    separation = np.minimum.reduceat(nearest, np.searchsorted(interior, edges[:-1]))
    validity = (separation - sparseness) / np.maximum(separation, sparseness).clip(1e-300)
    return float((sizes * validity).sum() / len(labeling.codes))


def _canonical(points: Array, labeling: Labeling) -> tuple[Array, Array]:
    """The rows of clusters of two or more, in an order set by their values, and the sizes."""
    is_cluster = np.append(labeling.counts > 1, False)
    if is_cluster.sum() < 2:
        raise DegenerateError(
            f"DBCV needs two clusters of at least two rows, and there are {is_cluster.sum()}."
        )
    order = np.flatnonzero(is_cluster[labeling.codes])
    order = order[np.argsort(points[order, 0])]
    if not np.diff(points[order, 0]).all():
        order = order[np.lexsort(points[order].T[::-1])]
    _, firsts, codes = np.unique(labeling.codes[order], return_index=True, return_inverse=True)
    ranks = np.argsort(np.argsort(firsts))[codes]
    return points[order[np.argsort(ranks, kind="stable")]], np.bincount(ranks)


def _trees(points: Array, cores: Array, edges: Array) -> tuple[Array, Array]:
    seconds = np.cumsum((np.diff(edges) + 50.0) ** 2) * pair_seconds(points)
    cuts = np.flatnonzero(np.diff(seconds // task_seconds(seconds[-1]), prepend=-1, append=-1))

    def grow(index: int, stop: Array) -> tuple[Array, Array]:
        own = edges[cuts[index] : cuts[index + 1] + 1]
        span = slice(own[0], own[-1])
        parents, reaches = kernels.density.spanning_trees(
            points[span], cores[span], own - own[0], stop
        )
        return parents + own[0], reaches

    parents, reaches = zip(
        *map_long_tasks(grow, list(range(len(cuts) - 1)), "Scoring"), strict=True
    )
    return np.concatenate(parents), np.concatenate(reaches)
