"""A given matrix of distances. Row i holds the distances from row i."""

import functools
from typing import Any, NoReturn

import numpy as np

from fastclust._distances.measures import FunctionMeasure
from fastclust._execution import costs
from fastclust._execution.rows import Rows, Work
from fastclust._inputs.matrix import densified
from fastclust._inputs.values import magnitude
from fastclust._types import Array

# Sums of larger distances could overflow.
_LARGEST = 1e200


def _read_not_measured(*_: Any) -> NoReturn:
    raise TypeError("Precomputed distances are read from the rows, not measured between them.")


MEASURE = FunctionMeasure(_read_not_measured, costs.PRECOMPUTED_PAIR)


def row_work(rows: Rows, passes: int = 1) -> Work:
    n_rows = rows.shape[0]
    return Work(costs.PRECOMPUTED_PAIR * n_rows * passes, min_rows=8, scratch_per_row=8 * n_rows)


def dense_distances(rows: Rows) -> Rows:
    """Rows with dense blocks. Raises ValueError for a sparse graph of neighbours."""
    if not rows.is_sparse:
        return rows
    magnitude(rows)
    dense, work = densified(rows), row_work(rows)
    first_zeros = np.concatenate(list(dense.map_blocks(_first_zeros, work=work)))
    check = functools.partial(_check_absent_entries, first_zeros)
    list(dense.map_blocks(check, np.arange(rows.shape[0]), work=work))
    return dense


def checked(block: Array, numbers: Array) -> Array:
    """The rows with these numbers, with a diagonal of exactly 0, and small enough to sum."""
    diagonal = (np.arange(len(block)), numbers)
    largest = float(block.max())
    if not (block.min() >= 0 and largest < np.inf):
        i, j = np.argwhere(~((block >= 0) & (block < np.inf)))[0]
        value = block[i, j]
        cause = "Negative values" if value < 0 else "NaN" if np.isnan(value) else "infinity"
        raise ValueError(
            f"The precomputed distance matrix contains {cause}: ({numbers[i]}, {j}) is {value}."
        )
    if block[diagonal].max() > 100 * np.finfo(block.dtype).eps:
        raise ValueError(
            "The precomputed distance matrix contains non-zero elements on the diagonal. "
            "Use np.fill_diagonal(X, 0)."
        )
    if block[diagonal].any() or largest > _LARGEST:
        block = block * (2.0**-300 if largest > _LARGEST else 1)
        block[diagonal] = 0
    return block


def check_all(rows: Rows) -> None:
    def check(block: Array, numbers: Array) -> None:
        checked(block, numbers)

    list(rows.map_blocks(check, np.arange(rows.shape[0]), work=row_work(rows)))


def euclidean_dimension(distances: Array, precision: float) -> int | None:
    """How many dimensions the points span, by classical scaling.

    None if no Euclidean space has these distances, or if they are too few to tell.
    """
    squares = (distances / (distances.max() or 1)) ** 2
    squares -= squares.mean(axis=0)
    squares -= squares.mean(axis=1, keepdims=True)
    variances = np.linalg.eigvalsh(-squares)
    rounding = 10 * precision * variances[-1]
    dimension = int((variances > rounding).sum())
    if variances[0] < -rounding or dimension >= len(distances) - 1:
        return None
    return max(dimension, 1)


def _first_zeros(block: Array) -> Array:
    return (block == 0).argmax(axis=1)


def _check_absent_entries(first_zeros: Array, block: Array, numbers: Array) -> None:
    """Rows at distance 0 are one point, so they must have their zeros in the same places."""
    wrong = (block == 0) != (first_zeros[numbers, None] == first_zeros)
    wrong[np.arange(len(block)), numbers] = False
    if wrong.any():
        raise ValueError(
            f"This sparse matrix is not a distance matrix: the absent entries of row "
            f"{numbers[wrong.any(axis=1).argmax()]} cannot all be zeros. The score needs "
            "every distance, which a neighbour graph does not hold."
        )
