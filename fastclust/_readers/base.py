"""What every reader provides."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fastclust._inputs.encoding import as_labeling, concatenated
from fastclust._inputs.labeling import Labeling
from fastclust._inputs.numbers import side_by_side
from fastclust._readers.options import Reading
from fastclust._types import Array

_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|idx|uuid|key)$|^id[\W_]|^(index|row|row.?(num|number|no)|no\.?|nr\.?|#)$)"
    r"|[a-z](Id|ID)$"
)
_DATE_NAME = re.compile(r"(?i)(^|[\W_])(date|datetime|timestamp)($|[\W_])")
_DAY_NAME = re.compile(r"(?i)^(day|week|month|when|created|updated)$|_(at|on)$")
_INDEX_NAME = re.compile(r"(?i)unnamed: \d+|__index_level_\d+__|__null_dask_index__")
EMPTY, COUNTER = "empty", "row numbers"


class Chunk:
    """Rows held column by column. They are put side by side only when a worker reads them."""

    def __init__(self, parts: list[Array]) -> None:
        self.parts = parts
        self.shape = (len(parts[0]), sum(part.shape[1] for part in parts))

    def __getitem__(self, rows: Any) -> "Chunk":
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

    @abstractmethod
    def __init__(self, title: str, content: Path | bytes, reading: Reading) -> None: ...

    @staticmethod
    @abstractmethod
    def recognizes(magic: bytes) -> bool:
        """Whether a file that starts with these eight bytes is in this format."""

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
    def tables(self) -> Iterator[Any]:
        """Every column as it is stored, in Arrow tables."""

    def place(self, row: int) -> str:
        return f"row {row + 1}"

    def width(self, name: str) -> int:
        """How many features the column holds."""
        return 1

    @property
    def is_table(self) -> bool:
        return True

    def labeling(self, name: str) -> tuple[Labeling, Array]:
        """The labels that are not blank, and the rows of those that are."""
        parts, blanks, start = [], [], 0
        for batch in self.label_batches(name):
            is_blank = pc.is_null(batch, nan_is_null=True)
            blanks.append(
                np.flatnonzero(is_blank) + start if pc.any(is_blank).as_py() else np.empty(0, int)
            )
            start += len(batch)
            parts.append(
                as_labeling(
                    batch.filter(pc.invert(is_blank)) if len(blanks[-1]) else batch, repr(name)
                )
            )
        return concatenated(parts), np.concatenate(blanks)


def as_bytes(content: Path | bytes) -> bytes:
    return content.read_bytes() if isinstance(content, Path) else content


def why_not_measure(name: str, values: Array) -> str | None:
    """Whether a column of numbers identifies rows, by its name and its first values."""
    if _INDEX_NAME.fullmatch(name):
        return "a saved index"
    values = values[np.isfinite(values)]
    if (values[:100] % 1).any() or (values % 1).any():
        return None
    if _ID_NAME.search(name):
        return "an id"
    # Spreadsheets count days from 1900.
    is_serial = _DAY_NAME.search(name) and ((values > 20_000) & (values < 60_000)).all()
    if _DATE_NAME.search(name) or is_serial:
        return "dates"
    return COUNTER if len(values) > 4 and (np.diff(np.sort(values)) == 1).all() else None


def distinct_names(names: Iterable[str]) -> list[str]:
    found: dict[str, None] = {}
    for name in names:
        free = name
        while free in found:
            free += "_"
        found[free] = None
    return list(found)


def blanks_as_null(cells: Any) -> Any:
    trimmed = pc.utf8_trim_whitespace(pc.replace_substring(cells, "\u00a0", " "))
    return pc.if_else(pc.equal(trimmed, ""), pa.scalar(None, trimmed.type), trimmed)
