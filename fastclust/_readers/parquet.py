"""Parquet files and folders of them, read a batch at a time."""

import itertools
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pyarrow as pa

from fastclust._readers.base import NoRowsError
from fastclust._readers.options import Reading
from fastclust._readers.roles import INDEX
from fastclust._readers.typed import FIRST_ROWS, TypedSource

_BATCH_VALUES = 2**21
_BLANK_KEY = "__HIVE_DEFAULT_PARTITION__"


class ParquetSource(TypedSource):
    @staticmethod
    def recognizes(start: bytes) -> bool:
        return start.startswith(b"PAR1") and not start[:8].decode("latin-1").isprintable()

    def __init__(self, title: str, content: Path | bytes, _reading: Reading) -> None:
        is_folder = isinstance(content, Path) and content.is_dir()
        parts = _parts_of(Path(str(content))) if is_folder else [content]
        self.title = title
        self.method = f"Parquet, {len(parts):,} parts" if parts[1:] else "Parquet"
        self._parts, self.n_rows = [], 0
        for part in parts:
            with _opened(part) as file:
                self._parts += [part] * bool(file.metadata.num_rows)
                self.n_rows += file.metadata.num_rows
        if not self.n_rows:
            raise NoRowsError
        with _opened(self._parts[0]) as file:
            first = next(file.iter_batches(FIRST_ROWS))
            saved = (file.schema_arrow.pandas_metadata or {}).get("index_columns", [])
        keys = _keys_of(self._parts[0])
        left_out = dict.fromkeys(keys, "a partition key")
        left_out |= {name: INDEX for name in saved if isinstance(name, str)}
        super().__init__(_with_keys(first, keys), left_out)

    def _batches(self, names: Sequence[str]) -> Iterator[Any]:
        size = max(1, _BATCH_VALUES // max(1, sum(map(self.width, names))))
        for part in self._parts:
            keys = _keys_of(part)
            with _opened(part) as file:
                stored = file.schema_arrow.names
                if lacking := set(names) - {*stored, *keys}:
                    raise ValueError(f"{part!s} has no column {min(lacking)!r}, unlike the first.")
                columns = [name for name in names if name in stored] or stored[:1]
                for batch in file.iter_batches(size, columns=columns):
                    yield _with_keys(batch, keys).select(list(names))


def _opened(content: Path | bytes) -> Any:
    from pyarrow import parquet

    file = content if isinstance(content, Path) else pa.BufferReader(content)
    return parquet.ParquetFile(file, pre_buffer=False, buffer_size=2**20)


def _parts_of(folder: Path) -> list[Path]:
    """In the order of their numbers, so that part.2 comes before part.10."""
    from pyarrow import dataset

    try:
        files = dataset.dataset(folder, format="parquet").files
    except pa.ArrowInvalid:
        files = []
    if not files:
        raise ValueError("it is a directory, but not of Parquet files. Name the files in it.")
    files.sort(key=lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(20), name))
    return list(map(Path, files))


def _keys_of(part: Path | bytes) -> dict[str, str | None]:
    """Spark and Dask move a column out of the files, into folders named column=value."""
    folders = part.absolute().parts[-2::-1] if isinstance(part, Path) else ()
    pairs = [name.split("=", 1) for name in itertools.takewhile(lambda name: "=" in name, folders)]
    return {
        unquote(key): None if text == _BLANK_KEY else unquote(text) for key, text in pairs[::-1]
    }


def _with_keys(batch: Any, keys: dict[str, str | None]) -> Any:
    for name, value in keys.items():
        if name not in batch.schema.names:
            batch = batch.append_column(name, pa.repeat(pa.scalar(value, pa.string()), len(batch)))
    return batch
