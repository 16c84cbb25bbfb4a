"""Delimited text."""

import collections
import io
import itertools
import re
import statistics
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa

from fastclust._readers.base import NoRowsError, as_stream, as_utf8
from fastclust._readers.options import Reading
from fastclust._readers.text.cells import CellSource
from fastclust._readers.text.layout import Row, find_layout
from fastclust._readers.text.records import Record, cells_of, parse, records_of
from fastclust._readers.text.separator import SEPARATORS, separator_of

_SPELLED = {"tab": "\t", "\\t": "\t", "space": " ", "whitespace": " "}


class _UnevenError(ValueError):
    pass


class TextSource(CellSource):
    @staticmethod
    def recognizes(start: bytes) -> bool:
        return not re.match(rb'\s*(\[\s*[\[{]|\{\s*"|<[?!]|<html)', start)  # JSON or XML

    def __init__(self, title: str, content: Path | bytes, reading: Reading) -> None:
        self.title = title
        self.original, self.encoding, self._has_quotes = as_utf8(content, reading.encoding)
        head = _head(self.original, reading.skip_rows or 0)
        sep = _SPELLED.get(reading.sep or "", reading.sep)
        self.sep = sep or separator_of(head)
        if len(self.sep.encode()) != 1 or self.sep in '"\r\n':
            raise ValueError(f"--sep must be one character, 'tab' or 'space', not {sep!r}.")
        # A run of spaces or tabs may be one separator. Each way is tried until the rows are even.
        is_aligned = self.sep == " " and bool(re.search(r"(?m)  |\t|^ | $", head))
        errors = []
        for squeezes in (is_aligned, not is_aligned) if self.sep in " \t" else (False,):
            self._text = _squeezed(self.original, self.sep) if squeezes else self.original
            try:
                return self._read(reading)
            except _UnevenError as error:
                errors.append(error)
        raise errors[0]

    def _read(self, reading: Reading) -> None:
        sample = self._sample(reading.skip_rows or 0)
        rows = cells_of(sample, self.sep)
        header, first = find_layout(rows, reading)
        if first == len(rows):
            raise NoRowsError
        self.header = None if header is None else sample[header]
        self._first = sample[first]
        self._width = statistics.mode(map(len, rows[max(first, len(rows) // 2) :]))
        body = [row for row in rows[first:] if len(row) == self._width]
        names = None if header is None else _fitted(rows[header], body)
        decimal = reading.decimal or ("." if self.sep == "," and not self._has_quotes else None)
        super().__init__(names, list(map(pa.array, zip(*body, strict=True))), self.sep, decimal)

        details = [
            self.encoding,
            SEPARATORS.get(self.sep, repr(self.sep)) if self._width > 1 else "one column",
            "decimal commas" * (self.decimal == ","),
            f"header on line {self.header.start + 1}" if self.header else "no header",
            f"data from line {self._first.start + 1}" * (self._first.start > bool(self.header)),
            f"{len(self._notes)} lines of notes skipped" * bool(self._notes),
        ]
        self.method = ", ".join(filter(None, details))

    def _sample(self, first_line: int) -> list[Record]:
        """The first rows that are filled: 20, and more if they are short."""
        records = records_of(self._text, self.sep, first_line)
        filled = (record for record in records if not _is_empty(record.text, self.sep))
        sample = list(itertools.islice(filled, 20))
        if not sample:
            raise NoRowsError
        n_more = 2**14 // len(sample[-1].text)
        return [*sample, *itertools.islice(filled, n_more)]

    def _batches(self) -> Iterator[list[Any]]:
        self._notes: list[str] = []
        spans_lines = False

        def on_uneven(row: Any) -> str:
            if _is_empty(row.text, self.sep):
                return "skip"
            self._notes.append(row.text)
            return "skip" if _is_note(row.text, self.sep, row.actual_columns) else "error"

        body = as_stream(self._text, self._first.offset)
        try:
            for batch in parse(body, self.sep, self._width, on_uneven):
                spans_lines |= self._has_quotes and any(map(_has_line_break, batch.columns))
                yield batch.columns
        except pa.ArrowInvalid:
            self._check_lines()
            raise
        # Arrow lets an unclosed quote swallow the rows below it.
        if spans_lines or re.search("[\r\n]", "".join(self._notes)):
            self._check_lines()

    def _check_lines(self) -> None:
        collections.deque(self._even_records(), maxlen=0)

    def _even_records(self) -> Iterator[Record]:
        """Raises ValueError at a line that is neither a row nor a note."""
        for record in records_of(self._text, self.sep, self._first.start):
            text, n_cells = record.text, record.n_cells
            if n_cells == self._width:
                yield record
            elif not (_is_empty(text, self.sep) or _is_note(text, self.sep, n_cells)):
                raise _UnevenError(
                    f"line {record.start + 1} has {n_cells} cells where others have {self._width}. "
                    "Mend it, or check --sep and --skip-rows."
                )

    def data_records(self) -> Iterator[Record]:
        return itertools.compress(self._even_records(), self.is_filled)

    def place(self, row: int) -> str:
        return f"line {next(itertools.islice(self.data_records(), row, None)).start + 1}"


def _head(text: Path | bytes, n_skipped: int) -> str:
    with io.TextIOWrapper(as_stream(text), "utf-8") as file:
        lines = list(itertools.islice(file, n_skipped, n_skipped + 20))
        return "".join(lines + file.readlines(2**14))


def _squeezed(text: Path | bytes, sep: str) -> bytes:
    cell = re.compile(rb'(?:[^\s"]+|"[^"]*"|")+' if sep == " " else rb'(?:[^\t"]+|"[^"]*"|")+')
    lines = as_stream(text).read().splitlines()
    rows = (
        line.split() if sep == " " and b'"' not in line else cell.findall(line) for line in lines
    )
    return b"\n".join(map(sep.encode().join, rows))


def _has_line_break(cells: Any) -> bool:
    return bool(re.search(b"[\r\n]", cells.buffers()[2]))


def _is_empty(text: str, sep: str) -> bool:
    return not text.replace(sep, "").replace('"', "").strip()


def _is_note(text: str, sep: str, n_cells: int) -> bool:
    """A comment, or a remark such as a source. A row that lacks cells has numbers."""
    n_filled = n_cells - (len(text) - len(text.rstrip(sep)))
    is_short = n_filled <= 2 or sep == " "
    is_remark = is_short and bool(re.match(r'(?i)\s*"?(total|\D+:|\D*$)', text))
    return text.lstrip().startswith("#") or is_remark or (n_cells == 1 and text[:1].isalpha())


def _fitted(header: Row, body: list[Row]) -> Row:
    """A header with a cell for each column."""
    width, firsts = len(body[0]), [row[0] for row in body]
    if header[0].startswith("#") and header[0] != "#":  # as numpy.savetxt writes it
        header = [header[0].lstrip("# "), *header[1:]]
    if len(header) == width + 1 and (header[0] == "#" or not header[-1]):
        return header[1:] if header[0] == "#" else header[:-1]
    if len(header) == width - 1 and not any(row[-1] for row in body):
        return [*header, ""]  # each row ends with a separator
    is_index = len(set(firsts)) == len(body) and not any(re.match(r"-|\d*[.,]", c) for c in firsts)
    if len(header) != width - is_index and len(header) != width:
        raise _UnevenError(
            f"its header has {len(header)} cells and its rows have {width}. "
            "Name every column, or check --sep, --skip-rows and --header."
        )
    return header if len(header) == width else ["", *header]  # R names no index
