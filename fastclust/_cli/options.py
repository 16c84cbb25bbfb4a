"""Where and how a command gives its results."""

import dataclasses
import enum
from pathlib import Path


class Format(enum.StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


@dataclasses.dataclass(frozen=True)
class Output:
    format: Format
    report: Path | None
    # Where the input rows go, each with what was found for it.
    rows: Path | None = None
