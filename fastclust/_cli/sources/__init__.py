"""One reader for each file format, chosen by a file's first bytes."""

import gzip
import io
import sys
import zlib
from pathlib import Path

from fastclust._cli.options import Reading
from fastclust._cli.sources.base import Source
from fastclust._cli.sources.npy import NpySource
from fastclust._cli.sources.parquet import ParquetSource
from fastclust._cli.sources.text import TextSource
from fastclust._cli.sources.workbook import WorkbookSource


def open_source(name: str, reading: Reading) -> Source:
    title, path = "stdin" if name == "-" else name, Path(name)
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
    if magic.startswith(b"\x93NUMPY"):
        return NpySource(title, content)
    if magic.startswith(b"PAR1") and not magic.decode("latin-1").isprintable():
        return ParquetSource(title, content)
    data = content.read_bytes() if isinstance(content, Path) else content
    if magic.startswith(b"\x1f\x8b"):
        data = gzip.decompress(data)
        return _source(title, data[:8], data, reading)
    if magic.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return WorkbookSource(title, io.BytesIO(data), reading)
    return TextSource(title, data, reading)
