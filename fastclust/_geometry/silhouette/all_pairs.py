"""Tally the distances between every target and every query, in O(n) memory.

The targets are sorted by cluster and cut into runs, and each pair of runs is a job. A job's sums
have a row for each cluster, so where they would be many it tallies them itself, piece by piece.
"""

import functools
import itertools
import math
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from fastclust._distances.measures import Measure, Mode, Sums
from fastclust._distances.space import Space
from fastclust._execution import costs
from fastclust._execution.rows import Block, Job
from fastclust._execution.threads import spans
from fastclust._geometry.silhouette.widths import Tally
from fastclust._inputs.labeling import Labeling
from fastclust._types import Array

# About the most sums that two runs make, in each direction.
HELD_SUMS = 2**18


class RunSize(NamedTuple):
    rows: int
    clusters: int = 2**31

    def cut(self, clusters: Array) -> list[slice]:
        """Cut rows, which are sorted by these clusters, into runs of at most this size."""
        first, last = int(clusters[0]), int(clusters[-1])
        if len(clusters) <= self.rows and last - first < self.clusters:
            return [slice(0, len(clusters))]
        step = self.rows // costs.TILE_ROWS * costs.TILE_ROWS or self.rows
        starts = np.arange(0, len(clusters), step)
        if last - first >= self.clusters:
            opening = np.arange(first, last + 1, self.clusters)
            starts = np.union1d(starts, np.searchsorted(clusters, opening))
        edges = [*starts.tolist(), len(clusters)]
        return list(map(slice, edges[:-1], edges[1:], strict=True))


def sorted_block(labeling: Labeling) -> Block:
    order = labeling.order
    return Block(order, labeling.codes[order].astype(np.int32), labeling.weights[order])


def pair_seconds(space: Space, labeling: Labeling) -> float:
    """To measure a pair, and to tally its share of the sums in both directions."""
    sums_per_pair = 2 * labeling.n_clusters / labeling.n_kept
    return space.measure.pair_seconds + sums_per_pair * costs.NEAREST_CLUSTER


def job_rows(space: Space, n_pairs: float, seconds_each: float) -> int:
    """The side of a square of pairs that makes one job."""
    total_seconds = n_pairs * seconds_each
    job_seconds = space.rows.job_seconds(total_seconds)
    if job_seconds >= total_seconds:
        return 2**31
    repaying = min(costs.REPAYING_ROWS**2 * seconds_each, costs.LONGEST_TASK)
    job_seconds = max(job_seconds, repaying)
    return max(round(math.sqrt(job_seconds / seconds_each)), costs.TILE_ROWS // 2)


def piece_size(measure: Measure, clusters: Array, most_rows: int, held_sums: int) -> RunSize:
    """The largest runs whose sums are few enough to hold."""
    n_clusters = int(clusters[-1]) + 1
    with_every_cluster = held_sums / n_clusters
    with_their_share = math.sqrt(held_sums * len(clusters) / n_clusters)
    rows = int(min(max(with_every_cluster, with_their_share), most_rows, measure.max_rows))
    return RunSize(rows, max(2, 2 * held_sums // rows))


def tally(space: Space, labeling: Labeling, targets: Block, queries: Block | None = None) -> Tally:
    """The targets are the labeling's `sorted_block`. With no queries, they are their own."""
    mode = Mode.TRIANGLE if queries is None else Mode.ONE_WAY
    n_pairs = targets.n_rows * (targets.n_rows / 2 if queries is None else queries.n_rows)
    side = job_rows(space, n_pairs, pair_seconds(space, labeling))
    piece = piece_size(space.measure, targets.clusters, side, HELD_SUMS)
    found = _RunningTally(queries or targets, targets, labeling.sizes)
    run_jobs = functools.partial(space.for_jobs.rows.map_jobs, result_size=4 * HELD_SUMS)
    if min(side, targets.n_rows) > 2 * piece.rows:
        function = functools.partial(_tally_pieces, space.measure, labeling.sizes, piece)
        _visit_pairs(mode, targets, queries, RunSize(side), function, run_jobs, found, found)
    else:
        _visit_pairs(mode, targets, queries, piece, space.measure.sums, run_jobs, found, found)
    return found.tally


def tally_here(measure: Measure, sizes: Array, targets: Block, queries: Block) -> Tally:
    """Like `tally`, on this thread, for blocks that have been read."""
    piece = piece_size(measure, targets.clusters, 2**31, HELD_SUMS)
    found = _RunningTally(queries, targets, sizes)
    _visit_pairs(Mode.ONE_WAY, targets, queries, piece, measure.sums, _run_here, found, found)
    return found.tally


def _tally_pieces(
    measure: Measure,
    sizes: Array,
    piece: RunSize,
    mode: Mode,
    targets: Block,
    queries: Block | None = None,
) -> Sums:
    """Like `Measure.sums`, but with a running tally in place of each array of sums."""
    for_queries = for_targets = _RunningTally(queries or targets, targets, sizes, is_part=True)
    if queries and mode is Mode.BOTH_WAYS:
        for_targets = _RunningTally(targets, queries, sizes, is_part=True)
    _visit_pairs(mode, targets, queries, piece, measure.sums, _run_here, for_queries, for_targets)
    return Sums(for_queries, for_targets)


def _run_here(jobs: Iterable[Job], _count: int) -> Iterable[Any]:
    return (job.function(*job.blocks) for job in jobs)


def _visit_pairs(
    mode: Mode,
    targets: Block,
    queries: Block | None,
    size: RunSize,
    function: Callable[..., Sums],
    run_jobs: Callable[[Iterable[Job], int], Iterable[Sums]],
    for_queries: _RunningTally,
    for_targets: _RunningTally,
) -> None:
    """In the order of the pairs here, every row meets the other side's runs from first to last."""
    runs = size.cut(targets.clusters)
    if queries is None:
        query_runs, count = runs, len(runs) * (len(runs) + 1) // 2
    else:
        is_sorted = mode is Mode.BOTH_WAYS
        query_runs = size.cut(queries.clusters) if is_sorted else spans(queries.n_rows, size.rows)
        count = len(runs) * len(query_runs)

    def pairs() -> Iterable[tuple[Mode, slice, slice]]:
        if queries is not None:
            return ((mode, low, high) for low, high in itertools.product(runs, query_runs))
        return (
            (Mode.TRIANGLE if low is high else Mode.BOTH_WAYS, low, high)
            for index, high in enumerate(runs)
            for low in runs[: index + 1]
        )

    def job(pair_mode: Mode, low: slice, high: slice) -> Job:
        blocks = [targets.cut(low)]
        if pair_mode is not Mode.TRIANGLE:
            blocks.append((queries or targets).cut(high))
        return Job(functools.partial(function, pair_mode), blocks)

    results = run_jobs(itertools.starmap(job, pairs()), count)
    for (pair_mode, low, high), sums in zip(pairs(), results, strict=True):
        for_queries.add(sums.for_queries, low, high)
        if pair_mode is Mode.BOTH_WAYS:
            for_targets.add(sums.for_targets, high, low)


class _RunningTally:
    """A tally of sums over successive runs of targets, which may cut a cluster in two.

    If the targets are only a part of all rows, their first and last clusters may go on beyond
    them, so the sums for those two are kept apart.
    """

    def __init__(self, rows: Block, targets: Block, sizes: Array, is_part: bool = False) -> None:
        self.tally = Tally(rows.clusters, sizes)
        self._clusters = targets.clusters
        self._is_part = is_part
        self._first_sums = np.zeros(rows.n_rows if is_part else 0)
        self._unfinished = np.zeros(rows.n_rows)

    def add(self, sums: Array | _RunningTally, run: slice, rows: slice) -> None:
        if isinstance(sums, _RunningTally):
            self._add_part(sums, run, rows)
            return
        clusters = self._clusters
        first = int(clusters[run.start])
        if run.start and clusters[run.start - 1] == first:
            sums = sums if sums.flags.writeable else sums.copy()
            sums[0] += self._unfinished[rows]
        is_last = run.stop == len(clusters)
        if self._is_part if is_last else clusters[run.stop - 1] == clusters[run.stop]:
            self._unfinished[rows] = sums[-1]
            sums = sums[:-1]
        if len(sums) and self._is_part and first == clusters[0]:
            self._first_sums[rows] = sums[0]
            sums = sums[1:]
            first += 1
        if len(sums):
            self.tally.add(sums, first, rows)

    def _add_part(self, part: _RunningTally, run: slice, rows: slice) -> None:
        clusters = part._clusters
        last_start = run.start + int(np.searchsorted(clusters, clusters[-1]))
        if clusters[0] != clusters[-1]:
            first_stop = run.start + int(np.searchsorted(clusters, clusters[0], "right"))
            self.add(part._first_sums[None], slice(run.start, first_stop), rows)
            self.tally.add_tally(part.tally, rows)
        self.add(part._unfinished[None], slice(last_start, run.stop), rows)
