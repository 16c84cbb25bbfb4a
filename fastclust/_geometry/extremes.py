"""Search pairs of rows for the closest between clusters, or the farthest within them."""

import math

import numpy as np

from fastclust import _kernels as kernels
from fastclust._execution.rows import Rows, SparseRows
from fastclust._execution.threads import ordered_map, spans, task_seconds
from fastclust._inputs.matrix import magnitude, near_origin, scale_to
from fastclust._types import Array


def scaled_points(rows: Rows, score: str) -> Array:
    """A float64 copy of the rows, scaled so that their squares neither overflow nor vanish."""
    if isinstance(rows, SparseRows):
        raise ValueError(f"{score} needs dense X. Pass X.toarray(), or reduce its columns first.")
    rows = near_origin(rows).as_float64()
    scale = scale_to(magnitude(rows), 400)
    points = rows.whole()
    points *= scale
    return points


def pair_seconds(points: Array) -> float:
    return 5e-10 + 2.5e-11 * points.shape[1]


def extremes(
    points: Array, rows: Array, clusters: Array, *, within: bool, floors: Array | None = None
) -> Array:
    """For each of the rows, which are sorted by cluster: its distance to the closest of them in
    another cluster, or if `within` to the farthest in its own. No distance is below a row's floor.
    """
    floors = np.zeros(len(rows)) if floors is None else floors
    seconds = pair_seconds(points)
    blocks = spans(
        len(rows), max(96, math.sqrt(task_seconds(len(rows) ** 2 / 2 * seconds) / seconds))
    )

    def can_hold_a_pair(low: slice, high: slice) -> bool:
        if within:
            return bool(clusters[low.stop - 1] >= clusters[high.start])
        return bool(clusters[low.start] != clusters[high.stop - 1])

    def search(pair: tuple[slice, slice]) -> Array:
        sides = (kernels.strips.side(points, rows[b], 1.0, clusters[b], floors[b]) for b in pair)
        return kernels.extremes.least_values(next(sides), next(sides), within)

    pairs = [(a, b) for i, b in enumerate(blocks) for a in blocks[: i + 1] if can_hold_a_pair(a, b)]
    least = np.full(len(rows), np.inf)
    for (low, high), found in zip(pairs, ordered_map(search, pairs, len(pairs)), strict=True):
        np.minimum(least[low], found[: low.stop - low.start], out=least[low])
        np.minimum(least[high], found[low.stop - low.start :], out=least[high])
    return abs(least)
