"""One reader for each file format, chosen by a file's first bytes."""

import re
import sys
from pathlib import Path

import pyarrow as pa

from fastclust._readers.arff import ArffSource
from fastclust._readers.base import NoRowsError, Source, as_stream
from fastclust._readers.h5ad import AnnDataSource
from fastclust._readers.npy import NpySource
from fastclust._readers.options import Reading
from fastclust._readers.parquet import ParquetSource
from fastclust._readers.text.delimited import TextSource
from fastclust._readers.text.workbook import WorkbookSource

# The first that recognizes a file reads it. Text takes nearly anything.
READERS: tuple[type[Source], ...] = (
    NpySource,
    ParquetSource,
    WorkbookSource,
    AnnDataSource,
    ArffSource,
    TextSource,
)
_CODECS = {
    "gzip": rb"\x1f\x8b",
    "bz2": rb"BZh\d1AY&SY",
    "zstd": rb"\x28\xb5\x2f\xfd",
    "lz4": rb"\x04\x22\x4d\x18",
}
_START_BYTES = 2**16


def open_source(name: str, reading: Reading) -> Source:
    title = "stdin" if name == "-" else name
    path = Path(name)
    try:
        if name == "-":
            return _source(title, sys.stdin.buffer.read(), reading)
        if path.is_dir():
            return ParquetSource(title, path, reading)
        # A pipe can be read only once.
        return _source(title, path if path.is_file() else path.read_bytes(), reading)
    except (ValueError, EOFError, OSError) as error:
        if getattr(error, "filename", None):
            raise
        kind = NoRowsError if isinstance(error, NoRowsError) else ValueError
        raise kind(f"{title}: {error}") from None


def _source(title: str, content: Path | bytes, reading: Reading) -> Source:
    start = as_stream(content).read(_START_BYTES)
    for codec, signature in _CODECS.items():
        if re.match(signature, start):
            return _source(title, pa.input_stream(as_stream(content), codec).read(), reading)
    for reader in READERS:
        if reader.recognizes(start):
            return reader(title, content, reading)
    raise ValueError("it is in no format that can be read. Save it as CSV or Parquet.")
