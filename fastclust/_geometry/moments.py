"""Each cluster's weight, mean and scatter, measured block by block and merged."""

import dataclasses
import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from fastclust import _kernels as kernels
from fastclust._execution.rows import Rows, SparseRows
from fastclust._geometry.sparse_moments import SparseMoments
from fastclust._inputs.labeling import Labeling
from fastclust._inputs.matrix import magnitude, scale_to
from fastclust._types import Array


@dataclasses.dataclass(eq=False)
class DenseMoments:
    """Moments of X * scale. A mean is anchor + offset, which keeps its digits far from 0."""

    rows: Rows
    labeling: Labeling
    scale: float
    anchors: Array
    offsets: Array
    scatter: Array

    @functools.cached_property
    def _centres(self) -> Array:
        centres = self.anchors - self.anchors[0]
        centres += self.offsets
        return centres

    def between(self) -> float:
        """The weighted squared distances of the means from their own mean."""
        sizes = self.labeling.sizes
        as_one = _sum_block(1.0, [1], self._centres, np.zeros(len(sizes), np.int8), sizes)[0]
        return max(0.0, float(as_one.scatter[0]))

    def radii(self) -> Array:
        """Each cluster's mean distance from its mean."""
        function = functools.partial(_sum_radii, self.scale, self.anchors, self.offsets)
        sums = self.rows.map_blocks(
            function,
            self.labeling.codes,
            row_seconds=_row_seconds(self.rows),
            min_rows=self.labeling.n_clusters,
        )
        return sum(sums) / self.labeling.sizes

    def centre_distances(self, span: slice) -> Array:
        """From some means to all. Close means that lie far from the first lose digits."""
        clusters, side = np.arange(len(self.scatter)), kernels.strips.side
        centres = self._centres
        return kernels.strips.distance_matrix(
            side(centres, clusters[span], 1.0), side(centres, clusters, 1.0)
        )

    def gaps(self, partners: Array) -> Array:
        """The distance from each mean to its partner's, to full precision."""
        gaps = (self.anchors - self.anchors[partners]) + (self.offsets - self.offsets[partners])
        return np.sqrt(np.einsum("ij,ij->i", gaps, gaps))

    def measurer(self) -> Any:
        """A function of a block: its rows' squared distances, with a row for each mean."""
        return functools.partial(_squares, self.scale, self.anchors, self.offsets)


Moments = DenseMoments | SparseMoments


def moments_of(rows: Rows, labelings: Sequence[Labeling]) -> Sequence[Moments]:
    """Measure every labeling in one pass. Raises ValueError for NaN and infinity."""
    if isinstance(rows, SparseRows):
        return SparseMoments.of(rows, labelings)
    # Most data needs no scaling, and then no pass to find its magnitude.
    found = _measure(rows, labelings, 1.0)
    if all(sums.is_in_range() for sums in found):
        return _finished(rows, labelings, 1.0, found)
    return scaled_moments(rows, labelings, scale_to(magnitude(rows), 400))


def scaled_moments(rows: Rows, labelings: Sequence[Labeling], scale: float) -> list[DenseMoments]:
    return _finished(rows, labelings, scale, _measure(rows, labelings, scale))


@dataclasses.dataclass
class _Sums:
    """The last slot holds the rows that are left out."""

    sizes: Array
    anchors: Array
    offsets: Array
    scatter: Array

    def is_in_range(self) -> bool:
        squares = self.scatter.sum() + np.einsum("ij,ij", self.anchors, self.anchors)
        return bool(squares < 1e200 and self.scatter[:-1].sum() > 1e-100)

    def absorb(self, other: "_Sums") -> None:
        """Chan, Golub and LeVeque's pairwise update."""
        is_new = self.sizes == 0
        self.anchors[is_new] = other.anchors[is_new]
        sizes = self.sizes + other.sizes
        share = other.sizes / np.where(sizes > 0, sizes, 1)
        with np.errstate(all="ignore"):  # is_in_range finds what went wrong
            gaps = (other.anchors - self.anchors) + (other.offsets - self.offsets)
            self.offsets += gaps * share[:, None]
            self.scatter += other.scatter + np.einsum("ij,ij->i", gaps, gaps) * (self.sizes * share)
        self.sizes = sizes


def _row_seconds(rows: Rows) -> float:
    return 3e-9 + 3e-10 * rows.shape[1]


def _measure(rows: Rows, labelings: Sequence[Labeling], scale: float) -> list[_Sums]:
    counts = [labeling.n_clusters for labeling in labelings]
    blocks = iter(
        rows.map_blocks(
            functools.partial(_sum_block, scale, counts),
            *(array for labeling in labelings for array in (labeling.codes, labeling.weights)),
            row_seconds=_row_seconds(rows) * len(labelings),
            min_rows=64 * max(counts),
        )
    )
    totals = next(blocks)
    for block in blocks:
        for total, sums in zip(totals, block, strict=True):
            total.absorb(sums)
    return totals


def _sum_block(scale: float, counts: list[int], block: Array, *aligned: Array) -> list[_Sums]:
    found = []
    for count, codes, weights in zip(counts, aligned[::2], aligned[1::2], strict=True):
        shape = (count + 1, block.shape[1])
        buffers = (np.zeros(count + 1), np.zeros(shape), np.zeros(shape), np.zeros(count + 1))
        kernels.moments.sum_clusters(block, scale, codes, weights, *buffers)
        found.append(_Sums(*buffers))
    return found


def _finished(
    rows: Rows, labelings: Sequence[Labeling], scale: float, found: list[_Sums]
) -> list[DenseMoments]:
    return [
        DenseMoments(rows, labeling, scale, s.anchors[:-1], s.offsets[:-1], s.scatter[:-1].clip(0))
        for labeling, s in zip(labelings, found, strict=True)
    ]


def _sum_radii(scale: float, anchors: Array, offsets: Array, block: Array, codes: Array) -> Array:
    sums = np.zeros(len(anchors))
    kernels.moments.sum_radii(block, scale, codes, anchors, offsets, sums)
    return sums


def _squares(scale: float, anchors: Array, offsets: Array, block: Array) -> Array:
    return kernels.centres.squares_to_means(block, scale, anchors, offsets)
