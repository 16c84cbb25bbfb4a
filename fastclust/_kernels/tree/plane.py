"""Expansions in two columns, where |z| is the root of z times the root of its conjugate z*.

The series thus factors, and costs degree ** 3 in place of degree ** 4. It needs another basis:
term (m, n) is the real plus the imaginary part of z ** m z* ** n / (m! n!).
"""

import functools
import math
from typing import Any

import numpy as np

from fastclust._kernels import tile
from fastclust._kernels.compiling import helper
from fastclust._kernels.tile import ROWS
from fastclust._kernels.tree.lanes import GAP, MEMBER_RATIO, QUERY_RATIO, Lanes
from fastclust._kernels.tree.polynomials import Basis
from fastclust._types import Array

# The derivatives of the root at 1.
_ROOT_DERIVATIVES = np.cumprod([1.0, *(0.5 - np.arange(63))])[:, None].copy()


@functools.cache
def change_of_basis(degree: int) -> Array:
    """A row for each term, of its coefficient on x ** i times the power of y of the same degree."""
    rows = []
    for order in range(degree + 1):
        for m in range(order + 1):
            factors = [(1j, 1)] * m + [(-1j, 1)] * (order - m)
            product = functools.reduce(np.convolve, factors, np.ones(1, complex))
            row = (product.real + product.imag) / math.factorial(m) / math.factorial(order - m)
            rows.append(np.pad(row, (0, degree - order)))
    return np.array(rows)


def convert_moments(moments: Array, basis: Basis) -> None:
    """To this basis, in place, with m and n swapped as the series needs them."""
    change = change_of_basis(len(basis.counts) - 1)
    for order, stop in enumerate(basis.counts):
        terms = slice(stop - order - 1, stop)
        swapped = change[terms, : order + 1][::-1]
        moments[:, terms] = np.einsum("bi,ti->bt", moments[:, terms], swapped)


@helper
def expand(n_lanes: int, degree: int, lanes: Lanes) -> None:
    """Turn each lane's direction onto the real axis, take the series there, and turn back."""
    scratch, side = lanes.scratch, degree + ROWS
    square = (degree + 1) * side
    halfway, turns = scratch[square:], scratch[2 * square :]
    _fill_turns(degree, lanes.geometry, turns)

    ratio = tile.load_one_row(lanes.geometry, MEMBER_RATIO, 0)
    scale = tile.first_lanes(tile.load_one_row(lanes.geometry, GAP, 0), n_lanes)
    first = 0
    for order in range(degree + 1):
        for m in range(order // 2, order + 1):
            n = order - m
            term = tile.load_one_row(lanes.moments, first + m, 0)
            mirror = tile.load_one_row(lanes.moments, first + n, 0)
            term, mirror = _turned(term * scale, mirror * scale, turns, degree + m - n)
            tile.store(scratch, m * side + n, 0, term)
            tile.store(scratch, n * side + m, 0, mirror)
        first += order + 1
        scale = scale * ratio

    for given, out in ((scratch, halfway), (halfway, scratch)):
        _apply_root(degree, given, out)

    ratio = tile.load_one_row(lanes.geometry, QUERY_RATIO, 0)
    scale = tile.filled(ratio, 1.0)
    first = 0
    for order in range(degree + 1):
        for m in range(order + 1):
            n = order - m
            term = tile.load_one_row(scratch, m * side + n, 0)
            mirror = tile.load_one_row(scratch, n * side + m, 0)
            term, _ = _turned(term, mirror, turns, degree + m - n)
            total = tile.multiply_add(term, scale, tile.load_one_row(lanes.totals, first + m, 0))
            tile.store(lanes.totals, first + m, 0, total)
        first += order + 1
        scale = scale * ratio


@helper
def _fill_turns(degree: int, geometry: Array, out: Array) -> None:
    """Write the cosine and the sine of each multiple of the angle, from -degree to degree."""
    x, y = tile.load_one_row(geometry, 0, 0), tile.load_one_row(geometry, 1, 0)
    zero = tile.filled(x, 0.0)
    cosine, sine = tile.filled(x, 1.0), zero
    for multiple in range(degree + 1):
        tile.store(out, 2 * (degree + multiple), 0, cosine)
        tile.store(out, 2 * (degree + multiple) + 1, 0, sine)
        tile.store(out, 2 * (degree - multiple), 0, cosine)
        tile.store(out, 2 * (degree - multiple) + 1, 0, zero - sine)
        cosine, sine = cosine * x - sine * y, sine * x + cosine * y


@helper
def _turned(term: Any, mirror: Any, turns: Array, turn: int) -> tuple[Any, Any]:
    cosine, sine = tile.load_one_row(turns, 2 * turn, 0), tile.load_one_row(turns, 2 * turn + 1, 0)
    return tile.multiply_add(cosine, term, sine * mirror), cosine * mirror - sine * term


@helper
def _apply_root(degree: int, given: Array, out: Array) -> None:
    """out[n, j] is the sum over m of given[m, n] times the root's derivative j + m."""
    side = degree + ROWS
    for n in range(degree + 1):
        for j in range(0, degree + 1 - n, ROWS):
            total = tile.filled(given, 0.0)
            for m in range(degree + 1 - n - j):
                derivatives = tile.repeat_column(_ROOT_DERIVATIVES, j + m, 0)
                total = tile.multiply_add(
                    derivatives, tile.repeat_row(given, m * side + n, 0), total
                )
            tile.store(out, n * side + j, 0, total)


@helper
def move_totals(degree: int, change: Array, lanes: Lanes, polynomial: Array) -> None:
    """Add what the lanes have expanded to a polynomial, and clear them."""
    first = 0
    for order in range(degree + 1):
        for term in range(first, first + order + 1):
            totals = tile.load_one_row(lanes.totals, term, 0)
            tile.store(lanes.totals, term, 0, tile.filled(totals, 0.0))
            total = tile.row_sums(totals)[0]
            for i in range(np.uint64(order + 1)):
                polynomial[np.uint64(first) + i] += total * change[np.uint64(term), i]
        first += order + 1
