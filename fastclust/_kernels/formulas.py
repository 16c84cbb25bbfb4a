"""The metrics other than Euclidean distance. Each is a type, and so compiles alone.

`distances` gives the tile from the six queries to a panel.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from fastclust._kernels import tile
from fastclust._kernels.compiling import helper, method_of_tuples
from fastclust._kernels.squares import Panel, squared_distances
from fastclust._kernels.tile import ROWS
from fastclust._types import Array

_TINY = float(np.finfo(np.float64).tiny)
# As powers of two.
CANBERRA_RANGE = (-200, 250)
# asin(sqrt(s)) / sqrt(s) for s up to 1/2, to 1e-13.
_ARCSINE = Chebyshev.interpolate(lambda s: np.arcsin(np.sqrt(s)) / np.sqrt(s), 14, (0, 0.5))
_arcsine_ratio = tile.polynomial(_ARCSINE.convert(kind=Polynomial).coef.tolist())


class Formula(Protocol):
    def distances(self, scratch: Any, panel: Panel) -> Any: ...


@method_of_tuples
def distances(formula: Formula, scratch: Any, panel: Panel) -> Any:
    """For kernels: `formula.distances(scratch, panel)`."""


@helper
def _columns(scratch: Any, panel: Panel, j: int) -> tuple[Any, Any]:
    return tile.repeat_column(scratch.queries, 0, j), tile.repeat_row(
        scratch.panels, panel.top + j, 0
    )


@helper
def _gaps(scratch: Any, panel: Panel, j: int) -> Any:
    x, y = _columns(scratch, panel, j)
    return tile.absolute(x - y)


@helper
def _summed_gaps(scratch: Any, panel: Panel) -> Any:
    total = tile.filled(scratch.strip, 0.0)
    for j in range(len(scratch.origin)):
        total = total + _gaps(scratch, panel, j)
    return total


@helper
def _widest_gaps(scratch: Any, panel: Panel) -> Any:
    widest = tile.filled(scratch.strip, 0.0)
    for j in range(len(scratch.origin)):
        widest = tile.larger(widest, _gaps(scratch, panel, j))
    return widest


@helper
def _raised(base: Any, exponent: float) -> Any:
    if exponent > 32 or exponent != int(exponent):
        return tile.power(base, tile.filled(base, exponent))
    result = base
    for _ in range(int(exponent) - 1):
        result = result * base
    return result


class Manhattan(NamedTuple):
    def distances(self, scratch: Any, panel: Panel) -> Any:
        return _summed_gaps(scratch, panel)


class Widest(NamedTuple):
    def distances(self, scratch: Any, panel: Panel) -> Any:
        return _widest_gaps(scratch, panel)


class Minkowski(NamedTuple):
    exponent: float

    def distances(self, scratch: Any, panel: Panel) -> Any:
        n_columns = len(scratch.origin)
        widest = _widest_gaps(scratch, panel)
        # In units of the widest gap, no exponent can overflow.
        unit = tile.filled(widest, 1.0) / tile.larger(widest, tile.filled(widest, _TINY))
        total = tile.filled(widest, 0.0)
        for j in range(n_columns):
            total = total + _raised(_gaps(scratch, panel, j) * unit, self.exponent)
        mean = total * tile.filled(total, 1 / n_columns)  # a constant factor, which scores ignore
        return widest * tile.power(mean, tile.filled(mean, 1 / self.exponent))


class Hamming(NamedTuple):
    def distances(self, scratch: Any, panel: Panel) -> Any:
        total = tile.filled(scratch.strip, 0.0)
        for j in range(len(scratch.origin)):
            x, y = _columns(scratch, panel, j)
            total = total + tile.differs(x, y)
        return total


class BrayCurtis(NamedTuple):
    """Two rows of zeros are at 0, and other opposite rows at infinity."""

    def distances(self, scratch: Any, panel: Panel) -> Any:
        sizes = zero = tile.filled(scratch.strip, 0.0)
        for j in range(len(scratch.origin)):
            x, y = _columns(scratch, panel, j)
            sizes = sizes + tile.absolute(x + y)
        gaps = _summed_gaps(scratch, panel)
        return tile.where_below(zero, gaps, gaps / sizes, zero)


class BrayCurtisOfCounts(NamedTuple):
    """With no negative value, the divisor is the sum of the two rows' totals."""

    def distances(self, scratch: Any, panel: Panel) -> Any:
        of_lanes = tile.filled(tile.load_one_row(scratch.panels, 0, 0), _TINY)
        for j in range(len(scratch.origin)):
            of_lanes = of_lanes + tile.load_one_row(scratch.panels, panel.top + j, 0)
        for slot in range(ROWS):
            of_query = 0.0
            for j in range(len(scratch.origin)):
                of_query += scratch.queries[slot, j]
            tile.store(scratch.strip, slot, panel.lane, of_lanes + tile.filled(of_lanes, of_query))
        return _summed_gaps(scratch, panel) / tile.load(scratch.strip, 0, panel.lane)


class Jaccard(NamedTuple):
    """For rows of 0 and 1."""

    def distances(self, scratch: Any, panel: Panel) -> Any:
        union = tile.filled(scratch.strip, _TINY)
        for j in range(len(scratch.origin)):
            x, y = _columns(scratch, panel, j)
            union = union + tile.larger(x, y)
        return _summed_gaps(scratch, panel) / union


class Canberra(NamedTuple):
    """Four fractions share one division, so values other than 0 must lie within CANBERRA_RANGE."""

    def distances(self, scratch: Any, panel: Panel) -> Any:
        n_columns, panels, top = len(scratch.origin), scratch.panels, panel.top
        for slot in range(ROWS):  # a whole tile of fractions would not fit in the registers
            x = scratch.queries[slot]
            total = tile.filled(tile.load_one_row(panels, 0, 0), 0.0)
            for j in range(0, n_columns - 3, 4):
                first = _added(_fraction(x, panels, top, j), _fraction(x, panels, top, j + 1))
                second = _added(_fraction(x, panels, top, j + 2), _fraction(x, panels, top, j + 3))
                above, below = _added(first, second)
                total = total + above / below
            for j in range(n_columns // 4 * 4, n_columns):
                above, below = _fraction(x, panels, top, j)
                total = total + above / below
            tile.store(scratch.strip, slot, panel.lane, total)
        return tile.load(scratch.strip, 0, panel.lane)


@helper
def _fraction(query: Array, panels: Array, top: int, j: int) -> tuple[Any, Any]:
    y = tile.load_one_row(panels, top + j, 0)
    x = tile.filled(y, query[np.uint64(j)])
    not_zero = tile.larger(tile.absolute(x), tile.filled(y, 2.0**-250))
    return tile.absolute(x - y), not_zero + tile.absolute(y)


@helper
def _added(first: tuple[Any, Any], second: tuple[Any, Any]) -> tuple[Any, Any]:
    return tile.multiply_add(first[0], second[1], second[0] * first[1]), first[1] * second[1]


class Haversine(NamedTuple):
    """Half the angle between unit vectors. Past a right angle it is taken from the antipode."""

    def distances(self, scratch: Any, panel: Panel) -> Any:
        to_point = to_antipode = tile.filled(scratch.strip, 0.0)
        for j in range(3):
            x, y = _columns(scratch, panel, j)
            to_point = tile.multiply_add(x - y, x - y, to_point)
            to_antipode = tile.multiply_add(x + y, x + y, to_antipode)
        squared_sine = tile.smaller(to_point, to_antipode) * tile.filled(to_point, 0.25)
        angle = _arcsine_ratio(squared_sine) * tile.root(squared_sine)
        return tile.where_below(
            to_antipode, to_point, tile.filled(angle, math.pi / 2) - angle, angle
        )


class Gower(NamedTuple):
    """Numbers span at most 1 and categories are whole, so one clipped gap serves both.

    It is NaN for rows that have no column in common.
    """

    factors: Array

    def distances(self, scratch: Any, panel: Panel) -> Any:
        total = n_shared = zero = tile.filled(scratch.strip, 0.0)
        one, beyond = tile.filled(zero, 1.0), tile.filled(zero, math.inf)
        for j in range(len(scratch.origin)):
            gaps = _gaps(scratch, panel, j) * tile.filled(zero, self.factors[j])
            is_shared = tile.where_below(gaps, beyond, one, zero)
            total = total + tile.smaller(gaps, is_shared)  # which takes 0 over NaN
            n_shared = n_shared + is_shared
        return total / n_shared


class Squared(NamedTuple):
    def distances(self, scratch: Any, panel: Panel) -> Any:
        return squared_distances(scratch, panel)


FORMULAS: dict[str, Callable[..., Formula]] = {
    "sqeuclidean": Squared,
    "manhattan": Manhattan,
    "chebyshev": Widest,
    "minkowski": Minkowski,
    "hamming": Hamming,
    "jaccard": Jaccard,
    "braycurtis": BrayCurtis,
    "braycurtis of counts": BrayCurtisOfCounts,
    "canberra": Canberra,
    "haversine": Haversine,
    "gower": Gower,
}
