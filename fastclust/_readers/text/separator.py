"""Which character separates a text's cells."""

import re

from fastclust._readers.text.numbers import is_number
from fastclust._readers.text.records import quoted

SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
# It occurs in no text, so each line is one cell.
NO_SEPARATOR = "\x1f"


def separator_of(head: str) -> str:
    """CleverCSV chooses, where there is a choice."""
    plain = re.sub(quoted("".join(SEPARATORS)), "x", head)
    plain = re.sub(" +", " ", re.sub(r"([,;|])\t", r"\1", plain))  # padding
    lines = [line.strip(" ") for line in plain.split("\n") if line.strip()]
    lines = [line for line in lines if not line.startswith("# ")]
    found = _candidates(lines) if lines else []
    if len(found) < 2:
        return found[0] if found else NO_SEPARATOR

    import clevercsv  # it takes as long as reading a small file

    sample = "\n".join(lines[: 5 + 2**13 // len(lines[len(lines) // 2])])
    dialect = clevercsv.Detector().detect(sample, found, method="consistency")
    if not (dialect and dialect.delimiter):
        ways = " or ".join(map(SEPARATORS.__getitem__, found))
        raise ValueError(f"it could be separated by {ways}. Say which, with --sep.")
    return dialect.delimiter


def _candidates(lines: list[str]) -> list[str]:
    """Those on most lines, but for spaces within names and commas within numbers."""
    first, later = lines[0], lines[len(lines) // 2 :]
    found = [sep for sep in SEPARATORS if 2 * sum(sep in line for line in later) > len(later)]
    if "\t" in found:  # cells hold none
        return ["\t"]
    if found in ([","], [" "]) and found[0] not in first:
        # One name may stand above cells such as 1,5 or Store 412.
        is_cell = is_number if found == [","] else re.compile(r"[^\W\d]\D*\d*$").match
        return [] if all(map(is_cell, lines[1:])) else found
    if ";" in found and _commas_are_in_numbers(later, ";|"):
        found = [sep for sep in found if sep != ","]
    are_numbers = [bool(is_number(word)) for word in " ".join(later[:20]).split()]
    fits_header = any(are_numbers) and first.count(" ") in {line.count(" ") for line in later}
    has_decimal_commas = "," not in first and _commas_are_in_numbers(lines, " ")
    if found == [",", " "] and fits_header and has_decimal_commas:
        return [" "]
    if found[1:] and not (fits_header or 2 * sum(are_numbers) > len(are_numbers)):
        return [sep for sep in found if sep != " "]
    return found


def _commas_are_in_numbers(lines: list[str], separators: str) -> bool:
    cells = re.split(f"[\n{separators}]", "\n".join(lines[:20]))
    return all(is_number(cell.strip()) for cell in cells if "," in cell)
