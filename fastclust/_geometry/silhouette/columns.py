"""Manhattan distances add up over columns, and along a sorted column they are running sums."""

import itertools

import numpy as np

from fastclust import _kernels as kernels
from fastclust._execution.rows import ArrayRows
from fastclust._execution.threads import ordered_map, spans_by_cost
from fastclust._geometry.silhouette.spaces import Space
from fastclust._geometry.silhouette.widths import Members, Tally, Widths
from fastclust._inputs.labeling import Labeling
from fastclust._types import Array

_SORT_SECONDS, _SWEEP_SECONDS = 1.5e-8, 1.5e-8


def seconds(space: Space, labeling: Labeling) -> float:
    n_sweeps = -(-labeling.n_clusters // kernels.columns.WIDTH)
    column = 1e-5 * (1 + n_sweeps) + len(labeling.codes) * (
        _SORT_SECONDS + n_sweeps * _SWEEP_SECONDS
    )
    return space.rows.shape[1] * column + n_sweeps * (5e-5 + 2e-8 * len(labeling.codes))


def widths(space: Space, rows: ArrayRows, labeling: Labeling, keep: bool) -> Widths:
    (n_rows, n_columns), width = rows.shape, kernels.columns.WIDTH
    runs = spans_by_cost(n_columns, 1e-5 + n_rows * _SWEEP_SECONDS)
    firsts = range(0, labeling.n_clusters, width)

    def column(j: int) -> Array:
        return rows.column(j) * space.scale

    def sort(j: int) -> Array:
        return np.argsort(column(j)).astype(np.int32 if n_rows < 2**31 else np.int64)

    # With one sweep a column, its order need not be kept.
    orders = list(ordered_map(sort, range(n_columns), len(runs))) if len(firsts) > 1 else None

    def sweep(task: tuple[int, slice]) -> Array:
        sums = np.zeros((n_rows, width))
        for j in range(n_columns)[task[1]]:
            order = orders[j] if orders else sort(j)
            weights = labeling.weights.take(order) if len(labeling.weights) else labeling.weights
            codes = labeling.codes.take(order)
            kernels.columns.sweep(order, column(j).take(order), codes, weights, task[0], sums)
        return sums

    tally = Tally(Members.of(labeling), labeling.sizes)
    parts = iter(ordered_map(sweep, itertools.product(firsts, runs), len(firsts) * len(runs)))
    for first in firsts:
        sums = next(parts)
        for part in itertools.islice(parts, len(runs) - 1):
            sums += part
        tally.add(np.ascontiguousarray(sums.T[: labeling.n_clusters - first]), first)
    return tally.widths(keep)
