"""Connected clusters: the modes of the density, as seen through few neighbours and through many."""

import math
from typing import NamedTuple

import numpy as np

from fastclust import _kernels as kernels
from fastclust._distances.neighbors import Neighbors
from fastclust._execution.threads import ordered_map
from fastclust._selection.search.compact import by_size
from fastclust._selection.search.sample import Sample
from fastclust._types import Array

_SCALES = (4, 6, 8, 11, 16, 23, 32, 45, 64, 90, 128)
# The least depth of a mode: its mean log density above the saddle.
SHALLOWEST = 0.3
# Standard errors: beyond the deepest chance gap along a curve, and for a wide basin.
_SPARE_Z, _WIDE_Z = 0.75, 2.0
# In one column no path leads round a chance gap, so they are deeper.
_SPARE_Z_IN_ONE_COLUMN = 1.5
# Rows of a lower dimension lie along curves.
_CURVES = 1.3
# A lenient count is believed if this many scales reach it.
_AGREEING_SCALES = 3


class Modes(NamedTuple):
    k: int
    # Each row's mode, as one of its rows.
    roots: Array
    deepest: float
    # The shallowest saddle, in standard errors of one row's log density.
    evidence: float

    @property
    def labels(self) -> Array:
        return by_size(np.unique(self.roots, return_inverse=True)[1], self.k)[0]


class Landscape:
    """A sample's density at each scale. Each scan lists the modes by scale, fewest first."""

    def __init__(self, sample: Sample) -> None:
        neighbors = sample.neighbors
        self._n_rows = len(sample.points)
        self._fewest_rows = sample.fewest_rows
        logs = np.log(neighbors.distances + np.float32(1e-12))
        links = _links(neighbors, logs)
        scales = [m for m in _SCALES if m <= logs.shape[1]]
        trees = ordered_map(lambda m: _tree(neighbors, logs, links, m), scales, len(scales))
        self._trees = dict(zip(scales, trees, strict=True))
        # The least local dimension at a scale that is still local.
        self.dimension = min(1 / tree.slopes.mean() for m, tree in self._trees.items() if m <= 32)
        is_one_column = sample.points.shape[1] == 1
        # In one column every cluster is a curve.
        self.has_curves = not is_one_column and self.dimension < _CURVES
        self._spare_z = _SPARE_Z_IN_ONE_COLUMN if is_one_column else _SPARE_Z
        self._noise = _noise(logs)

    def strict(self, least_depth: float = SHALLOWEST) -> list[Modes]:
        """Modes that chance would not make even along a curve."""
        return self._scan(math.inf, self._fewest_rows, least_depth, 1.0)

    def lenient(
        self, least_depth: float = SHALLOWEST, ease: float = 1.0, least_share: float = 0.005
    ) -> list[Modes]:
        """Modes that chance would seldom make in a wide cloud of rows. `ease` asks for less."""
        fewest_rows = max(self._fewest_rows, int(least_share * self._n_rows))
        return self._scan(_WIDE_Z, fewest_rows, least_depth, ease)

    def believed(self, least_depth: float = SHALLOWEST) -> Modes:
        """The most modes that one scale proves, or that several suggest."""
        suggested = self.lenient(least_depth)[-_AGREEING_SCALES:][0]
        return max(self.strict(least_depth)[-1], suggested, key=lambda modes: modes.k)

    def _scan(
        self, wide_z: float, fewest_rows: int, least_depth: float, ease: float
    ) -> list[Modes]:
        found = []
        for m, tree in self._trees.items():
            # The deepest of n / m independent dips is about this many standard errors deep.
            chance_z = math.sqrt(2 * math.log(self._n_rows / m))
            thin_z = chance_z + self._spare_z + 0.25 * (m == _SCALES[0])
            rule = kernels.modes.Rule(
                n_neighbors=m,
                fewest_rows=max(fewest_rows, m // 2),
                thin_z=thin_z * ease * self._noise,
                wide_z=min(thin_z, wide_z + 4 / m) * ease * self._noise,
                least_depth=float(least_depth),
            )
            roots, depths = kernels.modes.flood(tree, rule)
            deepest = float(depths.max(initial=0))
            evidence = float(depths.min(initial=deepest)) * math.sqrt(m)
            found.append(Modes(len(depths) + 1, roots, deepest, evidence))
        return sorted(found, key=lambda modes: (modes.k, modes.evidence))


class _Edges(NamedTuple):
    firsts: Array
    seconds: Array
    log_lengths: Array

    def only(self, index: Array) -> _Edges:
        return _Edges(*(array[index] for array in self))


def _edges(
    neighbors: Neighbors, logs: Array, n_nearest: int, farthest: int, n_spread: int
) -> _Edges:
    """To each row's nearest few neighbours, and to some more up to the `farthest`."""
    spread = np.geomspace(1, farthest, n_spread).astype(int) - 1
    ranks = np.union1d(np.arange(min(farthest, n_nearest)), spread)
    firsts = np.repeat(np.arange(len(logs)), len(ranks))
    return _Edges(
        firsts, neighbors.indices[:, ranks].ravel().astype(np.int64), logs[:, ranks].ravel()
    )


def _joined(a: _Edges, b: _Edges) -> _Edges:
    return _Edges(*map(np.concatenate, zip(a, b, strict=True)))


def _spanning(edges: _Edges, weights: Array, n_rows: int) -> Array:
    """The positions of a minimum spanning tree's edges, lightest first."""
    order = np.argsort(weights)
    return order[kernels.modes.spanning_edges(edges.firsts[order], edges.seconds[order], n_rows)]


def _links(neighbors: Neighbors, logs: Array) -> _Edges:
    """A tree of short edges, so that a gap has its true length at any scale."""
    n_rows = len(logs)
    # Rows that no neighbour connects are as far apart as any can be.
    rest = np.arange(1, n_rows)
    far_apart = _Edges(rest - 1, rest, np.full(n_rows - 1, 20, logs.dtype))
    edges = _joined(_edges(neighbors, logs, 8, logs.shape[1], 16), far_apart)
    return edges.only(_spanning(edges, edges.log_lengths, n_rows))


def _levels(logs: Array, m: int) -> tuple[Array, Array]:
    """Each row's mean log distance to neighbours m / 2 to m, and its slope against log rank."""
    log_ranks = np.log(np.arange(m) + 0.5)
    outer, inner = slice(m // 2, m), slice(m // 4, m // 2)
    levels = logs[:, outer].mean(axis=1, dtype=np.float64)
    rise = levels - logs[:, inner].mean(axis=1, dtype=np.float64)
    return levels, rise / (log_ranks[outer].mean() - log_ranks[inner].mean())


def _tree(neighbors: Neighbors, logs: Array, links: _Edges, m: int) -> kernels.modes.Tree:
    """The minimum spanning tree under mutual reach."""
    levels, slopes = _levels(logs, m)
    edges = _joined(_edges(neighbors, logs, 6, m * 3 // 4, 10), links)
    reaches = np.maximum(np.maximum(levels[edges.firsts], levels[edges.seconds]), edges.log_lengths)
    kept = _spanning(edges, reaches + 1e-9 * edges.log_lengths, len(logs))  # short edges win ties
    return kernels.modes.Tree(
        edges.firsts[kept], edges.seconds[kept], reaches[kept], levels, slopes.clip(0.02)
    )


def _noise(logs: Array) -> float:
    """How uneven the rows' spacing is, beside that of random rows. Rows on a grid have less.

    Among random rows, (nearest distance / next nearest) ** dimension is uniform on 0 to 1.
    """
    dimension = 1 / max(_levels(logs, min(16, logs.shape[1]))[1].mean(), 0.02)
    noise = 2 * (1 - float(np.exp(dimension * (logs[:, 0] - logs[:, 1])).mean()))
    # Random rows can fall a little short by chance.
    return max(noise, 0.3) if noise < 0.7 else 1.0
