"""Count two labelings into a table: in memory, or chunk by chunk on Dask."""

import warnings
from collections.abc import Callable, Iterable, Sequence, Sized
from typing import Any

import numpy as np

from fastclust import _kernels as kernels
from fastclust._agreement.contingency import Contingency
from fastclust._execution import dask
from fastclust._execution.threads import ordered_map, spans
from fastclust._inputs.encoding import as_labeling, encoded, united
from fastclust._inputs.keys import Keys, as_keys, is_plain
from fastclust._inputs.labeling import Labeling
from fastclust._inputs.pairing import paired
from fastclust._inputs.parameters import check_same_length
from fastclust._types import Array

_SAMPLED_ROWS = 4096
_FEW_CELLS = 2600
_TASK_ROWS = 2**18
_THREADED_ROWS = 50_000


def table_of(labels_true: Any, labels_pred: Any) -> Contingency:
    """The table behind every score. Its rows and columns are in no set order."""
    if is_plain(labels_true) and is_plain(labels_pred):
        return count(labels_true, labels_pred)
    if dask.is_dask(labels_true) or dask.is_dask(labels_pred):
        return sorted_table(labels_true, labels_pred)
    true = as_keys(labels_true, "labels_true")
    predicted = as_keys(labels_pred, "labels_pred")
    if true.names is not None or predicted.names is not None:
        _warn_if_continuous(true, predicted)
    return count(true.values, predicted.values)


def sorted_table(labels_true: Any, labels_pred: Any) -> Contingency:
    """A table whose rows and columns follow the sorted labels."""
    if dask.is_dask(labels_true) or dask.is_dask(labels_pred):
        return _dask_tables(paired([labels_true, labels_pred]), [(0, 1)])[0]
    both = (as_keys(labels_true, "labels_true"), as_keys(labels_pred, "labels_pred"))
    return count(*(keys.values if keys.names is None else encoded(keys).codes for keys in both))


def map_tables[R](
    function: Callable[[Contingency], R], labelings: Sequence[Any], pairs: Sequence[tuple[int, int]]
) -> Iterable[R]:
    """Apply a function to the table of each pair of positions in `labelings`."""
    labelings = paired(labelings)
    if any(map(dask.is_dask, labelings)):
        return map(function, _dask_tables(labelings, pairs))
    is_large = max(map(_length, labelings)) > _THREADED_ROWS
    parts = list(ordered_map(as_labeling, labelings, len(labelings) * is_large))
    check_same_length(*(len(part.codes) for part in parts))
    return ordered_map(
        lambda pair: function(_count_pair(parts, pair)), pairs, len(pairs) * is_large
    )


def _length(labels: Any) -> int:
    return len(labels) if isinstance(labels, Sized) else 0


def _count_pair(parts: Sequence[Labeling], pair: tuple[int, int]) -> Contingency:
    a, b = parts[pair[0]], parts[pair[1]]
    if a is b:
        cells = np.arange(a.n_clusters + 1)
        return Contingency(cells, cells[:-1], a.counts, a.counts, a.counts, len(a.codes))
    return count_labelings(a, b)


def _warn_if_continuous(*both: Keys) -> None:
    fractional = [
        keys.names is not None and keys.names.dtype.kind == "f" and bool((keys.names % 1).any())
        for keys in both
    ]
    if any(fractional):
        true, predicted = (
            "continuous" if found else "binary" if encoded(keys).n_clusters <= 2 else "multiclass"
            for found, keys in zip(fractional, both, strict=True)
        )
        warnings.warn(
            f"Clustering metrics expects discrete values but received {true} values for label, "
            f"and {predicted} values for target",
            stacklevel=4,
        )


def count(a: Array, b: Array) -> Contingency:
    """Count integers. Rows and columns rise with their values."""
    n = len(a)
    if n != len(b):
        check_same_length(n, len(b))
    if 0 < n <= _SAMPLED_ROWS and (table := _count_few(a, b)):
        return table
    # A sample nearly always finds the range, and saves a pass over the labels.
    for step in (n // _SAMPLED_ROWS | 1, 1) if n else ():
        low_a, high_a, low_b, high_b = kernels.contingency.spans(a, b, step)
        shape = (high_a - low_a + 1, high_b - low_b + 1)
        if step > 1 and max(shape) > 64:  # leave room for extremes that the sample missed
            margin_a, margin_b = (min(side // 200 + 1, 2**31) for side in shape)
            low_a, low_b = max(low_a - margin_a, -(2**63)), max(low_b - margin_b, -(2**63))
            shape = (high_a - low_a + 1 + margin_a, high_b - low_b + 1 + margin_b)
        if not _fits(shape, n):
            break
        if table := _count_dense(a, b, low_a, low_b, shape):
            return table
    return count_labelings(encoded(Keys(a)), encoded(Keys(b)))


def _count_few(a: Array, b: Array) -> Contingency | None:
    """In one call, since each costs as much as counting a thousand rows."""
    room = np.empty((6, _FEW_CELLS), np.int64)
    height, width, size, *summary = kernels.contingency.count_few(a, b, room)
    if not height:
        return None
    cells = room[0, : height + 1], room[1, :size], room[2, :size]
    return Contingency(*cells, room[3, :height], room[4, :width], len(a), summary)


def _fits(shape: tuple[int, int], n: int) -> bool:
    return shape[0] * shape[1] <= 16384 + 2 * n


def _count_dense(
    a: Array, b: Array, low_a: int, low_b: int, shape: tuple[int, int]
) -> Contingency | None:
    n = len(a)
    n_cells = shape[0] * shape[1]

    def count_span(span: slice) -> Array | None:
        part = np.zeros(n_cells, np.int32 if n < 2**31 else np.int64)
        inside = kernels.contingency.count_dense(a[span], b[span], low_a, low_b, shape[1], part)
        return part if inside else None

    size = max(_TASK_ROWS, 4 * n_cells, min(n // 8, 32 * _TASK_ROWS))
    if n <= size:
        dense = count_span(slice(None))
    else:
        tasks = spans(n, size)
        dense = None
        for part in ordered_map(count_span, tasks, len(tasks)):
            if part is None:
                return None
            dense = part if dense is None else np.add(dense, part, out=dense)
    if dense is None:
        return None
    room = min(n, n_cells) + 1
    starts = np.empty(shape[0] + 1, np.int64)
    columns = np.empty(room, np.int64)
    counts = np.empty(room, np.int64)
    column_sums = np.empty(shape[1], np.int64)
    row_sums = np.empty(shape[0], np.int64)
    size = kernels.contingency.compress(dense, starts, columns, counts, row_sums, column_sums)
    return Contingency(starts, columns[:size], counts[:size], row_sums, column_sums, n)


def count_labelings(a: Labeling, b: Labeling) -> Contingency:
    """A row for each cluster of a, and a column for each of b. Neither may leave rows out."""
    n = len(a)
    shape = (a.n_clusters, b.n_clusters)
    if _fits(shape, n) and (table := _count_dense(a.codes, b.codes, 0, 0, shape)):
        return table
    starts = np.zeros(shape[0] + 1, np.int64)
    slots = np.full(shape[1], -1)
    columns = np.empty(n, np.int64)
    counts = np.empty(n, np.int64)
    cursors = a.edges[:-1].copy()
    size = kernels.contingency.count_sparse(
        a.codes, b.codes, cursors, slots, starts, columns, counts
    )
    return Contingency(starts, columns[:size], counts[:size], a.counts, b.counts, n)


def _dask_tables(labelings: Sequence[Any], pairs: Sequence[tuple[int, int]]) -> list[Contingency]:
    """Workers count each run of rows; only names and counts come back."""
    columns = list(map(dask.Column, labelings))
    check_same_length(*map(len, columns))
    tasks = (dask.task(_count_segment, parts, pairs) for parts in dask.segments(columns))
    segments = list(dask.computed(tasks))
    places = [united([names[i] for names, _ in segments])[1] for i in range(len(labelings))]
    return [
        _merged([tables[index] for _, tables in segments], places[a], places[b])
        for index, (a, b) in enumerate(pairs)
    ]


def _count_segment(*args: Any) -> tuple[list[Array], list[Contingency]]:
    *labels, pairs = args
    parts = list(map(as_labeling, labels))
    return [part.names for part in parts], [_count_pair(parts, pair) for pair in pairs]


def _merged(
    tables: list[Contingency], row_places: list[Array], column_places: list[Array]
) -> Contingency:
    """The places say where each table's rows, and its columns, lie in the whole."""
    rows = [places[table.rows] for table, places in zip(tables, row_places, strict=True)]
    columns = [places[table.columns] for table, places in zip(tables, column_places, strict=True)]
    counts = [table.counts for table in tables]
    cells = (np.concatenate(pieces, dtype=np.int64) for pieces in (rows, columns, counts))
    return Contingency.from_cells(*cells)
