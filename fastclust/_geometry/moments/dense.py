"""Cluster moments of dense rows."""

import dataclasses
import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from fastclust import _kernels as kernels
from fastclust._execution import costs
from fastclust._execution.rows import Rows, Work
from fastclust._inputs.labeling import Labeling
from fastclust._inputs.values import magnitude, safe_scale
from fastclust._types import Array
from fastclust._weights import Weights

type _Sums = kernels.moments.ClusterSums
# A block has a sum for each cluster, which takes as long to merge as this many rows to read.
_ROWS_PER_CLUSTER = 64
# Up to this many, NumPy is as quick as a kernel and needs no compiling.
_FEW_DIFFERENCES = 2**16


@dataclasses.dataclass(eq=False)
class DenseMoments:
    """A mean is anchor + offset, which keeps its digits far from the origin."""

    rows: Rows
    labeling: Labeling
    scale: float
    anchors: Array
    offsets: Array
    scatter: Array

    @property
    def means(self) -> Array:
        return self.anchors + self.offsets

    @functools.cached_property
    def _centres(self) -> Array:
        """The means, from the first anchor."""
        centres = self.anchors - self.anchors[0]
        centres += self.offsets
        return centres

    def between(self) -> float:
        sizes = self.labeling.sizes
        one_cluster = np.zeros(len(sizes), np.int8)
        sums = kernels.moments.sum_clusters(self._centres, 1.0, one_cluster, sizes, 1)
        return max(0.0, float(sums.scatter[0]))

    def radii(self) -> Array:
        function = functools.partial(_sum_radii, self.scale, self.anchors, self.offsets)
        work = Work(costs.MOMENTS_ROW(self.rows.shape[1]), min_rows=self.labeling.n_clusters)
        sums = self.rows.reduce_blocks(function, np.add, self.labeling.codes, work=work)
        return sums / self.labeling.sizes

    def centre_distances(self, span: slice) -> Array:
        centres = self._centres
        if len(centres) * centres.size <= _FEW_DIFFERENCES:
            return np.linalg.norm(centres[span, None] - centres, axis=2)
        return kernels.pair_sums.distances_between(centres[span], centres)

    def gaps(self, partners: Array) -> Array:
        gaps = (self.anchors - self.anchors[partners]) + (self.offsets - self.offsets[partners])
        return np.sqrt(np.einsum("ij,ij->i", gaps, gaps))

    def squares_to_means(self) -> Callable[[Any], Array]:
        return functools.partial(_squares, self.scale, self.anchors, self.offsets)


def measure(rows: Rows, labelings: Sequence[Labeling], scale: float) -> list[DenseMoments]:
    return _as_moments(rows, labelings, scale, _sum_rows(rows, labelings, scale))


def measure_unscaled(rows: Rows, labelings: Sequence[Labeling]) -> list[DenseMoments]:
    """Most data needs no scaling, and then no pass to find its magnitude."""
    all_sums = _sum_rows(rows, labelings, 1.0)
    if all(map(_is_in_range, all_sums)):
        return _as_moments(rows, labelings, 1.0, all_sums)
    return measure(rows, labelings, safe_scale(magnitude(rows)))


def _is_in_range(sums: _Sums) -> bool:
    kept = float(sums.scatter[:-1].sum())
    is_scatter_in_range = kept > 1e-100 and kept + sums.scatter.item(-1) < 1e200
    return is_scatter_in_range and float(abs(sums.anchors).max()) < 1e100


def _sum_rows(rows: Rows, labelings: Sequence[Labeling], scale: float) -> list[_Sums]:
    counts = [labeling.n_clusters for labeling in labelings]
    aligned = [part for labeling in labelings for part in (labeling.codes, labeling.weights)]
    row_seconds = costs.MOMENTS_ROW(rows.shape[1]) * len(labelings)
    work = Work(row_seconds, min_rows=_ROWS_PER_CLUSTER * max(counts))
    function = functools.partial(_sum_block, scale, counts)
    return rows.reduce_blocks(function, _merged, *aligned, work=work)


def _sum_block(scale: float, counts: list[int], block: Array, *aligned: Any) -> list[_Sums]:
    all_codes: Sequence[Array] = aligned[::2]
    all_weights: Sequence[Weights] = aligned[1::2]
    return [
        kernels.moments.sum_clusters(block, scale, codes, weights.values, count)
        for count, codes, weights in zip(counts, all_codes, all_weights, strict=True)
    ]


def _merged(totals: list[_Sums], more: list[_Sums]) -> list[_Sums]:
    """Chan, Golub and LeVeque's pairwise update."""
    merged = []
    for total, other in zip(totals, more, strict=True):
        anchors = np.where(total.sizes[:, None] > 0, total.anchors, other.anchors)
        sizes = total.sizes + other.sizes
        share = other.sizes / np.where(sizes > 0, sizes, 1)
        with np.errstate(all="ignore"):  # _is_in_range finds what went wrong
            gaps = (other.anchors - anchors) + (other.offsets - total.offsets)
            offsets = total.offsets + gaps * share[:, None]
            between = np.einsum("ij,ij->i", gaps, gaps) * (total.sizes * share)
            scatter = total.scatter + (other.scatter + between)
        merged.append(kernels.moments.ClusterSums(sizes, anchors, offsets, scatter))
    return merged


def _as_moments(
    rows: Rows, labelings: Sequence[Labeling], scale: float, all_sums: list[_Sums]
) -> list[DenseMoments]:
    """The last slot of the sums holds the rows that are left out."""
    return [
        DenseMoments(rows, labeling, scale, anchors[:-1], offsets[:-1], np.maximum(scatter[:-1], 0))
        for labeling, (_, anchors, offsets, scatter) in zip(labelings, all_sums, strict=True)
    ]


def _sum_radii(scale: float, anchors: Array, offsets: Array, block: Array, codes: Array) -> Array:
    sums = np.zeros(len(anchors))
    kernels.moments.sum_radii(block, scale, codes, anchors, offsets, sums)
    return sums


def _squares(scale: float, anchors: Array, offsets: Array, block: Array) -> Array:
    return kernels.centres.squares_to_means(block, scale, anchors, offsets)
