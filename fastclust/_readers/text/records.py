"""A text's encoding, separator and rows."""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import pyarrow as pa
from pyarrow import csv

from fastclust._readers.text.numbers import is_number

SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
# It occurs in no text, so each line is one cell.
NO_SEPARATOR = "\x1f"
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
        row = uneven.get(number)
        cells = (
            next(records_of(row.text.encode(), sep, row.actual_columns))[0] if row else next(even)
        )
        start, line = line, line + len(f"{sep.join(cells)}.".encode().splitlines())
        yield Record(list(cells), start, line)


def separator_of(head: str) -> str:
    """A separator is on most lines. CleverCSV chooses among several."""
    lines = re.split("[\r\n]+", re.sub(" +", " ", re.sub(QUOTED, "x", head)))
    lines = [line.strip(" ") for line in lines if line.strip() and not line.startswith("# ")] or [
        ""
    ]
    later = lines[len(lines) // 2 :]
    found = [sep for sep in SEPARATORS if 2 * sum(sep in line for line in later) > len(later)]
    words = " ".join(later[:20]).split()
    share = sum(1 for word in words if is_number(word)) / (len(words) or 1)
    fits_header = share and lines[0].count(" ") in {line.count(" ") for line in later}
    if found[1:] and ("\t" in found or not (share > 0.5 or fits_header)):
        found = [sep for sep in found if sep != " "]  # those spaces are within cells
    elif found == [",", " "] and fits_header and "," not in lines[0]:
        found = [" "]  # those commas are decimal
    if found[1:]:
        import clevercsv  # it takes as long as reading a small file

        sample = "\n".join(lines[: 5 + 2**13 // len(later[0])])
        dialect = clevercsv.Detector().detect(sample, found, method="consistency")
        if not (dialect and dialect.delimiter):
            ways = " or ".join(map(SEPARATORS.__getitem__, found))
            raise ValueError(f"it could be separated by {ways}. Say which, with --sep.")
        found = [dialect.delimiter]
    elif found in ([","], [" "]) and found[0] not in lines[0]:
        # One name may stand above cells such as 1,5 or Store 412.
        is_cell = is_number if found == [","] else re.compile(r"[^\W\d]\D*\d*$").match
        found *= not all(map(is_cell, lines[1:]))
    return found[0] if found else NO_SEPARATOR
