"""Measure every pair of rows once, in blocks sorted by cluster, with O(n) memory."""

import functools
import math
from collections.abc import Iterator

import numpy as np

from fastclust._execution.rows import Job
from fastclust._execution.threads import spans
from fastclust._geometry.silhouette.spaces import Space
from fastclust._geometry.silhouette.summers import Group, Meeting
from fastclust._geometry.silhouette.widths import Members, Tally, Widths
from fastclust._inputs.labeling import Labeling
from fastclust._types import Array

# Sums that a job returns, for each second that it runs, and the range of that number.
_SUMS_PER_SECOND, _FEWEST_SUMS, _MOST_SUMS = 2e7, 2**18, 2**23


def seconds(space: Space, labeling: Labeling) -> float:
    n = labeling.n_kept
    return n * n / 2 * space.summer.pair_seconds + n * labeling.n_clusters * 1.5e-9


def blocks_of(space: Space, cells: Array, total_seconds: float, most: int = 2**31) -> list[slice]:
    """Cut rows into blocks, any two of which make one job with few enough sums."""
    job_seconds, most = space.rows.job_seconds(total_seconds), min(most, space.summer.max_rows)
    if job_seconds >= total_seconds and len(cells) <= most:
        return [slice(0, len(cells))]
    size = min(max(math.sqrt(job_seconds / space.summer.pair_seconds), 48), most)
    room = min(max(job_seconds * _SUMS_PER_SECOND, _FEWEST_SUMS), _MOST_SUMS)
    n_cells = int(cells[-1]) + 1
    size = min(size, max(room / n_cells, math.sqrt(room * len(cells) / n_cells)))
    most_cells = max(2, int(2 * room / size))
    # Whole panels of lanes waste nothing.
    step = int(size) // 96 * 96 or int(size)
    starts = np.arange(0, len(cells), step)
    if n_cells > most_cells:
        starts = np.union1d(starts, np.searchsorted(cells, np.arange(0, n_cells, most_cells)))
    edges = [*starts.tolist(), len(cells)]
    return list(map(slice, edges, edges[1:]))


def job(space: Space, meeting: Meeting) -> Job:
    second = meeting.queries.rows if meeting.queries else meeting.targets.rows[:0]
    return Job(functools.partial(space.summer, meeting), meeting.targets.rows, second)


def sorted_group(labeling: Labeling, members: Members) -> Group:
    return Group(labeling.order, members.codes.astype(np.int32), members.weights)


class _Carrier:
    """Feeds a tally sums over successive blocks, holding back a cluster until it is complete."""

    def __init__(self, tally: Tally, cells: Array) -> None:
        self.tally, self._cells, self._partial = tally, cells, np.zeros(len(tally.own))

    def add(self, sums: Array, targets: slice, rows: slice) -> None:
        cells = self._cells
        if targets.start and cells[targets.start - 1] == cells[targets.start]:
            sums = sums if sums.flags.writeable else sums.copy()
            sums[0] += self._partial[rows]
        if targets.stop < len(cells) and cells[targets.stop - 1] == cells[targets.stop]:
            self._partial[rows], sums = sums[-1], sums[:-1]
        if len(sums):
            self.tally.add(sums, int(cells[targets.start]), rows)


def widths(space: Space, labeling: Labeling, keep: bool) -> Widths:
    members = Members.of(labeling)[labeling.order]
    group = sorted_group(labeling, members)
    blocks = blocks_of(space, group.cells, seconds(space, labeling))

    def pairs() -> Iterator[tuple[slice, slice]]:
        """In this order, every row meets the blocks from first to last."""
        return ((low, high) for i, high in enumerate(blocks) for low in blocks[: i + 1])

    jobs = (
        job(
            space,
            Meeting(group.cut(low), None if low is high else group.cut(high), low is not high),
        )
        for low, high in pairs()
    )
    results = space.rows.for_jobs().map_jobs(jobs, len(blocks) * (len(blocks) + 1) // 2)
    carrier = _Carrier(Tally(members, labeling.sizes), group.cells)
    for (low, high), (forward, backward) in zip(pairs(), results, strict=True):
        carrier.add(forward, low, high)
        if low is not high:
            carrier.add(backward, high, low)
    return carrier.tally.widths(keep).unsorted(labeling.order, len(labeling.codes))


def tally_of(space: Space, labeling: Labeling, rows: Array) -> Tally:
    """Measure a few rows against all."""
    everyone = Members.of(labeling)
    group = sorted_group(labeling, everyone[labeling.order])
    blocks = blocks_of(space, group.cells, len(rows) * labeling.n_kept * space.summer.pair_seconds)
    asking = Group(rows, np.zeros(len(rows), np.int32), labeling.weights[:0])
    pairs = [(block, span) for block in blocks for span in spans(len(rows), blocks[0].stop)]
    jobs = (job(space, Meeting(group.cut(block), asking.cut(span))) for block, span in pairs)
    carrier = _Carrier(Tally(everyone[rows], labeling.sizes), group.cells)
    results = space.rows.for_jobs().map_jobs(jobs, len(pairs))
    for (block, span), (forward, _) in zip(pairs, results, strict=True):
        carrier.add(forward, block, span)
    return carrier.tally
