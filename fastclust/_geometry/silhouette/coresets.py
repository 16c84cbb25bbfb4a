"""Weighted rows that stand for each cluster in any sum of distances to it.

A few members of a large cluster are its pivots. Rows far from every pivot are likelier to be drawn,
so heavy tails are covered. The weights are then calibrated to give the exact summed distance to
each pivot, which removes all the error that distances to the pivots can predict.
"""

import functools
from typing import Any, NamedTuple

import numpy as np

from fastclust._distances.measures import Measure
from fastclust._distances.space import Space
from fastclust._execution import blas, costs
from fastclust._execution.rows import Block, Work
from fastclust._geometry.silhouette.chosen_rows import rows_per_block
from fastclust._geometry.silhouette.proxies import drawn_by_weight
from fastclust._inputs.labeling import Labeling
from fastclust._types import Array
from fastclust._weights import Weights

PIVOTS = 48
FEWEST_DRAWS = 192
# Keeps the weights from chasing rounding, where distances to the pivots are nearly collinear.
_RIDGE = 1e-5


class _Survey(NamedTuple):
    """Each row's nearest pivot and its distance to that; each large cluster's sums to its own."""

    nearest: Array
    reaches: Array
    sums: dict[int, Array]


class Coresets:
    def __init__(self, space: Space, labeling: Labeling, random: np.random.Generator) -> None:
        self._space = space
        self._labeling = labeling
        self._random = random
        is_large = labeling.counts > 2 * FEWEST_DRAWS
        self._pivots: dict[int, Block] = {}
        if is_large.any():
            pivots = drawn_by_weight(space, labeling, is_large * PIVOTS, random)
            self._pivots = {c: pivots.cut(span) for c, span in _runs(pivots.clusters).items()}
            self._survey = self._surveyed()

    def _surveyed(self) -> _Survey:
        space, labeling = self._space, self._labeling
        row_seconds = (PIVOTS + costs.LOAD_ROW_PAIRS) * space.measure.pair_seconds
        min_rows = min(rows_per_block(space, labeling), 2**15)
        parts = space.rows.map_blocks(
            functools.partial(_survey_block, space.measure, self._pivots),
            labeling.codes,
            labeling.weights,
            range(len(labeling)),
            work=Work(row_seconds, min_rows, PIVOTS, results_per_row=2),
        )
        nearest, reaches = [], []
        sums = {cluster: np.zeros(pivots.n_rows) for cluster, pivots in self._pivots.items()}
        for part in parts:
            nearest.append(part.nearest)
            reaches.append(part.reaches)
            for cluster, more in part.sums.items():
                sums[cluster] += more
        return _Survey(np.concatenate(nearest), np.concatenate(reaches), sums)

    def draw(self, count: int) -> Block:
        """About `count` rows of each cluster, or all of one that has at most twice as many."""
        labeling = self._labeling
        members = np.split(labeling.order, labeling.edges[1:-1])
        drawn = {
            cluster: self._drawn(members[cluster], count)
            for cluster in self._pivots
            if labeling.counts[cluster] > 2 * count
        }
        for cluster, (rows, _) in drawn.items():
            members[cluster] = rows
        numbers = np.concatenate(members)
        weights = labeling.weights[numbers].as_array(len(numbers))
        block = Block(numbers, labeling.codes[numbers].astype(np.int32), Weights(weights))
        block = self._space.rows.read(block)

        spans = _runs(block.clusters)
        for cluster, (_, stands_for) in drawn.items():
            part = block.cut(spans[cluster])
            distances = self._space.measure.matrix(part, self._pivots[cluster]).astype(np.float64)
            totals = np.append(self._survey.sums[cluster], labeling.sizes[cluster])
            weights[spans[cluster]] = _calibrated(
                part.weights.values, stands_for, distances, totals
            )
        return block

    def _drawn(self, rows: Array, count: int) -> tuple[Array, Array]:
        """Some rows, and how many like itself each stands for: 1 if it was sure to be drawn."""
        rows = rows[np.argsort(self._survey.nearest[rows], kind="stable")]
        weights = self._labeling.weights[rows].as_array(len(rows))
        masses = weights * self._survey.reaches[rows]
        chances = count / 2 * (weights / weights.sum() + masses / (masses.sum() or 1))
        chances = np.minimum(chances, 1)
        # Evenly spaced marks take their share of the rows about each pivot.
        passed = np.floor(chances.cumsum() + self._random.random())
        is_drawn = (np.diff(passed, prepend=0) > 0) | (chances == 1)
        return rows[is_drawn], 1 / chances[is_drawn]


def _runs(clusters: Array) -> dict[int, slice]:
    """Where each of the sorted clusters lies."""
    found, starts, counts = np.unique(clusters, return_index=True, return_counts=True)
    runs = map(slice, starts.tolist(), (starts + counts).tolist(), strict=True)
    return dict(zip(found.tolist(), runs, strict=True))


def _survey_block(
    measure: Measure,
    pivots: dict[int, Block],
    block: Any,
    codes: Array,
    weights: Weights,
    numbers: range,
) -> _Survey:
    found = _Survey(np.zeros(len(codes), np.uint8), np.zeros(len(codes)), {})
    order = np.argsort(codes, kind="stable")
    for cluster, span in _runs(codes[order]).items():
        if cluster in pivots:
            rows = order[span]
            members = Block(rows + numbers.start).read_from(block, rows)
            distances = measure.matrix(members, pivots[cluster])
            found.nearest[rows] = nearest = distances.argmin(axis=1)
            found.reaches[rows] = distances[np.arange(len(rows)), nearest]
            found.sums[cluster] = np.einsum("i,ij", weights[rows].as_array(len(rows)), distances)
    return found


def _calibrated(own_weights: Array, stands_for: Array, distances: Array, totals: Array) -> Array:
    """The nearest weights that give the totals: the sum to each pivot, then the cluster's weight.

    A row that was sure to be drawn keeps its own weight.
    """
    is_sure = stands_for == 1
    weights = own_weights.copy()
    rest = totals[-1] - weights[is_sure].sum()
    if is_sure.all() or rest <= 0:
        return weights
    unit = distances.max() or 1.0
    distances = distances / unit
    wanted = (totals[:-1] / unit - np.einsum("i,ij", weights[is_sure], distances[is_sure])) / rest

    shares = (weights * stands_for)[~is_sure]
    shares /= shares.sum()
    means = np.einsum("i,ij", shares, distances[~is_sure])
    centred = distances[~is_sure] - means
    with blas.one_thread():
        covariance = (centred.T * shares) @ centred
        ridge = _RIDGE * (covariance.diagonal().mean() + 1e-3 * means.mean() ** 2) or 1.0
        slopes = np.linalg.solve(covariance + ridge * np.eye(len(means)), wanted - means)
        weights[~is_sure] = rest * shares * (1 + centred @ slopes)
    return weights
