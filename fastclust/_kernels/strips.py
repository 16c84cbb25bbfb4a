"""Distances from six query rows to a few hundred packed rows: the core of every pairwise kernel.

`pack_lanes` transposes rows so that each lies in one vector lane. `fill_strip` then leaves their
distances to six queries in `Workspace.strip`, for the caller to sum or search.
"""

from typing import Any, NamedTuple

import numpy as np

from fastclust._kernels import tile
from fastclust._kernels.compiling import helper, kernel
from fastclust._kernels.tile import ROW_BYTES, ROWS
from fastclust._types import Array, Buffer

MAX_LANES = 512
NO_LANE: Any = np.int64(-ROWS)  # not a literal, for which helpers would compile again
# Up to this many columns, differences cost no more than dot products.
_FEW_COLUMNS = 4
# Sums restart after this many columns, which bounds the rounding error in float32.
_DEPTH = 256
# A panel is filled this many columns at a time, which stay in the first cache.
_PACKED_COLUMNS = 64
_NO_WEIGHTS = np.empty(0)
_NO_CELLS = np.empty(0, np.int32)

SQUARED, MANHATTAN, CHEBYSHEV, MINKOWSKI, HAMMING, JACCARD = range(6)


class Metric(NamedTuple):
    """A metric other than Euclidean, which is None so that it compiles alone."""

    kind: int
    exponent: float = 1.0


class Side(NamedTuple):
    """The rows X[rows] * scale. Cells never decrease; empty weights are all 1."""

    X: Array
    rows: Array
    scale: Any
    cells: Array
    weights: Array

    @property
    def dtype(self) -> Any:
        return self.X.dtype


def side(
    X: Array, rows: Array, scale: float, cells: Array | None = None, weights: Array | None = None
) -> Side:
    """Build a Side with the one set of types that the kernels are compiled for."""
    frozen = X.view()
    frozen.flags.writeable = False
    return Side(
        frozen,
        rows.astype(np.int64, copy=False),
        X.dtype.type(scale),
        _NO_CELLS if cells is None else cells.astype(np.int32, copy=False),
        _NO_WEIGHTS if weights is None else weights,
    )


class Workspace(NamedTuple):
    """Scratch memory for one thread. A panel is one tile wide and one row of X deep."""

    panels: Array
    centred_panels: Array
    lane_norms: Array
    lane_weights: Array
    origin: Array
    queries: Array
    centred_queries: Array
    query_norms: Array
    strip: Array


def aligned_empty(shape: tuple[int, int], dtype: Any) -> Array:
    """Allocate on a cache-line boundary, so that no vector load straddles two."""
    size = shape[0] * shape[1]
    memory = np.empty(size + 16, dtype)
    start = -memory.__array_interface__["data"][0] % 64 // memory.itemsize
    return memory[start : start + size].reshape(shape)


def workspace(lanes: Side) -> Workspace:
    """Allocate scratch memory for the rows of `lanes`, MAX_LANES at a time."""
    dtype, n_columns = lanes.dtype, lanes.X.shape[1]
    width = ROW_BYTES // dtype.itemsize
    n_panels = -(-min(len(lanes.rows), MAX_LANES) // width)
    depth = n_panels * n_columns
    panels = aligned_empty((2 * depth, width), dtype)
    # A spare panel of zeros lets a masked load run past the last lane.
    by_lane = aligned_empty((ROWS + 2, (n_panels + 1) * width), dtype)
    by_lane.fill(0)
    by_column = np.empty((2 * ROWS + 1, n_columns), dtype)
    return Workspace(
        panels[:depth],
        panels[depth:],
        by_lane[-1:],
        by_lane[-2:-1],
        by_column[-1],
        by_column[:ROWS],
        by_column[ROWS:-1],
        np.empty((ROWS, 1), dtype),
        by_lane[:ROWS],
    )


@helper
def _centre(x: Array, scale: float, space: Workspace, slot: int) -> float:
    """Put a row into a query slot, as it is and centred; return its centred squared norm."""
    norm = 0.0
    for j in range(len(x)):
        value = x[j] * scale
        offset = value - space.origin[j]
        space.queries[slot, j] = value
        space.centred_queries[slot, j] = offset
        norm += np.float64(offset) * offset
    return norm


@helper
def pack_lanes(lanes: Side, start: int, stop: int, space: Workspace) -> None:
    """Pack up to MAX_LANES rows, as they are and centred on their mean."""
    X, share = lanes.X, lanes.X.dtype.type(1 / (stop - start))
    for j in range(X.shape[1]):
        space.origin[j] = 0
    for position in range(start, stop):
        row = lanes.rows[position]
        for j in range(X.shape[1]):
            space.origin[j] += X[row, j] * lanes.scale * share
    pack_about_origin(lanes, start, stop, space)


@helper
def pack_about_origin(lanes: Side, start: int, stop: int, space: Workspace) -> None:
    """Pack rows, as they are and centred on `space.origin`. The last one pads its panel."""
    X, panels = lanes.X, space.panels
    n_columns, width = X.shape[1], ROW_BYTES // X.itemsize
    for panel in range((stop - start + width - 1) // width):
        top, norms = panel * n_columns, tile.filled(tile.load_one_row(panels, 0, 0), 0.0)
        for first in range(0, n_columns, _PACKED_COLUMNS):
            last = first + _PACKED_COLUMNS if first + _PACKED_COLUMNS < n_columns else n_columns
            for lane in range(width):
                position = start + panel * width + lane
                position = position if position < stop else stop - 1
                weight = lanes.weights[position] if len(lanes.weights) else 1.0
                space.lane_weights[0, panel * width + lane], row = weight, lanes.rows[position]
                for j in range(np.uint64(first), np.uint64(last)):
                    panels[np.uint64(top) + j, lane] = X[row, j] * lanes.scale
            part = tile.filled(norms, 0.0)
            for j in range(first, last):
                offsets = tile.load_one_row(panels, top + j, 0) - tile.filled(part, space.origin[j])
                tile.store(space.centred_panels, top + j, 0, offsets)
                part = tile.multiply_add(offsets, offsets, part)
            norms = norms + part
        tile.store(space.lane_norms, 0, panel * width, norms)


@helper
def load_queries(queries: Side, start: int, stop: int, space: Workspace) -> None:
    """Take six queries; the last one before `stop` repeats."""
    for slot in range(ROWS):
        row = queries.rows[start + slot if start + slot < stop else stop - 1]
        space.query_norms[slot, 0] = _centre(queries.X[row], queries.scale, space, slot)


@helper
def centred_dots(space: Workspace, top: int) -> Any:
    """Dot products of the centred queries with the centred panel that starts at row `top`."""
    n_columns = len(space.origin)
    total = zero = tile.filled(space.strip, 0.0)
    for first in range(0, n_columns, _DEPTH):
        part = zero
        for j in range(first, first + _DEPTH if first + _DEPTH < n_columns else n_columns):
            query = tile.repeat_column(space.centred_queries, 0, j)
            part = tile.multiply_add(query, tile.repeat_row(space.centred_panels, top + j, 0), part)
        total = total + part
    return total


@helper
def _squares(space: Workspace, top: int, lane: int, own: int) -> Any:
    n_columns = len(space.origin)
    zero = tile.filled(space.strip, 0.0)
    if n_columns > _FEW_COLUMNS:
        dots = centred_dots(space, top)
        lane_norms = tile.repeat_row(space.lane_norms, 0, lane)
        norms = tile.repeat_column(space.query_norms, 0, 0) + lane_norms
        squares = tile.multiply_add(dots, tile.filled(zero, -2.0), norms)
        # Rows that are close beside their norms have cancelled: take differences instead.
        margin = tile.filled(zero, 1 / 16 if space.strip.itemsize == 4 else 1 / 1024)
        if -ROWS < own - lane < ROW_BYTES // space.strip.itemsize:
            squares = tile.off_diagonal(squares, own - lane)
        if not tile.any_below(tile.least_row(squares), lane_norms * margin):
            return squares
    squares = zero
    for first in range(0, n_columns, _DEPTH):
        part = zero
        for j in range(first, first + _DEPTH if first + _DEPTH < n_columns else n_columns):
            gap = tile.repeat_column(space.queries, 0, j) - tile.repeat_row(
                space.panels, top + j, 0
            )
            part = tile.multiply_add(gap, gap, part)
        squares = squares + part
    return squares


@helper
def _gaps(space: Workspace, top: int, j: int) -> Any:
    query = tile.repeat_column(space.queries, 0, j)
    return tile.absolute(query - tile.repeat_row(space.panels, top + j, 0))


@helper
def _raised(base: Any, exponent: float) -> Any:
    if exponent > 32 or exponent != int(exponent):
        return tile.power(base, tile.filled(base, exponent))
    result = base
    for _ in range(int(exponent) - 1):
        result = result * base
    return result


@helper
def _other_metric(space: Workspace, top: int, metric: Metric) -> Any:
    n_columns = len(space.origin)
    total = zero = tile.filled(space.strip, 0.0)
    if metric.kind == HAMMING:
        for j in range(n_columns):
            query = tile.repeat_column(space.queries, 0, j)
            total = total + tile.differs(query, tile.repeat_row(space.panels, top + j, 0))
        return total
    if metric.kind == MANHATTAN:
        for j in range(n_columns):
            total = total + _gaps(space, top, j)
        return total
    tiny = tile.filled(zero, 1e-300)
    if metric.kind == JACCARD:
        union = zero
        for j in range(n_columns):
            total = total + _gaps(space, top, j)
        for j in range(n_columns):
            query = tile.repeat_column(space.queries, 0, j)
            union = union + tile.larger(query, tile.repeat_row(space.panels, top + j, 0))
        return total / tile.larger(union, tiny)
    widest = zero
    for j in range(n_columns):
        widest = tile.larger(widest, _gaps(space, top, j))
    if metric.kind == CHEBYSHEV:
        return widest
    # In units of the widest gap, no exponent can overflow.
    unit = tile.filled(zero, 1.0) / tile.larger(widest, tiny)
    for j in range(n_columns):
        total = total + _raised(_gaps(space, top, j) * unit, metric.exponent)
    mean = total * tile.filled(zero, 1 / n_columns)  # a constant factor, which scores ignore
    return widest * tile.power(mean, tile.filled(zero, 1 / metric.exponent))


@helper
def fill_strip(
    queries: Side,
    start: int,
    stop: int,
    lanes: tuple[Any, Any, Any],
    metric: Metric | None,
    space: Workspace,
) -> None:
    """Measure from six queries, the last before `stop` repeating, to packed lanes.

    `lanes` is a start, a stop, and the lane that holds the first query itself, or else NO_LANE.
    The distance from a row to itself is then left undefined.
    """
    X = queries.X
    width = ROW_BYTES // X.itemsize
    load_queries(queries, start, stop, space)
    for panel in range(lanes[0] // width, (lanes[1] + width - 1) // width):
        if metric is None:
            distances = tile.root(_squares(space, panel * X.shape[1], panel * width, lanes[2]))
        elif metric.kind == SQUARED:
            distances = _squares(space, panel * X.shape[1], panel * width, lanes[2])
        else:
            distances = _other_metric(space, panel * X.shape[1], metric)
        tile.store(space.strip, 0, panel * width, distances)


@kernel
def _fill_matrix(lanes: Side, queries: Side, space: Workspace, out: Buffer) -> None:
    n_queries, n_lanes = out.shape
    for first in range(0, n_lanes, MAX_LANES):
        count = min(MAX_LANES, n_lanes - first)
        pack_lanes(lanes, first, first + count, space)
        for start in range(0, n_queries, ROWS):
            fill_strip(queries, start, n_queries, (np.int64(0), count, NO_LANE), None, space)
            for slot in range(min(ROWS, n_queries - start)):
                target = out[start + slot, first:]
                for lane in range(count):
                    target[lane] = space.strip[slot, lane]


def distance_matrix(queries: Side, lanes: Side) -> Array:
    """Euclidean distances, with a row for each query."""
    out = np.empty((len(queries.rows), len(lanes.rows)), queries.dtype)
    _fill_matrix(lanes, queries, workspace(lanes), out)
    return out
