"""The Dunn index. Bounds from the cluster means leave few rows that can be in an extreme pair."""

import math
from typing import Any

import numpy as np

from fastclust import _kernels as kernels
from fastclust._execution.rows import ArrayRows, Rows
from fastclust._geometry.extremes import extremes, scaled_points
from fastclust._geometry.moments import scaled_moments
from fastclust._inputs.labeling import Labeling
from fastclust._inputs.matrix import rows_and_labeling
from fastclust._types import Array

_SLACK = 1e-9
# The most promising rows, which are searched first to give the bounds something to beat.
_FIRST_ROWS = 384


def dunn_score(X: Any, labels: Any) -> float:
    """The least distance between clusters over the greatest within one (Dunn, 1974).

    Higher is better. It is 0 if two clusters share a point, else infinite if each is one point.

    >>> dunn_score([[0], [2], [10], [14]], [0, 0, 1, 1])
    2.0
    """
    return dunn(*rows_and_labeling(X, labels))


def dunn(rows: Rows, labeling: Labeling) -> float:
    points = scaled_points(rows, "The Dunn index")
    labeling.require_clusters()
    reaches, clearances = np.full(len(points), np.inf), np.zeros(len(points))
    if labeling.n_kept > max(3 * _FIRST_ROWS, 64 * labeling.n_clusters):
        reaches, clearances = _bounds(points, labeling)
    diameter = -_least(points, labeling, -reaches, within=True)
    separation = _least(points, labeling, clearances, within=False)
    return separation and (separation / diameter if diameter else math.inf)


def _least(points: Array, labeling: Labeling, bounds: Array, *, within: bool) -> float:
    """The least distance between clusters, or negated distance within, given a bound by row."""

    def among(rows: Array) -> float:
        found = extremes(points, rows, labeling.codes[rows], within=within)
        return float(-found.max(initial=0) if within else found.min(initial=np.inf))

    order, best = labeling.order, np.inf
    if len(order) > 3 * _FIRST_ROWS:
        best = among(order[np.sort(np.argpartition(bounds[order], _FIRST_ROWS)[:_FIRST_ROWS])])
    return min(best, among(order[bounds[order] < best]))


def _bounds(points: Array, labeling: Labeling) -> tuple[Array, Array]:
    """For each row: at most how far is its own cluster, and at least how far is any other."""
    rows, codes = ArrayRows(points, np.float64), labeling.codes
    moments = scaled_moments(rows, [labeling], 1.0)[0]
    centres = moments.anchors + moments.offsets
    no_offsets, n_clusters = np.zeros_like(centres), len(centres)

    def distances(block: Array) -> Array:
        return np.sqrt(kernels.centres.squares_to_means(block, 1.0, centres, no_offsets))

    def radii_of(block: Array, block_codes: Array) -> Array:
        return np.linalg.norm(block - centres[block_codes], axis=1) * (1 + _SLACK)

    radii = np.concatenate(list(rows.map_blocks(radii_of, codes, row_seconds=2e-9 * rows.shape[1])))
    widest = np.maximum.reduceat(radii[labeling.order], labeling.edges[:-1])
    spacings = 2 * distances(centres)

    def clearances_of(block: Array, block_codes: Array, block_radii: Array) -> Array:
        """Past the other cluster's ball, and past the plane halfway between the two means."""
        far = distances(block) * (1 - _SLACK)
        with np.errstate(all="ignore"):
            margins = (far * far - block_radii**2) / spacings[:, block_codes]
        both = np.stack([far - widest[:, None], margins])
        both[:, block_codes, np.arange(len(block))] = np.inf
        return both.min(axis=1)

    cost: dict[str, Any] = {
        "row_seconds": n_clusters * (8e-9 + 1e-10 * rows.shape[1]),
        "row_width": 16 * n_clusters,
    }
    balls, margins = np.hstack(list(rows.map_blocks(clearances_of, codes, radii, **cost)))
    # Two rows are at least the sum of their margins apart. Means that coincide give no margin.
    lowest = margins[labeling.order].min()
    planes = margins + lowest if np.isfinite(lowest) else 0.0
    return radii + widest[codes], np.maximum(np.maximum(balls, planes), 0)
