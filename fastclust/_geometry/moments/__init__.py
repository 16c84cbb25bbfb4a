"""Each cluster's weight, mean and scatter, measured block by block and merged."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

from fastclust._execution.rows import Rows
from fastclust._geometry.moments import dense, sparse
from fastclust._inputs.labeling import Labeling
from fastclust._inputs.values import near_origin
from fastclust._types import Array


class Moments(Protocol):
    """Moments of X * scale."""

    rows: Rows
    labeling: Labeling
    scale: float
    # Each cluster's summed squared distance from its mean.
    scatter: Array

    def between(self) -> float:
        """The weighted squared distances of the means from their own mean."""

    def radii(self) -> Array:
        """Each cluster's mean distance from its mean."""

    def centre_distances(self, span: slice) -> Array:
        """From some means to all. Close means that lie far from the first lose digits."""

    def gaps(self, partners: Array) -> Array:
        """The distance from each mean to its partner's, to full precision."""

    def squares_to_means(self) -> Callable[[Any], Array]:
        """A function of a block: its rows' squared distances, with a row for each mean."""


def moments_of(
    rows: Rows, labelings: Sequence[Labeling], scale: float | None = None
) -> Sequence[Moments]:
    """Measure every labeling in one pass. Dense rows are scaled by `scale`, or as they need.

    Without a scale, raises ValueError for NaN and infinity.
    """
    if rows.is_sparse:
        return sparse.measure(rows, labelings)
    if scale is None:
        return dense.measure_unscaled(near_origin(rows), labelings)
    return dense.measure(rows, labelings, scale)
