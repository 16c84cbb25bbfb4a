"""Cluster moments of sparse rows. The means stay sparse too."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from fastclust import _kernels as kernels
from fastclust._distances.sparse import SparseTargets, conditioned
from fastclust._execution.rows import Rows
from fastclust._inputs.labeling import Labeling
from fastclust._types import Array


class SparseMoments:
    """A mean is a rounded value and a remainder, which keeps its digits far from the origin."""

    def __init__(self, rows: Rows, labeling: Labeling, scale: float) -> None:
        self.rows = rows
        self.labeling = labeling
        self.scale = scale
        matrix = rows.sparse
        weights = labeling.weights.as_array(rows.shape[0])
        means, self._squares = kernels.sparse.cluster_means(
            matrix, labeling.order, labeling.edges, weights
        )
        shape = (labeling.n_clusters, rows.shape[1])
        unsorted = type(matrix)((means.values, means.indices, means.starts), shape)
        self._means = unsorted.tocsc().tocsr()  # sorts the columns in linear time
        self._remainders = type(matrix)((means.remainders, means.indices, means.starts), shape)
        self.scatter = self._by_cluster(self._squares * weights)

    def _by_cluster(self, values: Array) -> Array:
        return np.bincount(self.labeling.codes + 1, values)[1:]

    @functools.cached_property
    def _targets(self) -> SparseTargets:
        return SparseTargets(self._means, squared=True)

    def between(self) -> float:
        sizes = self.labeling.sizes
        one_cluster = np.array([0, len(sizes)])
        _, squares = kernels.sparse.cluster_means(
            self._means, np.arange(len(sizes)), one_cluster, sizes
        )
        return float((sizes * squares).sum())

    def radii(self) -> Array:
        return self._by_cluster(np.sqrt(self._squares)) / self.labeling.sizes

    def centre_distances(self, span: slice) -> Array:
        return np.sqrt(self._targets.distances(self._means[span]))

    def gaps(self, partners: Array) -> Array:
        coarse = self._means - self._means[partners]
        fine = self._remainders - self._remainders[partners]
        return np.sqrt((coarse + fine).power(2).sum(axis=1))

    def squares_to_means(self) -> Callable[[Any], Array]:
        targets, remainders = self._targets, self._remainders
        spreads = np.sqrt(self.scatter / self.labeling.sizes)
        tightest = spreads[spreads > 0].min(initial=np.inf)
        if abs(remainders.data).max(initial=0) <= 1e-13 * tightest:
            return lambda block: np.ascontiguousarray(targets.distances(block).T)
        # The clusters are so tight that the rounding of their means would show.
        constants = (remainders * (2 * self._means + remainders)).sum(axis=1)

        def squares(block: Any) -> Array:
            corrections = constants - 2 * (block @ remainders.T).toarray()
            return np.ascontiguousarray((targets.distances(block) + corrections).clip(0).T)

        return squares


def measure(rows: Rows, labelings: Sequence[Labeling]) -> list[SparseMoments]:
    rows, scale = conditioned(rows)
    return [SparseMoments(rows, labeling, scale) for labeling in labelings]
