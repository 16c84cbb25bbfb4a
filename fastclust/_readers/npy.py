"""NumPy's .npy files, mapped into memory."""

import io
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from fastclust._execution.threads import spans
from fastclust._readers.base import Chunk, Source
from fastclust._readers.options import Reading
from fastclust._readers.roles import TEXT


class NpySource(Source):
    """Its columns are named 0, 1, 2 and so on."""

    @staticmethod
    def recognizes(start: bytes) -> bool:
        return start.startswith(b"\x93NUMPY")

    def __init__(self, title: str, content: Path | bytes, _reading: Reading) -> None:
        array = np.load(content, "r") if isinstance(content, Path) else np.load(io.BytesIO(content))
        if array.ndim not in (1, 2) or array.dtype.kind not in "biufSU" or not array.size:
            raise ValueError(f"its array, {array.dtype} of shape {array.shape}, is not a table.")
        self.array = np.asarray(array).reshape(len(array), -1)
        self.title, self.n_rows, self.method = title, len(array), f".npy, {array.dtype.name}"
        self.names = list(map(str, range(self.array.shape[1])))
        self._spans = spans(self.n_rows, 2**21 / len(self.names))

    @property
    def is_table(self) -> bool:
        return False

    def why_not_feature(self, name: str) -> str | None:
        return TEXT if self.array.dtype.kind in "SU" else None

    def chunks(self, names: Sequence[str]) -> Iterator[Chunk]:
        if self.array.dtype.kind in "SU":
            raise ValueError(f"{self.title} holds text, not numbers.")
        columns = slice(None) if list(names) == self.names else list(map(int, names))
        return (Chunk([self.array[span, columns]]) for span in self._spans)

    def _column(self, span: slice, name: str) -> Any:
        return pa.array(self.array[span, int(name)].astype(self.array.dtype.newbyteorder("=")))

    def label_batches(self, name: str) -> Iterator[Any]:
        return (self._column(span, name) for span in self._spans)

    def tables(self, features: Collection[str]) -> Iterator[Any]:
        return (pa.table({name: self._column(s, name) for name in self.names}) for s in self._spans)
