"""Summed Euclidean distances from chosen rows to whole clusters."""

import functools
import itertools
import math

import numpy as np

from fastclust import _kernels as kernels
from fastclust._distances.space import Space
from fastclust._execution import costs
from fastclust._execution.rows import Block, Job
from fastclust._inputs.labeling import Labeling
from fastclust._types import Array


class ClusterSums:
    """Large clusters are cut into rectangles of members by queries, and small ones are batched.

    A rectangle's lanes are members, by their position in `labeling.order`.
    """

    def __init__(self, space: Space, labeling: Labeling, total_seconds: float) -> None:
        self._space = space
        self._labeling = labeling
        # About half of the time goes to own clusters, and half to others.
        self._job_pairs = space.rows.job_seconds(total_seconds / 2) / space.measure.pair_seconds
        self._side = max(1, int(math.sqrt(self._job_pairs)) // costs.TILE_ROWS) * costs.TILE_ROWS

    def within_clusters(self) -> Array:
        """Each kept row's sum over its own cluster, in cluster order."""
        rectangles = self._cut(self._labeling.counts)
        rectangles = rectangles[rectangles["lane_start"] <= rectangles["query_start"]]
        on_diagonal = rectangles["lane_start"] == rectangles["query_start"]
        pair_sums = kernels.pair_sums
        rectangles["mode"] = np.where(on_diagonal, pair_sums.TRIANGLE, pair_sums.BOTH_WAYS)
        return self._sum(rectangles, self._labeling.order, for_members=True)

    def to_clusters(self, rows: Array, clusters: Array) -> tuple[Array, Array, Array]:
        """Each row's sum over the cluster beside it. The pairs come back in another order."""
        order = np.argsort(clusters.astype(self._labeling.codes.dtype), kind="stable")
        rows, clusters = rows[order], clusters[order]
        rectangles = self._cut(np.bincount(clusters, minlength=self._labeling.n_clusters))
        return rows, clusters, self._sum(rectangles, rows, for_members=False)

    def _cut(self, n_queries: Array) -> Array:
        """Cover each cluster's members by its queries, which lie one cluster after another."""
        side = self._side
        member_edges = self._labeling.edges
        query_stops = n_queries.cumsum()
        across = -(-self._labeling.counts // side)
        down = -(-n_queries // side)
        cluster = np.repeat(np.arange(len(across)), across * down)
        column, row = np.divmod(_ranges(0 * across, across * down), down[cluster])
        lane_start = member_edges[cluster] + column * side
        query_start = (query_stops - n_queries)[cluster] + row * side
        return kernels.pair_sums.rectangles(
            len(cluster),
            mode=kernels.pair_sums.ONE_WAY,
            lane_start=lane_start,
            lane_stop=np.minimum(lane_start + side, member_edges[cluster + 1]),
            query_start=query_start,
            query_stop=np.minimum(query_start + side, query_stops[cluster]),
        )

    def _sum(self, rectangles: Array, queries: Array, *, for_members: bool) -> Array:
        batches = self._batches(rectangles)
        jobs = (self._job(batch, queries, for_members) for batch in batches)
        sums = np.zeros(len(queries))
        results = self._space.rows.map_jobs(jobs, len(batches))
        for batch, found in zip(batches, results, strict=True):
            positions = _ranges(batch["query_start"], batch["query_stop"])
            if for_members:
                members = _ranges(batch["lane_start"], batch["lane_stop"])
                positions = np.concatenate([positions, members])
            np.add.at(sums, positions, found)
        return sums

    def _batches(self, rectangles: Array) -> list[Array]:
        """An even number of equal jobs leaves workers least idle at the end."""
        n_members, n_queries = _sides(rectangles)
        pairs = (n_members + costs.LOAD_ROW_PAIRS) * (n_queries + costs.LOAD_ROW_PAIRS)
        n_jobs = 2 * max(1, round(pairs.sum() / self._job_pairs / 2))
        job_numbers = (pairs.cumsum() - pairs / 2) * n_jobs // max(pairs.sum(), 1)
        edges = np.flatnonzero(np.diff(job_numbers, prepend=-1, append=-1)).tolist()
        return [rectangles[start:stop] for start, stop in itertools.pairwise(edges)]

    def _job(self, batch: Array, queries: Array, for_members: bool) -> Job:
        members = self._labeling.order[_ranges(batch["lane_start"], batch["lane_stop"])]
        asking = queries[_ranges(batch["query_start"], batch["query_stop"])]
        blocks = [Block(rows, weights=self._labeling.weights[rows]) for rows in (members, asking)]
        return Job(functools.partial(_sum_batch, self._space.scale, batch, for_members), blocks)


def _sides(rectangles: Array) -> tuple[Array, Array]:
    n_members = rectangles["lane_stop"] - rectangles["lane_start"]
    n_queries = rectangles["query_stop"] - rectangles["query_start"]
    return n_members, n_queries


def _ranges(starts: Array, stops: Array) -> Array:
    """The ranges, one after another."""
    lengths = stops - starts
    ends = lengths.cumsum()
    return np.repeat(stops - ends, lengths) + np.arange(ends[-1] if len(ends) else 0)


def _sum_batch(
    scale: float, batch: Array, for_members: bool, members: Block, queries: Block
) -> Array:
    """The sums for the queries of each rectangle, then perhaps for the members of each."""
    n_members, n_queries = _sides(batch)
    lane_stop = n_members.cumsum()
    query_stop = n_queries.cumsum()
    end_to_end = kernels.pair_sums.rectangles(
        len(batch),
        mode=batch["mode"],
        lane_start=lane_stop - n_members,
        lane_stop=lane_stop,
        query_start=query_stop - n_queries,
        query_stop=query_stop,
        query_sums_at=query_stop - n_queries,
        lane_sums_at=queries.n_rows + lane_stop - n_members,
    )

    def scaled(block: Block) -> kernels.strips.ScaledRows:
        one_cluster = np.zeros(block.n_rows, np.int32)  # as it is within any one rectangle
        return kernels.strips.scaled_rows(
            block.values, block.positions, scale, one_cluster, block.weights
        )

    size = queries.n_rows + members.n_rows * for_members
    return kernels.pair_sums.sum_rectangles(
        scaled(members), scaled(queries), end_to_end, None, size
    )
