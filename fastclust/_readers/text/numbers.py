"""Numbers as people type them."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

_SPREADSHEET_ERRORS = ("#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!")
MISSING_LABELS = ("", "na", "n/a", "nan", "null", "<na>", "\\n", *_SPREADSHEET_ERRORS)
MISSING = (*MISSING_LABELS, "-nan", "none", "-", "?", ".")
_SWAPPED_MARKS = bytes.maketrans(b",.", b".,")
_SPACES = " '\u2019\u00a0\u202f"
_MINUS = "\u2212\\-"
_UNITS = "$€£¥"
_NEGATIVE = f"^[{_UNITS}]?[({_MINUS}]|-$"


def _pattern(decimal: str) -> str:
    mark, group = re.escape(decimal), f"[{',' if decimal == '.' else '.'}{_SPACES}]"
    digits = rf"(([1-9]\d{{0,2}}({group}\d{{3}})+|\d+)({mark}\d*)?|{mark}\d+)([eE][-+]?\d+)?"
    amount = f"[{_UNITS}]?{digits}([ \u00a0]?[%{_UNITS}])?"
    return rf"^([+{_MINUS}]?{amount}|\({amount}\)|{amount}-|[{_UNITS}]-{digits})$"


_PATTERNS = {decimal: _pattern(decimal) for decimal in ".,"}
is_number = re.compile("|".join(_PATTERNS.values())).match


def is_word(cell: str) -> bool:
    """Whether a cell is neither blank nor even a mistyped number."""
    return not (cell.lower() in MISSING or is_number(cell) or re.match(r"[-+]?\d*[.,]\d", cell))


def without_missing(cells: Any, markers: Sequence[str] = MISSING) -> Any:
    return pc.if_else(pc.is_in(pc.utf8_lower(cells), pa.array(markers)), None, cells)


def plain(cells: Any, decimal: str) -> Any:
    """The cells as float64 if all are bare numbers or blanks, which is quick, or else None."""
    if decimal == ",":
        validity, offsets, text = cells.buffers()
        swapped = pa.py_buffer(text.to_pybytes().translate(_SWAPPED_MARKS))
        cells = pa.Array.from_buffers(
            cells.type, len(cells), [validity, offsets, swapped], offset=cells.offset
        )
    return _cast(cells) or _cast(without_missing(cells))


def _cast(cells: Any) -> Any:
    try:
        cells[:100].cast("f8")  # a column of words fails sooner
        return cells.cast("f8")
    except pa.ArrowInvalid:
        return None


def dressed(cells: Any, decimal: str) -> Any:
    """Trimmed cells, such as $1,200 or (5%), as float64. Null where they are not numbers."""
    cells = pc.if_else(pc.match_substring_regex(cells, _PATTERNS[decimal]), cells, None)
    bare = pc.replace_substring_regex(cells, f"{_NEGATIVE}|[^-\\deE{decimal}]", "")
    values = pc.replace_substring(bare, ",", ".").cast("f8")
    values = pc.if_else(pc.match_substring_regex(cells, _NEGATIVE), pc.negate(values), values)
    return pc.if_else(pc.match_substring(cells, "%"), pc.divide(values, 100), values)


def decimal_mark(batches: Iterable[list[Any]], sep: str) -> str:
    """The mark that more cells need. Raises ValueError if cells like 1,234 leave it open."""
    found, doubtful = ".", []
    for columns in batches:
        cells = pc.utf8_trim_whitespace(pc.unique(pa.chunked_array(columns)))
        dot, comma = (pc.match_substring_regex(cells, _PATTERNS[mark]) for mark in ".,")
        if pc.xor(dot, comma).true_count:
            return "," if comma.true_count > dot.true_count else "."
        marked = pc.match_substring(cells, ","), pc.match_substring(cells, ".")
        with_comma, with_dot = (cells.filter(pc.and_(dot, each))[:1].tolist() for each in marked)
        # Semicolons hint at decimal commas, so 1.234 beside 987 may be a thousand and more.
        has_hundreds = pc.match_substring_regex(cells, r"^-?\d{3}$").true_count > 0
        doubtful += with_dot * has_hundreds if sep == ";" else with_comma
        found = "," if with_comma else found
    if doubtful:
        raise ValueError(
            f"{doubtful[0]!r} may have a decimal mark or a thousands separator. "
            "Say which mark is decimal, with --decimal . or --decimal ,"
        )
    return found
