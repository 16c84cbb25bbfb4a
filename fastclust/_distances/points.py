"""A space held in this process, for scores that search it rather than sum over it."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from fastclust import _kernels as kernels
from fastclust._distances import precomputed
from fastclust._distances.space import PARALLEL, Kind, check_defined, space_of
from fastclust._execution import costs
from fastclust._execution.rows import Block, Rows
from fastclust._execution.threads import ordered_map
from fastclust._inputs.labeling import Labeling
from fastclust._inputs.matrix import as_rows
from fastclust._types import Array

# Precomputed distances show their dimension if it is under this.
_PROBED_ROWS = 2048


class Points:
    """Under any metric, `matrix` gives the distances between chosen rows.

    Where they are a `power` of Euclidean distances, `coordinates` holds the rows in float64,
    scaled so that their squares neither overflow nor vanish, and kernels can work on those.
    """

    def __init__(self, rows: Rows, metric: Any, labeling: Labeling) -> None:
        self._metric = metric
        self._given_dtype = rows.dtype
        self._n_columns = rows.shape[1]
        self._space = space = space_of(rows.as_float64(), metric, {}, labeling)
        self.pair_seconds = space.measure.pair_seconds
        self.coordinates: Array | None = None
        self.power = 1
        self.unit = space.unit
        # Coordinates this close are one point but for rounding.
        self.zero = 0.0

        if space.kind is Kind.PRECOMPUTED:
            dense = precomputed.dense_distances(rows)
            self._distances = dense if dense.is_local else as_rows(dense.whole())
            precomputed.check_all(self._distances)
            self.values: Any = None
        else:
            self.values = space.rows.sparse if space.rows.is_sparse else space.rows.whole()
        is_line = space.kind is Kind.MANHATTAN and space.rows.shape[1] == 1
        is_euclidean = is_line or space.kind in (Kind.EUCLIDEAN, Kind.SQUARED)
        if is_euclidean and not space.rows.is_sparse and not space.has_zero_rows:
            self.values *= space.scale
            self.coordinates = self.values
            self.power = 2 if space.kind is Kind.SQUARED else 1
            self.zero = 0.0 if space.zero_rows is None else PARALLEL**0.5
            self.pair_seconds = costs.SEARCH_PAIR(space.rows.shape[1])

    def check_defined(self, labeling: Labeling) -> None:
        check_defined(self._space, self._metric, labeling)

    def matrix(self, queries: Array, targets: Array) -> Array:
        """Distances between rows, by number, times `unit`."""
        space = self._space
        if self.coordinates is not None:
            asking = kernels.strips.scaled_rows(self.coordinates, queries, 1)
            lanes = kernels.strips.scaled_rows(self.coordinates, targets, 1)
            formula = kernels.formulas.Squared() if self.power == 2 else None
            return kernels.pair_sums.distance_matrix(asking, lanes, formula)
        if space.kind is Kind.PRECOMPUTED:
            there = self._distances.take(queries, targets).astype(np.float64)
            back = self._distances.take(targets, queries).T
            distances = abs(there / 2 + back / 2)  # never -0.0
        else:
            blocks = [Block(rows).read_from(self.values, rows) for rows in (queries, targets)]
            distances = space.measure.matrix(*blocks)
        if space.zero_rows is not None:
            distances[distances < PARALLEL] = 0
            # A zero row is as far from every other as a unit row at right angles is.
            distances[space.zero_rows[queries, None] | space.zero_rows[targets]] = 2
        distances[queries[:, None] == targets] = 0
        return np.ascontiguousarray(distances)

    def map[T, R](self, function: Callable[[T], R], tasks: Sequence[T]) -> Iterable[R]:
        """On threads, unless the metric is the user's function, which may not be safe there."""
        return ordered_map(function, tasks, 1 if callable(self._metric) else len(tasks))

    def dimension(self, rows: Array) -> int | None:
        """The columns of X, or what some of these rows span if their distances were given."""
        if self._space.kind is not Kind.PRECOMPUTED:
            return self._n_columns
        # Distances that came from dot products have lost a few digits.
        precision = max(float(np.finfo(self._given_dtype).eps), 1e-13)
        for count in (_PROBED_ROWS // 8, _PROBED_ROWS):
            probed = rows[:: -(-len(rows) // count)]
            if found := precomputed.euclidean_dimension(self.matrix(probed, probed), precision):
                return found
        return None
