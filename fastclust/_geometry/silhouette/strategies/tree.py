"""Exact Euclidean silhouettes in two or three columns, in time linear in the rows.

Each cluster gets a tree. A task takes rows that lie close together, and sums from them to their own
clusters and to those that may be nearest.
"""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from fastclust import _kernels as kernels
from fastclust._distances.space import Kind, Space
from fastclust._execution import costs
from fastclust._execution.threads import ordered_map, spans
from fastclust._geometry.silhouette.bounds import Bounds, Probe, centre_seconds
from fastclust._geometry.silhouette.plan import Plan, Request
from fastclust._geometry.silhouette.widths import Members, Tally, Widths, extended
from fastclust._inputs.labeling import Labeling
from fastclust._types import Array

# The fields of an Effort, by the columns and the bytes in a number. A width is off by at most twice
# the relative error of the sums.
_EFFORTS = {
    (2, 8): (4.5e-11, 20, 72, 100_000, 3),
    (2, 4): (4.5e-6, 10, 48, 20_000, 2),
    (3, 8): (4.5e-11, 18, 384, 8_000_000, 30),
    (3, 4): (4.5e-6, 12, 128, 800_000, 10),
}
# Rough sums rule out all but a few of the clusters that overlap.
_ROUGH_EFFORTS = {2: (1e-4, 8, 64, 20_000, 2), 3: (1e-4, 10, 96, 300_000, 6)}
_MOST_CANDIDATES_PER_ROW = 2
_TASK_ROWS = 2**14
# Distances to centres that a task holds.
_HELD_DISTANCES = 2**20


def plan(space: Space, labelings: Sequence[Labeling], request: Request) -> Plan | None:
    kind = (space.rows.shape[1], space.rows.dtype.itemsize)
    if len(labelings) > 1 or space.kind is not Kind.EUCLIDEAN or kind not in _EFFORTS:
        return None
    labeling = labelings[0]
    row_seconds = costs.TREE_ROW[kind] + centre_seconds(space, labeling)
    least = labeling.n_kept * row_seconds + labeling.n_clusters * costs.TREE_CLUSTER
    if least >= request.seconds_to_beat:
        return None
    bounds = Bounds.of(space, labeling)
    probe = Probe(space, labeling, bounds)
    n_candidates = len(probe.candidates(bounds)) / probe.n_rows * labeling.n_kept
    candidate_seconds = costs.TREE_CANDIDATE[kind[0]] + costs.TREE_CLUSTER / _task_rows(labeling)
    seconds = least + n_candidates * candidate_seconds
    return Plan(seconds, lambda: [_Forest(space, labeling, bounds).widths(request.by_row)])


def _task_rows(labeling: Labeling) -> float:
    by_memory = max(_HELD_DISTANCES / labeling.n_clusters, costs.TILE_ROWS)
    return min(_TASK_ROWS, by_memory, math.ceil(labeling.n_kept / 4))


class _Forest:
    def __init__(self, space: Space, labeling: Labeling, bounds: Bounds) -> None:
        self._labeling = labeling
        self._bounds = bounds
        self._scale = space.scale
        self._values = space.rows.whole()
        n_columns = space.rows.shape[1]
        self._exact = kernels.tree.Effort(*_EFFORTS[n_columns, space.rows.dtype.itemsize])
        self._rough = kernels.tree.Effort(*_ROUGH_EFFORTS[n_columns])
        self._trees: list[kernels.tree.Cluster] = []

    def widths(self, by_row: bool) -> Widths:
        labeling = self._labeling
        members = np.split(labeling.order, labeling.edges[1:-1])
        steps: list[Callable[[], Any]] = [self._close_order]
        steps += [functools.partial(self._tree, rows) for rows in members]
        order, *self._trees = ordered_map(lambda step: step(), steps, len(steps), "Trees")

        tasks = [order[span] for span in spans(len(order), _task_rows(labeling))]
        found = ordered_map(lambda rows: [self._widths(rows, by_row)], tasks, len(tasks))
        return functools.reduce(extended, found)[0].unsorted(order, len(labeling))

    def _scaled(self, values: Array) -> Array:
        return np.multiply(values, self._scale, dtype=np.float64)

    def _close_order(self) -> Array:
        """The kept rows, in an order in which those that follow each other lie close together."""
        kept = self._labeling.order
        points = self._scaled(self._values.take(kept, axis=0))
        return kept[kernels.tree.tree_of(points, int(_task_rows(self._labeling))).order]

    def _tree(self, rows: Array) -> kernels.tree.Cluster:
        points = self._scaled(self._values.take(rows, axis=0))
        weights = self._labeling.weights[rows].as_array(len(rows))
        return kernels.tree.cluster_of(points, weights, self._exact)

    def _widths(self, rows: Array, by_row: bool) -> Widths:
        values = self._values.take(rows, axis=0)
        points = self._scaled(values)
        members = Members.of(self._labeling)[rows]
        asking, clusters = self._bounds.rivals(values, members.codes)
        if len(asking) > (1 + _MOST_CANDIDATES_PER_ROW) * len(rows):
            asking, clusters = self._roughly_nearest(points, asking, clusters)

        with_own = np.append(np.arange(len(rows)), asking), np.append(members.codes, clusters)
        sums = self._sums(points, *with_own, self._exact)
        tally = Tally(members.codes, self._labeling.sizes)
        tally.own = sums[: len(rows)]
        tally.add_pairs(asking, clusters, sums[len(rows) :])
        return tally.widths(members, by_row)

    def _roughly_nearest(
        self, points: Array, asking: Array, clusters: Array
    ) -> tuple[Array, Array]:
        means = self._sums(points, asking, clusters, self._rough) / self._labeling.sizes[clusters]
        least = np.full(len(points), np.inf)
        np.minimum.at(least, asking, means)
        remains = means <= least[asking] * (1 + 2.1 * self._rough.accuracy)
        return asking[remains], clusters[remains]

    def _sums(
        self, points: Array, asking: Array, clusters: Array, effort: kernels.tree.Effort
    ) -> Array:
        """From each points[asking] to the cluster beside it."""
        order = np.argsort(clusters.astype(self._labeling.codes.dtype), kind="stable")
        sums = np.empty(len(asking))
        for pairs in np.split(order, np.flatnonzero(np.diff(clusters[order])) + 1):
            tree = self._trees[clusters[pairs[0]]]
            sums[pairs] = kernels.tree.sums_to(tree, points.take(asking[pairs], axis=0), effort)
        return sums
