"""One sweep for many labelings. Rows that agree in all of them form a cell, and are summed once.

The sums for a band of rows are held whole. Pairs within a band are measured once, and pairs across
bands twice.
"""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fastclust import _kernels as kernels
from fastclust._distances.measures import Measure, Mode, Sums
from fastclust._distances.space import Kind, Space
from fastclust._execution import costs
from fastclust._execution.rows import Block, Job
from fastclust._execution.threads import ordered_map
from fastclust._geometry.silhouette import all_pairs
from fastclust._geometry.silhouette.plan import Plan, Request
from fastclust._geometry.silhouette.widths import Members, Tally, Widths, extended
from fastclust._inputs.labeling import Labeling
from fastclust._types import Array

# The cap on the sums that are held: a number for each cluster and each row of a band.
BAND_BYTES = 2**28
_HELD_SUMS = 2**21
# Every job hands back a sum for each cluster and row, so jobs are wider than in a plain sweep.
_WIDER = 1.8


class _Cells(NamedTuple):
    """Clusters are numbered through all labelings, those of labeling i from offsets[i] on."""

    # The rows that any labeling keeps, with their cells in place of clusters.
    block: Block
    # For each cell and labeling: its cluster, or -1.
    clusters: Array
    offsets: Array


class _Run(NamedTuple):
    """A run of rows. Cluster clusters[i] holds its cells cells[starts[i]:starts[i + 1]]."""

    span: slice
    clusters: Array
    cells: Array
    starts: Array

    def sums_by_cluster(self, by_cell: Array) -> Array:
        out = np.zeros((len(self.clusters), by_cell.shape[1]))
        kernels.matrix_sums.sum_rows(by_cell, self.cells, self.starts, np.ones(len(by_cell)), out)
        return out


def plan(space: Space, labelings: Sequence[Labeling], request: Request) -> Plan | None:
    if len(labelings) == 1 or space.kind in (Kind.SQUARED, Kind.PRECOMPUTED):
        return None
    band_rows = BAND_BYTES // 8 // sum(labeling.n_clusters for labeling in labelings)
    if band_rows < costs.TILE_ROWS or any(labeling.weights for labeling in labelings):
        return None
    cells = _cells_of(labelings)
    n_rows = cells.block.n_rows
    n_pairs = n_rows * (n_rows - min(band_rows, n_rows) / 2)
    seconds = n_pairs * space.measure.pair_seconds
    seconds += n_rows * len(cells.clusters) * costs.CELL_TO_CLUSTERS(len(labelings))

    def run() -> list[Widths]:
        side = int(_WIDER * all_pairs.job_rows(space, n_pairs, seconds / n_pairs))
        return _widths(space.for_jobs, labelings, cells, band_rows, side, request.by_row)

    return Plan(seconds, run)


def _cells_of(labelings: Sequence[Labeling]) -> _Cells:
    codes = np.stack([labeling.codes for labeling in labelings], axis=1)
    kept = np.flatnonzero(codes.max(axis=1) >= 0)
    codes = codes[kept]
    cells, firsts = kernels.labels.factorize(codes)
    ranked = np.lexsort(codes[firsts].T[::-1])  # keeps like cells together
    cells = np.argsort(ranked).astype(np.int32)[cells]
    order = np.argsort(cells, kind="stable")
    offsets = np.cumsum([0] + [labeling.n_clusters for labeling in labelings])
    cell_codes = codes[firsts[ranked]]
    clusters = np.where(cell_codes < 0, -1, cell_codes + offsets[:-1])
    return _Cells(Block(kept[order], cells[order]), clusters, offsets)


def _run_of(cells: _Cells, span: slice) -> _Run:
    first, last = cells.block.clusters[[span.start, span.stop - 1]]
    by_cell = cells.clusters[first : last + 1]
    flat = by_cell.ravel()
    order = np.argsort(flat, kind="stable")[np.count_nonzero(flat < 0) :]
    clusters, starts = np.unique(flat[order], return_index=True)
    return _Run(span, clusters, order // by_cell.shape[1], np.append(starts, len(order)))


def _widths(
    space: Space,
    labelings: Sequence[Labeling],
    cells: _Cells,
    band_rows: int,
    job_rows: int,
    by_row: bool,
) -> list[Widths]:
    most_rows = min(job_rows, band_rows // 4)
    size = all_pairs.piece_size(space.measure, cells.block.clusters, most_rows, _HELD_SUMS)
    runs = [_run_of(cells, span) for span in size.cut(cells.block.clusters)]
    per_band = band_rows // size.rows
    bands = (range(len(runs))[first : first + per_band] for first in range(0, len(runs), per_band))

    def band_widths(band: range) -> list[Widths]:
        sums = _band_sums(space, cells, runs, band)
        rows = cells.block.numbers[runs[band[0]].span.start : runs[band[-1]].span.stop]

        def widths(index: int) -> Widths:
            labeling, first = labelings[index], cells.offsets[index]
            members = Members.of(labeling)[rows]
            tally = Tally(members.codes, labeling.sizes)
            done = 0
            for run_sums in sums:
                span = slice(done, done + run_sums.shape[1])
                tally.add(run_sums[first : first + labeling.n_clusters], 0, span)
                done = span.stop
            return tally.widths(members, by_row)

        return list(ordered_map(widths, range(len(labelings)), len(labelings)))

    found = functools.reduce(extended, map(band_widths, bands))
    return [widths.unsorted(cells.block.numbers, space.rows.shape[0]) for widths in found]


def _band_sums(space: Space, cells: _Cells, runs: list[_Run], band: range) -> list[Array]:
    """For each run of the band: its rows' sums, with a row for every cluster."""
    pairs = [(t, q) for q in band for t in range(len(runs)) if t < q or t not in band]
    pairs += [(q, q) for q in band]  # these take half as long, and so even out the end

    def job(target: int, query: int) -> Job:
        blocks = [cells.block.cut(runs[target].span), cells.block.cut(runs[query].span)]
        mode = Mode.BOTH_WAYS if target in band else Mode.ONE_WAY
        if target == query:
            mode, blocks = Mode.TRIANGLE, blocks[:1]
        function = functools.partial(_sums, space.measure, mode, runs[target], runs[query])
        return Job(function, blocks)

    n_clusters = cells.offsets[-1]
    # One large array gets huge pages, where many smaller ones would fault page by page.
    ends = [n_clusters * (runs[i].span.stop - runs[band[0]].span.start) for i in band]
    parts = np.split(np.zeros(ends[-1]), ends[:-1])
    sums = {i: part.reshape(n_clusters, -1) for i, part in zip(band, parts, strict=True)}
    largest = max(len(run.clusters) for run in runs) * max(part.shape[1] for part in sums.values())
    results = space.rows.map_jobs((job(*pair) for pair in pairs), len(pairs), 2 * largest)
    for (target, query), found in zip(pairs, results, strict=True):
        kernels.matrix_sums.add_rows(found.for_queries, runs[target].clusters, sums[query])
        if found.for_targets is not None:
            kernels.matrix_sums.add_rows(found.for_targets, runs[query].clusters, sums[target])
    return list(sums.values())


def _sums(measure: Measure, mode: Mode, targets: _Run, queries: _Run, *blocks: Block) -> Sums:
    by_cell = measure.sums(mode, *blocks)
    for_queries = targets.sums_by_cluster(by_cell.for_queries)
    if mode is not Mode.BOTH_WAYS:
        return Sums(for_queries)
    return Sums(for_queries, queries.sums_by_cluster(by_cell.for_targets))
