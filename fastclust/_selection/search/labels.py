"""Extend clusterings of the sample to every row, in one pass. Stray rows get -1."""

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np

from fastclust import _kernels as kernels
from fastclust._distances.neighbors import nearest
from fastclust._execution import costs
from fastclust._execution.rows import Rows, Work
from fastclust._inputs.labeling import code_type
from fastclust._selection.search.columns import Split
from fastclust._selection.search.sample import Sample
from fastclust._types import Array


def all_labels(
    rows: Rows,
    sample: Sample,
    centres: Mapping[int, Array],
    cells: Array,
    modes: Array | Split | None,
) -> tuple[dict[int, Array], Array | None]:
    """For each k, every row's nearest centre; and its mode: by a split, or by its nearest row."""
    stacked = np.concatenate([*centres.values(), cells])
    edges = np.cumsum([0, *map(len, centres.values()), len(cells)])
    n_rows, n_columns = rows.shape
    out = np.empty((len(centres) + 1, n_rows), code_type(max(centres)))
    n_pairs = len(stacked) + len(sample.points) * isinstance(modes, np.ndarray)
    stored = rows.sparse.nnz / n_rows if rows.is_sparse else n_columns
    row_seconds = costs.NUMPY_ROW(stored) + n_pairs * 4 * costs.TILE_PAIR(stacked.shape[1])
    # A search among the sample's rows has a high fixed cost.
    min_rows = costs.TILE_ROWS * (100 if isinstance(modes, np.ndarray) else 1)
    work = Work(row_seconds, min_rows, 2 * len(stacked))
    function = functools.partial(_label_block, sample, stacked, edges, modes)
    list(rows.map_blocks(function, out.T, work=work))
    by_k = dict(zip(centres, out, strict=False))
    return by_k, None if modes is None else out[-1]


def _label_block(
    sample: Sample,
    centres: Array,
    edges: Array,
    modes: Array | Split | None,
    block: Any,
    out: Array,
) -> None:
    points = sample.projection(block)
    distances = kernels.pair_sums.distances_between(centres, points)
    labels = np.empty((len(edges) - 1, len(points)), np.int32)
    kernels.neighbors.least_in_each(distances, edges, labels)

    if isinstance(modes, Split):
        labels[-1] = modes.labels(sample.projection.centred(block))
        modes = None

    # A row that is near any cell is no stray, and needs a search only for its mode.
    to_cells = distances[edges[-2]]
    searched = np.flatnonzero((to_cells > sample.stray_distance) | (modes is not None))
    if len(searched):
        found = nearest(points[searched], sample.points, 1)
        if modes is not None:
            labels[-1] = modes[found.indices[:, 0]]
        labels[:, searched[found.distances[:, 0] > sample.stray_distance]] = -1
    out[:] = labels.T
