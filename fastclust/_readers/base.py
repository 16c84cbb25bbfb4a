"""What every reader provides."""

import functools
import sys
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fastclust._inputs.encoding import as_labeling, concatenated, encoded
from fastclust._inputs.keys import Keys
from fastclust._inputs.labeling import Labeling
from fastclust._inputs.numbers import side_by_side
from fastclust._readers.options import Reading
from fastclust._types import Array

# Among all encodings, a table of digits with a few accents is misjudged. Other code pages read as
# one of the last two: names look wrong, but labels stay distinct.
_ENCODINGS = "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252 latin-1"


class NoRowsError(ValueError):
    def __init__(self, message: str = "it has no rows of data.") -> None:
        super().__init__(message)


class Chunk:
    """Rows held column by column. They are put side by side only when a worker reads them."""

    def __init__(self, parts: list[Array]) -> None:
        self.parts = parts
        self.shape = (len(parts[0]), sum(part.shape[1] for part in parts))

    def __getitem__(self, rows: Any) -> Chunk:
        return Chunk([part[rows] for part in self.parts])

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        if len(self.parts) == 1:
            return np.array(self.parts[0], dtype, copy=copy)
        if dtype is None:
            return side_by_side(self.parts)
        return np.concatenate(self.parts, axis=1, dtype=dtype)


class Source(ABC):
    """A file's named columns."""

    title: str
    names: list[str]
    n_rows: int
    # How the file was read, for the user.
    method: str
    # Whether its columns are held in memory, so that reading them again costs little.
    is_loaded = False

    @abstractmethod
    def __init__(self, title: str, content: Path | bytes, reading: Reading) -> None: ...

    @staticmethod
    @abstractmethod
    def recognizes(start: bytes) -> bool:
        """Whether a file that starts with these bytes is in this format."""

    @abstractmethod
    def why_not_feature(self, name: str) -> str | None:
        """Why the column is not a feature unless the user asks for it."""

    @abstractmethod
    def chunks(self, names: Sequence[str]) -> Iterator[Chunk]:
        """The columns as numbers, with NaN for blanks."""

    @abstractmethod
    def label_batches(self, name: str) -> Iterator[Any]:
        """The column as Arrow arrays, with null for blanks."""

    @abstractmethod
    def tables(self, features: Collection[str]) -> Iterator[Any]:
        """Every column, in Arrow tables. The features must come as numbers."""

    def place(self, row: int) -> str:
        return f"row {row + 1}"

    def width(self, name: str) -> int:
        """How many features the column holds."""
        return 1

    @property
    def is_table(self) -> bool:
        return True

    def labeling(self, name: str) -> Labeling:
        """Rows whose label is blank have the code -1."""
        return _composed(concatenated(_partial(batch, name) for batch in self.label_batches(name)))


def _partial(labels: Any, name: str) -> Labeling:
    is_known = pc.invert(pc.is_null(labels, nan_is_null=True))
    if not is_known.false_count:
        return as_labeling(labels, repr(name))
    known = as_labeling(labels.filter(is_known), repr(name))
    return _spread(known, np.asarray(is_known))


def _spread(known: Labeling, is_known: Array) -> Labeling:
    codes = np.full(len(is_known), -1, known.codes.dtype)
    codes[is_known] = known.codes
    return Labeling(codes, known.names, known.counts)


def _composed(labeling: Labeling) -> Labeling:
    """An accent may be stored with its letter or after it, and is the same either way."""
    names = labeling.names.tolist() if labeling.names.dtype.kind == "O" else []
    if all(not isinstance(name, str) or unicodedata.is_normalized("NFC", name) for name in names):
        return labeling
    merged = as_labeling([unicodedata.normalize("NFC", name) for name in names])
    is_known = labeling.codes >= 0
    return _spread(encoded(Keys(merged.codes[labeling.codes[is_known]], merged.names)), is_known)


def as_stream(content: Path | bytes, offset: int = 0) -> Any:
    file = pa.OSFile(str(content)) if isinstance(content, Path) else pa.BufferReader(content)
    file.seek(offset)
    return file


def as_utf8(content: Path | bytes, encoding: str | None) -> tuple[Path | bytes, str, bool]:
    """The text, left on disk if it can be; an encoding that writes it back; whether it quotes."""
    blocks = iter(functools.partial(as_stream(content).read, 2**20), b"")
    traits = [(block.isascii(), b'"' in block) for block in blocks]
    has_quotes = any(quotes for _, quotes in traits)
    # The start of a file shows whether ASCII bytes are UTF-16, or no text at all.
    evidence = as_stream(content).read(4096 if all(is_ascii for is_ascii, _ in traits) else None)
    options: dict[str, Any] = {"include_encodings": _ENCODINGS.split(), "compat_names": False}
    found = encoding or chardet.detect(evidence, max_bytes=sys.maxsize, **options)["encoding"]
    if found is None:
        raise ValueError("it is in no format that can be read. If it is text, pass --encoding.")
    if not encoding and found in ("ascii", "utf-8"):
        return content, "utf-8", has_quotes
    try:
        text = as_stream(content).read().decode(found).removeprefix("\ufeff")
        return text.encode(), found, has_quotes
    except (LookupError, UnicodeError) as error:
        raise ValueError(f"it does not fit --encoding {found}: {error}") from None


def distinct_names(names: Iterable[str]) -> list[str]:
    found: dict[str, None] = {}
    for name in names:
        free = name
        while free in found:
            free += "_"
        found[free] = None
    return list(found)


def is_text(kind: Any) -> bool:
    return kind in (pa.string(), pa.large_string(), pa.string_view())


def tidied(cells: Any) -> Any:
    """Text is trimmed, and null where that leaves nothing. A dictionary is decoded."""
    if pa.types.is_dictionary(cells.type):
        return tidied(cells.dictionary).take(cells.indices)
    if not is_text(cells.type):
        return cells
    trimmed = pc.utf8_trim_whitespace(pc.replace_substring(cells.cast("string"), "\u00a0", " "))
    return pc.if_else(pc.equal(trimmed, ""), None, trimmed)
