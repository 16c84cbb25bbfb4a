"""Spreadsheets."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from fastclust._readers.base import NoRowsError, as_stream
from fastclust._readers.options import Reading
from fastclust._readers.text.cells import CellSource
from fastclust._readers.text.layout import find_layout
from fastclust._readers.text.numbers import is_number

# A sheet with fewer rows of numbers may be a cover, so later sheets are looked at.
_SURELY_A_TABLE = 10


class WorkbookSource(CellSource):
    @staticmethod
    def recognizes(start: bytes) -> bool:
        return start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))

    def __init__(self, title: str, content: Path | bytes, reading: Reading) -> None:
        sheets = _sheets(as_stream(content).read(), reading.sheet)
        sheet, values = _first_table(sheets)
        grid = list(enumerate(([_text(value) for value in row] for row in values), 1))
        grid = [(number, row) for number, row in grid[reading.skip_rows :] if "".join(row).strip()]
        first_rows = [[cell.strip() for cell in row] for _, row in grid[:200]]
        header, first = find_layout(first_rows, reading) if grid else (None, 0)
        if first == len(grid):
            raise NoRowsError(f"sheet {sheet!r} has no rows of data.")
        self._numbers, body = zip(*grid[first:], strict=True)
        self._body = list(map(pa.array, zip(*body, strict=True)))
        names = None if header is None else first_rows[header]
        super().__init__(names, [cells[:200] for cells in self._body], "", reading.decimal)
        where = "no header" if header is None else f"header in row {grid[header][0]}"
        self.title, self.method = title, f"sheet {sheet!r}, {where}"

    def _batches(self) -> Iterator[list[Any]]:
        yield self._body

    def place(self, row: int) -> str:
        return f"row {self._numbers[np.flatnonzero(self.is_filled)[row]]}"


Sheet = tuple[str, list[list[Any]]]


def _sheets(data: bytes, wanted: str | None) -> Iterator[Sheet]:
    """The one that is wanted, or else those that are visible."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        usual = (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
        names = [each.name for each in book.sheets_metadata if (each.typ, each.visible) == usual]
        if wanted:
            names = [name for name in book.sheet_names if name.casefold() == wanted.casefold()]
        if not names:
            missing = f"no sheet {wanted!r}" if wanted else "no visible sheet"
            raise ValueError(f"it has {missing}. Its sheets are: {', '.join(book.sheet_names)}.")
        for name in names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            yield name, sheet.to_python(skip_empty_area=False)
    except CalamineError as error:
        raise ValueError(f"it cannot be read as a workbook: {error}") from None


def _first_table(sheets: Iterator[Sheet]) -> Sheet:
    """Or, if none surely is one, the sheet with the most numbers and then the most rows."""
    ranked = []
    for name, values in sheets:
        columns = [
            [cell for cell in cells if _is_measure(cell)]
            for cells in zip(*values[:200], strict=True)
        ]
        # The numbers of a list of notes are no data.
        counts = [len(cells) for cells in columns if cells != list(range(1, len(cells) + 1))]
        if max(counts, default=0) >= _SURELY_A_TABLE:
            return name, values
        ranked.append(((sum(counts), len(values)), (name, values)))
    return max(ranked, key=lambda pair: pair[0])[1]


def _is_measure(cell: Any) -> bool:
    return bool(is_number(cell.strip())) if isinstance(cell, str) else type(cell) in (int, float)


def _text(value: Any) -> str:
    if not isinstance(value, float):
        return str(value)
    text = repr(value).removesuffix(".0")
    # A fourth decimal keeps 1.234 from passing for a thousand and more.
    return f"{text}0" if text[-4:-3] == "." and "e" not in text else text
