"""Scores from the sums of the distances within clusters and between them."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fastclust import _kernels as kernels
from fastclust._distances.points import Points
from fastclust._geometry.pairs.walk import PairBlock, map_pairs
from fastclust._inputs.labeling import DegenerateError, Labeling
from fastclust._inputs.values import scale_to
from fastclust._types import Array

# A smaller variance, as a share of the mean square, is rounding.
_EQUAL = 1e-13


class PairSums(NamedTuple):
    """The sums are of the distances times `unit`."""

    n_within: int
    n_between: int
    unit: float
    within: float
    between: float
    squares: float


def pair_sums(points: Points, labeling: Labeling) -> PairSums:
    labeling.require_clusters()
    points.check_defined(labeling)
    order = labeling.order
    unit = scale_to(float(points.matrix(order[:1], order).max()), 0)
    cluster_ends = labeling.edges[1:][labeling.codes[order]]

    def sum_blocks(blocks: Iterator[PairBlock]) -> Array:
        sums = np.zeros(3)
        for block in blocks:
            ends = (cluster_ends[block.low] - block.high.start).clip(0, block.distances.shape[1])
            sums += kernels.pair_counts.sum_pairs(block.distances, block.is_diagonal, ends, unit)
        return sums

    sums = sum(map_pairs(sum_blocks, points, labeling), np.zeros(3))
    n_within = sum(math.comb(count, 2) for count in labeling.counts.tolist())
    return PairSums(n_within, math.comb(len(order), 2) - n_within, unit, *sums.tolist())


def check_spread(sums: PairSums) -> float:
    """Returns the standard deviation of all distances."""
    n_pairs = sums.n_within + sums.n_between
    mean_square = sums.squares / n_pairs
    variance = mean_square - ((sums.within + sums.between) / n_pairs) ** 2
    if variance <= _EQUAL * mean_square:
        raise DegenerateError("all distances are equal")
    return math.sqrt(variance)


def point_biserial(sums: PairSums) -> float:
    gap = sums.between / sums.n_between - sums.within / sums.n_within
    balance = math.sqrt(sums.n_within * sums.n_between) / (sums.n_within + sums.n_between)
    return max(-1.0, min(gap * balance / check_spread(sums), 1.0))


def mcclain_rao(sums: PairSums) -> float:
    if not sums.between:
        raise DegenerateError("all distances are equal")
    return (sums.within / sums.n_within) / (sums.between / sums.n_between)
