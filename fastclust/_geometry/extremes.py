"""Search pairs of rows for the closest between clusters, or the farthest within them."""

import math

import numpy as np

from fastclust import _kernels as kernels
from fastclust._distances.points import Points
from fastclust._execution import costs
from fastclust._execution.threads import spans, task_seconds
from fastclust._types import Array

# The side of a block of distances that is held whole.
MATRIX_ROWS = 512

BlockPair = tuple[slice, slice]


def block_pairs(clusters: Array, block_rows: float, *, within: bool) -> list[BlockPair]:
    """Cut sorted rows into blocks, and pair those that hold two rows of one cluster, or of two."""
    blocks = spans(len(clusters), block_rows)
    pairs = []
    for index, low in enumerate(blocks):
        for high in map(blocks.__getitem__, range(index, len(blocks))):
            if within and clusters[high.start] > clusters[low.stop - 1]:
                break
            if within or clusters[low.start] != clusters[high.stop - 1]:
                pairs.append((low, high))
    return pairs


def extremes(
    points: Points, rows: Array, clusters: Array, *, within: bool, floors: Array | None = None
) -> Array:
    """Each row's distance to the closest in another cluster, or to the farthest `within` its own.

    Only these rows are searched, and they are sorted by cluster. No distance is below the floor of
    either of its rows; `floors` has one for each row of X.
    """
    coordinates = points.coordinates
    floors = np.zeros(rows.max(initial=0) + 1) if floors is None else floors

    def on_tiles(pair: BlockPair) -> tuple[Array, Array]:
        assert coordinates is not None
        low, high = (kernels.strips.scaled_rows(coordinates, rows[b], 1, clusters[b]) for b in pair)
        return kernels.extremes.least_values(low, high, floors, within)

    def on_matrices(pair: BlockPair) -> tuple[Array, Array]:
        low, high = pair
        distances = points.matrix(rows[low], rows[high])
        np.maximum(distances, floors[rows[low], None], out=distances)
        np.maximum(distances, floors[rows[high]], out=distances)
        is_same = clusters[low, None] == clusters[high]
        values = np.where(is_same == within, -distances if within else distances, np.inf)
        return values.min(axis=1), values.min(axis=0)

    job_seconds = task_seconds(len(rows) ** 2 / 2 * points.pair_seconds)
    block_rows = max(costs.TILE_ROWS, math.sqrt(job_seconds / points.pair_seconds))
    if coordinates is None:
        block_rows = min(block_rows, MATRIX_ROWS)
    pairs = block_pairs(clusters, block_rows, within=within)
    results = points.map(on_matrices if coordinates is None else on_tiles, pairs)
    least = np.full(len(rows), np.inf)
    for (low, high), (for_low, for_high) in zip(pairs, results, strict=True):
        np.minimum(least[low], for_low, out=least[low])
        np.minimum(least[high], for_high, out=least[high])
    return abs(least)
