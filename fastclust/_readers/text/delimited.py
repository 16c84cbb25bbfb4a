"""Delimited text."""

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
from fastclust._readers.text import records
from fastclust._readers.text.cells import CellSource
from fastclust._readers.text.layout import Row, find_layout
from fastclust._readers.text.records import Record, records_of
from fastclust._readers.text.separator import SEPARATORS, separator_of

_SPELLED = {"tab": "\t", "\\t": "\t", "space": " ", "whitespace": " "}
# Whether a run of separators is one: the ways to try, until the rows are even.
_SQUEEZES = {" ": [True, False], "\t": [False, True]}


class _UnevenError(ValueError):
    pass


class TextSource(CellSource):
    @staticmethod
    def recognizes(start: bytes) -> bool:
        return not re.match(rb'\s*(\[\s*[\[{]|\{\s*"|<[?!]|<html)', start)  # JSON or XML

    def __init__(self, title: str, content: Path | bytes, reading: Reading) -> None:
        self.title = title
        self.original, self.encoding, self._has_quotes = as_utf8(content, reading.encoding)
        sep = _SPELLED.get(reading.sep or "", reading.sep)
        self.sep = sep or separator_of("".join(_head(self.original, reading)[1]))
        if len(self.sep.encode()) != 1 or self.sep in '"\r\n':
            raise ValueError(f"--sep must be one character, 'tab' or 'space', not {sep!r}.")
        errors = []
        for squeezes in _SQUEEZES.get(self.sep, [False]):
            self._text = _squeezed(self.original, self.sep) if squeezes else self.original
            try:
                return self._read(reading)
            except _UnevenError as error:
                errors.append(error)
        raise errors[0]

    def _read(self, reading: Reading) -> None:
        skipped, lines = _head(self._text, reading)
        guess = statistics.mode(line.count(self.sep) + 1 for line in lines)
        found = records_of("".join(lines).encode(), self.sep, guess, len(skipped))
        sample = list(filter(_is_filled, found))
        rows = [[cell.strip() for cell in record.cells] for record in sample]
        header, first = find_layout(rows, reading) if rows else (None, 0)
        if first == len(rows):
            raise NoRowsError
        self.header = None if header is None else sample[header]
        self._width = statistics.mode(map(len, rows[max(first, len(rows) // 2) :]))
        self._start = sample[first].start
        self._offset = len("".join([*skipped, *lines][: self._start]).encode())
        body = [row for row in rows[first:] if len(row) == self._width]
        names = None if header is None else _fitted(rows[header], body)
        decimal = reading.decimal or ("." if self.sep == "," and not self._has_quotes else None)
        super().__init__(names, list(map(pa.array, zip(*body, strict=True))), self.sep, decimal)

        details = [
            self.encoding,
            SEPARATORS.get(self.sep, repr(self.sep)) if self._width > 1 else "one column",
            "decimal commas" * (self.decimal == ","),
            f"header on line {self.header.start + 1}" if self.header else "no header",
            f"data from line {self._start + 1}" * (self._start > bool(self.header)),
            f"{len(self._notes)} lines of notes skipped" * bool(self._notes),
        ]
        self.method = ", ".join(filter(None, details))

    def _batches(self) -> Iterator[list[Any]]:
        self._notes: list[str] = []
        is_checked = not self._has_quotes

        def on_uneven(row: Any) -> str:
            if not row.text.strip(f' "{self.sep}'):
                return "skip"
            self._notes.append(row.text)
            return "skip" if _is_note(row.text, row.actual_columns) else "error"

        body = as_stream(self._text, self._offset)
        try:
            for batch in records.parse(body, self.sep, self._width, on_uneven):
                # Arrow lets an unclosed quote swallow the rows below it.
                if not is_checked and (self._notes or any(map(_has_line_break, batch))):
                    is_checked = bool(self._even_records())
                yield batch
        except pa.ArrowInvalid:
            self._even_records()  # it names the line
            raise

    def data_records(self) -> list[Record]:
        """Where each row is, without its cells."""
        return list(itertools.compress(self._even_records(), self.is_filled))

    def _even_records(self) -> list[Record]:
        """Raises ValueError at a line that is neither a row nor a note."""
        text = as_stream(self._text, self._offset).read()
        lines, found = text.splitlines(), []
        for record in records_of(text, self.sep, self._width, self._start):
            cells, start, stop = record
            raw = b"\n".join(lines[start - self._start : stop - self._start]).decode()
            runs_past_the_end = stop - self._start > len(lines) and stop > start + 1
            if runs_past_the_end or (stop > start + 1 and "\n" in re.sub(records.QUOTED, "", raw)):
                raise ValueError(f"line {start + 1} may have an unclosed quote.")
            if len(cells) == self._width:
                found.append(Record([], start, stop))
            elif _is_filled(record) and not _is_note(raw, len(cells)):
                raise _UnevenError(
                    f"line {start + 1} has {len(cells)} cells where others have {self._width}. "
                    "Mend it, or check --sep and --skip-rows."
                )
        return found

    def place(self, row: int) -> str:
        return f"line {self.data_records()[row].start + 1}"


def _head(text: Path | bytes, reading: Reading) -> tuple[list[str], list[str]]:
    """The lines that the user skips, and the first of the rest."""
    with io.TextIOWrapper(as_stream(text), "utf-8", newline="") as file:
        skipped = list(itertools.islice(file, reading.skip_rows or 0))
        return skipped, [*itertools.islice(file, 20), *file.readlines(2**14)] or [""]


def _squeezed(text: Path | bytes, sep: str) -> bytes:
    cell = re.compile(rb'(?:"[^"]*"|\S)+' if sep == " " else rb'(?:"[^"]*"|[^\t])+')
    lines = as_stream(text).read().splitlines()
    return b"\n".join(sep.encode().join(cell.findall(line)) for line in lines)


def _is_filled(record: Record) -> bool:
    return any(map(str.strip, record.cells))


def _has_line_break(cells: Any) -> bool:
    return bool(re.search(b"[\r\n]", cells.buffers()[2]))


def _is_note(text: str, n_cells: int) -> bool:
    """A comment, or a remark such as a source. A row that lacks cells has numbers."""
    is_remark = n_cells <= 2 and bool(re.match(r'(?i)\s*"?(total|\D+:|\D*$)', text))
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
