"""Weka's and OpenML's ARFF files."""

import re
from pathlib import Path

import pyarrow as pa

from fastclust._readers.base import NoRowsError, as_stream, as_utf8
from fastclust._readers.options import Reading
from fastclust._readers.typed import LoadedSource

_OPENING = re.compile(rb"(?i)(\xef\xbb\xbf)?(\s|%[^\r\n]*)*+@relation\s")
# The parser would round an integer attribute that has fractions, which Weka allows.
_INTEGER = re.compile(r"(?im)^(\s*@attribute\s.*\s)integer\b.*$")


class ArffSource(LoadedSource):
    @staticmethod
    def recognizes(start: bytes) -> bool:
        return bool(_OPENING.match(start))

    def __init__(self, title: str, content: Path | bytes, reading: Reading) -> None:
        import arff

        text = as_stream(as_utf8(content, reading.encoding)[0]).read().decode()
        try:
            parsed = arff.loads(_INTEGER.sub(r"\1real", text.expandtabs(1)))
        except arff.ArffException as error:
            raise ValueError(f"it cannot be read as ARFF: {error}") from None
        if not parsed["data"]:
            raise NoRowsError
        self.title, self.method = title, "ARFF"
        names = [name for name, _ in parsed["attributes"]]
        columns = map(pa.array, zip(*parsed["data"], strict=True))
        self._hold(dict(zip(names, columns, strict=True)), {})
