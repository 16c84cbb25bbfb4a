"""Squared distances summed over a cluster: size * (distance to its mean)^2 + its scatter."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from fastclust._distances.space import PARALLEL, Kind, Space
from fastclust._execution import costs
from fastclust._execution.rows import Rows, Work
from fastclust._geometry.moments import Moments, moments_of
from fastclust._geometry.silhouette.plan import Plan, Request
from fastclust._geometry.silhouette.widths import Members, Tally, Widths, extended
from fastclust._inputs.labeling import Labeling
from fastclust._inputs.matrix import as_rows
from fastclust._types import Array

# Rows that the kernel measures at once.
_PANEL_ROWS = 32


class _Clusters(NamedTuple):
    squares_to_means: Callable[[Any], Array]
    sizes: Array
    scatter: Array
    # A smaller mean distance is rounding.
    zero: float


def plan(space: Space, labelings: Sequence[Labeling], request: Request) -> Plan | None:
    if space.kind is not Kind.SQUARED:
        return None
    seconds = space.rows.shape[0] * row_seconds(space.rows, labelings)
    return Plan(seconds, lambda: _widths(space, labelings, request.by_row))


def row_seconds(rows: Rows, labelings: Sequence[Labeling]) -> float:
    n_means = sum(labeling.n_clusters for labeling in labelings)
    if rows.is_sparse:
        stored = rows.sparse.nnz / rows.shape[0]
        return costs.PACK_ROW(0) + n_means * costs.SPARSE_SQUARE_TO_MEAN(stored)
    return costs.PACK_ROW(rows.shape[1]) + n_means * costs.SQUARE_TO_MEAN(rows.shape[1])


def widths_of(space: Space, labeling: Labeling, chosen: Array) -> Widths:
    """For rising row numbers."""
    return _widths(space, [labeling], True, chosen)[0]


def _widths(
    space: Space, labelings: Sequence[Labeling], by_row: bool, chosen: Any = slice(None)
) -> list[Widths]:
    all_moments = moments_of(space.rows, labelings, space.scale)
    all_clusters = [_clusters(moments, space.zero_rows) for moments in all_moments]
    most_clusters = max(labeling.n_clusters for labeling in labelings)
    rows = all_moments[0].rows
    if isinstance(chosen, np.ndarray):
        rows = as_rows(rows.take(chosen))
    return rows.reduce_blocks(
        functools.partial(_block_widths, all_clusters, by_row),
        extended,
        np.empty(0, np.bool_) if space.zero_rows is None else space.zero_rows[chosen],
        *(Members.of(labeling)[chosen] for labeling in labelings),
        work=Work(row_seconds(rows, labelings), _PANEL_ROWS, 8 * most_clusters),
    )


def _clusters(moments: Moments, zero_rows: Array | None) -> _Clusters:
    labeling = moments.labeling
    if zero_rows is None:
        return _Clusters(moments.squares_to_means(), labeling.sizes, moments.scatter, 0.0)
    # A zero row lies at 1 from unit rows, where cosine distance puts it at 2.
    unit = moments.scale**2
    zeros = Members.of(labeling)[np.flatnonzero(zero_rows)]
    scatter = moments.scatter + unit * zeros.weights.totals(zeros.codes, labeling.n_clusters)
    return _Clusters(moments.squares_to_means(), labeling.sizes, scatter, PARALLEL * unit)


def _block_widths(
    all_clusters: list[_Clusters], by_row: bool, block: Any, is_zero: Array, *all_members: Members
) -> list[Widths]:
    found = []
    for clusters, members in zip(all_clusters, all_members, strict=True):
        sums = clusters.squares_to_means(block)
        sums *= clusters.sizes[:, None]
        sums += clusters.scatter[:, None]
        if is_zero.any():
            sums[:, is_zero] = 0  # as far from every cluster as from their own
        tally = Tally(members.codes, clusters.sizes).add(sums)
        if clusters.zero:
            tally.nearest[tally.nearest < clusters.zero] = 0
            tally.own[tally.own < clusters.zero * clusters.sizes[members.codes]] = 0
        found.append(tally.widths(members, by_row))
    return found
