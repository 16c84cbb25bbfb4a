"""Numbers as people type them."""

import re
from collections.abc import Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

MISSING_LABELS = ("na", "n/a", "nan", "null", "#n/a", "<na>", "\\n")
MISSING = (*MISSING_LABELS, "-nan", "none", "-", "?", ".")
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
_EITHER = re.compile("|".join(_PATTERNS.values()))


def is_number(cell: str) -> bool:
    """Under either decimal mark."""
    return bool(_EITHER.match(cell))


def is_word(cell: str) -> bool:
    """Whether a cell is neither blank nor even a mistyped number."""
    return (
        bool(cell)
        and cell.lower() not in MISSING
        and not is_number(cell)
        and not re.match(r"[-+]?\d*[.,]\d", cell)
    )


def without_missing(cells: Any, markers: Sequence[str] = MISSING) -> Any:
    is_missing = pc.is_in(pc.utf8_lower(cells), pa.array(markers))
    return pc.if_else(is_missing, pa.scalar(None, cells.type), cells)


def matches(cells: Any, decimal: str) -> Any:
    return pc.match_substring_regex(cells, _PATTERNS[decimal])


def plain(cells: Any, decimal: str) -> Any:
    """The cells as float64 if all are bare numbers, which is quick to find, or else None."""
    if decimal == "," and _count(pc.match_substring(cells, ".")):
        return None
    try:
        for part in (cells[:100], cells):
            values = (part if decimal == "." else pc.replace_substring(part, ",", ".")).cast("f8")
    except pa.ArrowInvalid:
        return None
    return values


def parsed(cells: Any, decimal: str) -> Any:
    """Trimmed cells as float64, with null where they are not numbers."""
    if (values := plain(cells, decimal)) is not None:
        return values
    distinct = pc.unique(cells)
    return _dressed(distinct, decimal).take(pc.index_in(cells, distinct))


def _dressed(cells: Any, decimal: str) -> Any:
    cells = pc.if_else(matches(cells, decimal), cells, pa.scalar(None, cells.type))
    bare = pc.replace_substring_regex(cells, f"{_NEGATIVE}|[^-\\deE{decimal}]", "")
    values = pc.replace_substring(bare, ",", ".").cast(pa.float64())
    is_negative = pc.match_substring_regex(cells, _NEGATIVE)
    values = pc.if_else(is_negative, pc.negate(values), values)
    return pc.if_else(pc.match_substring(cells, "%"), pc.divide(values, 100), values)


def decimal_mark(columns: Sequence[Any], sep: str) -> str:
    """The mark that more cells need. Raises ValueError if cells like 1,234 leave it open."""
    for n_columns, n_rows in ((50, 1000), (None, None)):
        sample = [pc.utf8_trim_whitespace(column[:n_rows]) for column in columns[:n_columns]]
        if not any(_count(pc.match_substring(cells, mark)) for cells in sample for mark in ".,"):
            sample = []
        fits = [(matches(cells, "."), matches(cells, ",")) for cells in sample]
        dots = sum(_count(pc.and_not(dot, comma)) for dot, comma in fits)
        commas = sum(_count(pc.and_not(comma, dot)) for dot, comma in fits)
        if dots or commas:
            return "," if commas > dots else "."
    found = "."
    for cells, (dot, _) in zip(sample, fits, strict=True):
        numbers = cells.filter(dot)
        with_comma, with_dot = (numbers.filter(pc.match_substring(numbers, mark)) for mark in ",.")
        # 1.234 beside 987 may be a thousand and more, where semicolons hint at such a locale.
        has_hundreds = _count(pc.match_substring_regex(numbers, r"^-?\d{3}$"))
        doubtful = (with_dot if has_hundreds else []) if sep == ";" else with_comma
        if len(doubtful):
            raise ValueError(
                f"{doubtful[0].as_py()!r} may have a decimal mark or a thousands separator. "
                "Say which mark is decimal, with --decimal . or --decimal ,"
            )
        found = "," if len(with_comma) else found
    return found


def _count(flags: Any) -> int:
    return pc.sum(flags).as_py() or 0
