"""Arrow's parser, as batches of columns or as rows that know their lines."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import pyarrow as pa
from pyarrow import csv

QUOTED = r'(?<![^\t;|, \r\n])"[^"]*(?:""[^"]*)*"(?![^\t;|, \r\n])'


class Record(NamedTuple):
    """A row, and the lines that it spans."""

    cells: list[str]
    start: int
    stop: int


def parse(file: Any, sep: str, width: int, on_uneven: Callable[[Any], str]) -> Iterator[list[Any]]:
    """Batches of columns of text. An empty line is a row of empty cells."""
    names = list(map(str, range(width)))
    reading = csv.ReadOptions(
        use_threads=False, block_size=max(2**21, 2**13 * width), column_names=names
    )
    parsing = csv.ParseOptions(
        delimiter=sep,
        newlines_in_values=True,
        ignore_empty_lines=False,
        invalid_row_handler=on_uneven,
    )
    converting = csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()))
    return (batch.columns for batch in csv.open_csv(file, reading, parsing, converting))


def records_of(text: bytes, sep: str, width: int, line: int = 0) -> Iterator[Record]:
    """Every row, whether or not it has the usual width. The text starts on `line`."""
    uneven: dict[int, Any] = {}
    file = pa.BufferReader(text + b"\n")
    batches = list(parse(file, sep, width, lambda row: uneven.update({row.number: row}) or "skip"))
    even = (row for batch in batches for row in zip(*(c.tolist() for c in batch), strict=True))
    for number in range(1, 1 + len(uneven) + sum(len(batch[0]) for batch in batches)):
        if row := uneven.get(number):
            cells = next(records_of(row.text.encode(), sep, row.actual_columns)).cells
        else:
            cells = list(next(even))
        n_lines = len(f"{sep.join(cells)}.".encode().splitlines())
        yield Record(cells, line, line + n_lines)
        line += n_lines
