"""Squared distances summed over a cluster: size * (distance to its mean)^2 + its scatter."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from fastclust._execution.rows import SparseRows
from fastclust._geometry.moments import moments_of, scaled_moments
from fastclust._geometry.silhouette.spaces import Space
from fastclust._geometry.silhouette.widths import Members, Tally, Widths
from fastclust._inputs.labeling import Labeling
from fastclust._types import Array

# Unit rows whose squared distance is below this are parallel but for rounding.
PARALLEL = 2.0**-96


class _Clusters(NamedTuple):
    squares: Callable[[Any], Array]
    sizes: Array
    scatter: Array
    floor: float


def _row_seconds(space: Space, n_clusters: int) -> float:
    rows = space.rows
    if isinstance(rows, SparseRows):
        return float(1e-8 + n_clusters * (3e-9 + 1e-9 * rows.array.nnz / rows.shape[0]))
    return 1e-8 + 5e-10 * rows.shape[1] + n_clusters * (1.5e-9 + 6e-11 * rows.shape[1])


def seconds(space: Space, labeling: Labeling) -> float:
    return len(labeling.codes) * _row_seconds(space, labeling.n_clusters)


def widths(space: Space, labelings: Sequence[Labeling], keep: bool) -> list[Widths]:
    if isinstance(space.rows, SparseRows):
        all_moments = moments_of(space.rows, labelings)
    else:
        all_moments = scaled_moments(space.rows, labelings, space.scale)
    zero_rows = np.empty(0, np.bool_) if space.zero_rows is None else space.zero_rows
    clusters = []
    for moments in all_moments:
        labeling, unit = moments.labeling, moments.scale**2 if len(zero_rows) else 0.0
        # A zero row lies at 1 from unit rows, where cosine distance puts it at 2.
        zeros = Members.of(labeling)[np.flatnonzero(zero_rows)]
        weights = zeros.weights if len(zeros.weights) else None
        extra = np.bincount(zeros.codes + 1, weights, labeling.n_clusters + 1)[1:] * unit
        floor = PARALLEL * unit
        clusters.append(
            _Clusters(moments.measurer(), labeling.sizes, moments.scatter + extra, floor)
        )

    counts = [labeling.n_clusters for labeling in labelings]
    blocks = all_moments[0].rows.map_blocks(
        functools.partial(_block_widths, clusters, keep),
        zero_rows,
        *map(Members.of, labelings),
        row_seconds=sum(_row_seconds(space, count) for count in counts),
        min_rows=32,
        row_width=8 * max(counts),
    )
    return [Widths.joined(parts) for parts in zip(*blocks, strict=True)]


def _block_widths(
    all_clusters: list[_Clusters], keep: bool, block: Any, zero_rows: Array, *members: Members
) -> list[Widths]:
    found = []
    for clusters, rows in zip(all_clusters, members, strict=True):
        sums = clusters.squares(block)
        sums *= clusters.sizes[:, None]
        sums += clusters.scatter[:, None]
        if zero_rows.any():
            sums[:, zero_rows] = 0  # as far from every cluster as from their own
        tally = Tally(rows, clusters.sizes).add(sums)
        if clusters.floor:
            tally.nearest[tally.nearest < clusters.floor] = 0
            tally.own[tally.own < clusters.floor * clusters.sizes[rows.codes]] = 0
        found.append(tally.widths(keep))
    return found
