"""Distances between rectangles of rows: summed, in both directions at once, or as a matrix.

One kernel does both, since most of the time to compile it goes to what they share.
"""

import numpy as np

from fastclust._kernels import tile
from fastclust._kernels.compiling import helper, kernel
from fastclust._kernels.formulas import Formula
from fastclust._kernels.strips import (
    MAX_LANES,
    NO_LANE,
    ScaledRows,
    Scratch,
    cached_lanes,
    fill_strip,
    lane_capacity,
    pack_lanes,
    scaled_rows,
    scratch_for,
)
from fastclust._kernels.tile import ROW_BYTES, ROWS
from fastclust._kernels.weights import weight_at
from fastclust._types import Array, Buffer

# What a rectangle sums: for its queries; for its lanes too; or, where its lanes and queries are
# the same rows, for those rows with each pair measured once. Or it keeps every distance.
ONE_WAY, BOTH_WAYS, TRIANGLE, MATRIX = range(4)

# The queries' sums, a row for each cluster of the lanes, start at out[query_sums_at]. The lanes'
# sums, a row for each cluster of the queries, start at out[lane_sums_at].
RECTANGLE = np.dtype(
    [
        ("mode", np.int64),
        ("lane_start", np.int64),
        ("lane_stop", np.int64),
        ("query_start", np.int64),
        ("query_stop", np.int64),
        ("query_sums_at", np.int64),
        ("lane_sums_at", np.int64),
    ]
)


def rectangles(count: int, **fields: Array | int) -> Array:
    """An array of RECTANGLE. Fields that are not given are 0."""
    made = np.zeros(count, RECTANGLE)
    for name, values in fields.items():
        made[name] = values
    return made


def sum_rectangles(
    lanes: ScaledRows, queries: ScaledRows, wanted: Array, formula: Formula | None, size: int
) -> Array:
    """Sum the distances in each wanted rectangle into one flat array of `size` numbers."""
    out = np.zeros(size)
    _measure(lanes, queries, wanted, formula, out, np.empty((0, 0), lanes.dtype))
    return out


def distances_between(queries: Array, targets: Array, scale: float = 1.0) -> Array:
    """Euclidean distances between all the rows of two arrays."""
    asking = scaled_rows(queries, np.arange(len(queries)), scale)
    return distance_matrix(asking, scaled_rows(targets, np.arange(len(targets)), scale))


def distance_matrix(
    queries: ScaledRows, lanes: ScaledRows, formula: Formula | None = None
) -> Array:
    """Distances with a row for each query."""
    out = np.empty((len(queries.rows), len(lanes.rows)), queries.dtype)
    whole = np.array([(MATRIX, 0, out.shape[1], 0, out.shape[0], 0, 0)], RECTANGLE)
    _measure(lanes, queries, whole, formula, np.empty(0), out)
    return out


def _measure(
    lanes: ScaledRows, queries: ScaledRows, wanted: Array, formula: Formula | None, *out: Array
) -> None:
    scratch = scratch_for(lanes, cached_lanes(lanes))
    cluster_ends = np.empty(MAX_LANES + 1, np.int64)
    _measure_rectangles(lanes, queries, wanted, formula, scratch, cluster_ends, *out)


@kernel
def _measure_rectangles(
    lanes: ScaledRows,
    queries: ScaledRows,
    wanted: Array,
    formula: Formula | None,
    scratch: Scratch,
    cluster_ends: Buffer,
    out: Buffer,
    matrix: Buffer,
) -> None:
    width = ROW_BYTES // scratch.strip.itemsize
    n_packed = lane_capacity(scratch)
    for index in range(len(wanted)):
        rectangle = wanted[index]
        lane_start, lane_stop = rectangle.lane_start, rectangle.lane_stop
        query_start, query_stop = rectangle.query_start, rectangle.query_stop
        n_lanes, n_queries = lane_stop - lane_start, query_stop - query_start
        is_triangle = rectangle.mode == TRIANGLE
        lane_sums_at = rectangle.query_sums_at if is_triangle else rectangle.lane_sums_at

        for first in range(lane_start, lane_stop, n_packed):
            count = n_packed if first + n_packed < lane_stop else lane_stop - first
            pack_lanes(lanes, first, first + count, scratch)
            n_clusters = clusters_done = 0
            if rectangle.mode != MATRIX:
                for lane in range(count):
                    n_clusters = lanes.clusters[first + lane] - lanes.clusters[first] + 1
                    cluster_ends[n_clusters - 1] = lane + 1
                clusters_done = lanes.clusters[first] - lanes.clusters[lane_start]
            ends = cluster_ends[:n_clusters]
            lanes_done = first - lane_start
            stop = query_start + lanes_done + count if is_triangle else query_stop

            for start in range(query_start, stop, ROWS):
                used = ROWS if start + ROWS < stop else stop - start
                queries_done = start - query_start
                # In a triangle, a query's own lane and those before it do not count.
                own_lane = queries_done - lanes_done if is_triangle else NO_LANE
                skip = own_lane // width * width if own_lane > 0 else 0
                fill_strip(queries, start, stop, (skip, count, own_lane), formula, scratch)
                if rectangle.mode == MATRIX:
                    for slot in range(used):
                        for lane in range(np.uint64(count)):
                            matrix[start + slot, np.uint64(first) + lane] = scratch.strip[
                                slot, lane
                            ]
                    continue
                for slot in range(used):
                    for lane in range(skip, own_lane + slot + 1):
                        scratch.strip[slot, lane] = 0

                at = rectangle.query_sums_at + clusters_done * n_queries + queries_done
                _sum_for_queries(scratch, ends, skip, used, out[at:], n_queries)
                if rectangle.mode != ONE_WAY:
                    cluster = queries.clusters[start] - queries.clusters[query_start]
                    at = lane_sums_at + cluster * n_lanes + lanes_done
                    _sum_for_lanes(scratch, queries, start, used, (skip, count), out[at:], n_lanes)


@helper
def _sum_for_queries(
    scratch: Scratch, ends: Array, skip: int, used: int, out: Array, step: int
) -> None:
    """Add the lanes of each cluster, which ends at ends[c], to out[c * step + query]."""
    width = ROW_BYTES // scratch.strip.itemsize
    start = skip
    for cluster in range(len(ends)):
        stop = ends[cluster]
        if stop <= start:
            continue
        total = tile.filled(scratch.strip, 0.0)
        while start + width < stop:
            weights = tile.repeat_row(scratch.lane_weights, 0, start)
            total = tile.multiply_add(tile.load(scratch.strip, 0, start), weights, total)
            start += width
        weights = tile.first_lanes(tile.repeat_row(scratch.lane_weights, 0, start), stop - start)
        total = tile.multiply_add(tile.load(scratch.strip, 0, start), weights, total)
        sums = tile.row_sums(total)
        for slot in range(ROWS):
            if slot < used:
                out[np.uint64(cluster * step + slot)] += sums[slot]
        start = stop


@helper
def _sum_for_lanes(
    scratch: Scratch,
    queries: ScaledRows,
    start: int,
    used: int,
    lane_range: tuple[int, int],
    out: Array,
    step: int,
) -> None:
    """Add each query's distances to out[c * step + lane], counting clusters from the first."""
    strip, weights = scratch.strip, scratch.query_weights
    low, high = np.uint64(lane_range[0]), np.uint64(lane_range[1])
    for slot in range(used):
        weights[slot, 0] = weight_at(queries.weights, start + slot)
    if used == ROWS and queries.clusters[start] == queries.clusters[start + ROWS - 1]:
        for lane in range(low, high):
            total = strip.dtype.type(0)
            for slot in range(ROWS):
                total += strip[slot, lane] * weights[slot, 0]
            out[lane] += total
        return
    for slot in range(used):
        at = np.uint64((queries.clusters[start + slot] - queries.clusters[start]) * step)
        weight = weights[slot, 0]
        for lane in range(low, high):
            out[at + lane] += strip[slot, lane] * weight
