"""Squared Euclidean distances from the six queries of a `strips.Scratch` to one of its panels."""

from typing import Any, NamedTuple

from fastclust._kernels import tile
from fastclust._kernels.compiling import helper
from fastclust._kernels.tile import ROW_BYTES, ROWS

# Up to this many columns, differences cost no more than dot products.
_FEW_COLUMNS = 4
# Sums restart after this many columns, which bounds the rounding error in float32.
_DEPTH = 256


class Panel(NamedTuple):
    """Its first row in the scratch memory, its first lane, and the lane of the first query."""

    top: int
    lane: int
    own_lane: int


@helper
def centred_dots(scratch: Any, top: int) -> Any:
    """Dot products of the centred queries with the centred panel that starts at row `top`."""
    n_columns = len(scratch.origin)
    total = zero = tile.filled(scratch.strip, 0.0)
    for first in range(0, n_columns, _DEPTH):
        part = zero
        for j in range(first, first + _DEPTH if first + _DEPTH < n_columns else n_columns):
            query = tile.repeat_column(scratch.centred_queries, 0, j)
            part = tile.multiply_add(
                query, tile.repeat_row(scratch.centred_panels, top + j, 0), part
            )
        total = total + part
    return total


@helper
def squared_distances(scratch: Any, panel: Panel) -> Any:
    top, lane, own = panel
    n_columns = len(scratch.origin)
    zero = tile.filled(scratch.strip, 0.0)
    if n_columns > _FEW_COLUMNS:
        dots = centred_dots(scratch, top)
        lane_norms = tile.repeat_row(scratch.lane_norms, 0, lane)
        norms = tile.repeat_column(scratch.query_norms, 0, 0) + lane_norms
        squares = tile.multiply_add(dots, tile.filled(zero, -2.0), norms)
        # Rows that are close beside their norms have cancelled: take differences instead.
        margin = tile.filled(zero, 1 / 16 if scratch.strip.itemsize == 4 else 1 / 1024)
        if -ROWS < own - lane < ROW_BYTES // scratch.strip.itemsize:
            squares = tile.off_diagonal(squares, own - lane)
        if not tile.any_below(tile.least_row(squares), lane_norms * margin):
            return squares
    squares = zero
    for first in range(0, n_columns, _DEPTH):
        part = zero
        for j in range(first, first + _DEPTH if first + _DEPTH < n_columns else n_columns):
            query = tile.repeat_column(scratch.queries, 0, j)
            gap = query - tile.repeat_row(scratch.panels, top + j, 0)
            part = tile.multiply_add(gap, gap, part)
        squares = squares + part
    return squares
