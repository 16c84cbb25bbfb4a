"""Plain loops over few rows, where sorting them and packing tiles would take most of the time."""

from collections.abc import Sequence

import numpy as np

from fastclust import _kernels as kernels
from fastclust._distances.space import Kind, Space
from fastclust._execution import costs
from fastclust._geometry.silhouette.plan import Plan, Request
from fastclust._geometry.silhouette.widths import Widths
from fastclust._inputs.labeling import Labeling


def plan(space: Space, labelings: Sequence[Labeling], request: Request) -> Plan | None:
    rows = space.rows
    n_rows, n_columns = rows.shape
    is_euclidean = space.kind is Kind.EUCLIDEAN or (space.kind is Kind.MANHATTAN and n_columns == 1)
    seconds = n_rows * n_rows * costs.PLAIN_PAIR(n_columns)
    if len(labelings) > 1 or not is_euclidean or seconds >= costs.NOT_WORTH_PLANNING:
        return None
    if labelings[0].weights or not rows.is_local:
        return None
    return Plan(seconds, lambda: [_widths(space, labelings[0], request.by_row)])


def _widths(space: Space, labeling: Labeling, by_row: bool) -> Widths:
    n_rows, n_columns = space.rows.shape
    scratch = np.empty((n_columns + labeling.n_clusters + 4, n_rows))
    samples, neighbors = np.empty(n_rows), np.empty(n_rows, np.int32)
    totals = np.zeros(labeling.n_clusters)
    inputs = (space.rows.head(n_rows), space.scale, labeling.codes, labeling.counts)
    least = kernels.widths.of_few_rows(*inputs, scratch, samples, neighbors, totals)
    return Widths(totals, least, [(samples, neighbors)] if by_row else [])
