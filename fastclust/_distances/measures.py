"""Distances between two blocks of rows: the whole matrix, or its sums by cluster.

A measure may be off by a constant factor, which `Space.unit` gives.
"""

import dataclasses
import enum
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import numpy as np

from fastclust import _kernels as kernels
from fastclust._execution import costs
from fastclust._execution.rows import Block
from fastclust._execution.threads import spans
from fastclust._types import Array

_LARGEST_DISTANCE = 1e250


class Mode(enum.Enum):
    """Whose sums are wanted. Kernels have a constant of each name."""

    ONE_WAY = enum.auto()
    BOTH_WAYS = enum.auto()
    # The targets are their own queries, and each pair is measured once.
    TRIANGLE = enum.auto()


class Sums(NamedTuple):
    """Summed distances, with a row for each cluster of the other block."""

    for_queries: Any
    for_targets: Any = None


class Measure(Protocol):
    @property
    def pair_seconds(self) -> float: ...

    @property
    def max_rows(self) -> int:
        """The most rows in a block whose sums are asked for."""

    def matrix(self, queries: Block, targets: Block) -> Array: ...

    def sums(self, mode: Mode, targets: Block, queries: Block | None = None) -> Sums: ...


@dataclasses.dataclass(frozen=True)
class TileMeasure:
    """The compiled tiles, which sum distances without holding them."""

    scale: float
    pair_seconds: float
    formula: Any = None
    # Where the formula may give two rows no distance: the reason.
    undefined: str = ""
    max_rows: int = 2**31

    def scaled(self, block: Block) -> kernels.strips.ScaledRows:
        return kernels.strips.scaled_rows(
            block.values, block.positions, self.scale, block.clusters, block.weights
        )

    def matrix(self, queries: Block, targets: Block) -> Array:
        distances = kernels.pair_sums.distance_matrix(
            self.scaled(queries), self.scaled(targets), self.formula
        )
        if self.undefined and not np.isfinite(distances).all():
            i, j = np.argwhere(~np.isfinite(distances))[0]
            first, second = sorted([queries.numbers[i], targets.numbers[j]])
            raise ValueError(
                f"The metric gives no usable distance between row {first} and row {second}: "
                f"{self.undefined}."
            )
        return distances

    def sums(self, mode: Mode, targets: Block, queries: Block | None = None) -> Sums:
        pair_sums = kernels.pair_sums
        lanes = self.scaled(targets)
        asking = lanes if queries is None else self.scaled(queries)
        queries = queries or targets
        query_sums = targets.n_clusters * queries.n_rows
        target_sums = queries.n_clusters * targets.n_rows if mode is Mode.BOTH_WAYS else 0
        rectangle = pair_sums.rectangles(
            1,
            mode=getattr(pair_sums, mode.name),
            lane_stop=targets.n_rows,
            query_stop=queries.n_rows,
            lane_sums_at=query_sums,
        )
        size = query_sums + target_sums
        out = pair_sums.sum_rectangles(lanes, asking, rectangle, self.formula, size)
        if self.undefined and not np.isfinite(out).all():
            for span in spans(queries.n_rows, costs.TILE_ROWS):
                self.matrix(queries.cut(span), targets)  # one of them names the rows
        for_queries = out[:query_sums].reshape(-1, queries.n_rows)
        for_targets = out[query_sums:].reshape(-1, targets.n_rows) if target_sums else None
        return Sums(for_queries, for_targets)


@dataclasses.dataclass(frozen=True)
class FunctionMeasure:
    """A function that gives the distances from its first rows to its second.

    The second are None where they are the first.
    """

    distances: Callable[[Any, Any], Array]
    pair_seconds: float
    max_rows: int = 1024

    def matrix(self, queries: Block, targets: Block) -> Array:
        others = None if targets is queries else targets.values[targets.positions]
        distances = self.distances(queries.values[queries.positions], others)
        distances = np.require(distances, np.float64, ["C", "W"])
        _, same_query, same_target = np.intersect1d(queries.numbers, targets.numbers, True, True)
        distances[same_query, same_target] = 0
        if not (distances.min() >= 0 and distances.max() < _LARGEST_DISTANCE):
            i, j = np.argwhere(~((distances >= 0) & (distances < _LARGEST_DISTANCE)))[0]
            raise ValueError(
                f"The metric gives no usable distance between row {queries.numbers[i]} and row "
                f"{targets.numbers[j]}: it returned {distances[i, j]}."
            )
        return distances

    def sums(self, mode: Mode, targets: Block, queries: Block | None = None) -> Sums:
        queries = queries or targets
        distances = self.matrix(queries, targets)
        for_queries = np.zeros((targets.n_clusters, queries.n_rows))
        clusters = targets.clusters - targets.clusters[0]
        weights = targets.weights.as_array(targets.n_rows)
        kernels.matrix_sums.sum_columns(distances, clusters, weights, for_queries)
        if mode is not Mode.BOTH_WAYS:
            return Sums(for_queries)

        for_targets = np.zeros((queries.n_clusters, targets.n_rows))
        clusters = queries.clusters - queries.clusters[0]
        starts = np.searchsorted(clusters, np.arange(queries.n_clusters + 1))
        weights = queries.weights.as_array(queries.n_rows)
        members = np.arange(queries.n_rows)
        kernels.matrix_sums.sum_rows(distances, members, starts, weights, for_targets)
        return Sums(for_queries, for_targets)
