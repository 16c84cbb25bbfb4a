"""Sum the rows of a given distance matrix, in one pass for all labelings."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fastclust import _kernels as kernels
from fastclust._distances import precomputed
from fastclust._distances.space import Kind, Space
from fastclust._execution.rows import Rows
from fastclust._geometry.silhouette.plan import Plan, Request
from fastclust._geometry.silhouette.widths import Members, Tally, Widths, extended
from fastclust._inputs.labeling import Labeling
from fastclust._types import Array


class _Columns(NamedTuple):
    """A labeling of the matrix's columns. Those left out form a spare cluster at the end."""

    clusters: Array
    weights: Array
    sizes: Array


def plan(space: Space, labelings: Sequence[Labeling], request: Request) -> Plan | None:
    if space.kind is not Kind.PRECOMPUTED:
        return None
    passes = 1 + len(labelings)  # the first checks the distances
    seconds = space.rows.shape[0] * precomputed.row_work(space.rows, passes).row_seconds
    return Plan(seconds, lambda: _widths(space.rows, labelings, request.by_row))


def _widths(rows: Rows, labelings: Sequence[Labeling], by_row: bool) -> list[Widths]:
    n_rows = rows.shape[0]
    all_columns = [
        _Columns(
            clusters=labeling.codes.astype(np.int32) % (labeling.n_clusters + 1),
            weights=labeling.weights.as_array(n_rows),
            sizes=labeling.sizes,
        )
        for labeling in labelings
    ]
    return precomputed.dense_distances(rows).reduce_blocks(
        functools.partial(_block_widths, all_columns, by_row),
        extended,
        np.arange(n_rows),
        *map(Members.of, labelings),
        work=precomputed.row_work(rows, len(labelings)),
    )


def _block_widths(
    all_columns: list[_Columns], by_row: bool, block: Array, numbers: Array, *all_members: Members
) -> list[Widths]:
    block = precomputed.checked(block, numbers)
    found = []
    for columns, members in zip(all_columns, all_members, strict=True):
        sums = np.zeros((len(columns.sizes) + 1, len(block)))
        kernels.matrix_sums.sum_columns(block, columns.clusters, columns.weights, sums)
        tally = Tally(members.codes, columns.sizes).add(sums[:-1])
        found.append(tally.widths(members, by_row))
    return found
