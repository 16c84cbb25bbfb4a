"""Spreadsheets."""

import io
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook

from fastclust._readers.base import as_bytes
from fastclust._readers.cells import CellSource
from fastclust._readers.layout import find_layout
from fastclust._readers.options import Reading


class WorkbookSource(CellSource):
    @staticmethod
    def recognizes(magic: bytes) -> bool:
        return magic.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))

    def __init__(self, title: str, content: Path | bytes, reading: Reading) -> None:
        sheet, values = _sheet(io.BytesIO(as_bytes(content)), reading.sheet)
        grid = list(enumerate(([_text(value) for value in row] for row in values), 1))
        grid = [(number, row) for number, row in grid[reading.skip_rows :] if any(row)]
        if not grid:
            raise ValueError(f"sheet {sheet!r} has no rows of data.")
        first_rows = [[cell.strip() for cell in row] for _, row in grid[:200]]
        first_rows = [row if any(row) else ["-"] * len(row) for row in first_rows]
        layout = find_layout(first_rows, reading.header, may_have_titles=reading.skip_rows is None)
        body = grid[layout.first_data :]
        self._numbers = [number for number, _ in body]
        columns = [pa.array([row[j] for _, row in body], pa.string()) for j in range(layout.width)]
        header = None if layout.header is None else first_rows[layout.header]
        super().__init__(header, columns, "", reading.decimal)
        where = "no header" if layout.header is None else f"header in row {grid[layout.header][0]}"
        self.title, self.method = title, f"sheet {sheet!r}, {where}"

    def place(self, row: int) -> str:
        return f"row {self._numbers[self.positions[row]]}"


def _sheet(file: IO[bytes], wanted: str | None) -> tuple[str, list[list[Any]]]:
    try:
        book = CalamineWorkbook.from_filelike(file)
        for name in book.sheet_names:
            if wanted is None or wanted.casefold() == name.casefold():
                sheet = book.get_sheet_by_name(name, load_merged_cells=False)
                values = sheet.to_python(skip_empty_area=False)
                if values or wanted:
                    return name, values
    except CalamineError as error:
        raise ValueError(f"it cannot be read as a workbook: {error}") from None
    missing = f"no sheet {wanted!r}" if wanted else "no data"
    raise ValueError(f"it has {missing}. Its sheets are: {', '.join(book.sheet_names)}.")


def _text(value: Any) -> str:
    if not isinstance(value, float):
        return str(value)
    text = repr(value).removesuffix(".0")
    # A fourth decimal keeps 1.234 from passing for a thousand and more.
    return f"{text}0" if text[-4:-3] == "." and "e" not in text else text
