"""A row's core distance: mean(distance ** -d) ** (-1 / d) over the rest of its cluster."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fastclust import _kernels as kernels
from fastclust._distances.points import Points
from fastclust._execution import costs
from fastclust._execution.threads import ordered_map, spans_by_cost
from fastclust._geometry.extremes import MATRIX_ROWS, block_pairs
from fastclust._types import Array


class Clusters(NamedTuple):
    """Rows of X, sorted by their codes. Cluster c is rows[edges[c]:edges[c + 1]]."""

    rows: Array
    codes: Array
    sizes: Array
    edges: Array


def core_distances(points: Points, clusters: Clusters, dimension: int) -> Array:
    """A duplicate adds nothing to the sum, and a row with only duplicates has 0."""
    exponent = dimension * points.power
    found = kernels.density.densities(len(clusters.rows), exponent, points.zero)

    def part(span: slice) -> kernels.density.Densities:
        return found._replace(nearest=found.nearest[span], sums=found.sums[span])

    if points.coordinates is None:
        for low, high, distances in blocks_within(points, clusters, elsewhere=0.0):
            kernels.density.add_distances(distances, part(low))
            if low != high:
                kernels.density.add_distances(np.ascontiguousarray(distances.T), part(high))
    else:
        members = kernels.strips.scaled_rows(points.coordinates, clusters.rows, 1, clusters.codes)

        def add(span: slice) -> None:
            kernels.density.add_euclidean(members, clusters.edges, span.start, part(span))

        row_seconds = 2 * points.pair_seconds * (clusters.sizes.max() + costs.TILE_ROWS)
        tasks = spans_by_cost(len(clusters.rows), min(row_seconds, costs.LONGEST_TASK / 20))
        list(ordered_map(add, tasks, len(tasks)))

    means = np.maximum(found.sums, 1) / (clusters.sizes[clusters.codes] - 1)
    return np.where(found.sums > 0, found.nearest, 0) * means ** (-1 / exponent)


def blocks_within(
    points: Points, clusters: Clusters, elsewhere: float
) -> Iterator[tuple[slice, slice, Array]]:
    """Blocks that hold each distance within a cluster. Other entries are `elsewhere`."""

    def measure(pair: tuple[slice, slice]) -> tuple[slice, slice, Array]:
        low, high = pair
        distances = points.matrix(clusters.rows[low], clusters.rows[high])
        distances[clusters.codes[low, None] != clusters.codes[high]] = elsewhere
        return low, high, distances

    return iter(points.map(measure, block_pairs(clusters.codes, MATRIX_ROWS, within=True)))
