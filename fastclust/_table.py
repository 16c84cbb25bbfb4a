"""A small table of results, so that none needs a dataframe library."""

from collections.abc import Iterator, Mapping
from typing import Any

from fastclust._types import Array

_SHOWN_ROWS = 30


class Table(Mapping[str, Array]):
    """Columns of equal length, by name."""

    __eq__, __hash__ = object.__eq__, object.__hash__

    def __init__(self, columns: Mapping[str, Array]) -> None:
        self._columns = {name: column.view() for name, column in columns.items()}
        for column in self._columns.values():
            column.flags.writeable = False

    def __getitem__(self, name: str) -> Array:
        if name not in self._columns:
            raise KeyError(f"There is no column {name!r}. The columns are: {', '.join(self)}.")
        return self._columns[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)

    def to_pandas(self) -> Any:
        import pandas

        return pandas.DataFrame(self._columns)

    def to_polars(self) -> Any:
        import polars

        return polars.DataFrame({name: c.tolist() for name, c in self.items()}, strict=False)

    def __repr__(self) -> str:
        columns = [[name, *map(shown, c[:_SHOWN_ROWS].tolist())] for name, c in self.items()]
        padded = [[cell.rjust(max(map(len, column))) for cell in column] for column in columns]
        lines = ["  ".join(row).rstrip() for row in zip(*padded, strict=True)]
        hidden = len(next(iter(self.values()))) - _SHOWN_ROWS
        return "\n".join(lines + [f"... and {hidden:,} more rows"] * (hidden > 0))


def shown(value: object) -> str:
    """A value as people read it: four digits are enough."""
    if isinstance(value, float):
        return f"{value:,.0f}" if 1e4 <= abs(value) < 1e12 else f"{value:.4g}"
    return "" if value is None else str(value)
