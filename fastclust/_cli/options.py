"""What the options of the commands hold. Importing this loads no reader."""

import dataclasses
import enum
from pathlib import Path


class Format(enum.StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


@dataclasses.dataclass(frozen=True)
class Reading:
    """How to read a file. None leaves the choice to the reader."""

    sep: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    skip_rows: int | None = None
    header: bool | None = None
    sheet: str | None = None


@dataclasses.dataclass(frozen=True)
class Features:
    columns: list[str]
    exclude: list[str]
    # None standardizes the columns of a table, but not an array or an embedding.
    standardize: bool | None


@dataclasses.dataclass(frozen=True)
class Output:
    format: Format
    report: Path | None
