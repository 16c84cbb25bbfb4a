"""What a clusterer does: it fits, and no more."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from fastclust._selection.observations import Observations
from fastclust._types import Array


class Fit(NamedTuple):
    labels: Array
    # In the units of `Observations.unit`, if the clusterer had to find it anyway.
    wk: float | None = None
    # Only a mixture model has it.
    bic: float | None = None


class Settings(NamedTuple):
    seed: int
    n_init: int | None = None


class Clusterer(Protocol):
    # Whether it is ours, and so fits `Observations.unit`, and several data sets at once.
    is_built_in: bool
    # Whether it can fit other data than X.
    can_refit: bool

    def fit(self, data: Observations, k_values: Sequence[int], stream: int = 0) -> list[Fit]:
        """One fit for each k. Another `stream` gets other random numbers."""
