"""Squared distances from rows to cluster means that are held as anchor + offset."""

import numpy as np

from fastclust._kernels import tile
from fastclust._kernels.compiling import strict_kernel
from fastclust._kernels.strips import aligned_empty
from fastclust._kernels.tile import ROW_BYTES
from fastclust._types import Array, Buffer

_LANES = ROW_BYTES // 8


def squares_to_means(X: Array, scale: float, anchors: Array, offsets: Array) -> Array:
    """A row for each mean and a column for each row of X."""
    out = np.empty((len(anchors), len(X)))
    panel = aligned_empty((2 * X.shape[1] + 2, _LANES), np.float64)
    _squares_to_means(X, scale, anchors, offsets, panel, out)
    return out


@strict_kernel
def _squares_to_means(
    X: Array, scale: float, anchors: Array, offsets: Array, panel: Buffer, out: Buffer
) -> None:
    n_columns = X.shape[1]
    for start in range(0, len(X), 2 * _LANES):
        count = min(2 * _LANES, len(X) - start)
        for lane in range(2 * _LANES):
            row = np.uint64(start + (lane if lane < count else 0))
            for j in range(n_columns):
                panel[np.uint64(2 * j + lane // _LANES), lane % _LANES] = X[row, j] * scale
        for mean in range(len(anchors)):
            total = tile.filled(tile.load_two_rows(panel, 0, 0), 0.0)
            for j in range(n_columns):
                gap = tile.load_two_rows(panel, 2 * j, 0) - tile.filled(total, anchors[mean, j])
                gap = gap - tile.filled(total, offsets[mean, j])
                total = tile.multiply_add(gap, gap, total)
            tile.store(panel, 2 * n_columns, 0, total)
            for half in range(2):
                target = out[mean, start + half * _LANES : start + count]
                for lane in range(min(_LANES, len(target))):
                    target[lane] = panel[np.uint64(2 * n_columns + half), lane]
