"""Write the input rows back, each with its cluster."""

import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from fastclust._cli import table_files
from fastclust._cli.output import note, replacing
from fastclust._readers.base import as_stream
from fastclust._readers.data import Data
from fastclust._readers.text.delimited import TextSource
from fastclust._readers.text.separator import NO_SEPARATOR
from fastclust._types import Array


def write(path: Path, data: Data, labels: Array) -> None:
    """Rows that were left out get a blank. One text file is copied, line for line."""
    clusters = np.zeros(data.n_rows, np.int64)
    clusters[data.kept] = labels
    column = pa.array(clusters, mask=~data.kept)
    taken = {name.casefold() for source in data.sources for name in source.names}
    names = ("cluster" + f"_{i}" * (i > 1) for i in itertools.count(1))
    name = next(name for name in names if name not in taken)
    first, *others = data.sources
    if isinstance(first, TextSource) and not others and table_files.is_text(path):
        with replacing(path) as draft, pa.output_stream(draft) as file:
            file.write(_copied(first, name, column.cast("string").fill_null("").to_pylist()))
        note(f"Wrote {path}.")
    else:
        table_files.write(path, _tables(data, name, column))


def _copied(source: TextSource, name: str, cells: list[str]) -> bytes:
    """The file as it is, with one more cell on each row."""
    lines = as_stream(source.original).read().splitlines(keepends=True)
    sep = source.sep
    if sep == NO_SEPARATOR:
        sep = ";" if source.decimal == "," or "," in source.names[0] else ","
    added = list(zip(source.data_records(), cells, strict=True))
    if header := source.header:
        # A header may lack the cell under which every row has a trailing separator.
        is_short = header.n_cells < len(source.names)
        added.append((header, sep * (is_short and source.names[-1].startswith("Unnamed")) + name))
    for record, cell in added:
        line = lines[record.stop - 1]
        content = line.rstrip(b"\r\n")
        tail = sep + (cell or "NA" * sep.isspace())
        lines[record.stop - 1] = content + tail.encode() + line[len(content) :]
    return b"".join(lines).decode().encode(source.encoding)


def _tables(data: Data, name: str, column: Any) -> Iterator[Any]:
    features = {column[0][1] for column in data.choice.numbers}
    start, schema = 0, _common_schema(data, features)
    for source in data.sources:
        for table in source.tables(features):
            table = table.select(schema.names).cast(schema)
            yield table.append_column(name, column[start : start + len(table)])
            start += len(table)


def _common_schema(data: Data, features: set[str]) -> Any:
    """A column may hold whole numbers in one file, and fractions or text in the next."""
    first, *others = (next(source.tables(features)).schema for source in data.sources)
    for source, schema in zip(data.sources[1:], others, strict=True):
        if sorted(schema.names) != sorted(first.names):
            raise ValueError(
                f"--labels-out needs the same columns in each file; {source.title} differs."
            )
        for index, field in enumerate(first):
            pair = [pa.schema([field]), pa.schema([schema.field(field.name)])]
            try:
                common = pa.unify_schemas(pair, promote_options="permissive").field(0)
            except pa.ArrowTypeError:
                common = field.with_type(pa.string())
            first = first.set(index, common)
    return first
