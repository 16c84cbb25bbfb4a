"""The contingency table, and the sums over it that scores share."""

import functools
from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from fastclust import _kernels as kernels
from fastclust._execution import costs
from fastclust._execution.threads import ordered_map, spans_by_cost
from fastclust._inputs.containers import library_of, to_numpy
from fastclust._types import Array


class Contingency:
    """Counts in CSR form: rows are true labels, columns predicted ones. Either may be empty."""

    def __init__(
        self,
        starts: Array,
        columns: Array,
        counts: Array,
        row_sums: Array,
        column_sums: Array,
        n: Any,
        summary: Sequence[int] = (),
    ) -> None:
        """Counting may give a summary: the rows and columns in use, and the sums of squares."""
        self.starts = starts
        self.columns = columns
        self.counts = counts
        self.row_sums = row_sums
        self.column_sums = column_sums
        self.n = n
        self.n_rows = summary[0] if summary else int(np.count_nonzero(row_sums))
        self.n_columns = summary[1] if summary else int(np.count_nonzero(column_sums))
        self._squares = summary[2:]
        self._information: tuple[float, float, float] | None = None

    @classmethod
    def from_matrix(cls, matrix: Any) -> Self:
        """From a SciPy CSR array with no zeros."""
        matrix.sum_duplicates()
        starts = matrix.indptr.astype(np.int64)
        columns = matrix.indices.astype(np.int64)
        total = matrix.data.sum().item()
        return cls(starts, columns, matrix.data, matrix.sum(axis=1), matrix.sum(axis=0), total)

    @classmethod
    def from_cells(cls, rows: Array, columns: Array, counts: Array) -> Self:
        """Cells that repeat are summed."""
        from scipy.sparse import csr_array

        shape = (int(rows.max(initial=0)) + 1, int(columns.max(initial=0)) + 1)
        return cls.from_matrix(csr_array((counts, (rows, columns)), shape=shape))

    @functools.cached_property
    def rows(self) -> Array:
        """The row of each cell."""
        return np.arange(len(self.row_sums)).repeat(self.starts[1:] - self.starts[:-1])

    def transposed(self) -> Contingency:
        order = np.argsort(self.columns, kind="stable")
        starts = np.searchsorted(self.columns[order], np.arange(len(self.column_sums) + 1))
        cells = (starts, self.rows[order], self.counts[order])
        return Contingency(*cells, self.column_sums, self.row_sums, self.n)

    @property
    def is_matching(self) -> bool:
        """Whether the two labelings are one partition."""
        return len(self.counts) == self.n_rows == self.n_columns

    def information(self) -> tuple[float, float, float]:
        """The mutual information, the entropy of the rows and that of the columns."""
        if self._information is None:
            cells = (self.starts, self.columns, self.counts, self.row_sums, self.column_sums)
            scratch = np.empty(len(self.column_sums))
            measure = kernels.information.information
            self._information = measure(*cells, float(self.n), scratch) if self.n else (0.0,) * 3
        return self._information

    @functools.cached_property
    def expected_information(self) -> float:
        """The mean mutual information over all tables with these sums."""
        if min(self.n_rows, self.n_columns) <= 1:
            return 0.0
        expected = kernels.information.expected_information
        terms = 20 + 20 * (self.n / self.n_rows / self.n_columns) ** 0.5
        sizes, repeats = _distinct_sizes(self.row_sums)
        columns = (*_distinct_sizes(self.column_sums), float(self.n))
        row_seconds = costs.HYPERGEOMETRIC_TERM * terms * len(columns[0])
        if row_seconds * len(sizes) < costs.SHORTEST_TASK:
            return max(0.0, expected(sizes, repeats, *columns))
        parts = spans_by_cost(len(sizes), row_seconds)
        sums = ordered_map(lambda at: expected(sizes[at], repeats[at], *columns), parts, len(parts))
        return max(0.0, sum(sums))

    @property
    def pairs(self) -> tuple[int, int, int, int]:
        """Ordered pairs of rows that are together in neither, predicted only, true only, both."""
        n = self.n
        self._squares = cells, rows, columns = self._squares or [
            _sum_of_squares(sizes, n) for sizes in (self.counts, self.row_sums, self.column_sums)
        ]
        both, true, predicted = cells - n, rows - n, columns - n
        return n * (n - 1) - true - predicted + both, predicted - both, true - both, both


def _distinct_sizes(sums: Array) -> tuple[Array, Array]:
    """The sizes other than 0, and how often each occurs."""
    sizes, repeats = sums.copy(), np.empty(len(sums), np.int64)
    sizes.sort()
    count = kernels.information.merge_runs(sizes, repeats)
    return sizes[:count], repeats[:count]


def _sum_of_squares(sizes: Array, n: int) -> int:
    exact = sizes if n * n < 2**63 else sizes.astype(object)
    return int(exact.dot(exact))


def given_table(contingency: Any, *, whole: bool) -> Contingency:
    """Check a table that the user made. If not `whole`, only its proportions are kept."""
    from scipy.sparse import csr_array

    source = (
        contingency if library_of(contingency) == "scipy" else to_numpy(contingency).astype(float)
    )
    if source.ndim != 2:
        raise ValueError(f"contingency must be 2D: shape is {source.shape}")
    matrix = csr_array(source, dtype=np.float64, copy=True)
    matrix.sum_duplicates()
    if not (np.isfinite(matrix.data) & (matrix.data >= 0)).all():
        raise ValueError("contingency contains NaN, infinity or a negative count.")
    if not matrix.data.any():
        raise ValueError("contingency holds no counts: every cell is zero.")
    if whole and (matrix.data % 1).any():
        raise ValueError("contingency must hold whole counts.")
    if not whole:
        matrix.data = np.ldexp(matrix.data, -np.frexp(matrix.data.max())[1])
        matrix.data[matrix.data < 1e-150] = 0  # products of such shares would underflow
    matrix.eliminate_zeros()
    return Contingency.from_matrix(matrix.astype(np.int64) if whole else matrix)
