"""Each query's nearest rows, and its nearest centre in each of several sets."""

from typing import Any

import numpy as np

from fastclust._kernels import tile
from fastclust._kernels.compiling import helper, kernel
from fastclust._kernels.strips import (
    MAX_LANES,
    NO_LANE,
    ScaledRows,
    Scratch,
    fill_strip,
    pack_lanes,
    scratch_for,
)
from fastclust._kernels.tile import ROW_BYTES, ROWS
from fastclust._types import Array, Buffer


def nearest_rows(queries: ScaledRows, targets: ScaledRows, count: int) -> tuple[Array, Array]:
    """Euclidean distances, rising, and positions among the targets. Ties go to the first."""
    distances = np.full((len(queries.rows), count), np.inf, queries.dtype)
    positions = np.zeros(distances.shape, np.int32)
    _nearest_rows(targets, queries, scratch_for(targets), distances, positions)
    return distances, positions


@kernel
def _nearest_rows(
    lanes: ScaledRows, queries: ScaledRows, scratch: Scratch, distances: Buffer, positions: Buffer
) -> None:
    """Each query's list is a heap with its farthest row first, until it is sorted at the end."""
    n_queries, size = distances.shape
    width = ROW_BYTES // distances.itemsize
    for first in range(0, len(lanes.rows), MAX_LANES):
        count = min(MAX_LANES, len(lanes.rows) - first)
        pack_lanes(lanes, first, first + count, scratch)
        for start in range(0, n_queries, ROWS):
            fill_strip(queries, start, n_queries, (np.int64(0), count, NO_LANE), None, scratch)
            for slot in range(min(ROWS, n_queries - start)):
                heap, beside = distances[start + slot], positions[start + slot]
                for panel in range(0, count, width):
                    measured = tile.load_one_row(scratch.strip, slot, panel)
                    nearer = tile.bits_below(measured, tile.filled(measured, heap[0]))
                    while nearer:
                        lane = panel + tile.lowest_bit(nearer)
                        nearer &= nearer - np.uint64(1)
                        distance = scratch.strip[slot, lane]
                        if lane < count and distance < heap[0]:
                            replace_first(heap, beside, size, distance, first + lane)
    sort_heaps(distances, positions)


@helper
def sort_heaps(distances: Array, positions: Array) -> None:
    for query in range(len(distances)):
        heap, beside = distances[query], positions[query]
        for last in range(len(heap) - 1, 0, -1):
            farthest, position = heap[0], beside[0]
            replace_first(heap, beside, last, heap[last], np.int64(beside[last]))
            heap[last] = farthest
            beside[last] = position


@helper
def _is_after(distance: float, position: int, other: float, other_position: int) -> bool:
    return (distance > other) | ((distance == other) & (position > other_position))


@helper
def replace_first(heap: Array, beside: Array, size: int, distance: float, position: Any) -> None:
    one = np.uint64(1)
    at = np.uint64(0)
    child = one
    while child < np.uint64(size):
        if child + one < np.uint64(size):
            right = child + one
            child += np.uint64(_is_after(heap[right], beside[right], heap[child], beside[child]))
        if not _is_after(heap[child], beside[child], distance, position):
            break
        heap[at] = heap[child]
        beside[at] = beside[child]
        at = child
        child = at + at + one
    heap[at] = distance
    beside[at] = position


@kernel
def least_in_each(distances: Buffer, edges: Array, out: Buffer) -> None:
    """Write to out[s, i] which of distances[edges[s]:edges[s + 1], i] is least.

    The first row of each set of distances is left holding that least one.
    """
    for index in range(len(out)):
        least, chosen = distances[edges[index]], out[index]
        for i in range(len(least)):
            chosen[i] = 0
        for row in range(edges[index] + 1, edges[index + 1]):
            choice = out.dtype.type(row - edges[index])
            for i in range(len(least)):
                is_nearer = distances[row, i] < least[i]
                chosen[i] = choice if is_nearer else chosen[i]
                least[i] = distances[row, i] if is_nearer else least[i]
