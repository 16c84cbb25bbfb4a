"""One sweep for many labelings. Rows that agree in all of them form a cell, and are summed once."""

import functools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from fastclust import _kernels as kernels
from fastclust._execution.rows import Job
from fastclust._geometry.silhouette import sweep
from fastclust._geometry.silhouette.spaces import Space
from fastclust._geometry.silhouette.summers import Group, Meeting
from fastclust._geometry.silhouette.widths import Members, Tally, Widths
from fastclust._inputs.labeling import UNWEIGHTED, Labeling
from fastclust._types import Array

# The cap on the sums that are held: a number for each cluster and each row of a band.
BAND_BYTES = 2**28


class SharedSweep:
    """Pairs within a band of rows are measured once, and pairs across bands twice."""

    def __init__(self, space: Space, labelings: Sequence[Labeling]) -> None:
        self._space, self._labelings = space, labelings
        codes = np.stack([labeling.codes for labeling in labelings], axis=1)
        cells, firsts = kernels.labels.factorize(codes)
        ranked = np.lexsort(codes[firsts].T[::-1])  # keeps like cells together
        cells = np.argsort(ranked).astype(np.int32)[cells]
        order = np.argsort(cells, kind="stable")
        self._group = Group(order, cells[order], UNWEIGHTED)
        # Clusters are numbered through all labelings: this is each cell's, or -1.
        self._offsets = np.cumsum([0] + [labeling.n_clusters for labeling in labelings])
        cell_codes = codes[firsts[ranked]]
        self._clusters = np.where(cell_codes < 0, -1, cell_codes + self._offsets[:-1])

        n_rows, n_cells = len(cells), len(firsts)
        self._band_rows = BAND_BYTES // 8 // int(self._offsets[-1])
        pairs = n_rows * (n_rows - min(self._band_rows, n_rows) / 2)
        self.seconds = (
            pairs * space.summer.pair_seconds + n_rows * n_cells * (1e-9 + 1e-10 * len(labelings))
            if self._band_rows >= 96
            else np.inf
        )

    def widths(self, keep: bool) -> list[Widths]:
        group, n_rows = self._group, len(self._group.rows)
        blocks = sweep.blocks_of(self._space, group.cells, self.seconds, self._band_rows // 4)
        per_band = self._band_rows // max(block.stop - block.start for block in blocks)
        folds = [
            _Fold(self._clusters[group.cells[b.start] : group.cells[b.stop - 1] + 1])
            for b in blocks
        ]
        bands = [
            self._band(blocks, folds, range(len(blocks))[first : first + per_band], keep)
            for first in range(0, len(blocks), per_band)
        ]
        return [
            Widths.joined(parts).unsorted(group.rows, n_rows) for parts in zip(*bands, strict=True)
        ]

    def _band(
        self, blocks: list[slice], folds: list["_Fold"], band: range, keep: bool
    ) -> list[Widths]:
        group, start, stop = self._group, blocks[band[0]].start, blocks[band[-1]].stop
        pairs = [(j, i) for i in band for j in range(len(blocks)) if j <= i or j not in band]

        def jobs() -> Iterator[Job]:
            for j, i in pairs:
                queries = None if i == j else group.cut(blocks[i])
                job = sweep.job(
                    self._space, Meeting(group.cut(blocks[j]), queries, i != j and j in band)
                )
                yield job._replace(run=functools.partial(_folded, job.run, folds[j], folds[i]))

        sums = {i: np.zeros((self._offsets[-1], blocks[i].stop - blocks[i].start)) for i in band}
        results = self._space.rows.for_jobs().map_jobs(jobs(), len(pairs))
        for (j, i), (forward, backward) in zip(pairs, results, strict=True):
            sums[i][folds[j].clusters] += forward
            if backward is not None:
                sums[j][folds[i].clusters] += backward

        found = []
        for labeling, first in zip(self._labelings, self._offsets, strict=False):
            tally = Tally(Members.of(labeling)[group.rows[start:stop]], labeling.sizes)
            for i in band:
                span = slice(blocks[i].start - start, blocks[i].stop - start)
                tally.add(sums[i][first : first + labeling.n_clusters], 0, span)
            found.append(tally.widths(keep))
        return found


class _Fold:
    """Adds the sums for a block's cells into sums for the clusters that hold them."""

    def __init__(self, clusters_of_cells: Array) -> None:
        flat = clusters_of_cells.ravel()
        order = np.argsort(flat, kind="stable")[np.count_nonzero(flat < 0) :]
        self.clusters, starts = np.unique(flat[order], return_index=True)
        self._cells, self._starts = (
            order // clusters_of_cells.shape[1],
            np.append(starts, len(order)),
        )

    def __call__(self, sums: Array) -> Array:
        out = np.zeros((len(self.clusters), sums.shape[1]))
        kernels.widths.sum_rows(sums, self._cells, self._starts, np.ones(len(sums)), out)
        return out


def _folded(run: Any, targets: _Fold, queries: _Fold, *rows: Any) -> tuple[Array, Array | None]:
    forward, backward = run(*rows)
    return targets(forward), queries(backward) if len(backward) else None
