"""Write Arrow tables as Parquet, a workbook or text, by the file's name."""

import csv
import io
import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa

from fastclust._cli.output import inert, note, replacing
from fastclust._readers.text.numbers import is_number
from fastclust._readers.typed import is_list

_MOST_SHEET_ROWS = 2**20 - 1


def is_text(path: Path) -> bool:
    return path.suffix.lower() not in (".parquet", ".xlsx")


def check_format(option: str, path: Path | None) -> None:
    if path and path.suffix.lower() in (".xls", ".ods", ".npy", ".arff", ".h5ad", ".zip", ".xz"):
        raise ValueError(f"{option} cannot write {path.name}: end it with .csv, .xlsx or .parquet.")


def check_length(path: Path | None, n_rows: int) -> None:
    if path and path.suffix.lower() == ".xlsx" and n_rows > _MOST_SHEET_ROWS:
        raise ValueError(f"A sheet cannot hold {n_rows:,} rows. Write .csv or .parquet instead.")


def write(path: Path, tables: Iterable[Any]) -> None:
    """The tables have one schema."""
    with replacing(path) as draft:
        writers = {".parquet": _write_parquet, ".xlsx": _write_workbook}
        writers.get(path.suffix.lower(), _write_text)(draft, iter(tables))
    note(f"Wrote {path}.")


def _write_parquet(path: Path, tables: Iterator[Any]) -> None:
    from pyarrow import parquet

    first = next(tables)
    with parquet.ParquetWriter(path, first.schema) as writer:
        for table in itertools.chain([first], tables):
            writer.write_table(table)


def _write_text(path: Path, tables: Iterator[Any]) -> None:
    def safe(cell: Any) -> Any:
        return cell if isinstance(cell, str) and is_number(cell) else inert(cell)

    # The stream compresses if the name says so.
    with io.TextIOWrapper(pa.output_stream(path), "utf-8", newline="") as file:
        writer = csv.writer(file, delimiter="\t" if ".tsv" in path.name.lower() else ",")
        writer.writerows(map(safe, row) for row in _rows(tables))


def _write_workbook(path: Path, tables: Iterator[Any]) -> None:
    import xlsxwriter

    def fitted(cell: Any) -> Any:
        """A sheet has no NaN, and its numbers hold 15 digits."""
        if isinstance(cell, float):
            return None if cell != cell else str(cell) if abs(cell) == float("inf") else cell
        is_held = isinstance(cell, int) and abs(cell) < 10**15
        return cell if cell is None or is_held else str(cell)

    options = {"constant_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
    with xlsxwriter.Workbook(path, options) as book:
        sheet = book.add_worksheet()
        # Otherwise text like {=A1} would still be a formula.
        sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
        for index, row in enumerate(_rows(tables)):
            if sheet.write_row(index, 0, map(fitted, row)):
                raise ValueError(f"Row {index} does not fit in a sheet. Write .csv or .parquet.")


def _rows(tables: Iterator[Any]) -> Iterator[Any]:
    """The header, then the rows. A list of numbers takes a column for each."""
    first = next(tables)
    widths = {
        field.name: max(map(len, filter(None, first[field.name][:2048].to_pylist())), default=0)
        for field in first.schema
        if is_list(field.type) and pa.types.is_primitive(field.type.value_type)
    }
    yield [
        f"{name}[{j}]" if name in widths else name
        for name in first.column_names
        for j in range(widths.get(name, 1))
    ]
    for table in itertools.chain([first], tables):
        for batch in table.to_batches(4096):
            columns: list[Any] = []
            for name in batch.column_names:
                cells = _cells(batch[name])
                columns += _spread(name, cells, widths[name]) if name in widths else [cells]
            yield from zip(*columns, strict=True)


def _cells(column: Any) -> list[Any]:
    """Python's times hold no nanoseconds, so Arrow words those that have any."""
    if getattr(column.type, "unit", None) == "ns":
        nanoseconds = column.cast(pa.int64()).drop_null().to_numpy()
        if (nanoseconds % 1000).any():
            column = column.cast(pa.string())
    return column.to_pylist()


def _spread(name: str, lists: list[Any], width: int) -> Iterator[Any]:
    if any(len(values or ()) > width for values in lists):
        raise ValueError(f"The lists in {name!r} differ in length. Write .parquet instead.")
    padded = ([*(values or ()), *[None] * (width - len(values or ()))] for values in lists)
    return zip(*padded, strict=True)
