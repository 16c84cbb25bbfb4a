"""Count pairs of labels, and keep the cells that are not empty."""

import numpy as np

from fastclust._kernels.compiling import helper, kernel
from fastclust._kernels.labels import span
from fastclust._types import Array, Buffer


@kernel
def spans(a: Array, b: Array, step: int) -> tuple[int, int, int, int]:
    """The least and greatest of a, then of b, over the last row and every `step`-th."""
    return span(a, step) + span(b, step)


@kernel
def count_dense(a: Array, b: Array, low_a: int, low_b: int, width: int, table: Buffer) -> bool:
    """Count at [a - low_a, b - low_b] of a flat table. Returns False once a label falls outside."""
    n_rows, n_columns = np.uint64(len(table) // width), np.uint64(width)
    for i in range(len(a)):
        row, column = np.uint64(np.int64(a[i]) - low_a), np.uint64(np.int64(b[i]) - low_b)
        if row >= n_rows or column >= n_columns:
            return False
        table[row * n_columns + column] += 1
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
    """Write a flat table as sparse rows, and return their size. Needs room for one cell more."""
    size = np.uint64(0)
    starts[0] = 0
    for column in range(len(column_sums)):
        column_sums[column] = 0
    for row in range(len(row_sums)):
        cells = table[row * len(column_sums) :]
        total = 0
        for column in range(len(column_sums)):
            total += cells[column]
            column_sums[column] += cells[column]
        row_sums[row] = total
        for column in range(len(column_sums) if total else 0):
            columns[size], counts[size] = column, cells[column]
            size += np.uint64(cells[column] != 0)
        starts[row + 1] = size
    return size  # type: ignore[return-value]


_count_dense, _compress = count_dense.as_helper, compress.as_helper


@kernel
def count_few(a: Array, b: Array, room: Buffer) -> tuple[int, ...]:
    """`count_dense` and `compress` in one call, into the first five of the six rows of `room`.

    Returns the table's height, or 0 if it does not fit; its width and size; how many of its rows
    and columns are used; and the sums of squares of its cells, row sums and column sums.
    """
    (low_a, high_a), (low_b, high_b) = span(a, 1), span(b, 1)
    # As floats, the ranges cannot overflow.
    if (float(np.uint64(high_a - low_a)) + 1) * (
        float(np.uint64(high_b - low_b)) + 1
    ) >= room.shape[1]:
        return 0, 0, 0, 0, 0, 0, 0, 0
    height, width = high_a - low_a + 1, high_b - low_b + 1
    table, row_sums, column_sums = room[5][: height * width], room[3][:height], room[4][:width]
    for cell in range(len(table)):
        table[cell] = 0
    _count_dense(a, b, low_a, low_b, width, table)
    size = int(np.int64(_compress(table, room[0], room[1], room[2], row_sums, column_sums)))
    n_rows, of_rows = _used_and_squares(row_sums)
    n_columns, of_columns = _used_and_squares(column_sums)
    of_cells = _used_and_squares(table)[1]
    return height, width, size, n_rows, n_columns, of_cells, of_rows, of_columns


@helper
def _used_and_squares(sizes: Array) -> tuple[int, int]:
    used = squares = 0
    for i in range(len(sizes)):
        used += sizes[i] > 0
        squares += sizes[i] * sizes[i]
    return used, squares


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
