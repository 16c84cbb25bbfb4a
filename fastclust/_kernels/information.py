"""Entropy, mutual information and its expectation, in nats, from a table of counts.

Sums carry their rounding error, so the order of the clusters leaves them alone.
"""

import math

import numpy as np

from fastclust._kernels.compiling import strict_helper, strict_kernel
from fastclust._types import Array, Buffer

_LOGS = np.array([0.0] + [math.log(count) for count in range(1, 256)])


@strict_helper
def _add(total: float, error: float, term: float) -> tuple[float, float]:
    """Knuth's two-sum."""
    result = total + term
    kept = result - total
    return result, error + ((total - (result - kept)) + (term - kept))


@strict_helper
def _is_listed(count: float) -> bool:
    return count < len(_LOGS) and count == int(count)


@strict_helper
def _log(count: float) -> float:
    return _LOGS[np.uint64(count)] if _is_listed(count) else math.log(count)


@strict_helper
def _log_ratio(above: float, below: float) -> float:
    """log(above / below), accurate near 1 too."""
    return math.log1p((above - below) / below) if above > below / 2 else math.log(above / below)


@strict_helper
def _entropy(sizes: Array, n: float) -> float:
    total = error = term = 0.0
    previous = 0
    for i in range(len(sizes)):
        if sizes[i] > 0:
            if sizes[i] != previous:
                previous, term = sizes[i], sizes[i] * _log_ratio(n, float(sizes[i]))
            total, error = _add(total, error, term)
    return (total + error) / n


@strict_helper
def _mutual_information(
    starts: Array,
    columns: Array,
    counts: Array,
    row_sums: Array,
    column_sums: Array,
    n: float,
    column_logs: Buffer,
) -> float:
    for column in range(len(column_sums)):
        column_logs[column] = _log(column_sums[column])
    total = error = 0.0
    for row in range(len(row_sums)):
        row_sum = float(row_sums[row])
        row_log = _log_ratio(n, row_sum)
        for cell in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            count, at = counts[cell], np.uint64(columns[cell])
            seen, by_chance = count * n, row_sum * column_sums[at]
            if _is_listed(count) and seen != by_chance:
                ratio = (_LOGS[np.uint64(count)] - column_logs[at]) + row_log
            else:
                ratio = _log_ratio(seen, by_chance)
            total, error = _add(total, error, count * ratio)
    return (total + error) / n


@strict_helper
def _count_used(sizes: Array) -> int:
    count = 0
    for i in range(len(sizes)):
        count += sizes[i] > 0
    return count


@strict_kernel
def information(
    starts: Array,
    columns: Array,
    counts: Array,
    row_sums: Array,
    column_sums: Array,
    n: float,
    column_logs: Buffer,
) -> tuple[float, float, float]:
    """The mutual information, the entropy of the rows and that of the columns."""
    of_rows, of_columns = _entropy(row_sums, n), _entropy(column_sums, n)
    rows_are_pure = len(counts) == _count_used(row_sums)
    if len(counts) == _count_used(column_sums):  # each column lies within one row
        shared = of_rows
        of_columns = of_rows if rows_are_pure else of_columns
    elif rows_are_pure:
        shared = of_columns
    else:
        shared = _mutual_information(starts, columns, counts, row_sums, column_sums, n, column_logs)
    most = of_rows if of_rows < of_columns else of_columns
    shared = shared if shared < most else most
    return shared if shared > 0 else 0.0, of_rows, of_columns


@strict_kernel
def merge_runs(sizes: Buffer, repeats: Buffer) -> int:
    """Move each distinct positive value of sorted sizes to the front, and return their number."""
    count = 0
    for i in range(len(sizes)):
        if count and sizes[i] == sizes[count - 1]:
            repeats[count - 1] += 1
        elif sizes[i] > 0:
            sizes[count], repeats[count] = sizes[i], 1
            count += 1
    return count


@strict_helper
def _expected_cell(a: float, b: float, n: float) -> float:
    """The mean of c log(c n / (a b)) for hypergeometric c, summed outward from its mode."""
    mode = math.floor((a + 1) * (b + 1) / (n + 2))
    rest, total, mass = n - a - b, 0.0, 0.0
    for step in (1.0, -1.0):
        count, weight = float(mode), 1.0
        while weight > 1e-22 * mass or (step > 0 and count < 3 and weight > 0):
            if step > 0 or count < mode:
                mass += weight
                if count > 0:
                    total += weight * count * _log_ratio(count * n, a * b)
            if step > 0:
                weight *= (a - count) * (b - count) / ((count + 1) * (rest + count + 1))
            else:
                weight *= count * (rest + count) / ((a - count + 1) * (b - count + 1))
            count += step
    return total / mass


@strict_kernel
def expected_information(
    row_sizes: Array, row_repeats: Array, column_sizes: Array, column_repeats: Array, n: float
) -> float:
    """Expected mutual information, from each distinct cluster size and how often it occurs."""
    total = error = 0.0
    for i in range(len(row_sizes)):
        for j in range(len(column_sizes)):
            cell = _expected_cell(float(row_sizes[i]), float(column_sizes[j]), n)
            total, error = _add(total, error, cell * (float(row_repeats[i]) * column_repeats[j]))
    return (total + error) / n


@strict_kernel
def bcubed_sums(
    starts: Array, columns: Array, counts: Array, row_sums: Array, column_sums: Array
) -> tuple[float, float]:
    """Over all rows of X: the share of its column, and of its row, that its cell holds."""
    of_columns = of_rows = 0.0
    for row in range(len(row_sums)):
        for cell in range(starts[row], starts[row + 1]):
            square = np.float64(counts[cell]) * counts[cell]
            of_columns += square / column_sums[columns[cell]]
            of_rows += square / row_sums[row]
    return of_columns, of_rows
