"""Where a text's rows end, and Arrow's parser to cut their cells."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
from pyarrow import csv


class Record(NamedTuple):
    """A row, the lines that it spans, and the byte at which it starts."""

    text: str
    n_cells: int
    start: int
    stop: int
    offset: int


def quoted(separators: str) -> str:
    """The pattern of a cell in quotes. One that spans lines must end at its closing quote."""
    edges = re.escape(separators) + "\r\n"
    on_one_line = r'[^"\r\n]*(?:""[^"\r\n]*)*"(?!")'
    on_several = rf'[^"]*(?:""[^"]*)*"(?![^ {edges}])'
    return f'"(?<![^{edges}]")(?:{on_one_line}|{on_several})'


def records_of(content: Path | bytes, sep: str, first_line: int) -> Iterator[Record]:
    """The rows that are not empty lines. Arrow would let an unclosed quote swallow the rest."""
    data = content if isinstance(content, bytes) else pa.memory_map(str(content)).read_buffer()
    mark, quotes, stop = sep.encode(), re.compile(quoted(sep).encode()), 0
    for match in re.finditer(rb'((?:[^"\r\n]+|%s|")*)(?:\r\n?|\n|$)' % quotes.pattern, data):
        text = match[1]
        start, stop = stop, stop + (len(text.splitlines()) or 1)
        if text and start >= first_line:
            unquoted = mark + quotes.sub(b"x", text)
            if mark + b'"' in unquoted:
                raise ValueError(f"line {start + 1} may have an unclosed quote.")
            yield Record(text.decode(), unquoted.count(mark), start, stop, match.start())


def parse(file: Any, sep: str, width: int, on_uneven: Callable[[Any], str] | None = None) -> Any:
    """Record batches of text."""
    names = list(map(str, range(width)))
    block_size = max(2**21, 2**13 * width)
    reading = csv.ReadOptions(use_threads=False, block_size=block_size, column_names=names)
    parsing = csv.ParseOptions(
        delimiter=sep, newlines_in_values=True, invalid_row_handler=on_uneven
    )
    converting = csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()))
    return csv.open_csv(file, reading, parsing, converting)


def cells_of(records: Sequence[Record], sep: str) -> list[list[str]]:
    """Each row's trimmed cells. The parser takes only even rows, so short ones are padded."""
    width = max(record.n_cells for record in records)
    padded = [record.text + sep * (width - record.n_cells) for record in records]
    table = parse(pa.BufferReader("\n".join(padded).encode()), sep, width).read_all()
    rows = zip(records, *table.to_pydict().values(), strict=True)
    return [[cell.strip() for cell in cells[: record.n_cells]] for record, *cells in rows]
