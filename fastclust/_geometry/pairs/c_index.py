"""The C-index needs the sums of the m least and the m greatest distances, of too many to sort.

A pass makes a histogram of them, by their leading bits. The next looks only into the bin where each
sum ends, by the next bits, until what that bin could change is rounding.
"""

import dataclasses
import functools
from collections.abc import Iterator
from itertools import chain

import numpy as np

from fastclust import _kernels as kernels
from fastclust._distances.points import Points
from fastclust._geometry.pairs.sums import PairSums, check_spread
from fastclust._geometry.pairs.walk import PairBlock, map_pairs
from fastclust._inputs.labeling import Labeling
from fastclust._types import Array

# Up to this many distances are simply held, which is quicker than clearing the bins.
_HELD_PAIRS = 2**20
_BINS = 2**16
# The bits of a key below those that pick its bin, in each pass. The sign bit is always 0.
_SHIFTS = (47, 31, 15, 0)
_ACCURACY = 1e-11


@dataclasses.dataclass
class _End:
    """The least distances if `step` is 1, or the greatest if it is -1."""

    step: int
    # How many it still needs, all from the bin that starts at this key.
    missing: float
    first_key: int = 0
    taken: float = 0.0
    total: float = 0.0
    doubt: float = 0.0

    def narrow(self, bins: Array, shift: int, unit: float) -> None:
        counts, sums = bins[:: self.step].T
        passed = counts.cumsum()
        last = int(np.searchsorted(passed, self.missing))
        self.taken += sums[:last].sum() * unit
        self.missing -= passed[last] - counts[last]
        self.first_key += range(_BINS)[:: self.step][last] << shift
        low, high = np.array([self.first_key, self.first_key + 2**shift], np.uint64).view(
            np.float64
        )
        # The rest are taken at the bin's mean.
        self.total = self.taken + self.missing * (sums[last] / counts[last]) * unit
        self.doubt = self.missing * (1 - self.missing / counts[last]) * (high - low) * unit


def c_index(points: Points, labeling: Labeling, sums: PairSums) -> float:
    check_spread(sums)
    is_few = sums.n_within + sums.n_between <= _HELD_PAIRS
    least, greatest = (_held_ends if is_few else _binned_ends)(points, labeling, sums)
    return float(np.clip((sums.within - least) / (greatest - least), 0, 1))


def _held_ends(points: Points, labeling: Labeling, sums: PairSums) -> tuple[float, float]:
    from scipy.spatial.distance import squareform

    def flattened(blocks: Iterator[PairBlock]) -> list[Array]:
        return [
            squareform(block.distances, checks=False)
            if block.is_diagonal
            else block.distances.ravel()
            for block in blocks
        ]

    distances = np.concatenate(list(chain.from_iterable(map_pairs(flattened, points, labeling))))
    distances *= sums.unit
    count = sums.n_within
    distances.partition(count)
    least = distances[:count].sum()
    distances.partition(-count)
    return least, distances[-count:].sum()


def _binned_ends(points: Points, labeling: Labeling, sums: PairSums) -> tuple[float, float]:
    least, greatest = ends = _End(1, sums.n_within), _End(-1, sums.n_within)
    for shift in _SHIFTS:
        firsts, windows = np.unique(
            np.array([end.first_key for end in ends], np.uint64), return_inverse=True
        )
        histograms = map_pairs(functools.partial(_histograms, firsts, shift), points, labeling)
        bins = functools.reduce(np.ndarray.__iadd__, histograms)
        for end, window in zip(ends, windows, strict=True):
            end.narrow(bins[window], shift, sums.unit)
        if least.doubt + greatest.doubt <= _ACCURACY * (greatest.total - least.total):
            break
    return least.total, greatest.total


def _histograms(firsts: Array, shift: int, blocks: Iterator[PairBlock]) -> Array:
    bins = np.zeros((len(firsts), _BINS, 2))
    for block in blocks:
        keys = block.distances.view(np.uint64)
        kernels.pair_counts.bin_pairs(block.distances, keys, block.is_diagonal, firsts, shift, bins)
    return bins
