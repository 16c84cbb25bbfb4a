"""Make sure that row i of each input of a call is the same row."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from fastclust._execution import dask, shuffles
from fastclust._inputs.containers import library_of


def paired(inputs: Sequence[Any]) -> Sequence[Any]:
    """The inputs, ready to be paired by position. Any may be None."""
    given = [value for value in inputs if value is not None]
    if all(type(value) is np.ndarray for value in given):
        return inputs
    given = [value.data if library_of(value) == "xarray" else value for value in given]
    if any(map(dask.is_dask, given)):
        given = shuffles.in_one_order(given)
    ready = iter(given)
    return [None if value is None else next(ready) for value in inputs]


def check_indexes(inputs: Mapping[str, Any]) -> None:
    """Refuse pandas objects that hold the same keys in different orders.

    pandas would pair their rows by key and scikit-learn by position, so either may be meant.
    """
    indexes: dict[str, Any] = {}
    for name, value in inputs.items():
        is_keyed = library_of(value) == "pandas" and hasattr(value, "index")
        if is_keyed and not any(value.index.equals(seen) for seen in indexes.values()):
            indexes[name] = value.index
    for (first, a), (second, b) in itertools.combinations(indexes.items(), 2):
        if len(a) == len(b) and a.is_unique and b.is_unique and a.isin(b).all():
            raise ValueError(
                f"The pandas indexes of {first} and {second} hold the same keys in different "
                "orders. To pair rows by key, pass second.reindex(first.index). To pair them by "
                "position, pass second.to_numpy()."
            )
