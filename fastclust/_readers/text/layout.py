"""Where the table starts among a file's first rows, and whether it has a header."""

import itertools
import statistics

from fastclust._readers.options import Reading
from fastclust._readers.text.numbers import is_number, is_word

Row = list[str]


def find_layout(rows: list[Row], reading: Reading) -> tuple[int | None, int]:
    """The places of the header, if any, and of the first data, among trimmed and filled rows."""
    later = rows[len(rows) // 2 :]  # titles do not reach these
    width = statistics.mode(map(len, later))
    columns = list(zip(*(row for row in later if len(row) == width), strict=True))
    numeric = [j for j, cells in enumerate(columns) if _is_mostly_numbers(cells[:30])]
    usual = statistics.median_high(len(list(filter(None, row))) for row in later)

    def is_title(row: Row) -> bool:
        cells = list(filter(None, row))
        is_partial = len(cells) < 0.7 * usual and is_word(cells[0]) and (row[0] or len(cells) == 1)
        lacks_only_index = len(cells) == len(row) == width - 1 > 1
        return abs(len(row) - width) > 1 or bool(is_partial and not lacks_only_index)

    def repeats(row: Row) -> bool:
        """Labels do, and names do not."""
        pairs = zip(row, columns, strict=False)
        return any(is_word(cell) and cells.count(cell) > (row in later) for cell, cells in pairs)

    def is_names(row: Row) -> bool:
        cells = list(filter(None, [row[j] for j in numeric] if len(row) == width else row))
        return bool(numeric and cells) and all(map(is_word, cells))

    above = list(itertools.takewhile(lambda row: is_title(row) or is_names(row), rows))
    named = [i for i, row in enumerate(above) if is_names(row) and not (i and repeats(row))]
    is_told = reading.skip_rows is not None or reading.header is False
    if not is_told and not all(is_title(rows[i]) for i in named):
        # Titles above the header, and units below it, have fewer distinct cells.
        return max(named, key=lambda i: (not is_title(rows[i]), len({"", *rows[i]}), i)), named[
            -1
        ] + 1
    top = 0 if reading.skip_rows is not None else min(len(above), len(rows) - 1)
    first, header = rows[top], reading.header
    if header is None and numeric and len(first) == width:
        header = is_names(first) or _is_numbered_header(first, rows[top + 1 :], numeric)
    elif header is None:
        header = any(map(is_word, first)) and not repeats(first)
    return top if header else None, top + header


def _is_mostly_numbers(cells: tuple[str, ...]) -> bool:
    return sum(1 for cell in cells if is_number(cell)) > sum(map(is_word, cells))


def _is_numbered_header(first: Row, rest: list[Row], numeric: list[int]) -> bool:
    """Columns may be named 0, 1, 2 or 2023, 2024, or after rising wavelengths."""
    numbered = [j for j in numeric if is_number(first[j])]
    whole = [int(first[j]) for j in numbered if first[j].isdecimal()]
    counts_up = len(whole) == len(numbered) and all(
        b - a == 1 for a, b in itertools.pairwise(whole)
    )
    below = [[row[j] for row in rest if len(row) == len(first)] for j in numbered]
    if any(is_word(first[j]) for j in numeric):
        keys = [(len(first[j].replace(",", ".").partition(".")[0]), first[j]) for j in numbered]
        if (
            counts_up
            or len(numbered) < len(numeric) / 2
            or (keys[4:] and keys == sorted(set(keys)))
        ):
            return True
    elif not counts_up or (len(whole) < 2 and whole != [0]):
        return False
    elif (not first[0] and 0 in numeric) or not any(any(map(str.isdecimal, c)) for c in below):
        return True  # it has an unnamed index, or stands above fractions
    elif len(whole) == 1 or (len(whole) == 2 and 0 < whole[0] < 1000):
        return False
    raise ValueError(
        f"its first row, {', '.join(first[:6])}, could be a header or data. "
        "Say which, with --header or --no-header."
    )
