"""Write the input rows back, each with its cluster."""

import csv
import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from fastclust._cli.output import inert, replacing
from fastclust._readers.data import Data
from fastclust._readers.numbers import is_number
from fastclust._readers.text import TextSource
from fastclust._types import Array


def check_format(option: str, path: Path | None) -> None:
    if path and path.suffix.lower() in (".xlsx", ".xls", ".ods", ".npy"):
        raise ValueError(f"{option} writes text or Parquet: end {path.name} with .csv or .parquet.")


def write(path: Path, data: Data, labels: Array) -> None:
    """Rows that were left out get a blank. One text file is copied, line for line."""
    clusters = np.zeros(data.n_rows, np.int64)
    clusters[data.kept] = labels
    column = pa.array(clusters, mask=~data.kept)
    taken = {name.casefold() for source in data.sources for name in source.names}
    names = ("cluster" + f"_{i}" * (i > 1) for i in itertools.count(1))
    name, first = next(name for name in names if name not in taken), data.sources[0]
    with replacing(path) as draft:
        if path.suffix.lower() == ".parquet":
            tables = _tables(data, name, column)
            head = next(tables)
            with parquet.ParquetWriter(draft, head.schema) as writer:
                for table in itertools.chain([head], tables):
                    writer.write_table(table.cast(head.schema))
            return
        with pa.output_stream(draft) as file:  # compresses if the name says so
            if isinstance(first, TextSource) and len(data.sources) == 1:
                file.write(
                    first.with_column(name, column.cast(pa.string()).fill_null("").to_pylist())
                )
            else:
                _write_csv(file, _tables(data, name, column))


def _tables(data: Data, name: str, column: Any) -> Iterator[Any]:
    start, names = 0, data.sources[0].names
    for source in data.sources:
        if sorted(source.names) != sorted(names):
            raise ValueError(
                f"--labels-out needs the same columns in each file; {source.title} differs."
            )
        for table in source.tables():
            yield table.select(names).append_column(name, column[start : start + len(table)])
            start += len(table)


class _Encoder:
    def __init__(self, file: Any) -> None:
        self._file = file

    def write(self, text: str) -> None:
        self._file.write(text.encode())


def _write_csv(file: Any, tables: Iterator[Any]) -> None:
    def safe(cell: Any) -> Any:
        return cell if isinstance(cell, str) and is_number(cell) else inert(cell)

    writer = csv.writer(_Encoder(file))
    for index, table in enumerate(tables):
        if not index:
            writer.writerow(map(safe, table.column_names))
        writer.writerows(
            zip(*(map(safe, column.to_pylist()) for column in table.columns), strict=True)
        )
