"""Core distances for DBCV. Rows are float64, sorted by cluster."""

from typing import Any, NamedTuple

import numpy as np

from fastclust._kernels import tile
from fastclust._kernels.compiling import helper, kernel
from fastclust._kernels.strips import (
    MAX_LANES,
    ScaledRows,
    Scratch,
    aligned_empty,
    fill_strip,
    pack_lanes,
    scratch_for,
)
from fastclust._kernels.tile import ROW_BYTES, ROWS
from fastclust._types import Array, Buffer

_WIDTH = ROW_BYTES // 8
# Smaller ratios are raised to 0, since subnormal numbers are slow.
_NEGLIGIBLE = 1e-150


class Densities(NamedTuple):
    """For each row: its least distance, and the sum of (that / distance) ** exponent.

    No term exceeds 1, so no exponent overflows. Distances up to `zero` do not count.
    """

    exponent: int
    zero: float
    nearest: Array
    sums: Array


def densities(n_rows: int, exponent: int, zero: float) -> Densities:
    """The state before any distance is seen."""
    return Densities(exponent, zero, np.full(n_rows, np.inf), np.zeros(n_rows))


def add_euclidean(members: ScaledRows, edges: Array, start: int, found: Densities) -> None:
    """Take in the distances from the rows from `start` on to the rest of their clusters."""
    by_query = np.empty((ROWS, _WIDTH))
    _add_euclidean(members, edges, start, scratch_for(members), by_query, found)


def add_distances(distances: Array, found: Densities) -> None:
    """Take in a block of distances, with a row for each row of `found`."""
    strip = aligned_empty((ROWS, MAX_LANES), np.float64)
    _add_distances(distances, strip, np.empty((ROWS, _WIDTH)), found)


@kernel
def _add_euclidean(
    members: ScaledRows,
    edges: Array,
    offset: int,
    scratch: Scratch,
    by_query: Buffer,
    found: Densities,
) -> None:
    end = offset + len(found.sums)
    for cluster in range(members.clusters[offset], members.clusters[end - 1] + 1):
        stop = min(edges[cluster + 1], end)
        for first in range(edges[cluster], edges[cluster + 1], MAX_LANES):
            count = min(MAX_LANES, edges[cluster + 1] - first)
            pack_lanes(members, first, first + count, scratch)
            for start in range(max(edges[cluster], offset), stop, ROWS):
                own_lane = start - first
                fill_strip(members, start, stop, (np.int64(0), count, own_lane), None, scratch)
                used = min(ROWS, stop - start)
                for slot in range(used):
                    if 0 <= own_lane + slot < count:
                        scratch.strip[slot, own_lane + slot] = 0
                _add_strip(scratch.strip, used, count, start - offset, by_query, found)


@kernel
def _add_distances(distances: Array, strip: Buffer, by_query: Buffer, found: Densities) -> None:
    n_rows, n_columns = distances.shape
    for start in range(0, n_rows, ROWS):
        used = min(ROWS, n_rows - start)
        for first in range(0, n_columns, MAX_LANES):
            count = min(MAX_LANES, n_columns - first)
            for slot in range(ROWS):
                source = distances[min(start + slot, n_rows - 1), first:]
                for lane in range(count):
                    strip[slot, lane] = source[lane]
            _add_strip(strip, used, count, start, by_query, found)


@helper
def _add_strip(
    strip: Array, used: int, count: int, first_row: int, by_query: Array, found: Densities
) -> None:
    for slot in range(ROWS):
        for lane in range(count, (count + _WIDTH - 1) // _WIDTH * _WIDTH):
            strip[slot, lane] = 0
    zero = tile.filled(strip, found.zero)
    least = never = tile.filled(strip, np.inf)
    for lane in range(0, count, _WIDTH):
        distances = tile.load(strip, 0, lane)
        distances = tile.where_below(zero, distances, distances, never)
        tile.store(strip, 0, lane, distances)
        least = tile.smaller(least, distances)
    tile.store(by_query, 0, 0, least)

    for slot in range(used):
        row = first_row + slot
        nearest = found.nearest[row]
        for lane in range(_WIDTH):
            nearest = min(nearest, by_query[slot, lane])
        if nearest < found.nearest[row]:
            found.sums[row] *= (nearest / found.nearest[row]) ** found.exponent
        found.nearest[row] = nearest
        by_query[slot, 0] = nearest if nearest < np.inf else 0.0

    total = tile.filled(strip, 0.0)
    for lane in range(0, count, _WIDTH):
        ratios = tile.repeat_column(by_query, 0, 0) / tile.load(strip, 0, lane)
        total = total + _raised(ratios, found.exponent)
    totals = tile.row_sums(total)
    for slot in range(used):
        found.sums[first_row + slot] += totals[slot]


@helper
def _raised(base: Any, exponent: int) -> Any:
    result = tile.filled(base, 1.0)
    zero = tile.filled(base, 0.0)
    negligible = tile.filled(base, _NEGLIGIBLE)
    while exponent > 1:
        if exponent & 1:
            result = result * base
        base = base * base
        base = tile.where_below(base, negligible, zero, base)
        exponent >>= 1
    return result * base
