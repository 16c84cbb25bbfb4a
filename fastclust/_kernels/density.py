"""Core distances and spanning trees for DBCV. Rows are float64, sorted by cluster."""

from typing import Any

import numpy as np

from fastclust._kernels import tile
from fastclust._kernels.compiling import helper, kernel, strict_helper, strict_kernel
from fastclust._kernels.strips import MAX_LANES, Side, Workspace, fill_strip, pack_lanes, workspace
from fastclust._kernels.tile import ROW_BYTES, ROWS
from fastclust._types import Array, Buffer

_WIDTH = ROW_BYTES // 8
# Smaller ratios are raised to 0, since subnormal numbers are slow.
_NEGLIGIBLE = 1e-150


def core_distances(members: Side, edges: Array, start: int, stop: int) -> Array:
    """For rows start to stop: mean(distance ** -d) ** (-1 / d) over the rest of the cluster."""
    nearest, sums = np.full(stop - start, np.inf), np.zeros(stop - start)
    scratch = np.empty((ROWS, _WIDTH))
    _sum_densities(members, edges, start, workspace(members), scratch, nearest, sums)
    others = np.diff(edges)[members.cells[start:stop]] - 1
    return nearest * (np.maximum(sums, 1) / others) ** (-1 / members.X.shape[1])


@helper
def _raised(base: Any, exponent: int) -> Any:
    result, zero, tiny = (
        tile.filled(base, 1.0),
        tile.filled(base, 0.0),
        tile.filled(base, _NEGLIGIBLE),
    )
    while exponent > 1:
        if exponent & 1:
            result = result * base
        base = base * base
        base, exponent = tile.where_below(base, tiny, zero, base), exponent >> 1
    return result * base


@kernel
def _sum_densities(
    members: Side,
    edges: Array,
    offset: int,
    space: Workspace,
    scratch: Buffer,
    nearest: Buffer,
    sums: Buffer,
) -> None:
    """Sum (nearest / distance) ** d. No term exceeds 1, so no dimension overflows."""
    strip, n_columns, end = space.strip, members.X.shape[1], offset + len(sums)
    for cluster in range(members.cells[offset], members.cells[end - 1] + 1):
        stop = min(edges[cluster + 1], end)
        for first in range(edges[cluster], edges[cluster + 1], MAX_LANES):
            count = min(MAX_LANES, edges[cluster + 1] - first)
            pack_lanes(members, first, first + count, space)
            for start in range(max(edges[cluster], offset), stop, ROWS):
                fill_strip(members, start, stop, (np.int64(0), count, start - first), None, space)
                used = min(ROWS, stop - start)
                for slot in range(used):
                    for lane in range(count, (count + _WIDTH - 1) // _WIDTH * _WIDTH):
                        strip[slot, lane] = np.inf
                    if 0 <= start + slot - first < count:
                        strip[slot, start + slot - first] = np.inf
                least = tile.filled(strip, np.inf)
                for lane in range(0, count, _WIDTH):
                    least = tile.smaller(least, tile.load(strip, 0, lane))
                tile.store(scratch, 0, 0, least)
                for slot in range(used):
                    at = start + slot - offset
                    best = nearest[at]
                    for lane in range(_WIDTH):
                        best = min(best, scratch[slot, lane])
                    if best < nearest[at]:
                        sums[at] *= (best / nearest[at]) ** n_columns
                    nearest[at] = scratch[slot, 0] = best
                total = tile.filled(strip, 0.0)
                for lane in range(0, count, _WIDTH):
                    ratios = tile.repeat_column(scratch, 0, 0) / tile.load(strip, 0, lane)
                    total = total + _raised(ratios, n_columns)
                totals = tile.row_sums(total)
                for slot in range(used):
                    at = start + slot - offset
                    sums[at] += totals[slot] if nearest[at] > 0 else 0.0  # a duplicate has core 0


def spanning_trees(points: Array, cores: Array, edges: Array, stop: Array) -> tuple[Array, Array]:
    """Each row's parent in its cluster's tree, and the squared mutual reach between them.

    A root is its own parent. Edges are ranked by reach, then lesser core, then row numbers.
    """
    n_rows, largest = len(points), int(np.diff(edges).max())
    parents, reaches = np.arange(n_rows), np.zeros(n_rows)
    outside = np.zeros((points.shape[1] + 5, largest + 2 * _WIDTH))
    _grow_trees(points, cores * cores, edges, stop, outside, parents, reaches)
    return parents, reaches


# Below its columns, `outside` has these rows for each point that is not yet in the tree.
_NUMBER, _CORE, _REACH, _LESSER_CORE, _PARENT = range(5)


@strict_helper
def _offer(outside: Array, lane: int, squares: Any, core: float, number: int) -> Any:
    """Keep the edge to the newest point where it ranks first. Returns the reaches."""
    top = len(outside) - 5
    cores, newest = tile.load_one_row(outside, top + _CORE, lane), tile.filled(squares, core)
    reach, lesser = tile.larger(tile.larger(cores, newest), squares), tile.smaller(cores, newest)
    parent, no, yes = tile.filled(reach, number), tile.filled(reach, 0.0), tile.filled(reach, 1.0)
    wins = no
    for row, value in ((_PARENT, parent), (_LESSER_CORE, lesser), (_REACH, reach)):
        held = tile.load_one_row(outside, top + row, lane)
        wins = tile.where_below(value, held, yes, tile.where_below(held, value, no, wins))
    for row, value in ((_PARENT, parent), (_LESSER_CORE, lesser), (_REACH, reach)):
        held = tile.load_one_row(outside, top + row, lane)
        tile.store(outside, top + row, lane, tile.where_below(no, wins, value, held))
    return tile.load_one_row(outside, top + _REACH, lane)


@strict_helper
def _rank(outside: Array, lane: int) -> tuple[float, float, float, float]:
    top = len(outside) - 5
    a, b = outside[top + _NUMBER, lane], outside[top + _PARENT, lane]
    return outside[top + _REACH, lane], outside[top + _LESSER_CORE, lane], min(a, b), max(a, b)


@strict_kernel
def _grow_trees(
    points: Array,
    cores: Array,
    edges: Array,
    stop: Array,
    outside: Buffer,
    parents: Buffer,
    reaches: Buffer,
) -> None:
    """Prim's algorithm."""
    top = points.shape[1]
    for cluster in range(len(edges) - 1):
        newest, count = edges[cluster], edges[cluster + 1] - edges[cluster] - 1
        for lane in range(count):
            row = newest + 1 + lane
            for j in range(top):
                outside[j, lane] = points[row, j]
            outside[top + _NUMBER, lane], outside[top + _CORE, lane] = row, cores[row]
            outside[top + _REACH, lane] = np.inf
        while count and not stop[0]:
            best, bar = 0, np.inf
            for first in range(0, count, _WIDTH):
                squares = tile.filled(tile.load_one_row(outside, 0, 0), 0.0)
                for j in range(top):
                    gap = tile.load_one_row(outside, j, first) - tile.filled(
                        squares, points[newest, j]
                    )
                    squares = tile.multiply_add(gap, gap, squares)
                reach = _offer(outside, first, squares, cores[newest], newest)
                contenders = tile.bits_below(reach, tile.filled(reach, bar))
                while contenders:
                    lane = first + tile.lowest_bit(contenders)
                    contenders &= contenders - np.uint64(1)
                    if lane < count and (lane == 0 or _rank(outside, lane) < _rank(outside, best)):
                        best, bar = lane, outside[top + _REACH, lane] * (1 + 1e-15) + 1e-300
            newest, count = np.int64(outside[top + _NUMBER, best]), count - 1
            parents[newest], reaches[newest] = (
                outside[top + _PARENT, best],
                outside[top + _REACH, best],
            )
            for j in range(len(outside)):
                outside[j, best] = outside[j, count]
