"""k-means for any k. Ward's merging of many small cells gives each k a start near its best."""

from collections.abc import Iterable

import numpy as np

from fastclust import _kernels as kernels
from fastclust._batch.evaluate import evaluate
from fastclust._execution.threads import map_long_tasks
from fastclust._selection.clusterers.kmeans import TOLERANCE
from fastclust._selection.search.sample import Sample
from fastclust._types import Array

type Solution = kernels.kmeans.Solution

# The cells that a k is merged from: the fewest of these that are plenty for it.
_CELLS = (128, 512, 1500)
_CELLS_PER_CLUSTER = 2.5
# Up to this k, Ward's start has random ones beside it.
_SMALL_K, _RANDOM_STARTS = 10, 3
_MOST_STEPS = 30
SCORES = ("wk", "silhouette", "calinski_harabasz", "davies_bouldin")


class KMeansPath:
    """Fits and their scores, by k. A fit does not depend on which other k are asked for."""

    def __init__(self, sample: Sample, n_init: int | None, tol: float | None, seed: int) -> None:
        self._points = sample.points
        self._packed = kernels.kmeans.packed(sample.points, np.float32)
        self._tolerance = TOLERANCE * float(sample.points.var(axis=0).mean())
        self._n_init = n_init
        self._tol = tol
        self._seed = seed
        self._merges: dict[int, _Ward] = {}
        self.fits: dict[int, Solution] = {}
        self.scores: dict[str, dict[int, float]] = {name: {} for name in SCORES}

    @property
    def cells(self) -> Array:
        """The centres of the finest cells so far."""
        return self._merges[max(self._merges)].cells

    def add(self, k_values: Iterable[int]) -> None:
        ks = sorted(set(k_values) - set(self.fits), reverse=True)
        if not ks:
            return
        sizes = sorted({self._n_cells(k) for k in ks} - set(self._merges))
        self._merges |= zip(sizes, map_long_tasks(self._merge, sizes, "Clustering"), strict=True)
        self.fits |= zip(ks, map_long_tasks(self._fit, ks, "Clustering"), strict=True)
        labelings = {k: self.fits[k].labels for k in ks}
        found = evaluate(
            self._points, labelings, scores=SCORES, tol=self._tol, random_state=self._seed % 2**32
        )
        for name in SCORES:
            self.scores[name] |= zip(ks, found[name].tolist(), strict=True)

    def _n_cells(self, k: int) -> int:
        wanted = next((size for size in _CELLS if size >= _CELLS_PER_CLUSTER * k), _CELLS[-1])
        return max(1, min(wanted, len(self._points) // 2))

    def _merge(self, n_cells: int, stop: Array) -> _Ward:
        draws = np.random.default_rng([self._seed, 3]).random((1, n_cells, 2))
        cells = kernels.kmeans.fit(self._packed, draws, self._tolerance, stop, None, 3)
        return _Ward(cells.centres, np.bincount(cells.labels, minlength=n_cells))

    def _fit(self, k: int, stop: Array) -> Solution:
        """Its clusters are numbered from the largest to the smallest."""
        start = self._merges[self._n_cells(k)].centres(k)
        n_starts = self._n_init or (_RANDOM_STARTS if 1 < k <= _SMALL_K or start is None else 0)
        draws = np.random.default_rng([self._seed, 4, k]).random((n_starts, k, 3))
        found = kernels.kmeans.fit(self._packed, draws, self._tolerance, stop, start, _MOST_STEPS)
        labels, order = by_size(found.labels, k)
        return found._replace(labels=labels, centres=found.centres[order])


def by_size(labels: Array, n_clusters: int) -> tuple[Array, Array]:
    """The labels numbered from the largest cluster down, and each one's old number."""
    order = np.argsort(-np.bincount(labels, minlength=n_clusters), kind="stable")
    return np.argsort(order).astype(np.int32)[labels], order


class _Ward:
    """Merges weighted cells, always the two that add least to Wk."""

    def __init__(self, cells: Array, sizes: Array) -> None:
        self.cells = cells
        self._sizes = sizes + 1e-9
        self._merges = kernels.ward.merges(cells.astype(np.float64), self._sizes)

    def centres(self, k: int) -> Array | None:
        n_cells = len(self.cells)
        if k > n_cells:
            return None
        owners = np.arange(n_cells)
        for kept, absorbed in self._merges[: n_cells - k][::-1].tolist():
            owners[absorbed] = owners[kept]
        codes = np.unique(owners, return_inverse=True)[1]
        sums = np.zeros((k, self.cells.shape[1]))
        np.add.at(sums, codes, self.cells * self._sizes[:, None])
        return sums / np.bincount(codes, self._sizes)[:, None]
