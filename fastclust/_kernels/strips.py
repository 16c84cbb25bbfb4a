"""Distances from six query rows to a few hundred packed rows: the core of every pairwise kernel.

`pack_lanes` transposes rows so that each lies in one vector lane. `fill_strip` then leaves their
distances to six queries in `Scratch.strip`, for the caller to sum or search.
"""

from typing import Any, NamedTuple

import numpy as np

from fastclust._kernels import formulas, tile
from fastclust._kernels.compiling import helper
from fastclust._kernels.formulas import Formula
from fastclust._kernels.squares import Panel, squared_distances
from fastclust._kernels.tile import ROW_BYTES, ROWS
from fastclust._kernels.weights import weight_at
from fastclust._types import Array
from fastclust._weights import UNWEIGHTED, Weights

MAX_LANES = 512
# Fewer would not repay the loading of the queries.
_FEWEST_LANES = 32
_CACHED_BYTES = 2**22
NO_LANE: Any = np.int64(-ROWS)  # not a literal, for which helpers would compile again
# A panel is filled this many columns at a time, which stay in the first cache.
_PACKED_COLUMNS = 64
_NO_CLUSTERS = np.empty(0, np.int32)


class ScaledRows(NamedTuple):
    """The rows X[rows] * scale. Where they have clusters, they are sorted by them."""

    X: Array
    rows: Array
    scale: Any
    clusters: Array
    weights: Array

    @property
    def dtype(self) -> Any:
        return self.X.dtype


def scaled_rows(
    X: Array,
    rows: Array,
    scale: float,
    clusters: Array = _NO_CLUSTERS,
    weights: Weights = UNWEIGHTED,
) -> ScaledRows:
    """Build ScaledRows with the one set of types that the kernels are compiled for."""
    frozen = X.view()
    frozen.flags.writeable = False
    return ScaledRows(
        frozen,
        rows.astype(np.int64, copy=False),
        X.dtype.type(scale),
        clusters.astype(np.int32, copy=False),
        weights.values,
    )


class Scratch(NamedTuple):
    """Working memory for one thread. A panel is one tile wide and one row of X deep."""

    panels: Array
    centred_panels: Array
    lane_norms: Array
    lane_weights: Array
    origin: Array
    queries: Array
    centred_queries: Array
    query_norms: Array
    query_weights: Array
    strip: Array


def aligned_empty(shape: tuple[int, int], dtype: Any) -> Array:
    """Allocate on a cache-line boundary, so that no vector load straddles two."""
    size = shape[0] * shape[1]
    memory = np.empty(size + 16, dtype)
    start = -memory.__array_interface__["data"][0] % 64 // memory.itemsize
    return memory[start : start + size].reshape(shape)


def cached_lanes(lanes: ScaledRows) -> int:
    """How many of these rows to pack at once, for every strip to find them in the cache."""
    fitting = _CACHED_BYTES // (lanes.X.shape[1] * lanes.dtype.itemsize)
    return min(max(fitting // _FEWEST_LANES, 1) * _FEWEST_LANES, MAX_LANES)


def scratch_for(lanes: ScaledRows, most: int = MAX_LANES) -> Scratch:
    """Allocate scratch memory for the rows of `lanes`, `most` at a time."""
    dtype, n_columns = lanes.dtype, lanes.X.shape[1]
    width = ROW_BYTES // dtype.itemsize
    n_panels = max(1, -(-min(len(lanes.rows), most) // width))
    depth = n_panels * n_columns
    panels = aligned_empty((2 * depth, width), dtype)
    # A spare panel of zeros lets a masked load run past the last lane.
    by_lane = aligned_empty((ROWS + 2, (n_panels + 1) * width), dtype)
    by_lane.fill(0)
    by_column = np.empty((2 * ROWS + 1, n_columns), dtype)
    by_query = np.empty((2, ROWS, 1), dtype)
    return Scratch(
        panels=panels[:depth],
        centred_panels=panels[depth:],
        lane_norms=by_lane[-1:],
        lane_weights=by_lane[-2:-1],
        origin=by_column[-1],
        queries=by_column[:ROWS],
        centred_queries=by_column[ROWS:-1],
        query_norms=by_query[0],
        query_weights=by_query[1],
        strip=by_lane[:ROWS],
    )


@helper
def lane_capacity(scratch: Scratch) -> int:
    return scratch.strip.shape[1] - scratch.panels.shape[1]


@helper
def _centre(x: Array, scale: float, scratch: Scratch, slot: int) -> float:
    """Put a row into a query slot, as it is and centred; return its centred squared norm."""
    norm = 0.0
    for j in range(len(x)):
        value = x[j] * scale
        offset = value - scratch.origin[j]
        scratch.queries[slot, j] = value
        scratch.centred_queries[slot, j] = offset
        norm += np.float64(offset) * offset
    return norm


@helper
def pack_lanes(lanes: ScaledRows, start: int, stop: int, scratch: Scratch) -> None:
    """Pack up to MAX_LANES rows, as they are and centred on their mean."""
    X = lanes.X
    share = X.dtype.type(1 / (stop - start))
    for j in range(X.shape[1]):
        scratch.origin[j] = 0
    for position in range(start, stop):
        row = lanes.rows[position]
        for j in range(X.shape[1]):
            scratch.origin[j] += X[row, j] * lanes.scale * share
    pack_about_origin(lanes, start, stop, scratch)


@helper
def pack_about_origin(lanes: ScaledRows, start: int, stop: int, scratch: Scratch) -> None:
    """Pack rows, as they are and centred on `scratch.origin`. The last one pads its panel."""
    X, panels = lanes.X, scratch.panels
    n_columns, width = X.shape[1], ROW_BYTES // X.itemsize
    for panel in range((stop - start + width - 1) // width):
        top = panel * n_columns
        norms = tile.filled(tile.load_one_row(panels, 0, 0), 0.0)
        for first in range(0, n_columns, _PACKED_COLUMNS):
            last = first + _PACKED_COLUMNS if first + _PACKED_COLUMNS < n_columns else n_columns
            for lane in range(width):
                position = start + panel * width + lane
                position = position if position < stop else stop - 1
                scratch.lane_weights[0, panel * width + lane] = weight_at(lanes.weights, position)
                row = lanes.rows[position]
                for j in range(np.uint64(first), np.uint64(last)):
                    panels[np.uint64(top) + j, lane] = X[row, j] * lanes.scale
            part = tile.filled(norms, 0.0)
            for j in range(first, last):
                offsets = tile.load_one_row(panels, top + j, 0) - tile.filled(
                    part, scratch.origin[j]
                )
                tile.store(scratch.centred_panels, top + j, 0, offsets)
                part = tile.multiply_add(offsets, offsets, part)
            norms = norms + part
        tile.store(scratch.lane_norms, 0, panel * width, norms)


@helper
def load_queries(queries: ScaledRows, start: int, stop: int, scratch: Scratch) -> None:
    """Take six queries; the last one before `stop` repeats."""
    for slot in range(ROWS):
        row = queries.rows[start + slot if start + slot < stop else stop - 1]
        scratch.query_norms[slot, 0] = _centre(queries.X[row], queries.scale, scratch, slot)


@helper
def fill_strip(
    queries: ScaledRows,
    start: int,
    stop: int,
    lanes: tuple[Any, Any, Any],
    formula: Formula | None,
    scratch: Scratch,
) -> None:
    """Measure from six queries, the last before `stop` repeating, to packed lanes.

    `lanes` is a start, a stop, and the lane that holds the first query itself, or else NO_LANE.
    The distance from a row to itself is then left undefined.
    """
    X = queries.X
    width = ROW_BYTES // X.itemsize
    load_queries(queries, start, stop, scratch)
    first_lane, stop_lane, own_lane = lanes
    for panel in range(first_lane // width, (stop_lane + width - 1) // width):
        place = Panel(panel * X.shape[1], panel * width, own_lane)
        if formula is None:
            distances = tile.root(squared_distances(scratch, place))
        else:
            distances = formulas.distances(formula, scratch, place)
        tile.store(scratch.strip, 0, place.lane, distances)
