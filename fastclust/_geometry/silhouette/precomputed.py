"""Silhouettes from a given matrix of distances. Row i holds the distances from row i."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from fastclust import _kernels as kernels
from fastclust._execution.rows import Rows, SparseRows
from fastclust._geometry.silhouette.widths import Members, Tally, Widths
from fastclust._inputs.labeling import Labeling
from fastclust._inputs.matrix import magnitude
from fastclust._types import Array


def check_square(rows: Rows) -> None:
    if rows.shape[0] != rows.shape[1]:
        raise ValueError(
            f"A precomputed distance matrix must be square: its shape is {rows.shape}."
        )


def widths(rows: Rows, labelings: Sequence[Labeling], keep: bool) -> list[Widths]:
    check_square(rows)
    n_rows = rows.shape[0]
    cost: dict[str, Any] = {"row_seconds": 1e-9 * n_rows * len(labelings), "row_width": 8 * n_rows}
    twins = None
    if isinstance(rows, SparseRows):
        magnitude(rows)
        twins = np.concatenate(list(rows.map_blocks(_first_zeros, **cost)))
    columns = [
        (
            (labeling.codes.astype(np.int32) % (labeling.n_clusters + 1)),  # left out: a spare cell
            labeling.weights if len(labeling.weights) else np.ones(n_rows),
            labeling.sizes,
        )
        for labeling in labelings
    ]
    function = functools.partial(_block_widths, columns, twins, keep)
    members = map(Members.of, labelings)
    blocks = rows.map_blocks(function, np.arange(n_rows), *members, min_rows=8, **cost)
    return [Widths.joined(parts) for parts in zip(*blocks, strict=True)]


def _first_zeros(block: Any) -> Array:
    return (block.toarray() == 0).argmax(axis=1)


def _block_widths(
    columns: list[tuple[Array, Array, Array]],
    twins: Array | None,
    keep: bool,
    block: Any,
    numbers: Array,
    *all_members: Members,
) -> list[Widths]:
    block = block if twins is None else block.toarray()
    diagonal = block[np.arange(len(block)), numbers]
    largest = _checked_largest(block, diagonal, numbers)
    if twins is not None:
        _check_absent_entries(block, numbers, twins)
    if diagonal.any() or largest > 1e200:
        block = block * (
            2.0**-300 if largest > 1e200 else 1
        )  # a row's scale leaves its width alone
        block[np.arange(len(block)), numbers] = 0
    found = []
    for (cells, weights, sizes), members in zip(columns, all_members, strict=True):
        sums = np.zeros((len(sizes) + 1, len(block)))
        kernels.widths.sum_columns(block, cells, weights, sums)
        found.append(Tally(members, sizes).add(sums[:-1]).widths(keep))
    return found


def _checked_largest(block: Array, diagonal: Array, numbers: Array) -> float:
    largest = float(block.max())
    if not (block.min() >= 0 and largest < np.inf):
        i, j = np.argwhere(~((block >= 0) & (block < np.inf)))[0]
        value = block[i, j]
        cause = "Negative values" if value < 0 else "NaN" if np.isnan(value) else "infinity"
        raise ValueError(
            f"The precomputed distance matrix contains {cause}: ({numbers[i]}, {j}) is {value}."
        )
    if diagonal.max() > 100 * np.finfo(block.dtype).eps:
        raise ValueError(
            "The precomputed distance matrix contains non-zero elements on the diagonal. "
            "Use np.fill_diagonal(X, 0)."
        )
    return largest


def _check_absent_entries(block: Array, numbers: Array, twins: Array) -> None:
    """Rows at distance 0 are one point, so they must have their zeros in the same places."""
    wrong = (block == 0) != (twins[numbers, None] == twins)
    wrong[np.arange(len(block)), numbers] = False
    if wrong.any():
        raise ValueError(
            f"This sparse matrix is not a distance matrix: the absent entries of row "
            f"{numbers[wrong.any(axis=1).argmax()]} cannot all be zeros. The silhouette needs "
            "every distance, which a neighbour graph does not hold."
        )
