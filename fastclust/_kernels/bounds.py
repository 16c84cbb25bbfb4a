"""Bounds on the mean distance from a row to a cluster; docs/architecture.md has the proof."""

from typing import NamedTuple

import numpy as np

from fastclust._kernels import tile
from fastclust._kernels.compiling import helper, kernel
from fastclust._kernels.squares import centred_dots
from fastclust._kernels.strips import (
    ScaledRows,
    Scratch,
    load_queries,
    pack_about_origin,
    scratch_for,
)
from fastclust._kernels.tile import ROW_BYTES, ROWS
from fastclust._types import Array, Buffer

# Rows whose Gram matrix is formed together. More would tighten the bound by only a few percent.
GRAM_ROWS = 288


class _Shape(NamedTuple):
    """Scratch memory. A row's mass is its weight times its distance r from the centre."""

    masses: Array
    inverse_radii: Array
    query_inverse_radii: Array


def sum_shapes(members: ScaledRows, centres: Array) -> Array:
    """For each cluster: the sum of r, then the most of it that lies along any one direction."""
    out = np.zeros((2, len(centres)))
    scratch = scratch_for(members)
    shape = _Shape(
        masses=np.zeros_like(scratch.lane_norms),
        inverse_radii=np.zeros_like(scratch.lane_norms),
        query_inverse_radii=np.zeros_like(scratch.query_norms),
    )
    _sum_shapes(members, centres, scratch, shape, out)
    return out


@helper
def _greatest(over_pairs: float, total: float, even: float) -> float:
    """A bound on the summed mass * cosine^p to any one direction.

    `even` is the mean of cosine^p over all directions. The slack covers the subtraction's rounding.
    """
    return even * total + np.sqrt((1 - even) * max(1.0001 * over_pairs - even * total * total, 0.0))


@kernel
def _sum_shapes(
    members: ScaledRows, centres: Array, scratch: Scratch, shape: _Shape, out: Buffer
) -> None:
    n_rows, n_columns = len(members.rows), centres.shape[1]
    width = ROW_BYTES // centres.itemsize
    stop = 0
    while stop < n_rows:
        start = stop
        cluster = members.clusters[start]
        while stop < min(n_rows, start + GRAM_ROWS) and members.clusters[stop] == cluster:
            stop += 1
        for j in range(n_columns):
            scratch.origin[j] = centres[cluster, j] * members.scale
        pack_about_origin(members, start, stop, scratch)

        count, total = stop - start, 0.0
        for lane in range((count + width - 1) // width * width):
            radius = np.sqrt(scratch.lane_norms[0, lane]) if lane < count else 0.0
            shape.inverse_radii[0, lane] = 1 / radius if radius > 0 else 0.0
            shape.masses[0, lane] = scratch.lane_weights[0, lane] * radius
            total += shape.masses[0, lane]

        second, fourth = _sum_cosines(members, start, stop, scratch, shape)
        out[0, cluster] += total
        out[1, cluster] += _greatest(second, total, 1 / n_columns) / 2
        out[1, cluster] += _greatest(fourth, total, 3 / (n_columns * (n_columns + 2))) / 2


@helper
def _sum_cosines(
    members: ScaledRows, start: int, stop: int, scratch: Scratch, shape: _Shape
) -> tuple[float, float]:
    """Sum mass * mass * cosine^2, and the same with cosine^4, over all pairs of packed rows."""
    count, n_columns = stop - start, len(scratch.origin)
    width = ROW_BYTES // scratch.strip.itemsize
    # Squares of this side, whole panels and whole strips, are skipped below the diagonal.
    side = 3 * width
    second = fourth = 0.0
    for top in range(0, count, ROWS):
        load_queries(members, start + top, stop, scratch)
        used = min(ROWS, count - top)
        for slot in range(ROWS):
            inverse_radius = shape.inverse_radii[0, top + slot] if slot < used else 0.0
            shape.query_inverse_radii[slot, 0] = inverse_radius

        squares = fourth_powers = tile.filled(scratch.strip, 0.0)
        for lane in range(top // side * side, count, width):
            cosines = centred_dots(scratch, lane // width * n_columns)
            cosines = cosines * tile.repeat_row(shape.inverse_radii, 0, lane)
            cosines = cosines * tile.repeat_column(shape.query_inverse_radii, 0, 0)
            times = tile.filled(cosines, 1 if lane // side == top // side else 2)
            terms = cosines * cosines * tile.repeat_row(shape.masses, 0, lane) * times
            squares = squares + terms
            fourth_powers = fourth_powers + terms * cosines * cosines

        square_sums = tile.row_sums(squares)
        fourth_sums = tile.row_sums(fourth_powers)
        for slot in range(used):
            second += np.float64(square_sums[slot]) * shape.masses[0, top + slot]
            fourth += np.float64(fourth_sums[slot]) * shape.masses[0, top + slot]
    return second, fourth


@kernel
def upper_bounds(
    distances: Array, codes: Array, spreads: Array, own: Buffer, nearest: Buffer, favourites: Buffer
) -> None:
    """Write each row's upper bound for its own cluster, and the least for any other."""
    for i in range(len(distances)):
        code = codes[i]
        best, choice = np.inf, 0
        for cluster in range(len(spreads)):
            squared = np.float64(distances[i, cluster]) ** 2 + spreads[cluster]
            squared = np.inf if cluster == code else squared
            choice = cluster if squared < best else choice
            best = squared if squared < best else best
        own[i] = np.sqrt(np.float64(distances[i, code]) ** 2 + spreads[code])
        nearest[i] = np.sqrt(best)
        favourites[i] = choice


@kernel
def shortlist(
    distances: Array,
    codes: Array,
    favourites: Array,
    limits: Array,
    errors: Array,
    floors: Array,
    rows: Buffer,
    clusters: Buffer,
    squared_bounds: Buffer,
) -> int:
    """List the further clusters whose lower bound is within a row's limit, and return how many."""
    size = np.uint64(0)
    for i in range(len(distances)):
        code, favourite = codes[i], favourites[i]
        squared_limit = limits[i] ** 2
        for cluster in range(len(floors) if code >= 0 else 0):
            reach = distances[i, cluster] - errors[cluster]
            squared = (reach * reach if reach > 0 else 0.0) + floors[cluster]
            if squared <= squared_limit and cluster != code and cluster != favourite:
                rows[size] = i
                clusters[size] = cluster
                squared_bounds[size] = squared
                size += np.uint64(1)
    return size  # type: ignore[return-value]
