"""What a clusterer does: it fits, and no more."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from fastclust._selection.observations import Observations
from fastclust._types import Array


class Fit(NamedTuple):
    labels: Array
    # In the units of `Observations.unit`, if the clusterer had to find it anyway.
    wk: float | None = None


class Settings(NamedTuple):
    seed: int
    n_init: int | None = None


class Clusterer(Protocol):
    # Whether several data sets may be fitted at once.
    is_thread_safe: bool

    def fit(self, data: Observations, k_values: Sequence[int], stream: int = 0) -> list[Fit]:
        """One fit for each k. Another `stream` gets other random numbers."""
