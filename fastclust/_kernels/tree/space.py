"""Expansions in three columns, from the derivatives of |x| along each lane's direction."""

import numpy as np

from fastclust._kernels import tile
from fastclust._kernels.compiling import helper
from fastclust._kernels.tree.lanes import GAP, MEMBER_RATIO, QUERY_RATIO, Lanes
from fastclust._kernels.tree.polynomials import Basis
from fastclust._types import Array


@helper
def expand(n_lanes: int, degree: int, basis: Basis, lanes: Lanes) -> None:
    """Add to each slot of `lanes.totals` that derivative of the sum at the queries' centre."""
    monomials, derivatives = basis.monomials, lanes.scratch[len(basis.monomials) + 1 :]
    _differentiate(degree, basis, lanes.geometry, lanes.scratch, derivatives)
    _rescale_moments(n_lanes, degree, basis, lanes)
    ratio = tile.repeat_row(lanes.geometry, QUERY_RATIO, 0)
    scale = tile.filled(ratio, 1.0)
    first = 0
    for order in range(degree + 1):
        for index in range(first, basis.counts[order]):
            if not monomials[index].leads:
                continue
            slot = monomials[index].slot
            total = tile.filled(scale, 0.0)
            for term in range(np.uint64(basis.counts[degree - order])):
                higher = tile.load(derivatives, slot + monomials[term].slot, 0)
                total = tile.multiply_add(higher, tile.repeat_row(lanes.moments, term, 0), total)
            total = tile.multiply_add(total, scale, tile.load(lanes.totals, slot, 0))
            tile.store(lanes.totals, slot, 0, total)
        first = basis.counts[order]
        scale = scale * ratio


@helper
def _differentiate(degree: int, basis: Basis, geometry: Array, series: Array, out: Array) -> None:
    """The Taylor coefficients t of |x| at a unit vector e follow from those of lower degree:

    N t = (3 - 2N) sum(e[j] t.lower[j]) + (3 - N) sum(t.lowest[j]), where N is the degree of t.
    """
    zero = tile.filled(tile.load_one_row(geometry, 0, 0), 0.0)
    tile.store(series, 0, 0, tile.filled(zero, 1.0))
    tile.store(out, 0, 0, tile.filled(zero, 1.0))
    for order in range(1, degree + 1):
        of_lower = tile.filled(zero, (3 - 2 * order) / order)
        of_lowest = tile.filled(zero, (3 - order) / order)
        for index in range(np.uint64(basis.counts[order - 1]), np.uint64(basis.counts[order])):
            monomial = basis.monomials[index]
            lower = lowest = zero
            for j in range(3):
                below = tile.load_one_row(series, monomial.lower[j], 0)
                lower = tile.multiply_add(tile.load_one_row(geometry, j, 0), below, lower)
                lowest = lowest + tile.load_one_row(series, monomial.lowest[j], 0)
            value = tile.multiply_add(lower, of_lower, lowest * of_lowest)
            tile.store(series, index, 0, value)
            tile.store(out, monomial.slot, 0, value * tile.filled(zero, monomial.factorial))


@helper
def _rescale_moments(n_lanes: int, degree: int, basis: Basis, lanes: Lanes) -> None:
    ratio = tile.load_one_row(lanes.geometry, MEMBER_RATIO, 0)
    scale = tile.first_lanes(tile.load_one_row(lanes.geometry, GAP, 0), n_lanes)
    first = 0
    for order in range(degree + 1):
        for index in range(first, basis.counts[order]):
            factor = scale * tile.filled(scale, basis.monomials[index].inverse_factorial)
            tile.store(lanes.moments, index, 0, tile.load_one_row(lanes.moments, index, 0) * factor)
        first = basis.counts[order]
        scale = scale * ratio


@helper
def move_totals(degree: int, basis: Basis, lanes: Lanes, polynomial: Array) -> None:
    """Add what the lanes have expanded to a polynomial, and clear them."""
    for term in range(basis.counts[degree]):
        monomial = basis.monomials[term]
        totals = tile.load_one_row(lanes.totals, monomial.slot, 0)
        tile.store(lanes.totals, monomial.slot, 0, tile.filled(totals, 0.0))
        polynomial[term] += tile.row_sums(totals)[0] * monomial.inverse_factorial
