"""Row weights. Most data has none, and then no array of ones is made."""

from typing import Any

import numpy as np

from fastclust._types import Array


class Weights:
    """A number for each row, or 1 for all of them. It is false in the second case.

    Kernels get `values`, which is then empty, and read it with `weight_at`.
    """

    __slots__ = ("values",)

    def __init__(self, values: Array) -> None:
        self.values = values

    def __bool__(self) -> bool:
        return len(self.values) > 0

    def __getitem__(self, rows: Any) -> Weights:
        return Weights(self.values[rows]) if len(self.values) else self

    def as_array(self, n_rows: int) -> Array:
        return self.values if self else np.ones(n_rows)

    def times(self, values: Array) -> Array:
        return values * self.values if self else values

    def totals(self, codes: Array, n_codes: int) -> Array:
        """The summed weight of the rows with each code. Rows with the code -1 do not count."""
        totals = np.bincount(codes + 1, self.values if self else None, n_codes + 1)
        return totals[1:].astype(np.float64, copy=False)


UNWEIGHTED = Weights(np.empty(0))
