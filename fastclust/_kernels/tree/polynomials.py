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
# the number of monomials. The slot of a product is the sum
# of its factors' slots, and `leads` marks every sixth of the monomials whose slots are adjacent.
MONOMIAL = np.dtype(
    [
        ("slot", np.uint16),
        ("leads", np.uint16),
        ("lower", np.uint16, 3),
        ("lowest", np.uint16, 3),
        ("factorial", np.float64),
        ("inverse_factorial", np.float64),
    ]
)
# A step of Horner's rule, which moves a polynomial along an axis.
_STEP = np.dtype([("axis", np.uint16), ("higher", np.uint16), ("lower", np.uint16)])


class Basis(NamedTuple):
    """counts[p] monomials have a degree of at most p. A product's step gives each from a lower."""

    monomials: Array
    counts: Array
    products: Array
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
        return slot, leads, *below, factorial, 1 / factorial

    monomials = np.array(list(map(monomial, all_powers)), MONOMIAL)
    lower = monomials["lower"].tolist()
    steps = [
        (axis, index, lower[index][axis])
        for axis in range(n_columns)
        for least in range(1, degree + 1)
        for index in reversed(range(len(all_powers)))
        if all_powers[index][axis] >= least
    ]
    axes = np.argmax(all_powers, axis=1).tolist()
    products = [(axis, index, lower[index][axis]) for index, axis in enumerate(axes)][1:]
    counts = np.bincount(np.sum(all_powers, axis=1)).cumsum()
    return Basis(monomials, counts, np.array(products, _STEP), np.array(steps, _STEP))


def moments_of(tree: Tree, weights: Array, basis: Basis) -> Array:
    """For each box: the weighted sum of each monomial over its rows."""
    n_monomials = len(basis.monomials)
    moments = np.zeros((len(tree.boxes), n_monomials))
    values = aligned_empty((2 * n_monomials + 3, LANES), np.float64)
    _sum_moments(tree, weights[None], basis, values, np.empty((2, n_monomials)), moments)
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
    for at in range(len(basis.products)):
        step = basis.products[at]
        lower = tile.load_one_row(out, step.lower, 0)
        tile.store(out, step.higher, 0, lower * tile.load_one_row(out, offsets + step.axis, 0))


@helper
def _write_offset(box: Any, parent: Any, out: Array) -> None:
    for j in range(3):
        out[j] = (box.centre[j] - parent.centre[j]) * in_units_of(parent)


@helper
def _rescale(box: Any, parent: Any, basis: Basis, given: Array, out: Array) -> None:
    """Multiply each term by the ratio of the radii, to the power of its degree."""
    ratio = box.radius * in_units_of(parent)
    first, power = np.uint64(0), 1.0
    for count in basis.counts:
        for term in range(first, np.uint64(count)):
            out[term] = given[term] * power
        first = np.uint64(count)
        power *= ratio


@kernel
def _sum_moments(
    tree: Tree, weights: Array, basis: Basis, values: Buffer, scratch: Buffer, moments: Buffer
) -> None:
    n_monomials = len(basis.monomials)
    zero = tile.filled(tile.load_one_row(values, 0, 0), 0.0)
    offset, moved = scratch[0], scratch[1]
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

        _write_offset(box, tree.boxes[box.parent], offset)
        _rescale(box, tree.boxes[box.parent], basis, moments[index], moved)
        for at in range(len(basis.steps) - 1, -1, -1):
            step = basis.steps[np.uint64(at)]
            moved[step.higher] += offset[step.axis] * moved[step.lower]
        for term in range(n_monomials):
            moments[box.parent, term] += moved[term]


@helper
def hand_down(box: Any, parent: Any, basis: Basis, given: Array, offset: Array, out: Array) -> None:
    """Write the parent's polynomial about the centre of the box."""
    _write_offset(box, parent, offset)
    for term in range(len(out)):
        out[term] = given[term]
    for at in range(len(basis.steps)):
        step = basis.steps[at]
        out[step.lower] += offset[step.axis] * out[step.higher]
    _rescale(box, parent, basis, out, out)


@helper
def value_at(
    tree: Tree, box: Any, start: int, basis: Basis, polynomial: Array, scratch: Array
) -> Any:
    """The polynomial of a box at the rows from `start` on, a lane each."""
    total = tile.filled(tile.load_one_row(scratch, 0, 0), 0.0)
    _fill_monomials(tree, box, start, basis, tile.filled(total, 1.0), scratch)
    for term in range(len(polynomial)):
        value = tile.load_one_row(scratch, term, 0)
        total = total + value * tile.filled(total, polynomial[term])
    return total
