"""Bounds on the mean Euclidean distance from a row to a cluster, from the cluster's shape."""

import dataclasses
import functools
from typing import NamedTuple, Self

import numpy as np

from fastclust import _kernels as kernels
from fastclust._geometry.moments import scaled_moments
from fastclust._geometry.silhouette.spaces import Space
from fastclust._inputs.labeling import Labeling
from fastclust._types import Array

# Far above the rounding error of any distance, so a bound never drops the nearest cluster.
SLACK = 1 + 1e-4


class Candidates(NamedTuple):
    """Pairs of a row and a cluster that may be its nearest, with the squared lower bounds."""

    rows: Array
    clusters: Array
    squared_bounds: Array


class Guess(NamedTuple):
    """For each row: upper bounds for its own cluster and for the other with the least."""

    own: Array
    nearest: Array
    favourites: Array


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

    @classmethod
    def of(cls, space: Space, labeling: Labeling) -> Self:
        """Bounds with no floors yet."""
        scale = space.scale
        moments = scaled_moments(space.rows, [labeling], scale)[0]
        centres = ((moments.anchors + moments.offsets) / scale).astype(space.rows.dtype)
        moved = (centres.astype(np.float64) * scale - moments.anchors) - moments.offsets
        errors = np.sqrt(np.einsum("ij,ij->i", moved, moved))
        return cls(scale, centres, errors, moments.scatter / labeling.sizes, np.zeros(len(errors)))

    def with_floors(self, space: Space, labeling: Labeling) -> Self:
        gram_rows, n_columns = kernels.bounds.GRAM_ROWS, space.rows.shape[1]
        blocks = space.rows.map_blocks(
            functools.partial(_sum_shapes, self.scale, self.centres),
            labeling.codes,
            labeling.weights,
            row_seconds=3 * gram_rows * space.summer.pair_seconds,
            min_rows=min(gram_rows * labeling.n_clusters, 2**23 // n_columns),
        )
        radii, stretches = sum(blocks) / labeling.sizes
        return dataclasses.replace(self, floors=(radii / SLACK - stretches * SLACK).clip(0) ** 2)

    def distances(self, block: Array) -> Array:
        """From each row to each centre."""
        rows, centres = (
            kernels.strips.side(X, np.arange(len(X)), self.scale) for X in (block, self.centres)
        )
        return kernels.strips.distance_matrix(rows, centres)

    def guess(self, distances: Array, codes: Array) -> Guess:
        guess = Guess(np.empty(len(codes)), np.empty(len(codes)), np.empty(len(codes), np.int32))
        kernels.bounds.estimate(distances, codes, self.spreads, *guess)
        return guess

    def candidates(self, distances: Array, codes: Array, guess: Guess) -> Candidates:
        """The clusters, other than a row's own and its favourite, that may yet be nearest."""
        limits = (guess.nearest + self.errors[guess.favourites]) * SLACK
        room = distances.size
        found = (np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room))
        size = kernels.bounds.shortlist(
            distances, codes, guess.favourites, limits, self.errors, self.floors, *found
        )
        return Candidates(*(array[:size].copy() for array in found))

    def survey(self, block: Array, codes: Array) -> tuple[Guess, Candidates]:
        distances = self.distances(block)
        guess = self.guess(distances, codes)
        return guess, self.candidates(distances, codes, guess)


def by_cluster(block: Array, scale: float, codes: Array, weights: Array) -> "kernels.strips.Side":
    """The kept rows of a block, sorted by cluster."""
    order = np.argsort(codes, kind="stable")[np.count_nonzero(codes < 0) :]
    return kernels.strips.side(
        block, order, scale, codes[order], weights[order] if len(weights) else weights
    )


def _sum_shapes(scale: float, centres: Array, block: Array, codes: Array, weights: Array) -> Array:
    return kernels.bounds.sum_shapes(by_cluster(block, scale, codes, weights), centres)
