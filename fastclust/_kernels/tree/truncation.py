"""The degree at which the series for a far box may stop, from a bound on the rest of it."""

import math
from typing import Any

import numpy as np

from fastclust._kernels import tile
from fastclust._kernels.compiling import helper, kernel
from fastclust._kernels.tree.boxes import LANES, Tree, in_units_of, squared_offsets
from fastclust._types import Array, Buffer

# From N = 2 on, the terms of degree N in |x + h| are at most this times |x| (|h| / |x|) ** N.
_COEFFICIENTS = np.array([4 * math.comb(2 * n, n) / 4**n / (2 * n - 1) for n in range(64)])
# The bound is tightest where the degree, times the members' share of the two radii, is this.
_FADE = 8.0


def hollows_of(tree: Tree, weights: Array) -> Array:
    """For each box: how far inside its radius the rows lie, as a bound on a mean, and as a rate.

    With h a row's depth below the radius, as a share of it, the mean of exp(-t h) is at most the
    greater of the first number and exp(-t * the second), for any t.
    """
    means = np.empty(len(tree.boxes))
    _mean_fades(tree, weights[None], means)
    return np.column_stack([means, -np.log(means) / _FADE])


@kernel
def _mean_fades(tree: Tree, weights: Array, out: Buffer) -> None:
    """The mean of (1 + x / 16) ** -16, which is at least exp(-x), for x = _FADE * h."""
    one = tile.filled(tile.load_one_row(weights, 0, 0), 1.0)
    for index in range(len(out)):
        box = tree.boxes[index]
        total = weight = tile.filled(one, 0.0)
        for start in range(box.start, box.stop, LANES):
            offsets = tile.root(squared_offsets(tree.columns, box, start))
            depths = one - offsets * tile.filled(one, in_units_of(box))
            fades = one / tile.multiply_add(depths, tile.filled(one, _FADE / 16), one)
            for _ in range(4):
                fades = fades * fades
            inside = tile.first_lanes(tile.load_one_row(weights, 0, start), box.stop - start)
            total = tile.multiply_add(inside, fades, total)
            weight = weight + inside
        out[index] = tile.row_sums(total)[0] / tile.row_sums(weight)[0]


@helper
def least_degree(
    queries: Any, members: Any, gap: float, hollow: Array, allowed: float, most: int
) -> tuple[int, float]:
    """The least degree whose error for each unit of weight is allowed, or -1, and that error."""
    radii = queries.radius + members.radius
    if radii >= gap:
        return -1, 0.0
    ratio = radii / gap
    fade = 1 / (1 + hollow[1] * members.radius / radii) if radii else 1.0
    tail, faded = radii / (1 - ratio), fade
    for degree in range(1, most + 1):
        tail *= ratio
        faded *= fade
        error = tail * _COEFFICIENTS[degree + 1] * (faded if faded > hollow[0] else hollow[0])
        if error <= allowed:
            return degree, error
    return -1, 0.0
