"""The least distance to another cluster, or the greatest within one, for each row of two sets."""

import numpy as np

from fastclust._kernels import tile
from fastclust._kernels.compiling import kernel
from fastclust._kernels.strips import (
    MAX_LANES,
    NO_LANE,
    Side,
    Workspace,
    fill_strip,
    pack_lanes,
    workspace,
)
from fastclust._kernels.tile import ROW_BYTES, ROWS
from fastclust._types import Array, Buffer

_WIDTH = ROW_BYTES // 8


def least_values(lanes: Side, queries: Side, within: bool) -> Array:
    """For each lane, then each query: the least distance to another cell, or infinity.

    If `within`, the least negated distance in its own cell. Rows are float64. A distance is first
    raised to the weights of its two rows.
    """
    out = np.full(len(lanes.rows) + len(queries.rows), np.inf)
    by_lane, by_query = np.empty((ROWS + 1, MAX_LANES)), np.empty((ROWS, _WIDTH))
    _least_values(lanes, queries, within, workspace(lanes), by_lane, by_query, out)
    return out


@kernel
def _least_values(
    lanes: Side,
    queries: Side,
    within: bool,
    space: Workspace,
    by_lane: Buffer,
    by_query: Buffer,
    out: Buffer,
) -> None:
    n_lanes, n_queries = len(lanes.rows), len(queries.rows)
    zero, never = tile.filled(by_lane, 0.0), tile.filled(by_lane, np.inf)
    for first in range(0, n_lanes, MAX_LANES):
        count = min(MAX_LANES, n_lanes - first)
        pack_lanes(lanes, first, first + count, space)
        for lane in range(MAX_LANES):
            by_lane[ROWS, lane] = lanes.cells[first + min(lane, count - 1)]
        for lane in range(0, count, _WIDTH):
            tile.store(by_lane, 0, lane, never)
        for start in range(0, n_queries, ROWS):
            fill_strip(queries, start, n_queries, (np.int64(0), count, NO_LANE), None, space)
            for slot in range(ROWS):
                query = min(start + slot, n_queries - 1)
                by_query[slot, 0], by_query[slot, 1] = queries.cells[query], queries.weights[query]
            least = never
            for lane in range(0, count, _WIDTH):
                floors = tile.repeat_row(space.lane_weights, 0, lane)
                floors = tile.larger(floors, tile.repeat_column(by_query, 0, 1))
                values = tile.larger(tile.load(space.strip, 0, lane), floors)
                cells = tile.repeat_row(by_lane, ROWS, lane)
                apart = tile.differs(cells, tile.repeat_column(by_query, 0, 0))
                if within:
                    values = tile.where_below(zero, apart, never, zero - values)
                else:
                    values = tile.where_below(zero, apart, values, never)
                least = tile.smaller(least, values)
                tile.store(by_lane, 0, lane, tile.smaller(tile.load(by_lane, 0, lane), values))
            tile.store(by_query, 0, 0, least)
            for slot in range(min(ROWS, n_queries - start)):
                best = out[n_lanes + start + slot]
                for lane in range(_WIDTH):
                    best = min(best, by_query[slot, lane])
                out[n_lanes + start + slot] = best
        for slot in range(ROWS):
            for lane in range(count):
                out[first + lane] = min(out[first + lane], by_lane[slot, lane])
