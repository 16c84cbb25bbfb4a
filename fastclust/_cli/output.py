"""Results on stdout, notes on stderr, and files that appear whole or not at all."""

import contextlib
import csv
import json
import math
import secrets
import shutil
import sys
import textwrap
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from fastclust._cli.options import Format
from fastclust._table import shown

BAD_INPUT, BAD_USAGE, BELOW_THRESHOLD = 1, 2, 3
INPUT_ERRORS = (ValueError, OSError, MemoryError, ModuleNotFoundError, NotImplementedError)

_WIDTH = 100
_LONGEST_CELL = 48

Record = dict[str, Any]


class Column(NamedTuple):
    """A column of a table, as people read it."""

    name: str
    cells: list[str]
    is_text: bool


def records_of(table: Mapping[str, Any]) -> list[Record]:
    columns = [column.tolist() for column in table.values()]
    return [dict(zip(table, row, strict=True)) for row in zip(*columns, strict=True)]


def printable(text: str) -> str:
    """Users' text on one line, with nothing that a terminal would act on."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def _wrapped(text: str) -> str:
    return textwrap.fill(
        printable(text),
        _WIDTH,
        subsequent_indent="  ",
        break_on_hyphens=False,
        break_long_words=False,
    )


def note(text: str) -> None:
    print(_wrapped(text), file=sys.stderr)


def complain(error: object) -> None:
    if isinstance(error, OSError) and error.filename:
        error = f"{error.filename}: {error.strerror}."
    text = f"error: {str(error) or 'out of memory'}"
    # In a log, an error stays on one line.
    print(_wrapped(text) if sys.stderr.isatty() else printable(text), file=sys.stderr)


def inert(cell: Any) -> Any:
    """Text that a spreadsheet will not run as a formula."""
    is_active = isinstance(cell, str) and cell.lstrip(" ").startswith(
        ("=", "+", "-", "@", "\t", "\r")
    )
    return f"'{cell}" if is_active else cell


def print_words(paragraphs: Iterable[str]) -> None:
    for text in paragraphs:
        print(_wrapped(text))


def print_results(lead: Sequence[str], records: list[Record], style: Format) -> None:
    """The answer in words, then the records. Beside CSV and JSON, the words are notes."""
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="backslashreplace")
    if lead and style is Format.TABLE:
        print_words([*lead, ""])
    else:
        for text in lead:
            note(text)
    print_records(records, style)


def print_records(records: list[Record], style: Format) -> None:
    if style is Format.JSON:
        print(json.dumps([{k: _plain(v) for k, v in row.items()} for row in records], indent=2))
    elif style is Format.CSV:
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerow(records[0])
        writer.writerows([inert(_plain(value)) for value in row.values()] for row in records)
    else:
        print(*map(_laid_out, _side_by_side(for_reading(records))), sep="\n\n")


def _side_by_side(columns: list[Column]) -> Iterator[list[list[str]]]:
    """Groups of padded columns that fit the screen. Each repeats the column that names the rows."""
    first, *others = map(_padded, columns)
    group = [first]
    for column in others:
        if group[1:] and sum(_width(each[0]) + 2 for each in group) + _width(column[0]) > _WIDTH:
            yield group
            group = [first]
        group.append(column)
    yield group


def _laid_out(columns: list[list[str]]) -> str:
    return "\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True))


def _padded(column: Column) -> list[str]:
    half = _LONGEST_CELL // 2
    texts = map(printable, [column.name, *column.cells])
    cells = [x if len(x) <= _LONGEST_CELL else f"{x[: half - 3]}...{x[-half:]}" for x in texts]
    width = max(map(_width, cells))
    gaps = (" " * (width - _width(cell)) for cell in cells)
    return [x + gap if column.is_text else gap + x for x, gap in zip(cells, gaps, strict=True)]


def _width(text: str) -> int:
    return len(text) + sum(unicodedata.east_asian_width(letter) in "WF" for letter in text)


def for_reading(records: list[Record]) -> list[Column]:
    """The columns that hold anything."""
    columns = (
        Column(name, [_readable(row[name]) for row in records], isinstance(first, str | None))
        for name, first in records[0].items()
    )
    return [column for column in columns if any(column.cells)]


def _readable(value: Any) -> str:
    return "yes" * value if isinstance(value, bool) else shown(value if value == value else None)


def _plain(value: Any) -> Any:
    """JSON has neither NaN nor infinity."""
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else "inf"
    return value


def check_targets(targets: Iterable[Path | None], inputs: Iterable[str]) -> None:
    """Refuse outputs that cannot or must not be written, before any work is done."""
    paths = [target for target in targets if target]
    sources = [Path("/dev/stdin" if name == "-" else name) for name in inputs]
    if len({path.resolve() for path in paths}) < len(paths):
        raise ValueError(f"Two outputs would both be written to {paths[0]}.")
    for path in paths:
        if not path.parent.is_dir() or (path.exists() and not path.is_file()):
            raise ValueError(f"Cannot write {path}: it is not a file in an existing folder.")
        if path.exists() and any(_holds(source, path) for source in sources):
            raise ValueError(f"{path} is an input, and will not be overwritten.")


def _holds(source: Path, file: Path) -> bool:
    return source.exists() and any(map(source.samefile, [file, *file.resolve().parents]))


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write, which takes the place of `path` only if all goes well."""
    path = path.resolve()
    draft = path.with_name(f".{secrets.token_hex(4)}.{path.name}")
    try:
        draft.touch(exist_ok=False)
        if path.exists():
            shutil.copymode(path, draft)
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
