"""One reader for each file format, chosen by a file's first bytes."""

import gzip
import sys
import zlib
from pathlib import Path

from fastclust._readers.base import Source, as_bytes
from fastclust._readers.npy import NpySource
from fastclust._readers.options import Reading
from fastclust._readers.parquet import ParquetSource
from fastclust._readers.text import TextSource
from fastclust._readers.workbook import WorkbookSource

# The first that recognizes a file reads it. Text takes anything.
READERS: tuple[type[Source], ...] = (NpySource, ParquetSource, WorkbookSource, TextSource)
_GZIP = b"\x1f\x8b"


def open_source(name: str, reading: Reading) -> Source:
    title = "stdin" if name == "-" else name
    path = Path(name)
    try:
        if name != "-" and path.is_file():
            with path.open("rb") as file:
                return _source(title, file.read(8), path, reading)
        # A pipe can be read only once.
        data = sys.stdin.buffer.read() if name == "-" else path.read_bytes()
        return _source(title, data[:8], data, reading)
    except (ValueError, EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise ValueError(f"{title}: {error}") from None


def _source(title: str, magic: bytes, content: Path | bytes, reading: Reading) -> Source:
    if magic.startswith(_GZIP):
        data = gzip.decompress(as_bytes(content))
        return _source(title, data[:8], data, reading)
    reader = next(reader for reader in READERS if reader.recognizes(magic))
    return reader(title, content, reading)
