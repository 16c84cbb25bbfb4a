"""Results on stdout, notes on stderr, and files that appear whole or not at all."""

import contextlib
import csv
import json
import math
import secrets
import shutil
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from fastclust._cli.options import Format
from fastclust._table import shown

BAD_INPUT, BAD_USAGE, BELOW_THRESHOLD = 1, 2, 3
INPUT_ERRORS = (ValueError, OSError, MemoryError, ModuleNotFoundError, NotImplementedError)

Record = dict[str, Any]


def printable(text: str) -> str:
    """Users' text on one line, with nothing that a terminal would act on."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def note(text: str) -> None:
    print(printable(text), file=sys.stderr)


def complain(error: object) -> None:
    if isinstance(error, OSError) and error.filename:
        error = f"{error.filename}: {error.strerror}."
    note(f"error: {str(error) or 'out of memory'}")


def inert(cell: Any) -> Any:
    """Text that a spreadsheet will not run as a formula."""
    is_active = isinstance(cell, str) and cell.lstrip(" ").startswith(
        ("=", "+", "-", "@", "\t", "\r")
    )
    return f"'{cell}" if is_active else cell


def print_records(records: list[Record], style: Format) -> None:
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="backslashreplace")
    if style is Format.JSON:
        print(json.dumps([{k: _plain(v) for k, v in row.items()} for row in records], indent=2))
    elif style is Format.CSV:
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerow(records[0])
        writer.writerows([inert(_plain(value)) for value in row.values()] for row in records)
    else:
        names, cells = for_reading(records)
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for name in names:
            table.add_column(
                name, justify="left" if isinstance(records[0][name], str | None) else "right"
            )
        for row in cells:
            table.add_row(*(Text(printable(cell)) for cell in row))
        Console(width=10_000).print(table)  # a wrapped or shortened number would mislead


def for_reading(records: list[Record]) -> tuple[list[str], list[list[str]]]:
    """The columns that hold anything, and their cells as short text."""
    cells = {name: [_readable(row[name]) for row in records] for name in records[0]}
    names = [name for name, column in cells.items() if any(column)]
    return names, [list(row) for row in zip(*map(cells.__getitem__, names), strict=True)]


def _readable(value: Any) -> str:
    return "yes" * value if isinstance(value, bool) else shown(value)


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
        if path.exists() and any(source.exists() and path.samefile(source) for source in sources):
            raise ValueError(f"{path} is an input, and will not be overwritten.")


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
