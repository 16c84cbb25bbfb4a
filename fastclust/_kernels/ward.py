"""Ward's clustering of weighted points, which SciPy's does not take."""

import numpy as np

from fastclust._kernels.compiling import helper, kernel
from fastclust._types import Array, Buffer


def merges(centres: Array, sizes: Array) -> Array:
    """A row for each merge, in order: the point that is kept, and the one that it absorbs."""
    n_points = len(sizes)
    out = np.empty((n_points - 1, 2), np.int64)
    _merges(centres.copy(), sizes.copy(), np.empty(n_points), np.full(n_points, -1), out)
    return out


@helper
def _find_partner(centres: Array, sizes: Array, point: int, costs: Array, partners: Array) -> None:
    costs[point] = np.inf
    for other in range(len(sizes)):
        if other != point and sizes[other] > 0:
            squares = 0.0
            for j in range(centres.shape[1]):
                squares += (centres[point, j] - centres[other, j]) ** 2
            cost = squares * sizes[point] * sizes[other] / (sizes[point] + sizes[other])
            if cost < costs[point]:
                costs[point] = cost
                partners[point] = other


@kernel
def _merges(centres: Buffer, sizes: Buffer, costs: Buffer, partners: Buffer, out: Buffer) -> None:
    """A merge brings no third point nearer, so only those who lost a partner look again."""
    kept = absorbed = -1
    for step in range(len(out)):
        best = -1
        for point in range(len(sizes)):
            if sizes[point] > 0:
                if point == kept or partners[point] == kept or partners[point] == absorbed:
                    _find_partner(centres, sizes, point, costs, partners)
                if best < 0 or costs[point] < costs[best]:
                    best = point
        kept, absorbed = best, partners[best]
        share = sizes[absorbed] / (sizes[kept] + sizes[absorbed])
        for j in range(centres.shape[1]):
            centres[kept, j] += share * (centres[absorbed, j] - centres[kept, j])
        sizes[kept] += sizes[absorbed]
        sizes[absorbed] = 0.0
        out[step, 0] = kept
        out[step, 1] = absorbed
