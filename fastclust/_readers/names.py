"""The files and columns that users name."""

import glob
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path

from fastclust._readers.base import Source

# A column of the data set: its name in each file.
Column = list[tuple[Source, str]]


def expanded(patterns: Iterable[str]) -> list[str]:
    """File names, with globs expanded for shells that leave them alone."""
    names: list[str] = []
    for pattern in patterns:
        is_name = pattern == "-" or Path(pattern).exists()
        found = [pattern] if is_name else sorted(glob.glob(pattern, recursive=True))  # noqa: PTH207 - it may be absolute
        if not found:
            raise ValueError(f"There is no file {pattern}.")
        names += found
    return list({Path(name).resolve(): name for name in names}.values())


def listed(names: Sequence[str], most: int = 20) -> str:
    return ", ".join(names[:most]) + f" and {len(names) - most:,} more" * (len(names) > most)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name.strip().casefold())


def find(source: Source, wanted: str) -> str | None:
    if wanted in source.names:
        return wanted
    found = [name for name in source.names if _folded(name) == _folded(wanted)]
    if len(found) > 1:
        raise ValueError(f"In {source.title}, {wanted!r} could mean any of: {listed(found)}.")
    return found[0] if found else None


def column_of(sources: Sequence[Source], wanted: str) -> Column:
    column = []
    for source in sources:
        if (name := find(source, wanted)) is None:
            has_accents = not "".join(source.names).isascii()
            raise ValueError(
                f"{source.title} ({source.method}) has no column {wanted!r}. "
                f"Its columns are: {listed(source.names)}."
                + " If they look wrong, pass --encoding."
                * has_accents
            )
        column.append((source, name))
    return column


def _exists(name: str) -> bool:
    try:
        return bool(name) and Path(name).exists()
    except OSError:
        return False


def label_file(spec: str) -> tuple[str, str | None] | None:
    """The file and the column that FILE or FILE:COLUMN names."""
    path, _, column = spec.rpartition(":")
    return (spec, None) if _exists(spec) else (path, column) if _exists(path) else None


def split(items: Iterable[str], source: Source) -> list[str]:
    """Split lists at commas, but not names that hold one."""
    lists = (
        [item] if find(source, item) or label_file(item) else item.split(",") for item in items
    )
    return [name for names in lists for name in names]
