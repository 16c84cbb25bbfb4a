"""The widths of some rows, from their distances to all rows or to rows that stand for those."""

import functools
from typing import Any

import numpy as np

from fastclust import _kernels as kernels
from fastclust._distances.space import Space
from fastclust._execution import costs
from fastclust._execution.rows import Block, Work
from fastclust._geometry.silhouette import all_pairs, bounds
from fastclust._geometry.silhouette.bounds import Bounds
from fastclust._geometry.silhouette.widths import Members, Tally, Widths
from fastclust._inputs.labeling import Labeling
from fastclust._types import Array
from fastclust._weights import Weights

# Distances to centres that are held at once.
_HELD_DISTANCES = 2**20
# With more rivals for each row, the bounds do not pay for their lists.
_MOST_RIVALS = 33


def exact_widths(space: Space, labeling: Labeling, shapes: Bounds | None, rows: Array) -> Widths:
    """For rising row numbers. With bounds, one pass over X meets only the clusters that matter."""
    members = Members.of(labeling)[rows]
    points: Any = None if shapes is None else space.rows.take(rows)
    pairs = None if shapes is None else Pairs.wanted(shapes, points, members.codes)
    if pairs is None:
        queries = Block(rows, members.codes.astype(np.int32))
        tally = all_pairs.tally(space, labeling, all_pairs.sorted_block(labeling), queries)
        return tally.widths(members, by_row=True)

    n_pairs = labeling.counts[pairs.clusters].sum()
    pairs_per_row = 2 * costs.LOAD_ROW_PAIRS + n_pairs / labeling.n_kept
    sums = space.rows.reduce_blocks(
        functools.partial(_sum_to_block, pairs, points, space.scale),
        np.add,
        labeling.codes,
        labeling.weights,
        work=Work(pairs_per_row * space.measure.pair_seconds, rows_per_block(space, labeling)),
    )
    return pairs.tally(sums, members.codes, labeling.sizes).widths(members, by_row=True)


def rows_per_block(space: Space, labeling: Labeling) -> int:
    """Enough for each cluster to fill its tiles."""
    return min(256 * labeling.n_clusters, 2**21 // space.rows.shape[1])


class Pairs:
    """Pairs of a point and a cluster, sorted by cluster."""

    def __init__(self, asking: Array, clusters: Array, n_clusters: int) -> None:
        order = np.argsort(clusters.astype(np.min_scalar_type(n_clusters)), kind="stable")
        self.asking = asking[order]
        self.clusters = clusters[order]
        self._edges = np.searchsorted(self.clusters, np.arange(n_clusters + 1))

    @classmethod
    def wanted(cls, shapes: Bounds, points: Any, codes: Array) -> Pairs | None:
        """Each point with its own cluster and with its rivals, or None if those are too many."""
        asking, clusters = [np.arange(len(codes))], [codes]
        step = max(1, _HELD_DISTANCES // len(shapes.centres))
        for start in range(0, len(codes), step):
            run = slice(start, start + step)
            rows, rivals = shapes.rivals(points[run], codes[run])
            if len(rows) > _MOST_RIVALS * len(codes[run]):
                return None
            asking.append(rows + start)
            clusters.append(rivals)
        return cls(np.concatenate(asking), np.concatenate(clusters), len(shapes.centres))

    def sums(self, points: Any, lanes: kernels.strips.ScaledRows) -> Array:
        """From each pair's point to the lanes that are in its cluster."""
        edges = self._edges
        lane_edges = np.searchsorted(lanes.clusters, np.arange(len(edges)))
        rectangles = kernels.pair_sums.rectangles(
            len(edges) - 1,
            mode=kernels.pair_sums.ONE_WAY,
            lane_start=lane_edges[:-1],
            lane_stop=lane_edges[1:],
            query_start=edges[:-1],
            query_stop=edges[1:],
            query_sums_at=edges[:-1],
        )
        queries = kernels.strips.scaled_rows(points, self.asking, lanes.scale)
        asked_for = rectangles[edges[:-1] < edges[1:]]
        return kernels.pair_sums.sum_rectangles(lanes, queries, asked_for, None, len(self.asking))

    def tally(self, sums: Array, codes: Array, sizes: Array) -> Tally:
        tally = Tally(codes, sizes)
        is_own = self.clusters == codes[self.asking]
        tally.own[self.asking[is_own]] = sums[is_own]
        tally.add_pairs(self.asking[~is_own], self.clusters[~is_own], sums[~is_own])
        return tally


def _sum_to_block(
    pairs: Pairs, points: Array, scale: float, block: Array, codes: Array, weights: Weights
) -> Array:
    return pairs.sums(points, bounds.by_cluster(block, scale, codes, weights))
