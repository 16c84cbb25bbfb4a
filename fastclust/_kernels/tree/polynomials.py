"""Polynomials about the centres of boxes, in units of their radii, and the moments of boxes.

Both are a number for each monomial, in order of degree, so a lower degree is a prefix.
"""

import functools
import itertools
import math
from typing import Any, NamedTuple

import numpy as np

from fastclust._kernels import tile
from fastclust._kernels.compiling import helper, kernel
from fastclust._kernels.strips import aligned_empty
from fastclust._kernels.tile import ROWS
from fastclust._kernels.tree.boxes import LANES, Tree, in_units_of
from fastclust._types import Array, Buffer

# `lower[j]` is the monomial with one power of axis j less, and `lowest[j]` with two less, or else
# the number of monomials. `axis` is one that it has a power of. The slot of a product is the sum
# of its factors' slots, and `leads` marks every sixth of the monomials whose slots are adjacent.
MONOMIAL = np.dtype(
    [
        ("degree", np.int64),
        ("slot", np.uint64),
        ("leads", np.int64),
        ("axis", np.uint64),
        ("lower", np.uint64, 3),
        ("lowest", np.uint64, 3),
        ("factorial", np.float64),
        ("inverse_factorial", np.float64),
    ]
)
# A step of Horner's rule, which moves a polynomial along an axis.
_STEP = np.dtype([("axis", np.uint16), ("higher", np.uint16), ("lower", np.uint16)])


class Basis(NamedTuple):
    """counts[p] monomials have a degree of at most p."""

    monomials: Array
    counts: Array
    steps: Array


@functools.cache
def basis_of(n_columns: int, degree: int) -> Basis:
    every = itertools.product(range(degree + 1), repeat=n_columns)
    all_powers = sorted((powers for powers in every if sum(powers) <= degree), key=sum)
    index_of = {powers: index for index, powers in enumerate(all_powers)}

    def lowered(powers: tuple[int, ...], by: int) -> list[int]:
        less = (tuple(p - by * (j == axis) for j, p in enumerate(powers)) for axis in range(3))
        return [index_of.get(each, len(all_powers)) for each in less]

    def monomial(powers: tuple[int, ...]) -> tuple[Any, ...]:
        slot = np.ravel_multi_index((sum(powers), *powers[:-1]), [degree + ROWS] * n_columns)
        leads = powers[-2] % ROWS == 0
        factorial = float(math.prod(map(math.factorial, powers)))
        below = lowered(powers, 1), lowered(powers, 2)
        return sum(powers), slot, leads, np.argmax(powers), *below, factorial, 1 / factorial

    monomials = np.array(list(map(monomial, all_powers)), MONOMIAL)
    lower = monomials["lower"].tolist()
    steps = [
        (axis, index, lower[index][axis])
        for axis in range(n_columns)
        for least in range(1, degree + 1)
        for index in reversed(range(len(all_powers)))
        if all_powers[index][axis] >= least
    ]
    return Basis(monomials, np.bincount(monomials["degree"]).cumsum(), np.array(steps, _STEP))


def moments_of(tree: Tree, weights: Array, basis: Basis) -> Array:
    """For each box: the weighted sum of each monomial over its rows."""
    n_monomials = len(basis.monomials)
    moments = np.zeros((len(tree.boxes), n_monomials))
    values = aligned_empty((2 * n_monomials + 3, LANES), np.float64)
    _sum_moments(tree, weights[None], basis, values, np.empty((2, n_monomials + 3)), moments)
    return moments


@helper
def _fill_monomials(tree: Tree, box: Any, start: int, basis: Basis, first: Any, out: Array) -> None:
    """Write `first` times each monomial of some rows, a lane each. The last rows are scratch."""
    offsets = np.uint64(len(out) - 3)
    unit = tile.filled(first, in_units_of(box))
    for j in range(len(tree.columns)):
        offset = tile.load_one_row(tree.columns, j, start) - tile.filled(first, box.centre[j])
        tile.store(out, len(out) - 3 + j, 0, tile.first_lanes(offset, box.stop - start) * unit)
    tile.store(out, 0, 0, first)
    for index in range(1, len(basis.monomials)):
        monomial = basis.monomials[index]
        lower = tile.load_one_row(out, monomial.lower[monomial.axis], 0)
        tile.store(out, index, 0, lower * tile.load_one_row(out, offsets + monomial.axis, 0))


@helper
def _place_within(box: Any, parent: Any, basis: Basis, out: Array) -> None:
    """Write the offset of a box from its parent, then each power of the ratio of their radii."""
    unit = in_units_of(parent)
    for j in range(3):
        out[j] = (box.centre[j] - parent.centre[j]) * unit
    power = 1.0
    for degree in range(len(basis.counts)):
        out[3 + degree] = power
        power *= box.radius * unit


@kernel
def _sum_moments(
    tree: Tree, weights: Array, basis: Basis, values: Buffer, scratch: Buffer, moments: Buffer
) -> None:
    n_monomials = len(basis.monomials)
    zero = tile.filled(tile.load_one_row(values, 0, 0), 0.0)
    place, moved = scratch[0], scratch[1]
    for index in range(len(tree.boxes) - 1, -1, -1):
        box = tree.boxes[index]
        if not box.child:
            for term in range(n_monomials):
                tile.store(values, n_monomials + term, 0, zero)
            for start in range(box.start, box.stop, LANES):
                first = tile.first_lanes(tile.load_one_row(weights, 0, start), box.stop - start)
                _fill_monomials(tree, box, start, basis, first, values)
                for term in range(n_monomials):
                    total = tile.load_one_row(values, n_monomials + term, 0)
                    total = total + tile.load_one_row(values, term, 0)
                    tile.store(values, n_monomials + term, 0, total)
            for term in range(n_monomials):
                total = tile.load_one_row(values, n_monomials + term, 0)
                moments[index, term] = tile.row_sums(total)[0]
        if not index:
            return

        _place_within(box, tree.boxes[box.parent], basis, place)
        for term in range(n_monomials):
            moved[term] = moments[index, term] * place[3 + basis.monomials[term].degree]
        for at in range(len(basis.steps) - 1, -1, -1):
            step = basis.steps[np.uint64(at)]
            moved[step.higher] += place[step.axis] * moved[step.lower]
        for term in range(n_monomials):
            moments[box.parent, term] += moved[term]


@helper
def hand_down(box: Any, parent: Any, basis: Basis, given: Array, place: Array, out: Array) -> None:
    """Write the parent's polynomial about the centre of the box."""
    _place_within(box, parent, basis, place)
    for term in range(len(out)):
        out[term] = given[term]
    for at in range(len(basis.steps)):
        step = basis.steps[at]
        out[step.lower] += place[step.axis] * out[step.higher]
    for term in range(len(out)):
        out[term] *= place[3 + basis.monomials[term].degree]


@helper
def value_at(
    tree: Tree, box: Any, start: int, basis: Basis, polynomial: Array, scratch: Array
) -> Any:
    """The polynomial of a box at the rows from `start` on, a lane each."""
    total = tile.filled(tile.load_one_row(scratch, 0, 0), 0.0)
    _fill_monomials(tree, box, start, basis, tile.filled(total, 1.0), scratch)
    for term in range(len(polynomial) - 1, -1, -1):
        value = tile.load_one_row(scratch, term, 0)
        total = tile.multiply_add(value, tile.filled(total, polynomial[np.uint64(term)]), total)
    return total
