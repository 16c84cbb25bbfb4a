"""A small table of results, so that none needs a dataframe library."""

from collections.abc import Mapping, Sequence
from typing import Any, NoReturn

import numpy as np

from fastclust import _html
from fastclust._types import Array

_SHOWN_ROWS = 30


class Table(dict[str, Array]):
    """Columns of equal length, by name: a read-only dict of read-only arrays.

    `pandas.DataFrame(table)` takes it as it takes any dict.

    Parameters
    ----------
    columns : mapping of str to ndarray
        The columns, in order.
    unprinted : tuple of str, optional
        Columns that only repeat others, and that `repr` therefore leaves out.

    Examples
    --------
    >>> import numpy as np
    >>> Table({"k": np.array([2, 3]), "score": np.array([0.5, 0.25])})
    k  score
    2    0.5
    3   0.25
    """

    # Arrays have no single answer to ==, so tables are equal only to themselves.
    __eq__ = object.__eq__
    __ne__ = object.__ne__
    __hash__ = object.__hash__  # type: ignore[assignment]

    def __init__(self, columns: Mapping[str, Array], unprinted: tuple[str, ...] = ()) -> None:
        self._unprinted = unprinted
        super().__init__({name: column.view() for name, column in columns.items()})
        for column in self.values():
            column.flags.writeable = False

    def __missing__(self, name: str) -> NoReturn:
        raise KeyError(f"There is no column {name!r}. The columns are: {', '.join(self)}.")

    def _refuse_change(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError("A Table is read-only. dict(table) makes a copy that can change.")

    __setitem__ = __delitem__ = __ior__ = _refuse_change
    clear = pop = popitem = setdefault = update = _refuse_change

    def __reduce__(self) -> tuple[Any, ...]:
        return Table, (dict(self), self._unprinted)

    def to_pandas(self) -> Any:
        """The table as a pandas dataframe."""
        import pandas

        return pandas.DataFrame(self)

    def to_polars(self) -> Any:
        """The table as a Polars dataframe."""
        import polars

        return polars.DataFrame({name: c.tolist() for name, c in self.items()}, strict=False)

    def _printed_columns(self) -> list[list[str]]:
        names = [name for name in self if name not in self._unprinted]
        return [[name, *map(shown, self[name][:_SHOWN_ROWS].tolist())] for name in names]

    def _footers(self) -> list[str]:
        hidden = len(next(iter(self.values()))) - _SHOWN_ROWS
        return [f"... and {hidden:,} more rows"] * (hidden > 0)

    def __repr__(self) -> str:
        columns = self._printed_columns()
        padded = [[cell.rjust(max(map(len, column))) for cell in column] for column in columns]
        lines = ["  ".join(row).rstrip() for row in zip(*padded, strict=True)]
        return "\n".join(lines + self._footers())

    def _repr_html_(self) -> str:
        names, *rows = zip(*self._printed_columns(), strict=True)
        return _html.table(names, rows) + "".join(map(_html.paragraph, self._footers()))


def objects(items: Sequence[Any]) -> Array:
    """A column even of items that are themselves sequences."""
    return np.fromiter(items, object, len(items))


def shown(value: object) -> str:
    """A value as people read it: four digits are enough."""
    if isinstance(value, float):
        return f"{value:,.0f}" if 1e4 <= abs(value) < 1e12 else f"{value:.4g}"
    return "" if value is None else str(value)
