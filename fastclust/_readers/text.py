"""Delimited text."""

import collections
import csv
import io
import itertools
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import charset_normalizer
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from fastclust._readers.base import as_bytes
from fastclust._readers.cells import CellSource
from fastclust._readers.layout import Row, find_layout, usual_width
from fastclust._readers.numbers import is_number, is_word
from fastclust._readers.options import Reading

_SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
_SPELLED = {"tab": "\t", "\\t": "\t", "space": " ", "whitespace": " "}
# Among all encodings, a table of digits with a few accents is misjudged, even if it is UTF-8.
# Other code pages read as one of the last two: names look wrong, but labels stay distinct.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_32", "utf_16_le", "utf_16_be", "cp1252", "latin_1"]
_SAMPLED_ROWS = 200
# Under a wrong separator a wide row is one cell, and longer than the default limit.
csv.field_size_limit(2**24)
# It occurs in no text, so each line is one cell.
_NO_SEPARATOR = "\x1f"


class _Record(NamedTuple):
    """A row, and the lines that it spans, counted from 0."""

    cells: Row
    start: int
    stop: int


class TextSource(CellSource):
    @staticmethod
    def recognizes(magic: bytes) -> bool:
        return True

    def __init__(self, title: str, content: Path | bytes, reading: Reading) -> None:
        self._text, self._encoding = _decoded(as_bytes(content), reading.encoding)
        self._skipped = reading.skip_rows or 0
        self._sep = _SPELLED.get(reading.sep or "", reading.sep) or self._sniffed_separator()
        if len(self._sep.encode()) != 1 or self._sep in '"\r\n':
            raise ValueError(f"--sep must be one character, 'tab' or 'space', not {self._sep!r}.")
        sample = self._sample(self._sep)
        if not sample:
            raise ValueError("it has no rows of data.")
        rows = [record.cells for record in sample]
        layout = find_layout(rows, reading.header, may_have_titles=reading.skip_rows is None)
        if layout.first_data == len(rows):
            raise ValueError("it has a header, but no rows of data.")
        self._width, self._start = layout.width, sample[layout.first_data].start
        self._header = None if layout.header is None else sample[layout.header]
        names = self._header and _fitted(
            self._header.cells, rows[layout.first_data :], layout.width
        )
        self._n_notes = 0
        super().__init__(names, self._columns(), self._sep, reading.decimal)

        self.title = title
        details = [
            self._encoding,
            "one column" if layout.width == 1 else _SEPARATORS.get(self._sep, repr(self._sep)),
            "decimal commas" * (self.decimal == ","),
            f"header on line {self._header.start + 1}" if self._header else "no header",
            f"data from line {self._start + 1}" * (self._start > bool(self._header)),
            f"{self._n_notes} lines of notes skipped" * bool(self._n_notes),
        ]
        self.method = ", ".join(filter(None, details))

    def _lines(self, sep: str, start: int) -> Iterator[str]:
        """The lines from `start`. Where spaces separate, each run of them becomes one."""
        found = re.finditer(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", self._text)
        lines = (match[0] for match in itertools.islice(found, start, None))
        return map(_squeezed, lines) if sep == " " else lines

    def _records(self, sep: str, start: int, *, strict: bool = False) -> Iterator[_Record]:
        reader, line = csv.reader(self._lines(sep, start), delimiter=sep, strict=strict), start
        try:
            for cells in reader:
                yield _Record([cell.strip() for cell in cells], line, start + reader.line_num)
                line = start + reader.line_num
        except csv.Error as error:
            raise ValueError(f"line {line + 1} may have an unclosed quote: {error}") from None

    def _sample(self, sep: str) -> list[_Record]:
        filled = (record for record in self._records(sep, self._skipped) if any(record.cells))
        sample = list(itertools.islice(filled, _SAMPLED_ROWS // 4))
        is_wide = sample and len(sample[-1].cells) > 100
        return sample + list(
            itertools.islice(filled, 0 if is_wide else _SAMPLED_ROWS - len(sample))
        )

    def _sniffed_separator(self) -> str:
        """The one that cuts even rows and leaves the most digits in whole numbers."""
        text = "".join(itertools.islice(self._lines("", self._skipped), 5 * _SAMPLED_ROWS))
        merits: dict[str, tuple[bool, int]] = {}
        for sep in (sep for sep in _SEPARATORS if sep in text or "\t" in text):
            rows = [record.cells for record in self._sample(sep)] or [[]]
            width, late = usual_width(rows), rows[len(rows) // 2 :]
            even = [row for row in late if len(row) == width]
            cells = list(itertools.chain.from_iterable(even[:20]))
            words = "".join(itertools.filterfalse(is_number, cells))
            digits = sum(sum(map(str.isdigit, cell)) for cell in cells if is_number(cell))
            # Spaces also occur within cells, and a comma within the one number of a line.
            is_inside = sep == " " and (not digits or (merits and re.search("[,;|]", words)))
            is_inside = is_inside or (
                sep == "," and len(rows[0]) == 1 and not words and _is_one_column(rows)
            )
            if width > 1 and not is_inside:
                merits[sep] = (len(even) > 0.75 * len(late), digits)
        return max(merits, key=merits.__getitem__, default=_NO_SEPARATOR)

    def _columns(self) -> list[Any]:
        if self._sep == " ":
            body = "".join(self._lines(" ", self._start))
        else:
            body = self._text[sum(map(len, itertools.islice(self._lines("", 0), self._start))) :]

        def on_uneven_row(row: Any) -> str:
            is_blank = not row.text.replace(self._sep, "").strip()
            is_note = not is_blank and _is_note(next(csv.reader([row.text], delimiter=self._sep)))
            self._n_notes += is_note
            return "skip" if is_blank or is_note else "error"

        names = list(map(str, range(self._width)))
        try:
            table = arrow_csv.read_csv(
                io.BytesIO(body.encode()),
                arrow_csv.ReadOptions(column_names=names, block_size=2**24, use_threads=False),
                arrow_csv.ParseOptions(
                    delimiter=self._sep, newlines_in_values=True, invalid_row_handler=on_uneven_row
                ),
                arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
            )
        except pa.ArrowInvalid:
            for cells, line, _ in self._records(self._sep, self._start):
                if len(cells) != self._width and any(cells) and not _is_note(cells):
                    raise ValueError(
                        f"line {line + 1} has {len(cells)} cells where others have {self._width}. "
                        "Mend it, or check --sep and --skip-rows."
                    ) from None
            raise
        if '"' in body and any(pc.any(pc.match_substring(c, "\n")).as_py() for c in table.columns):
            # Arrow lets an unclosed quote swallow the rows below it.
            collections.deque(self._records(self._sep, self._start, strict=True), maxlen=0)
        return list(table.columns)

    def _data_records(self) -> Iterator[_Record]:
        """The record of each row of the table."""
        records = self._records(self._sep, self._start)
        return (
            record for record in records if len(record.cells) == self._width and any(record.cells)
        )

    def place(self, row: int) -> str:
        return f"line {next(itertools.islice(self._data_records(), row, None)).start + 1}"

    def with_column(self, name: str, values: list[str]) -> bytes:
        """The file as it is, with one more cell on each row."""
        lines, sep = list(self._lines("", 0)), self._sep
        if sep == _NO_SEPARATOR:
            sep = ";" if self.decimal == "," else ","
        added = list(zip(self._data_records(), values, strict=True))
        if header := self._header:
            # A header may lack the cell under which every row has a trailing separator.
            lacks_last = len(header.cells) < self._width and self.names[-1].startswith("Unnamed")
            added.append((header, sep * lacks_last + name))
        for record, value in added:
            line = lines[record.stop - 1]
            content = line.rstrip("\r\n")
            lines[record.stop - 1] = (
                f"{content}{sep}{value or 'NA' * (sep == ' ')}{line[len(content) :]}"
            )
        return "".join(lines).encode(self._encoding)


def _decoded(data: bytes, encoding: str | None) -> tuple[str, str]:
    """The text, and an encoding that writes it back."""
    if encoding:
        try:
            return data.decode(encoding).removeprefix("\ufeff"), encoding
        except (LookupError, UnicodeError) as error:
            raise ValueError(f"--encoding {encoding} does not fit: {error}") from None
    match = charset_normalizer.from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf).best()
    if match is None:
        raise ValueError("it is not text in a known encoding. If it is text, pass --encoding.")
    return str(match), "utf_8_sig" if match.bom and match.encoding == "utf_8" else match.encoding


def _squeezed(line: str) -> str:
    return " ".join(re.findall(r'(?:"[^"]*"|\S)+', line) if '"' in line else line.split()) + "\n"


def _is_note(cells: Row) -> bool:
    return cells[0].lstrip().startswith("#") or (is_word(cells[0].strip()) and len(cells) <= 2)


def _is_one_column(rows: list[Row]) -> bool:
    """Whether one name stands above numbers like 1,5 rather than a title above two columns."""
    return all(len(row) <= 2 and all(cell.isdecimal() for cell in row[1:]) for row in rows[1:])


def _fitted(header: Row, rows: list[Row], width: int) -> Row:
    """A header with a cell for each column."""
    if header[0].startswith("#") and header[0] != "#":  # as numpy.savetxt writes it
        header = [header[0].lstrip("# "), *header[1:]]
    if len(header) == width + 1 and (header[0] == "#" or not header[-1]):
        return header[1:] if header[0] == "#" else header[:-1]
    if len(header) == width - 1:  # R names no index; other programs end rows with a separator
        return ["", *header] if any(row[-1] for row in rows) else [*header, ""]
    if len(header) != width:
        raise ValueError(
            f"its header has {len(header)} cells and its rows have {width}. "
            "Check --sep, --skip-rows and --header."
        )
    return header
