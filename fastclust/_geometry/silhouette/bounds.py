"""Bounds on the mean Euclidean distance from a row to a cluster, from the cluster's shape."""

import dataclasses
import functools
from typing import NamedTuple, Self

import numpy as np

from fastclust import _kernels as kernels
from fastclust._distances.space import Kind, Space
from fastclust._execution import costs
from fastclust._execution.rows import Work
from fastclust._geometry.moments import dense
from fastclust._inputs.labeling import Labeling
from fastclust._types import Array
from fastclust._weights import Weights

# Far above the rounding error of any distance, so a bound never drops the nearest cluster.
SLACK = 1 + 1e-4
# A block may have this many values, if it needs them to hold enough rows of each cluster.
_LARGEST_BLOCK = 2**23
_PROBED_ROWS = 100


class UpperBounds(NamedTuple):
    """For each row: the bound for its own cluster, and the least for another, its favourite."""

    own: Array
    nearest: Array
    favourites: Array


class Candidates(NamedTuple):
    """Pairs of a row and a cluster that may be its nearest, with the squared lower bounds."""

    rows: Array
    clusters: Array
    squared_bounds: Array


@dataclasses.dataclass(frozen=True)
class Bounds:
    """With q the distance to a centre: (q - error)^2 + floor <= mean^2 <= (q + error)^2 + spread.

    Centres have the dtype and the units of X; all else is in units of X * scale.
    """

    scale: float
    centres: Array
    errors: Array
    spreads: Array
    floors: Array
    # Each cluster's mean distance from its centre. It comes with the floors.
    radii: Array | None = None

    @classmethod
    def of(cls, space: Space, labeling: Labeling) -> Self:
        """Bounds with no floors yet."""
        moments = dense.measure(space.rows, [labeling], space.scale)[0]
        centres = (moments.means / space.scale).astype(space.rows.dtype)
        moved = (centres.astype(np.float64) * space.scale - moments.anchors) - moments.offsets
        return cls(
            scale=space.scale,
            centres=centres,
            errors=np.sqrt(np.einsum("ij,ij->i", moved, moved)),
            spreads=moments.scatter / labeling.sizes,
            floors=np.zeros(labeling.n_clusters),
        )

    def with_floors(self, space: Space, labeling: Labeling) -> Self:
        gram_rows = kernels.bounds.GRAM_ROWS
        min_rows = min(gram_rows * labeling.n_clusters, _LARGEST_BLOCK // space.rows.shape[1])
        sums = space.rows.reduce_blocks(
            functools.partial(_sum_shapes, self.scale, self.centres),
            np.add,
            labeling.codes,
            labeling.weights,
            work=Work(3 * gram_rows * space.measure.pair_seconds, min_rows),
        )
        radii, stretches = sums / labeling.sizes
        floors = (radii / SLACK - stretches * SLACK).clip(0) ** 2
        return dataclasses.replace(self, floors=floors, radii=radii)

    def distances(self, block: Array) -> Array:
        """From each row to each centre."""
        return kernels.pair_sums.distances_between(block, self.centres, self.scale)

    def upper_bounds(self, distances: Array, codes: Array) -> UpperBounds:
        n_rows = len(codes)
        found = UpperBounds(np.empty(n_rows), np.empty(n_rows), np.empty(n_rows, np.int32))
        kernels.bounds.upper_bounds(distances, codes, self.spreads, *found)
        return found

    def candidates(self, distances: Array, codes: Array, upper: UpperBounds) -> Candidates:
        """The clusters, other than a row's own and its favourite, that may yet be nearest."""
        limits = (upper.nearest + self.errors[upper.favourites]) * SLACK
        room = distances.size
        found = Candidates(np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room))
        size = kernels.bounds.shortlist(
            distances, codes, upper.favourites, limits, self.errors, self.floors, *found
        )
        return Candidates(*(array[:size].copy() for array in found))

    def shortlist(self, block: Array, codes: Array) -> tuple[Array, Candidates]:
        """Each row's favourite, and its other candidates."""
        distances = self.distances(block)
        upper = self.upper_bounds(distances, codes)
        return upper.favourites, self.candidates(distances, codes, upper)

    def rivals(self, block: Array, codes: Array) -> tuple[Array, Array]:
        """Pairs of a row and another cluster that may be its nearest."""
        favourites, candidates = self.shortlist(block, codes)
        rows = np.append(np.arange(len(codes)), candidates.rows)
        return rows, np.append(favourites, candidates.clusters)


def shapes_of(space: Space, labeling: Labeling) -> Bounds | None:
    """The tightest bounds, or None if the metric has none."""
    if space.kind is not Kind.EUCLIDEAN:
        return None
    return Bounds.of(space, labeling).with_floors(space, labeling)


class Probe:
    """A few rows from across the clusters, which show how many clusters the bounds leave."""

    def __init__(self, space: Space, labeling: Labeling, bounds: Bounds) -> None:
        rows = np.sort(labeling.order[:: max(1, labeling.n_kept // _PROBED_ROWS)])
        self.n_rows = len(rows)
        self._codes = labeling.codes[rows]
        self._distances = bounds.distances(space.rows.take(rows))
        self._upper = bounds.upper_bounds(self._distances, self._codes)

    def candidates(self, bounds: Bounds) -> Array:
        return bounds.candidates(self._distances, self._codes, self._upper).clusters


def centre_seconds(space: Space, labeling: Labeling) -> float:
    """To take one row's bounds for every cluster."""
    pairs = labeling.n_clusters + costs.LOAD_ROW_PAIRS
    return pairs * space.measure.pair_seconds + labeling.n_clusters * costs.NEAREST_CLUSTER


def floor_seconds(space: Space, labeling: Labeling) -> float:
    """The cost of `with_floors`."""
    pairs_per_row = np.minimum(labeling.counts, kernels.bounds.GRAM_ROWS) + 3 * costs.LOAD_ROW_PAIRS
    return float((labeling.counts * pairs_per_row).sum()) * space.measure.pair_seconds


def by_cluster(
    block: Array, scale: float, codes: Array, weights: Weights
) -> kernels.strips.ScaledRows:
    """The kept rows of a block, sorted by cluster."""
    order = np.argsort(codes, kind="stable")[np.count_nonzero(codes < 0) :]
    return kernels.strips.scaled_rows(block, order, scale, codes[order], weights[order])


def _sum_shapes(
    scale: float, centres: Array, block: Array, codes: Array, weights: Weights
) -> Array:
    return kernels.bounds.sum_shapes(by_cluster(block, scale, codes, weights), centres)
