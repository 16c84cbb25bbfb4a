"""Summed distances between rectangles of rows, in both directions at once."""

import numpy as np

from fastclust._kernels import tile
from fastclust._kernels.compiling import helper, kernel
from fastclust._kernels.strips import (
    MAX_LANES,
    NO_LANE,
    Metric,
    Side,
    Workspace,
    fill_strip,
    pack_lanes,
    workspace,
)
from fastclust._kernels.tile import ROW_BYTES, ROWS
from fastclust._types import Array, Buffer


def sum_rectangles(
    lanes: Side, queries: Side, rectangles: Array, metric: Metric | None, size: int
) -> Array:
    """Sum the distances in each rectangle into one flat array of `size` numbers.

    A rectangle is (lane start, lane stop, query start, query stop, forward, backward). From offset
    `forward` lie the queries' sums, a row for each cell of the lanes. From `backward`, unless that
    is negative, lie the lanes' sums, a row for each cell of the queries. Equal offsets mean that
    lanes and queries are the same rows: each pair is then computed once.
    """
    out = np.zeros(size)
    ends = np.empty(MAX_LANES + 1, np.int64)
    _sum_rectangles(lanes, queries, rectangles, metric, workspace(lanes), ends, out)
    return out


@helper
def _sum_forward(
    space: Workspace, ends: Array, skip: int, used: int, out: Array, step: int
) -> None:
    """Add each run of lanes that ends at ends[i] to out[i * step + query]."""
    width = ROW_BYTES // space.strip.itemsize
    start = skip
    for run in range(len(ends)):
        stop = ends[run]
        if stop <= start:
            continue
        total = tile.filled(space.strip, 0.0)
        while start + width < stop:
            weights = tile.repeat_row(space.lane_weights, 0, start)
            total = tile.multiply_add(tile.load(space.strip, 0, start), weights, total)
            start += width
        weights = tile.first_lanes(tile.repeat_row(space.lane_weights, 0, start), stop - start)
        sums = tile.row_sums(tile.multiply_add(tile.load(space.strip, 0, start), weights, total))
        for slot in range(ROWS):
            if slot < used:
                out[np.uint64(run * step + slot)] += sums[slot]
        start = stop


@kernel
def _sum_rectangles(
    lanes: Side,
    queries: Side,
    rectangles: Array,
    metric: Metric | None,
    space: Workspace,
    ends: Buffer,
    out: Buffer,
) -> None:
    strip, width = space.strip, ROW_BYTES // space.strip.itemsize
    for index in range(len(rectangles)):
        lane_start, lane_stop = rectangles[index, 0], rectangles[index, 1]
        query_start, query_stop = rectangles[index, 2], rectangles[index, 3]
        forward, backward = rectangles[index, 4], rectangles[index, 5]
        n_lanes, n_queries = lane_stop - lane_start, query_stop - query_start
        for first in range(lane_start, lane_stop, MAX_LANES):
            count = MAX_LANES if first + MAX_LANES < lane_stop else lane_stop - first
            pack_lanes(lanes, first, first + count, space)
            n_runs = lanes.cells[first + count - 1] - lanes.cells[first] + 1
            for lane in range(count):
                ends[lanes.cells[first + lane] - lanes.cells[first]] = lane + 1
            runs_at = forward + (lanes.cells[first] - lanes.cells[lane_start]) * n_queries
            stop = query_start + first - lane_start + count if forward == backward else query_stop

            for start in range(query_start, stop, ROWS):
                used = ROWS if start + ROWS < stop else stop - start
                # In a triangle, the first query's own lane: it and those before it do not count.
                own = start - query_start - (first - lane_start) if forward == backward else NO_LANE
                skip = own // width * width if own > 0 else 0
                fill_strip(queries, start, stop, (skip, count, own), metric, space)
                for slot in range(used):
                    for lane in range(skip, own + slot + 1):
                        strip[slot, lane] = 0
                _sum_forward(
                    space,
                    ends[:n_runs],
                    skip,
                    used,
                    out[runs_at + start - query_start :],
                    n_queries,
                )
                if backward >= 0:
                    cell = queries.cells[start] - queries.cells[query_start]
                    target = out[backward + cell * n_lanes + first - lane_start :]
                    _sum_backward(space, queries, start, used, (skip, count), target, n_lanes)


@helper
def _sum_backward(
    space: Workspace,
    queries: Side,
    start: int,
    used: int,
    lane_range: tuple[int, int],
    out: Array,
    step: int,
) -> None:
    """Add each query's distances to out[cell * step + lane], counting cells from the first."""
    strip, weights = space.strip, space.query_norms  # the norms have served
    low, high = np.uint64(lane_range[0]), np.uint64(lane_range[1])
    for slot in range(used):
        weights[slot, 0] = queries.weights[start + slot] if len(queries.weights) else 1.0
    if used == ROWS and queries.cells[start] == queries.cells[start + ROWS - 1]:
        for lane in range(low, high):
            total = strip.dtype.type(0)
            for slot in range(ROWS):
                total += strip[slot, lane] * weights[slot, 0]
            out[lane] += total
        return
    for slot in range(used):
        at = np.uint64((queries.cells[start + slot] - queries.cells[start]) * step)
        weight = weights[slot, 0]
        for lane in range(low, high):
            out[at + lane] += strip[slot, lane] * weight
