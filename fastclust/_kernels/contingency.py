"""Count pairs of labels, and keep the cells that are not empty."""

import numpy as np

from fastclust._kernels.compiling import kernel
from fastclust._types import Array, Buffer


@kernel
def spans(a: Array, b: Array, step: int) -> tuple[int, int, int, int]:
    """The least and greatest of a, then of b, over the last row and every `step`-th."""
    low_a = high_a = np.int64(a[-1])
    low_b = high_b = np.int64(b[-1])
    for i in range(0, len(a), step):
        x, y = np.int64(a[i]), np.int64(b[i])
        low_a = x if x < low_a else low_a
        high_a = x if x > high_a else high_a
        low_b = y if y < low_b else low_b
        high_b = y if y > high_b else high_b
    return low_a, high_a, low_b, high_b  # type: ignore[return-value]


@kernel
def count_dense(a: Array, b: Array, low_a: int, low_b: int, table: Buffer) -> bool:
    """Count at table[a - low_a, b - low_b]. Returns False once a label falls outside."""
    n_rows, n_columns = np.uint64(table.shape[0]), np.uint64(table.shape[1])
    for i in range(len(a)):
        row, column = np.uint64(np.int64(a[i]) - low_a), np.uint64(np.int64(b[i]) - low_b)
        if row >= n_rows or column >= n_columns:
            return False
        table[row, column] += 1
    return True


@kernel
def compress(
    table: Array,
    starts: Buffer,
    columns: Buffer,
    counts: Buffer,
    row_sums: Buffer,
    column_sums: Buffer,
) -> int:
    """Write a dense table as sparse rows, and return their size. Needs room for one cell more."""
    size = np.uint64(0)
    for row in range(table.shape[0]):
        total = 0
        for column in range(table.shape[1]):
            total += table[row, column]
            column_sums[column] += table[row, column]
        row_sums[row] = total
        for column in range(table.shape[1] if total else 0):
            count = table[row, column]
            columns[size], counts[size] = column, count
            size += np.uint64(count != 0)
        starts[row + 1] = size
    return size  # type: ignore[return-value]


@kernel
def count_sparse(
    a: Array,
    b: Array,
    cursors: Buffer,
    slots: Buffer,
    starts: Buffer,
    columns: Buffer,
    counts: Buffer,
) -> int:
    """Count dense codes into sparse rows, and return their size.

    `cursors` comes holding the number of smaller codes of a, and `slots` -1 for each code of b.
    """
    for i in range(len(a)):
        code = np.uint64(a[i])
        columns[np.uint64(cursors[code])] = b[i]
        cursors[code] += 1
    size = position = 0
    for row in range(len(cursors)):
        first = size
        while position < cursors[row]:
            column = np.uint64(columns[position])
            if slots[column] < first:
                slots[column] = size
                columns[size] = column
                counts[size] = 0
                size += 1
            counts[np.uint64(slots[column])] += 1
            position += 1
        starts[row + 1] = size
    return size
