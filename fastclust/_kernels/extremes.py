"""The least distance to another cluster, or the greatest within one, for each row of two sets."""

from typing import NamedTuple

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

_WIDTH = ROW_BYTES // 8


class _Search(NamedTuple):
    """Scratch memory. Clusters are floats here, so that tiles can compare them."""

    lane_clusters: Array
    lane_floors: Array
    lane_least: Array
    query_clusters: Array
    query_floors: Array
    query_least: Array


def least_values(
    lanes: ScaledRows, queries: ScaledRows, floors: Array, within: bool
) -> tuple[Array, Array]:
    """For the lanes, and for the queries: the least distance to another cluster, or infinity.

    If `within`, the least negated distance in its own cluster. Rows are float64. A distance is
    first raised to the floors of its two rows; `floors` has one for each row of X.
    """
    for_lanes = np.full(len(lanes.rows), np.inf)
    for_queries = np.full(len(queries.rows), np.inf)
    search = _Search(
        lane_clusters=np.empty((1, MAX_LANES)),
        lane_floors=np.empty((1, MAX_LANES)),
        lane_least=np.empty((ROWS, MAX_LANES)),
        query_clusters=np.empty((ROWS, 1)),
        query_floors=np.empty((ROWS, 1)),
        query_least=np.empty((ROWS, _WIDTH)),
    )
    scratch = scratch_for(lanes)
    _least_values(lanes, queries, floors, within, scratch, search, for_lanes, for_queries)
    return for_lanes, for_queries


@kernel
def _least_values(
    lanes: ScaledRows,
    queries: ScaledRows,
    floors: Array,
    within: bool,
    scratch: Scratch,
    search: _Search,
    for_lanes: Buffer,
    for_queries: Buffer,
) -> None:
    n_lanes, n_queries = len(lanes.rows), len(queries.rows)
    for first in range(0, n_lanes, MAX_LANES):
        count = min(MAX_LANES, n_lanes - first)
        pack_lanes(lanes, first, first + count, scratch)
        for lane in range(MAX_LANES):
            position = first + min(lane, count - 1)
            search.lane_clusters[0, lane] = lanes.clusters[position]
            search.lane_floors[0, lane] = floors[lanes.rows[position]]
        for lane in range(0, count, _WIDTH):
            tile.store(search.lane_least, 0, lane, tile.filled(scratch.strip, np.inf))

        for start in range(0, n_queries, ROWS):
            fill_strip(queries, start, n_queries, (np.int64(0), count, NO_LANE), None, scratch)
            for slot in range(ROWS):
                position = min(start + slot, n_queries - 1)
                search.query_clusters[slot, 0] = queries.clusters[position]
                search.query_floors[slot, 0] = floors[queries.rows[position]]
            _search_strip(scratch.strip, count, within, search)
            for slot in range(min(ROWS, n_queries - start)):
                best = for_queries[start + slot]
                for lane in range(_WIDTH):
                    best = min(best, search.query_least[slot, lane])
                for_queries[start + slot] = best

        for slot in range(ROWS):
            for lane in range(count):
                least = search.lane_least[slot, lane]
                for_lanes[first + lane] = min(for_lanes[first + lane], least)


@helper
def _search_strip(strip: Array, count: int, within: bool, search: _Search) -> None:
    zero = tile.filled(strip, 0.0)
    least = never = tile.filled(strip, np.inf)
    for lane in range(0, count, _WIDTH):
        floors = tile.repeat_row(search.lane_floors, 0, lane)
        floors = tile.larger(floors, tile.repeat_column(search.query_floors, 0, 0))
        values = tile.larger(tile.load(strip, 0, lane), floors)
        clusters = tile.repeat_row(search.lane_clusters, 0, lane)
        apart = tile.differs(clusters, tile.repeat_column(search.query_clusters, 0, 0))
        if within:
            values = tile.where_below(zero, apart, never, zero - values)
        else:
            values = tile.where_below(zero, apart, values, never)
        least = tile.smaller(least, values)
        earlier = tile.load(search.lane_least, 0, lane)
        tile.store(search.lane_least, 0, lane, tile.smaller(earlier, values))
    tile.store(search.query_least, 0, 0, least)
