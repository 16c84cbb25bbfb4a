"""Exact nearest neighbours under Euclidean distance."""

from typing import NamedTuple

import numpy as np

from fastclust import _kernels as kernels
from fastclust._execution import costs
from fastclust._execution.threads import items_per_task, ordered_map, spans, thread_count
from fastclust._types import Array

# Up to this many columns, a k-d tree beats measuring every pair, once there are enough rows.
_TREE_COLUMNS, _TREE_ROWS = 4, 3000
# One column is often sorted, which is the worst order for the heaps.
_LINE_ROWS = 400
# Each task packs every target, which this many queries repay.
_FEWEST_QUERIES = 4 * costs.TILE_ROWS


class Neighbors(NamedTuple):
    """A row for each query, nearest first."""

    distances: Array
    indices: Array


def suits_tree(n_rows: int, n_columns: int) -> bool:
    return n_columns <= _TREE_COLUMNS and n_rows >= (_TREE_ROWS if n_columns > 1 else _LINE_ROWS)


def nearest(queries: Array, targets: Array, count: int) -> Neighbors:
    """Both are C-ordered, of one float dtype, and small enough to square."""
    if suits_tree(max(len(targets), len(queries)), targets.shape[1]):
        return _in_tree(queries, targets, count)

    lanes = kernels.strips.scaled_rows(targets, np.arange(len(targets)), 1.0)

    def search(span: slice) -> tuple[Array, Array]:
        some = kernels.strips.scaled_rows(queries, np.arange(span.start, span.stop), 1.0)
        return kernels.neighbors.nearest_rows(some, lanes, count)

    query_seconds = len(targets) * costs.TILE_PAIR(targets.shape[1]) * targets.itemsize
    tasks = spans(len(queries), max(items_per_task(len(queries), query_seconds), _FEWEST_QUERIES))
    found = ordered_map(search, tasks, len(tasks), "Neighbours")
    return Neighbors(*map(np.concatenate, zip(*found, strict=True)))


def _in_tree(queries: Array, targets: Array, count: int) -> Neighbors:
    from scipy.spatial import KDTree

    tree = KDTree(targets)
    # In the tree's own order, each query finds the boxes of the one before in the cache.
    order = tree.indices if queries is targets else slice(None)
    ranks = list(range(1, count + 1))
    shape = (len(queries), count)
    distances, indices = np.empty(shape, queries.dtype), np.empty(shape, np.int32)
    distances[order], indices[order] = tree.query(queries[order], ranks, workers=thread_count())
    return Neighbors(distances, indices)


def nearest_others(points: Array, count: int) -> Neighbors:
    """Each row's neighbours among the rest."""
    found = nearest(points, points, count + 1)
    is_self = found.indices == np.arange(len(points))[:, None]
    is_self[~is_self.any(axis=1), -1] = True  # duplicates crowded it out
    return Neighbors(*(array[~is_self].reshape(len(points), count) for array in found))
