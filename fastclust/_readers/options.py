"""How to read files, and which columns to use. Importing this loads no reader."""

import dataclasses


@dataclasses.dataclass(frozen=True)
class Reading:
    """None leaves the choice to the reader."""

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
