"""Where the table starts among a file's first rows, and whether it has a header."""

import collections
import itertools
from typing import NamedTuple

from fastclust._readers.numbers import MISSING, is_number, is_word

Row = list[str]


class Layout(NamedTuple):
    """Positions are among the rows that were given."""

    header: int | None
    first_data: int
    width: int


def usual_width(rows: list[Row]) -> int:
    """The commonest length among the later rows, which titles do not reach."""
    return collections.Counter(map(len, rows[len(rows) // 2 :])).most_common(1)[0][0]


def find_layout(rows: list[Row], header: bool | None, *, may_have_titles: bool) -> Layout:
    """`rows` are trimmed and none is empty."""
    width = usual_width(rows)
    body = [row for row in rows[len(rows) // 2 :] if len(row) == width]
    columns = [[cell for cell in cells if _is_filled(cell)] for cells in zip(*body, strict=True)]
    numeric = [j for j, cells in enumerate(columns) if 2 * sum(map(is_number, cells)) > len(cells)]
    filled = sorted(sum(map(bool, row)) for row in body)[len(body) // 2]

    def is_title(row: Row) -> bool:
        cells = [cell for cell in row if cell]
        is_partial = (
            len(cells) < 0.7 * filled and is_word(cells[0]) and bool(row[0] or len(cells) == 1)
        )
        lacks_only_index = len(cells) == len(row) == width - 1 > 1
        return abs(len(row) - width) > 1 or (is_partial and not lacks_only_index)

    def is_all_words(row: Row) -> bool:
        cells = (
            [row[j] for j in numeric if row[j]] if len(row) == width else list(filter(None, row))
        )
        return bool(numeric and cells) and all(map(is_word, cells))

    top = 0
    while may_have_titles and top + 1 < len(rows):
        # A header is directly above the data, so anything above a row of words is a title.
        below = rows[top + 1]
        is_above_header = is_all_words(below) and not is_title(below)
        are_units = "" in below[1:] or len(set(below)) < len(below)
        if is_all_words(below) and are_units and len(rows[top]) == width and all(rows[top][1:]):
            return Layout(top, top + 2, width)
        has_words = len(rows[top]) != width or is_all_words(rows[top])
        if not (is_title(rows[top]) or (has_words and is_above_header)):
            break
        if _is_data(rows[top], width, numeric) and not any(map(is_all_words, rows[top + 1 :][:20])):
            break
        top += 1
    if header is None:
        header = is_all_words(rows[top]) or _is_header(rows[top], rows[top + 1 :], width, numeric)
    return Layout(top if header else None, top + header, width)


def _is_filled(cell: str) -> bool:
    return bool(cell) and cell.lower() not in MISSING


def _is_data(row: Row, width: int, numeric: list[int]) -> bool:
    cells = [row[j] for j in numeric if row[j]] if len(row) == width else []
    return bool(cells) and not any(map(is_word, cells))


def _is_header(first: Row, rest: list[Row], width: int, numeric: list[int]) -> bool:
    """Judge a row that is not plainly words above numbers."""
    rest = [row for row in rest if len(row) == width]
    if len(first) != width:
        return any(map(is_word, first))
    if not numeric:  # labels repeat, and names do not
        return not any(cell and cell == row[j] for row in rest for j, cell in enumerate(first))
    numbered = [j for j in numeric if is_number(first[j])]
    has_words = any(is_word(first[j]) for j in numeric)
    whole = [int(first[j]) for j in numbered if first[j].isdecimal()]
    counts_up = len(whole) == len(numbered) and all(
        b - a == 1 for a, b in itertools.pairwise(whole)
    )
    if not has_words and not (counts_up and (len(whole) > 1 or whole == [0])):
        return False
    # Columns may be named 0, 1, 2 or 2023, 2024, or after rising wavelengths.
    cells = [row[j] for row in rest for j in numbered if is_number(row[j])]
    has_fractions = [any("." in row[j] or "," in row[j] for row in rest) for j in numbered]
    if has_words and (counts_up or len(numbered) < len(numeric) / 2 or _rises(first, numbered)):
        return True
    if not has_words:
        if all(has_fractions) and (len(whole) > 1 or not any(map(str.isdecimal, cells))):
            return True
        if not first[0] and 0 in numeric:  # a saved index has no name
            return True
        if len(whole) == 1 or (whole[0] and len(whole) < 3 and whole[0] < 1000):
            return False
    raise ValueError(
        f"its first row, {', '.join(first[:6])}, could be a header or data. "
        "Say which, with --header or --no-header."
    )


def _rises(row: Row, columns: list[int]) -> bool:
    keys = [(len(row[j].replace(",", ".").partition(".")[0]), row[j]) for j in columns]
    return len(keys) > 4 and keys == sorted(set(keys))
