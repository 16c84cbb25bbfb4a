"""Parquet files, read a batch at a time."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet, types

from fastclust._readers.base import EMPTY, Chunk, Source, blanks_as_null, why_not_measure
from fastclust._readers.options import Reading
from fastclust._types import Array

_BATCH_VALUES = 2**21


def _is_list(kind: Any) -> bool:
    return types.is_list(kind) or types.is_large_list(kind) or types.is_fixed_size_list(kind)


def _is_number(kind: Any) -> bool:
    return types.is_integer(kind) or types.is_floating(kind) or types.is_decimal(kind)


def _is_text(kind: Any) -> bool:
    return types.is_string(kind) or types.is_large_string(kind)


class ParquetSource(Source):
    @staticmethod
    def recognizes(magic: bytes) -> bool:
        return magic.startswith(b"PAR1") and not magic.decode("latin-1").isprintable()

    def __init__(self, title: str, content: Path | bytes, _reading: Reading) -> None:
        self.title, self.method, self._content = title, "Parquet", content
        with self._open() as file:
            self._schema, self.n_rows = file.schema_arrow, file.metadata.num_rows
            self.names = self._schema.names
            if not self.n_rows:
                raise ValueError("it has no rows.")
            if len(set(self.names)) < len(self.names):
                raise ValueError("two of its columns have the same name.")
            self._first = next(file.iter_batches(2048))
        self._indexes = (self._schema.pandas_metadata or {}).get("index_columns", [])

    def _open(self) -> Any:
        content = self._content
        file = content if isinstance(content, Path) else pa.BufferReader(content)
        return parquet.ParquetFile(file, pre_buffer=False, buffer_size=2**20)

    def _batches(self, names: Sequence[str]) -> Iterator[Any]:
        size = max(1, _BATCH_VALUES // max(1, sum(map(self.width, names))))
        with self._open() as file:
            yield from file.iter_batches(size, columns=list(names))

    def width(self, name: str) -> int:
        if not _is_list(self._schema.field(name).type):
            return 1
        return pc.max(pc.list_value_length(self._first[name])).as_py() or 0

    def why_not_feature(self, name: str) -> str | None:
        column, kind = self._first[name], self._schema.field(name).type
        if name in self._indexes:
            return "a saved index"
        if _is_list(kind) and _is_number(kind.value_type):
            return None if self.width(name) else EMPTY
        if not _is_number(kind):
            is_text = _is_text(kind) or types.is_dictionary(kind)
            return "dates" if types.is_temporal(kind) else "text" if is_text else str(kind)
        values = self._numbers(name, column, 0).ravel()
        if np.isnan(values).all() and all(np.isnan(c.parts[0]).all() for c in self.chunks([name])):
            return EMPTY
        return why_not_measure(name, values) if np.isfinite(values).any() else None

    def chunks(self, names: Sequence[str]) -> Iterator[Chunk]:
        start = 0
        for batch in self._batches(names):
            yield Chunk([self._numbers(name, batch[name], start) for name in names])
            start += len(batch)

    def _numbers(self, name: str, column: Any, start: int) -> Array:
        if not _is_list(column.type):
            return self._flat(name, column)[:, None]
        width, lengths = self.width(name), np.asarray(pc.list_value_length(column).fill_null(0))
        if (wrong := (lengths != width) & (lengths > 0)).any():
            raise ValueError(
                f"{self.title}, {self.place(start + int(wrong.argmax()))}: the list in {name!r} "
                f"has {lengths[wrong][0]} values where others have {width}."
            )
        values = self._flat(name, column.flatten()).reshape(-1, max(1, width))
        if len(values) == len(column):
            return values
        padded = np.full((len(column), width), np.nan, np.result_type(values, np.float32))
        padded[lengths > 0] = values
        return padded

    def _flat(self, name: str, column: Any) -> Array:
        try:
            if types.is_temporal(column.type):
                column = column.cast(pa.int32() if column.type.bit_width == 32 else pa.int64())
            if not (types.is_floating(column.type) or types.is_integer(column.type)):
                column = column.cast(pa.float64())
        except pa.ArrowException as error:
            raise ValueError(f"{self.title}: column {name!r} is not numbers. {error}") from None
        return column.to_numpy(zero_copy_only=False)

    def label_batches(self, name: str) -> Iterator[Any]:
        if types.is_nested(kind := self._schema.field(name).type):
            raise ValueError(f"{self.title}: column {name!r} holds {kind}, not labels.")
        columns = (batch[name] for batch in self._batches([name]))
        return (blanks_as_null(column) if _is_text(kind) else column for column in columns)

    def tables(self) -> Iterator[Any]:
        return (pa.Table.from_batches([batch]) for batch in self._batches(self.names))
