"""Minimum spanning trees under mutual reach, for DBCV. Rows are float64, sorted by cluster."""

from typing import Any

import numpy as np

from fastclust._kernels import tile
from fastclust._kernels.compiling import kernel, strict_helper, strict_kernel
from fastclust._kernels.tile import ROW_BYTES
from fastclust._types import Array, Buffer

_WIDTH = ROW_BYTES // 8


def euclidean_trees(points: Array, cores: Array, edges: Array, stop: Array) -> tuple[Array, Array]:
    """Each row's parent in its cluster's tree, and the squared mutual reach between them.

    A root is its own parent. Edges are ranked by reach, then lesser core, then row numbers.
    """
    parents = np.arange(len(points))
    reaches = np.zeros(len(points))
    largest = int(np.diff(edges).max())
    outside = np.zeros((points.shape[1] + 5, largest + 2 * _WIDTH))
    _grow_trees(points, cores * cores, edges, stop, outside, parents, reaches)
    return parents, reaches


# Below its columns, `outside` has these rows for each point that is not yet in the tree.
_NUMBER, _CORE, _REACH, _LESSER_CORE, _PARENT = range(5)


@strict_helper
def _offer(outside: Array, lane: int, squares: Any, core: float, number: int) -> Any:
    """Keep the edge to the newest point where it ranks first. Returns the reaches."""
    top = len(outside) - 5
    cores = tile.load_one_row(outside, top + _CORE, lane)
    newest_core = tile.filled(squares, core)
    reach = tile.larger(tile.larger(cores, newest_core), squares)
    lesser = tile.smaller(cores, newest_core)
    parent = tile.filled(reach, number)

    # A later key overrules an earlier one, unless it ties.
    no, yes = tile.filled(reach, 0.0), tile.filled(reach, 1.0)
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
        newest = edges[cluster]
        count = edges[cluster + 1] - newest - 1
        for lane in range(count):
            row = newest + 1 + lane
            for j in range(top):
                outside[j, lane] = points[row, j]
            outside[top + _NUMBER, lane] = row
            outside[top + _CORE, lane] = cores[row]
            outside[top + _REACH, lane] = np.inf
        while count and not stop[0]:
            best, bar = 0, np.inf
            for first in range(0, count, _WIDTH):
                squares = tile.filled(tile.load_one_row(outside, 0, 0), 0.0)
                for j in range(top):
                    value = tile.filled(squares, points[newest, j])
                    gap = tile.load_one_row(outside, j, first) - value
                    squares = tile.multiply_add(gap, gap, squares)
                reach = _offer(outside, first, squares, cores[newest], newest)
                contenders = tile.bits_below(reach, tile.filled(reach, bar))
                while contenders:
                    lane = first + tile.lowest_bit(contenders)
                    contenders &= contenders - np.uint64(1)
                    if lane < count and (lane == 0 or _rank(outside, lane) < _rank(outside, best)):
                        best = lane
                        bar = outside[top + _REACH, lane] * (1 + 1e-15) + 1e-300  # lets ties in
            newest = np.int64(outside[top + _NUMBER, best])
            parents[newest] = outside[top + _PARENT, best]
            reaches[newest] = outside[top + _REACH, best]
            count -= 1
            for j in range(len(outside)):
                outside[j, best] = outside[j, count]


@kernel
def offer_edges(
    distances: Array,
    first_row: int,
    first_column: int,
    cores: Array,
    components: Array,
    reaches: Buffer,
    lesser_cores: Buffer,
    partners: Buffer,
) -> None:
    """Keep each row's first-ranked edge to another component, from a block of distances.

    Only the pairs above the diagonal of the whole matrix are read.
    """
    for i in range(len(distances)):
        a = first_row + i
        for j in range(max(0, a + 1 - first_column), distances.shape[1]):
            b = first_column + j
            distance = distances[i, j]
            if components[a] == components[b] or distance > max(reaches[a], reaches[b]):
                continue
            reach = max(distance, cores[a], cores[b])
            lesser = min(cores[a], cores[b])
            for row, other in ((a, b), (b, a)):
                if (reach, lesser, other) < (reaches[row], lesser_cores[row], partners[row]):
                    reaches[row] = reach
                    lesser_cores[row] = lesser
                    partners[row] = other
