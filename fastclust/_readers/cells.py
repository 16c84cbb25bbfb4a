"""A table of text cells, as text files and workbooks hold."""

import functools
import re
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fastclust._readers import numbers
from fastclust._readers.base import (
    EMPTY,
    Chunk,
    Source,
    blanks_as_null,
    distinct_names,
    why_not_measure,
)
from fastclust._types import Array

_DATE = re.compile(r"\d{1,4}([-/.])\d{1,2}\1\d{1,4}\b")


class CellSource(Source):
    def __init__(
        self, header: list[str] | None, columns: list[Any], sep: str, decimal: str | None
    ) -> None:
        """Rows in which every cell is blank are dropped; `positions` says which remain."""
        if decimal not in (None, ".", ","):
            raise ValueError(f"--decimal must be '.' or ',', not {decimal!r}.")
        self.positions = _filled_rows(columns)
        self.n_rows = len(self.positions)
        if not self.n_rows:
            raise ValueError("it has no rows of data.")
        if self.n_rows < len(columns[0]):
            columns = [column.take(self.positions) for column in columns]
        titles = header or list(map(str, range(len(columns))))
        self.names = distinct_names(title or f"Unnamed: {j}" for j, title in enumerate(titles))
        self._stored = dict(zip(self.names, columns, strict=True))
        self.decimal = decimal or numbers.decimal_mark(columns, sep)
        self._cells = functools.cache(lambda name: blanks_as_null(self._stored[name]))
        self._parse = functools.cache(self._parsed)

    @abstractmethod
    def place(self, row: int) -> str: ...

    def _parsed(self, name: str) -> tuple[Array, Array]:
        """The column's numbers, and the rows that are neither numbers nor blank."""
        if (plain := numbers.plain(self._stored[name], self.decimal)) is not None:
            return np.asarray(plain), np.empty(0, int)
        cells = self._cells(name)
        values = numbers.parsed(cells, self.decimal)
        if values.null_count == cells.null_count:
            return np.asarray(values), np.empty(0, int)
        wrong = pc.and_(pc.is_null(values), pc.is_valid(numbers.without_missing(cells)))
        return np.asarray(values), np.flatnonzero(wrong)

    def why_not_feature(self, name: str) -> str | None:
        values, wrong = self._parse(name)
        n_numbers = int(np.isfinite(values).sum())
        if n_numbers < len(wrong):
            return "dates" if _DATE.match(self._cells(name)[wrong[0]].as_py()) else "text"
        if reason := why_not_measure(name, values):
            return reason if n_numbers else EMPTY
        return None if n_numbers else EMPTY

    def chunks(self, names: Sequence[str]) -> Iterator[Chunk]:
        yield Chunk([self._feature(name)[:, None] for name in names])

    def _feature(self, name: str) -> Array:
        values, wrong = self._parse(name)
        if not len(wrong):
            return values
        for kind in (pa.bool_(), pa.timestamp("s")):
            try:
                converted = numbers.without_missing(self._cells(name)).cast(kind)
            except pa.ArrowInvalid:
                continue
            return np.asarray(converted.cast(pa.int64()), np.float64)
        row = int(wrong[0])
        raise ValueError(
            f"{self.title}, {self.place(row)}: {self._cells(name)[row].as_py()!r} in "
            f"column {name!r} is not a number. Mend it, or leave the column out with --exclude."
        )

    def label_batches(self, name: str) -> Iterator[Any]:
        """1 and 1.0 are one label. Among words, "none" and "-" are labels too."""
        cells, (values, wrong) = self._cells(name), self._parse(name)
        if len(wrong) or np.isinf(values).any() or np.isnan(values).all():
            yield numbers.without_missing(cells, numbers.MISSING_LABELS)
        elif np.nanmax(values % 1) or np.nanmax(abs(values)) >= 2**53:
            yield numbers.without_missing(cells)  # 1.1 and 1.10 may name two clusters
        else:
            yield pa.array(values, mask=np.isnan(values)).cast(pa.int64())

    def tables(self) -> Iterator[Any]:
        yield pa.table(self._stored)


def _filled_rows(columns: list[Any]) -> Array:
    blank = np.flatnonzero(pc.is_null(blanks_as_null(columns[0])))
    for column in columns[1:]:
        if len(blank):
            blank = blank[np.asarray(pc.is_null(blanks_as_null(column.take(blank))))]
    return np.delete(np.arange(len(columns[0])), blank)
