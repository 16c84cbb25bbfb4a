"""Summed absolute differences along one sorted column."""

import numpy as np

from fastclust._kernels import tile
from fastclust._kernels.compiling import helper, kernel
from fastclust._kernels.tile import ROW_BYTES
from fastclust._kernels.weights import weight_at
from fastclust._types import Array, Buffer

CLUSTERS_PER_WALK = ROW_BYTES // 8
# Row c marks cluster c; the last row marks none.
_MARKS = np.eye(CLUSTERS_PER_WALK + 1, CLUSTERS_PER_WALK)


@helper
def _walk_one_way(
    order: Array,
    values: Array,
    codes: Array,
    weights: Array,
    factor: float,
    first: int,
    step: int,
    out: Array,
) -> None:
    """Add each row's distance to the rows already passed. No term is negative, so none cancels."""
    passed = total = tile.load_one_row(_MARKS, CLUSTERS_PER_WALK, 0)
    position = 0 if step > 0 else len(order) - 1
    previous = values[position]
    for _ in range(len(order)):
        at = np.uint64(position)
        row = order[at]
        lane = codes[at] - first
        total = tile.multiply_add(passed, tile.filled(total, abs(values[at] - previous)), total)
        tile.store(out, row, 0, tile.load_one_row(out, row, 0) + total)
        mark = tile.load_one_row(
            _MARKS, lane if np.uint64(lane) < CLUSTERS_PER_WALK else CLUSTERS_PER_WALK, 0
        )
        weight = weight_at(weights, at) * factor
        passed = tile.multiply_add(mark, tile.filled(total, weight), passed)
        previous = values[at]
        position += step


@kernel
def walk(
    order: Array,
    values: Array,
    codes: Array,
    weights: Array,
    factor: float,
    first: int,
    out: Buffer,
) -> None:
    """Add to out[row, c] the distances to cluster first + c, times a factor. The rest is sorted."""
    for step in (1, -1):
        _walk_one_way(order, values, codes, weights, factor, first, step, out)
