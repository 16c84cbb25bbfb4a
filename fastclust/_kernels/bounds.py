"""Bounds on the mean distance from a row to a cluster; docs/architecture.md has the proof."""

import numpy as np

from fastclust._kernels import tile
from fastclust._kernels.compiling import helper, kernel
from fastclust._kernels.strips import (
    Side,
    Workspace,
    centred_dots,
    load_queries,
    pack_about_origin,
    workspace,
)
from fastclust._kernels.tile import ROW_BYTES, ROWS
from fastclust._types import Array, Buffer

# Rows whose Gram matrix is formed together. More would tighten the bound by only a few percent.
GRAM_ROWS = 288


def sum_shapes(members: Side, centres: Array) -> Array:
    """For each cluster: the sum of r, then the most of it that lies along any one direction."""
    out = np.zeros((2, len(centres)))
    _sum_shapes(members, centres, workspace(members), out)
    return out


@helper
def _greatest(over_pairs: float, total: float, even: float) -> float:
    """A bound on the summed mass * cosine^p to any one direction.

    `even` is the mean of cosine^p over all directions. The slack covers the subtraction's rounding.
    """
    return even * total + np.sqrt((1 - even) * max(1.0001 * over_pairs - even * total * total, 0.0))


@kernel
def _sum_shapes(members: Side, centres: Array, space: Workspace, out: Buffer) -> None:
    n_columns, width = centres.shape[1], ROW_BYTES // centres.itemsize
    inverse_radii, masses = space.lane_norms, space.lane_weights  # both are overwritten below
    group, stop = 3 * width, 0  # a whole number of panels, and of strips
    while stop < len(members.rows):
        start, cell = stop, members.cells[stop]
        while stop < min(len(members.rows), start + GRAM_ROWS) and members.cells[stop] == cell:
            stop += 1
        count, total = stop - start, 0.0
        for j in range(n_columns):
            space.origin[j] = centres[cell, j] * members.scale
        pack_about_origin(members, start, stop, space)
        for lane in range((count + width - 1) // width * width):
            radius = np.sqrt(space.lane_norms[0, lane]) if lane < count else 0.0
            inverse_radii[0, lane] = 1 / radius if radius > 0 else 0.0
            masses[0, lane] *= radius
            total += masses[0, lane]

        # Sum mass * mass * cosine^2 and cosine^4 over all pairs, doubling those that are skipped.
        second = fourth = 0.0
        for top in range(0, count, ROWS):
            load_queries(members, start + top, stop, space)
            used = min(ROWS, count - top)
            for slot in range(ROWS):
                space.query_norms[slot, 0] = inverse_radii[0, top + slot] if slot < used else 0.0
            seconds = fourths = tile.filled(masses, 0.0)
            for lane in range(top // group * group, count, width):
                cosines = centred_dots(space, lane // width * n_columns)
                cosines = cosines * tile.repeat_row(inverse_radii, 0, lane)
                cosines = cosines * tile.repeat_column(space.query_norms, 0, 0)
                times = tile.filled(cosines, 1 if lane // group == top // group else 2)
                terms = cosines * cosines * tile.repeat_row(masses, 0, lane) * times
                seconds, fourths = seconds + terms, fourths + terms * cosines * cosines
            by_second, by_fourth = tile.row_sums(seconds), tile.row_sums(fourths)
            for slot in range(used):
                second += np.float64(by_second[slot]) * masses[0, top + slot]
                fourth += np.float64(by_fourth[slot]) * masses[0, top + slot]
        out[0, cell] += total
        out[1, cell] += _greatest(second, total, 1 / n_columns) / 2
        out[1, cell] += _greatest(fourth, total, 3 / (n_columns * (n_columns + 2))) / 2


@kernel
def estimate(
    distances: Array, codes: Array, spreads: Array, own: Buffer, nearest: Buffer, neighbors: Buffer
) -> None:
    """Write the upper bounds for each row's own cluster and for the nearest other one."""
    for i in range(len(distances)):
        best, choice, code = np.inf, 0, codes[i]
        for cluster in range(len(spreads)):
            squared = np.float64(distances[i, cluster]) ** 2 + spreads[cluster]
            squared = np.inf if cluster == code else squared
            choice = cluster if squared < best else choice
            best = squared if squared < best else best
        own[i] = np.sqrt(np.float64(distances[i, code]) ** 2 + spreads[code])
        nearest[i], neighbors[i] = np.sqrt(best), choice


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
        limit, code, favourite = limits[i] ** 2, codes[i], favourites[i]
        for cluster in range(len(floors) if code >= 0 else 0):
            reach = distances[i, cluster] - errors[cluster]
            squared = (reach * reach if reach > 0 else 0.0) + floors[cluster]
            if squared <= limit and cluster != code and cluster != favourite:
                rows[size], clusters[size], squared_bounds[size] = i, cluster, squared
                size += np.uint64(1)
    return size  # type: ignore[return-value]
