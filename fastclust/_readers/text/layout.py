"""Where the table starts among a file's first rows, and whether it has a header."""

import itertools
import re
import statistics

from fastclust._readers.options import Reading
from fastclust._readers.text.numbers import MISSING, is_number, is_word

Row = list[str]
_is_year = re.compile(r"(19|20)\d\d").fullmatch


class _Body:
    """The later rows, which titles do not reach. Earlier rows are judged against them."""

    def __init__(self, rows: list[Row]) -> None:
        self._rows = rows
        self.width = statistics.mode(map(len, rows))
        self._columns = list(zip(*(row for row in rows if len(row) == self.width), strict=True))
        self.numeric = [j for j, cells in enumerate(self._columns) if _are_numbers(cells[:30])]
        self._usually_filled = statistics.median_high(sum(map(bool, row)) for row in rows)

    def is_title(self, row: Row) -> bool:
        cells = list(filter(None, row))
        is_partial = len(cells) < 0.7 * self._usually_filled and is_word(cells[0])
        lacks_only_index = len(cells) == self.width - 1 and (
            not row[0] or len(row) == len(cells) > 1
        )
        is_remark = is_partial and not lacks_only_index and (bool(row[0]) or len(cells) == 1)
        return (is_remark and not self.repeats(row)) or abs(len(row) - self.width) > 1

    def above_numbers(self, row: Row) -> Row:
        """The row's cells in the columns of numbers, or all of them if it has another width."""
        return [row[j] for j in self.numeric] if len(row) == self.width else row

    def has_names(self, row: Row) -> bool:
        return bool(self.numeric) and any(map(is_word, self.above_numbers(row)))

    def is_names(self, row: Row) -> bool:
        return self.has_names(row) and not any(map(is_number, self.above_numbers(row)))

    def fullness(self, row: Row) -> int:
        """Units have fewer distinct cells than a header, and titles have fewer or too many."""
        n_names = len(set(row) - {"#", *MISSING})
        return n_names if n_names <= self.width else 0

    def repeats(self, row: Row) -> bool:
        """Labels do, and names do not."""
        is_own = row in self._rows
        pairs = zip(row, self._columns, strict=False)
        return any(is_word(cell) and column.count(cell) > is_own for cell, column in pairs)


def find_layout(rows: list[Row], reading: Reading) -> tuple[int | None, int]:
    """The places of the header, if any, and of the first data, among trimmed and filled rows."""
    body = _Body(rows[len(rows) // 2 :])
    above = list(itertools.takewhile(lambda row: body.is_title(row) or body.has_names(row), rows))
    named = [i for i, row in enumerate(above) if body.is_names(row)]
    named = [i for i in named if i == 0 or not body.repeats(rows[i])]
    end = named[-1] + 1 if named else 0
    # Above its units, a header may have numbers among its names.
    headers = [i for i in range(end) if not body.is_title(rows[i])]
    if headers and reading.skip_rows is None and reading.header is not False:
        return max(reversed(headers), key=lambda i: body.fullness(rows[i])), end

    titles = itertools.takewhile(lambda row: body.is_title(row) or body.is_names(row), rows[:-1])
    top = len(list(titles)) if reading.skip_rows is None else 0
    first, has_header = rows[top], reading.header
    if has_header is None and body.repeats(first) and not body.has_names(first):
        has_header = False
    elif has_header is None and body.numeric and len(first) == body.width:
        has_header = body.is_names(first) or _is_numbered(first, rows[top + 1 :], body.numeric)
    elif has_header is None:
        has_header = any(map(is_word, first)) and not body.repeats(first)
    return (top, top + 1) if has_header else (None, top)


def _are_numbers(cells: tuple[str, ...]) -> bool:
    return sum(1 for cell in cells if is_number(cell)) > sum(map(is_word, cells))


def _is_numbered(first: Row, rest: list[Row], numeric: list[int]) -> bool:
    """Whether a row is a header such as 0, 1, 2, or 2023, 2024, or rising wavelengths."""
    numbered = [j for j in numeric if is_number(first[j])]
    whole = [int(first[j]) for j in numbered if first[j].isdecimal()]
    steps = {b - a for a, b in itertools.pairwise(whole)}
    counts_up = len(whole) == len(numbered) and steps <= {1}
    below = [row[j] for row in rest if len(row) == len(first) for j in numbered]
    is_year = any(_is_year(first[j]) for j in numbered) and not any(map(_is_year, below))
    if any(is_word(first[j]) for j in numeric):
        if counts_up or len(numbered) < len(numeric) / 2 or _rise([first[j] for j in numbered]):
            return True
    elif not counts_up or (
        len(whole) < 2 and whole != [0] and not (is_year and any(map(is_word, first)))
    ):
        return False
    elif (not first[0] and 0 in numeric) or not any(map(str.isdecimal, below)):
        return True  # it has an unnamed index, or stands above fractions
    elif whole == [0] or (len(whole) == 2 and 0 < whole[0] < 1000):
        return False
    raise ValueError(
        f"its first row, {', '.join(first[:6])}, could be a header or data. "
        "Say which, with --header or --no-header."
    )


def _rise(numbers: list[str]) -> bool:
    keys = [(len(cell.replace(",", ".").partition(".")[0]), cell) for cell in numbers]
    return len(keys) > 4 and keys == sorted(set(keys))
