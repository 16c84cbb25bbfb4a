"""Exact Euclidean silhouettes from only the pairs that bounds cannot rule out."""

import functools
import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fastclust import _kernels as kernels
from fastclust._execution.rows import Job
from fastclust._geometry.silhouette.bounds import SLACK, Bounds, Candidates
from fastclust._geometry.silhouette.spaces import Space
from fastclust._geometry.silhouette.widths import Members, Tally, Widths
from fastclust._inputs.labeling import Labeling
from fastclust._types import Array

_PROBED_ROWS = 96
# Candidates held at once, so that memory never grows as n x k.
_MOST_CANDIDATES = 2**20
# Loading a row costs about as much as this many pairs.
_ROW_PAIRS = 48


class Plan(NamedTuple):
    bounds: Bounds
    seconds: float


def least_seconds(space: Space, labeling: Labeling) -> float:
    """The likely cost if every row needs only its own cluster and one other."""
    n, counts = labeling.n_kept, labeling.counts.astype(np.float64)
    own = float((counts * counts).sum())
    other = float((counts * (n - counts)).sum()) / (len(counts) - 1)
    pairs = own / 2 + other + n * (len(counts) + 10 * _ROW_PAIRS)
    return 8e-4 + pairs * space.summer.pair_seconds + n * len(counts) * 1.5e-9


def plan(space: Space, labeling: Labeling, rival_seconds: float) -> Plan | None:
    """Try the bounds on a few rows. Returns None if they will not beat `rival_seconds`."""
    least = least_seconds(space, labeling)
    if least >= rival_seconds:
        return None
    bounds = Bounds.of(space, labeling)
    probed = np.sort(labeling.order[:: max(1, labeling.n_kept // _PROBED_ROWS)])
    codes = labeling.codes[probed]
    distances = bounds.distances(space.rows.take(probed))
    guess = bounds.guess(distances, codes)

    def extra_seconds(trial: Bounds) -> float:
        clusters = trial.candidates(distances, codes, guess).clusters
        pairs = float(labeling.counts[clusters].sum()) + _ROW_PAIRS * len(clusters)
        # The exact mean to the favourite then rules out about a third of these.
        seconds = 0.7 * pairs * space.summer.pair_seconds + 3e-8 * len(clusters)
        return seconds * labeling.n_kept / len(probed)

    extra = extra_seconds(bounds)
    gram_rows = np.minimum(labeling.counts, kernels.bounds.GRAM_ROWS) + 3 * _ROW_PAIRS
    floor_seconds = float((labeling.counts * gram_rows).sum()) * space.summer.pair_seconds
    if extra > 2 * floor_seconds:
        hopeful = Bounds(
            bounds.scale, bounds.centres, bounds.errors, bounds.spreads, 0.9 * bounds.spreads
        )
        if least + floor_seconds + extra_seconds(hopeful) >= rival_seconds:
            return None
        bounds = bounds.with_floors(space, labeling)
        extra = extra_seconds(bounds)
    return Plan(bounds, least + extra) if least + extra < rival_seconds else None


def widths(space: Space, labeling: Labeling, chosen: Plan, keep: bool) -> Widths:
    summer = _ClusterSummer(space, labeling, chosen.seconds)
    tally = Tally(Members.of(labeling), labeling.sizes)
    tally.own[labeling.order] = summer.within_clusters()
    for rows, favourites, candidates in _surveys(space, labeling, chosen.bounds):
        tally.add_pairs(*summer.to_clusters(rows, favourites))
        alive = candidates.squared_bounds <= (tally.nearest[candidates.rows] * SLACK) ** 2
        tally.add_pairs(*summer.to_clusters(candidates.rows[alive], candidates.clusters[alive]))
    return tally.widths(keep)


def _survey(bounds: Bounds, block: Array, codes: Array) -> tuple[Array, Candidates]:
    guess, candidates = bounds.survey(block, codes)
    return guess.favourites, candidates


def _surveys(
    space: Space, labeling: Labeling, bounds: Bounds
) -> Iterator[tuple[Array, Array, Candidates]]:
    """Yield runs of kept rows, with their favourites and their other candidates."""
    n_clusters = labeling.n_clusters
    blocks = space.rows.map_blocks(
        functools.partial(_survey, bounds),
        labeling.codes,
        row_seconds=(n_clusters + _ROW_PAIRS) * space.summer.pair_seconds + n_clusters * 2e-9,
        min_rows=96,
        row_width=4 * n_clusters,
    )
    start = stop = held = 0
    favourites, lists = [], []
    for block_favourites, candidates in blocks:
        favourites.append(block_favourites)
        lists.append(candidates._replace(rows=candidates.rows + np.int64(stop)))
        stop, held = stop + len(block_favourites), held + len(candidates.rows)
        if held + stop - start >= _MOST_CANDIDATES or stop == len(labeling.codes):
            kept = np.flatnonzero(labeling.codes[start:stop] >= 0)
            joined = Candidates(*map(np.concatenate, zip(*lists, strict=True)))
            yield kept + start, np.concatenate(favourites)[kept], joined
            start, held, favourites, lists = stop, 0, [], []


def _ranges(starts: Array, lengths: Array) -> Array:
    """The ranges, one after another."""
    ends = lengths.cumsum()
    return np.repeat(starts - ends + lengths, lengths) + np.arange(ends[-1] if len(ends) else 0)


class _Boxes(NamedTuple):
    """Rectangles of members, by position in cluster order, and queries."""

    member_starts: Array
    member_counts: Array
    query_starts: Array
    query_counts: Array

    def only(self, index: Array | slice) -> "_Boxes":
        return _Boxes(*(array[index] for array in self))

    def positions(self) -> tuple[Array, Array]:
        return _ranges(*self[:2]), _ranges(*self[2:])


class _ClusterSummer:
    """Sums distances to whole clusters, cutting large rectangles and batching small ones."""

    def __init__(self, space: Space, labeling: Labeling, seconds: float) -> None:
        self._space, self._labeling, self._rows = space, labeling, space.rows.for_jobs()
        self._job_pairs = self._rows.job_seconds(seconds / 2) / space.summer.pair_seconds
        self._side = max(96, int(math.sqrt(self._job_pairs)) // 96 * 96)

    def within_clusters(self) -> Array:
        """Each kept row's sum over its own cluster, in cluster order."""
        boxes = self._cut(self._labeling.counts)
        lower = boxes.only(boxes.member_starts <= boxes.query_starts)
        return self._sum(lower, self._labeling.order, mutual=True)

    def to_clusters(self, rows: Array, clusters: Array) -> tuple[Array, Array, Array]:
        """Each row's sum over the cluster beside it. The pairs come back in another order."""
        order = np.argsort(clusters.astype(self._labeling.codes.dtype), kind="stable")
        rows, clusters = rows[order], clusters[order]
        boxes = self._cut(np.bincount(clusters, minlength=self._labeling.n_clusters))
        return rows, clusters, self._sum(boxes, rows, mutual=False)

    def _cut(self, n_queries: Array) -> _Boxes:
        side, counts = self._side, self._labeling.counts
        across, down = -(-counts // side), -(-n_queries // side)
        cluster = np.repeat(np.arange(len(counts)), across * down)
        i, j = np.divmod(_ranges(np.zeros_like(counts), across * down), down[cluster])
        return _Boxes(
            self._labeling.edges[cluster] + i * side,
            np.minimum(counts[cluster] - i * side, side),
            (n_queries.cumsum() - n_queries)[cluster] + j * side,
            np.minimum(n_queries[cluster] - j * side, side),
        )

    def _sum(self, boxes: _Boxes, queries: Array, *, mutual: bool) -> Array:
        costs = (boxes.member_counts + _ROW_PAIRS) * (boxes.query_counts + _ROW_PAIRS)
        # An even number of equal jobs leaves workers least idle at the end.
        n_jobs = 2 * max(1, round(costs.sum() / self._job_pairs / 2))
        places = (costs.cumsum() - costs / 2) * n_jobs // max(costs.sum(), 1)
        edges = np.flatnonzero(np.diff(places, prepend=-1, append=-1))
        runs = list(itertools.starmap(slice, itertools.pairwise(edges.tolist())))
        jobs = (self._job(boxes.only(run), queries, mutual) for run in runs)
        sums = np.zeros(len(queries))
        for run, out in zip(runs, self._rows.map_jobs(jobs, len(runs)), strict=True):
            members, asking = boxes.only(run).positions()
            np.add.at(sums, np.concatenate([asking, members]) if mutual else asking, out)
        return sums

    def _job(self, boxes: _Boxes, queries: Array, mutual: bool) -> Job:
        members, asking = boxes.positions()
        first, second = self._labeling.order[members], queries[asking]
        weights = self._labeling.weights
        both = (weights[first], weights[second]) if len(weights) else (weights, weights)
        return Job(
            functools.partial(_sum_boxes, self._space.scale, boxes, both, mutual), first, second
        )


def _sum_boxes(
    scale: float,
    boxes: _Boxes,
    weights: tuple[Array, Array],
    mutual: bool,
    X: Array,
    members: Array,
    queries: Array,
) -> Array:
    """The sums for the queries of each box, then if `mutual` for the members of each."""
    rectangles = np.empty((len(boxes.member_counts), 6), np.int64)
    lane_start, lane_stop, query_start, query_stop, forward, backward = rectangles.T
    lane_stop[:], query_stop[:] = boxes.member_counts.cumsum(), boxes.query_counts.cumsum()
    lane_start[:] = lane_stop - boxes.member_counts
    query_start[:] = forward[:] = query_stop - boxes.query_counts
    is_triangle = boxes.member_starts == boxes.query_starts
    backward[:] = np.where(is_triangle, forward, len(queries) + lane_start) if mutual else -1
    lanes, others = (
        kernels.strips.side(X, rows, scale, np.zeros(len(rows), np.int32), row_weights)
        for rows, row_weights in zip((members, queries), weights, strict=True)
    )
    size = len(queries) + mutual * len(members)
    return kernels.pair_sums.sum_rectangles(lanes, others, rectangles, None, size)
