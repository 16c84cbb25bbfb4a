"""How to read files, and which columns to use. Importing this loads no reader."""

import dataclasses
import enum


@dataclasses.dataclass(frozen=True)
class Reading:
    """None leaves the choice to the reader."""

    sep: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    skip_rows: int | None = None
    header: bool | None = None
    sheet: str | None = None


class Scale(enum.StrEnum):
    STANDARD = "standard"
    ROBUST = "robust"
    LOG = "log"
    NONE = "none"


@dataclasses.dataclass(frozen=True)
class Features:
    columns: list[str]
    exclude: list[str]
    # None leaves the choice to the command.
    scale: Scale | None
    # Whether text columns and blanks may be among them.
    is_mixed: bool
    # Whether columns of two values are left out. They describe clusters, and do not make them.
    skips_flags: bool
