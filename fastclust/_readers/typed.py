"""A table whose columns have Arrow types."""

from abc import abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types

from fastclust._readers.base import Chunk, Source, is_text, tidied
from fastclust._readers.roles import DATES, EMPTY, TEXT, why_not_measure
from fastclust._types import Array

FIRST_ROWS = 2048


class TypedSource(Source):
    def __init__(self, first: Any, left_out: Mapping[str, str]) -> None:
        """`first` is a batch of the first rows. `left_out` says why some are not features."""
        self.names = first.schema.names
        if len(set(self.names)) < len(self.names):
            raise ValueError("two of its columns have the same name.")
        self._first = first
        self._left_out = left_out

    @abstractmethod
    def _batches(self, names: Sequence[str]) -> Iterator[Any]: ...

    def width(self, name: str) -> int:
        column = _plain(self._first[name])
        return pc.max(pc.list_value_length(column)).as_py() or 0 if is_list(column.type) else 1

    def why_not_feature(self, name: str) -> str | None:
        column = _plain(self._first[name])
        kind = column.type
        if name in self._left_out:
            return self._left_out[name]
        if is_list(kind) and _is_number(kind.value_type):
            return None if self.width(name) else EMPTY
        if is_text(kind) or types.is_dictionary(kind) or types.is_boolean(kind):
            return TEXT
        if not _is_number(kind):
            return DATES if types.is_temporal(kind) else str(kind)
        values = self._flat(name, column)
        if np.isnan(values).all() and all(np.isnan(c.parts[0]).all() for c in self.chunks([name])):
            return EMPTY
        return why_not_measure(name, values) if np.isfinite(values).any() else None

    def chunks(self, names: Sequence[str]) -> Iterator[Chunk]:
        start = 0
        for batch in self._batches(names):
            yield Chunk([self._numbers(name, _plain(batch[name]), start) for name in names])
            start += len(batch)

    def _numbers(self, name: str, column: Any, start: int) -> Array:
        if not is_list(column.type):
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
        if types.is_nested(kind := _plain(self._first[name]).type):
            raise ValueError(f"{self.title}: column {name!r} holds {kind}, not labels.")
        return (tidied(batch[name]) for batch in self._batches([name]))

    def tables(self, features: Collection[str]) -> Iterator[Any]:
        for batch in self._batches(self.names):
            columns = list(map(_plain, batch.columns))
            yield pa.table(columns, self.names, metadata=batch.schema.metadata)


class LoadedSource(TypedSource):
    """One that a library has read whole."""

    is_loaded = True

    def _hold(self, columns: Mapping[str, Any], left_out: Mapping[str, str]) -> None:
        self._batch = pa.record_batch(dict(columns))
        self.n_rows = len(self._batch)
        super().__init__(self._batch, left_out)

    def _batches(self, names: Sequence[str]) -> Iterator[Any]:
        yield self._batch.select(list(names))


def is_list(kind: Any) -> bool:
    views = (types.is_list_view, types.is_large_list_view)
    return any(
        test(kind)
        for test in (types.is_list, types.is_large_list, types.is_fixed_size_list, *views)
    )


def _is_number(kind: Any) -> bool:
    return types.is_integer(kind) or types.is_floating(kind) or types.is_decimal(kind)


def _plain(column: Any) -> Any:
    """A tensor is stored as a list."""
    return column.storage if isinstance(column.type, pa.FixedShapeTensorType) else column
