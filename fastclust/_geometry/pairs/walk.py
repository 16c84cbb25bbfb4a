"""Visit the distance of every pair of a labeling's rows, a block at a time."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from fastclust._distances.points import Points
from fastclust._execution.threads import items_per_task, spans
from fastclust._inputs.labeling import Labeling
from fastclust._types import Array

# A block of this side stays in the cache between its measuring and its use.
_SIDE = 480


class PairBlock(NamedTuple):
    """The spans are of `labeling.order`, and `low` does not come after `high`."""

    distances: Array
    low: slice
    high: slice

    @property
    def is_diagonal(self) -> bool:
        return self.low == self.high


def map_pairs[R](
    function: Callable[[Iterator[PairBlock]], R], points: Points, labeling: Labeling
) -> Iterable[R]:
    """Call a function on each task's blocks."""
    order = labeling.order
    runs = [slice(at, min(at + _SIDE, len(order))) for at in range(0, len(order), _SIDE)]
    n_blocks = len(runs) * (len(runs) + 1) // 2

    def blocks(numbers: slice) -> Iterator[PairBlock]:
        for number in range(numbers.start, numbers.stop):
            column = (math.isqrt(8 * number + 1) - 1) // 2
            low, high = runs[number - column * (column + 1) // 2], runs[column]
            yield PairBlock(points.matrix(order[low], order[high]), low, high)

    tasks = spans(n_blocks, items_per_task(n_blocks, _SIDE**2 * points.pair_seconds))
    return points.map(lambda numbers: function(blocks(numbers)), tasks)
