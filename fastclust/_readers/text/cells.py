"""A table of text cells, as text files and workbooks hold."""

import itertools
import re
from abc import abstractmethod
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fastclust._execution.threads import ordered_map
from fastclust._readers.base import Chunk, NoRowsError, Source, distinct_names, tidied
from fastclust._readers.roles import DATES, EMPTY, TEXT, why_not_measure
from fastclust._readers.text import numbers
from fastclust._types import Array

# A spreadsheet pads a remark under its table with empty cells.
_REMARK = r"(?s)^([#*]|\pL[\pL ]*:) .*"
_DATE = re.compile(r"\d{1,4}([-/.])\d{1,2}\1\d{1,4}(?!\d)")


class _Column(NamedTuple):
    """A column of one batch. Its cells are kept only if some are wrong: not numbers, nor blank."""

    values: Array
    is_wrong: Array = np.zeros(0, np.bool_)
    cells: Any = None


class CellSource(Source):
    is_loaded = True

    def __init__(self, header: list[str] | None, head: list[Any], sep: str, decimal: str | None):
        """Rows that are empty, but for a remark, are dropped; `is_filled` says which remain."""
        titles = header or list(map(str, range(len(head))))
        self.names = distinct_names(title or f"Unnamed: {j}" for j, title in enumerate(titles))
        evidence = itertools.chain([head], self._batches())
        self.sep = sep
        self.decimal = decimal or numbers.decimal_mark(evidence, sep)
        filled, *columns = zip(*ordered_map(self._parsed, self._batches(), 2), strict=True)
        self.is_filled = np.concatenate(filled)
        self.n_rows = int(np.count_nonzero(self.is_filled))
        self._columns = dict(zip(self.names, columns, strict=True))
        if not self.n_rows:
            raise NoRowsError

    @abstractmethod
    def _batches(self) -> Iterator[list[Any]]:
        """The columns below the header, as Arrow strings."""

    def _parsed(self, batch: list[Any]) -> tuple[Any, ...]:
        is_filled = np.zeros(len(batch[0]), np.bool_)
        # Spaces may cut a comment into as many cells as a row has.
        is_row = np.asarray(pc.not_equal(batch[0], "#")) if self.sep == " " else True
        for cells in batch[::-1]:
            trimmed = pc.utf8_trim_whitespace(cells)
            if cells is batch[0] and batch[1:]:
                trimmed = pc.replace_substring_regex(trimmed, _REMARK, "")
            is_filled |= np.asarray(pc.not_equal(trimmed, "")) & is_row
            if is_filled.all():
                return is_filled, *map(self._column, batch)
        return is_filled, *(self._column(cells.filter(is_filled)) for cells in batch)

    def _column(self, cells: Any) -> _Column:
        if (values := numbers.plain(cells, self.decimal)) is not None:
            return _Column(np.asarray(values))
        cells = cells.dictionary_encode()
        distinct = numbers.without_missing(tidied(cells.dictionary))
        values = numbers.plain(distinct, self.decimal) or numbers.dressed(distinct, self.decimal)
        is_wrong = np.asarray(pc.and_(values.is_null(), distinct.is_valid()).take(cells.indices))
        kept = cells if is_wrong.any() else None
        return _Column(np.asarray(values)[cells.indices], is_wrong, kept)

    def _whole(self, name: str) -> tuple[Array, int]:
        """A column's numbers, and how many cells are wrong."""
        values, is_wrong, _ = zip(*self._columns[name], strict=True)
        return np.concatenate(values), sum(map(np.count_nonzero, is_wrong))

    def _cells(self, name: str, blanks: Sequence[str] = numbers.MISSING) -> Any:
        kept, j = [column.cells for column in self._columns[name]], self.names.index(name)
        if any(cells is None for cells in kept):
            read = pa.concat_arrays([batch[j] for batch in self._batches()])
            kept = [read.filter(self.is_filled).dictionary_encode()]
        cells = pa.chunked_array(kept).combine_chunks()
        return numbers.without_missing(tidied(cells.dictionary), blanks).take(cells.indices)

    def why_not_feature(self, name: str) -> str | None:
        values, n_wrong = self._whole(name)
        n_numbers = np.count_nonzero(np.isfinite(values))
        if n_numbers < n_wrong:
            _, is_wrong, cells = next(c for c in self._columns[name] if c.cells is not None)
            return DATES if _DATE.match(cells[is_wrong.argmax()].as_py().strip()) else TEXT
        return why_not_measure(name, values) if n_numbers else EMPTY

    def chunks(self, names: Sequence[str]) -> Iterator[Chunk]:
        for parts in zip(*map(self._feature, names), strict=True):
            yield Chunk([part[:, None] for part in parts])

    def _feature(self, name: str) -> list[Array]:
        values = [column.values for column in self._columns[name]]
        if all(column.cells is None for column in self._columns[name]):
            return values
        cells = self._cells(name)
        for kind in (pa.bool_(), pa.timestamp("s")):
            try:
                converted = np.asarray(cells.cast(kind).cast("i8"), np.float64)
            except pa.ArrowInvalid:
                continue
            return np.split(converted, np.cumsum(list(map(len, values)))[:-1])
        row = int(np.argmax(np.isnan(np.concatenate(values)) & np.asarray(cells.is_valid())))
        raise ValueError(
            f"{self.title}, {self.place(row)}: {cells[row].as_py()!r} in column {name!r} "
            "is not a number. Mend it, or leave the column out with --exclude."
        )

    def label_batches(self, name: str) -> Iterator[Any]:
        """1 and 1.0 are one label, but not 1.1 and 1.10. Among words, "none" and "-" are labels."""
        values, n_wrong = self._whole(name)
        if n_wrong or np.isnan(values).all():
            yield self._cells(name, numbers.MISSING_LABELS)
        elif not _are_whole(values):
            yield self._cells(name)
        else:
            yield pa.array(values, mask=np.isnan(values)).cast("i8")

    def tables(self, features: Collection[str]) -> Iterator[Any]:
        """Besides features, a column is numbers only if that loses nothing, as it would of 007."""
        batches = [pa.record_batch(batch, self.names) for batch in self._batches()]
        table = pa.Table.from_batches(batches).filter(self.is_filled)
        for j, (name, cells) in enumerate(zip(self.names, table.columns, strict=True)):
            values, n_wrong = self._whole(name)
            column = pa.array(values, mask=np.isnan(values))
            is_code = pc.any(pc.match_substring_regex(cells, r"^(\+|0\d|\d{16,}$)")).as_py()
            merges = len(column.unique()) < len(numbers.without_missing(cells).unique())
            if not n_wrong and (name in features or not (is_code or merges)):
                typed = column.cast("i8") if _are_whole(values) else column
                table = table.set_column(j, name, typed)
        yield table


def _are_whole(values: Array) -> bool:
    """Whether all but the blanks are integers that float64 holds exactly."""
    return not ((abs(values) >= 2**53) | (values > np.floor(values))).any()
