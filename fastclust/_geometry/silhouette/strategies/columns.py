"""Manhattan distances add up over columns, and along a sorted column they are running sums.

So does Gower's distance, if no value is missing: a column of categories adds a count of mismatches.
"""

import itertools
from collections.abc import Sequence

import numpy as np

from fastclust import _kernels as kernels
from fastclust._distances.space import Kind, Space
from fastclust._execution import costs
from fastclust._execution.threads import ordered_map, spans_by_cost
from fastclust._geometry.silhouette.plan import Plan, Request
from fastclust._geometry.silhouette.widths import Members, Tally, Widths
from fastclust._inputs.labeling import Labeling
from fastclust._types import Array


def plan(space: Space, labelings: Sequence[Labeling], request: Request) -> Plan | None:
    adds_up = space.kind in (Kind.MANHATTAN, Kind.MIXED)
    if len(labelings) > 1 or not adds_up or not space.rows.is_local:
        return None
    labeling = labelings[0]
    n_rows, n_columns = space.rows.shape
    n_walks = -(-labeling.n_clusters // kernels.columns.CLUSTERS_PER_WALK)
    column_seconds = costs.SORT_COLUMN(n_rows) + n_walks * costs.WALK_COLUMN(n_rows)
    seconds = n_columns * column_seconds + n_walks * costs.TALLY_WALKS(n_rows)
    return Plan(seconds, lambda: [_widths(space.for_jobs, labeling, request.by_row)])


def _widths(space: Space, labeling: Labeling, by_row: bool) -> Widths:
    n_rows, n_columns = space.rows.shape
    per_walk = kernels.columns.CLUSTERS_PER_WALK
    first_clusters = range(0, labeling.n_clusters, per_walk)
    column_runs = spans_by_cost(n_columns, costs.WALK_COLUMN(n_rows))

    def column(j: int) -> Array:
        return space.rows.column(j) * space.scale

    def sort(j: int) -> Array:
        if j in space.rows.categories:
            return np.empty(0)
        return np.argsort(column(j)).astype(np.int32 if n_rows < 2**31 else np.int64)

    # With one walk a column, its order need not be kept.
    orders = []
    if len(first_clusters) > 1:
        orders = list(ordered_map(sort, range(n_columns), len(column_runs)))

    def walk(first_cluster: int, columns: slice) -> Array:
        sums = np.zeros((n_rows, per_walk))
        for j in range(n_columns)[columns]:
            if j in space.rows.categories:
                sums += _mismatches(column(j).astype(np.intp), labeling, first_cluster)
                continue
            order = orders[j] if orders else sort(j)
            values = column(j).take(order)
            codes = labeling.codes.take(order)
            weights = labeling.weights[order].values
            factor = 1.0 if space.column_factors is None else float(space.column_factors[j])
            kernels.columns.walk(order, values, codes, weights, factor, first_cluster, sums)
        return sums

    tasks = list(itertools.product(first_clusters, column_runs))
    parts = iter(ordered_map(lambda task: walk(*task), tasks, len(tasks)))
    tally = Tally(labeling.codes, labeling.sizes)
    for first_cluster in first_clusters:
        sums = next(parts)
        for part in itertools.islice(parts, len(column_runs) - 1):
            sums += part
        by_cluster = np.ascontiguousarray(sums.T[: labeling.n_clusters - first_cluster])
        tally.add(by_cluster, first_cluster)
    return tally.widths(Members.of(labeling), by_row)


def _mismatches(categories: Array, labeling: Labeling, first_cluster: int) -> Array:
    """For each row and each cluster of one walk: the weight of the members in other categories."""
    per_walk = kernels.columns.CLUSTERS_PER_WALK
    lanes = labeling.codes.astype(np.intp) - first_cluster
    cells = np.where((lanes >= 0) & (lanes < per_walk), categories * per_walk + lanes, -1)
    table = labeling.weights.totals(cells, (categories.max() + 1) * per_walk).reshape(-1, per_walk)
    # Subtracting a category from the total could round the others away.
    others = np.zeros_like(table)
    others[1:] += table[:-1].cumsum(axis=0)
    others[:-1] += table[:0:-1].cumsum(axis=0)[::-1]
    return others.take(categories, axis=0)
