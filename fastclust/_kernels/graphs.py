"""Every row's nearest others, with each pair measured once."""

from typing import NamedTuple

import numpy as np

from fastclust._kernels import tile
from fastclust._kernels.compiling import helper, kernel
from fastclust._kernels.formulas import Formula
from fastclust._kernels.neighbors import replace_first, sort_heaps
from fastclust._kernels.strips import (
    NO_LANE,
    ScaledRows,
    Scratch,
    cached_lanes,
    fill_strip,
    lane_capacity,
    pack_lanes,
    scratch_for,
)
from fastclust._kernels.tile import ROW_BYTES, ROWS
from fastclust._types import Array, Buffer


class Heaps(NamedTuple):
    """A row for each row of X, with its farthest neighbour so far first."""

    distances: Array
    indices: Array


def meet(rows: ScaledRows, low: slice, high: slice, formula: Formula, heaps: Heaps) -> None:
    """Offer the rows of two spans, or of one, to each other's heaps."""
    spans = (low.start, low.stop, high.start, high.stop)
    _meet(rows, spans, formula, scratch_for(rows, cached_lanes(rows)), heaps)


@kernel
def _meet(
    rows: ScaledRows,
    spans: tuple[int, int, int, int],
    formula: Formula,
    scratch: Scratch,
    heaps: Heaps,
) -> None:
    lane_start, lane_stop, query_start, query_stop = spans
    width, n_packed = ROW_BYTES // scratch.strip.itemsize, lane_capacity(scratch)
    is_triangle = lane_start == query_start
    limits = scratch.lane_weights  # no weights are needed here
    for first in range(lane_start, lane_stop, n_packed):
        count = n_packed if first + n_packed < lane_stop else lane_stop - first
        pack_lanes(rows, first, first + count, scratch)
        for lane in range(count):
            limits[0, lane] = heaps.distances[first + lane, 0]
        stop = first + count if is_triangle else query_stop
        for start in range(query_start, stop, ROWS):
            own_lane = start - first if is_triangle else NO_LANE
            skip = own_lane // width * width if own_lane > 0 else 0
            fill_strip(rows, start, stop, (skip, count, own_lane), formula, scratch)
            for query in range(start, start + ROWS if start + ROWS < stop else stop):
                earliest = query - first + 1 if is_triangle else 0
                lanes = (skip, earliest, count)
                _offer(scratch.strip, query - start, query, first, lanes, limits, heaps)


@helper
def _offer(
    strip: Array,
    slot: int,
    query: int,
    first: int,
    lanes: tuple[int, int, int],
    limits: Array,
    heaps: Heaps,
) -> None:
    """Offer a query to the lanes from the earliest on, and them to it."""
    skip, earliest, count = lanes
    distances, indices = heaps
    size = distances.shape[1]
    for panel in range(skip, count, ROW_BYTES // strip.itemsize):
        measured = tile.load_one_row(strip, slot, panel)
        of_query = tile.filled(measured, distances[query, 0])
        nearer = tile.bits_below(
            measured, tile.larger(of_query, tile.load_one_row(limits, 0, panel))
        )
        while nearer:
            lane = panel + tile.lowest_bit(nearer)
            nearer &= nearer - np.uint64(1)
            if earliest <= lane < count:
                distance, other = strip[slot, lane], first + lane
                for row, neighbor in ((query, other), (other, query)):
                    if distance < distances[row, 0]:
                        replace_first(distances[row], indices[row], size, distance, neighbor)
                limits[0, lane] = distances[other, 0]


@kernel
def sort(distances: Buffer, indices: Buffer) -> None:
    sort_heaps(distances, indices)
