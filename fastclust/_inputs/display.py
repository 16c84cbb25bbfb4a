"""The order in which people expect to see labels, and the names that they know rows by."""

import re
from typing import Any

import numpy as np

from fastclust._inputs.containers import library_of
from fastclust._types import Array

# Ordering more labels one by one would cost more than any plot of them is worth.
_MOST_ORDERED = 5000


def display_order(labels: Any, names: Array) -> Array:
    """A categorical's own order. Other text is sorted so that "c2" comes before "c10"."""
    if len(names) > _MOST_ORDERED:
        return np.arange(len(names))
    listed = names.tolist()
    keys: list[Any] = list(range(len(listed)))
    if (levels := _levels(labels)) is not None:
        rank_of = {level: rank for rank, level in enumerate(levels)}
        keys = [rank_of.get(name, len(levels)) for name in listed]
    elif all(isinstance(name, str) for name in listed):
        keys = list(map(_naturally, listed))
    return np.array(sorted(range(len(keys)), key=keys.__getitem__), np.intp)


def _levels(labels: Any) -> list[Any] | None:
    library = library_of(labels)
    if library == "pandas" and hasattr(getattr(labels, "dtype", None), "categories"):
        return list(labels.dtype.categories)
    if library == "polars" and type(getattr(labels, "dtype", None)).__name__ == "Enum":
        return list(labels.dtype.categories)
    if library == "pyarrow" and hasattr(getattr(labels, "type", None), "index_type"):
        whole = labels.combine_chunks() if hasattr(labels, "chunks") else labels
        return list(whole.dictionary.to_pylist())
    return None


def _naturally(name: str) -> list[Any]:
    parts = re.split(r"([0-9]{1,18})", name)
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]


def index_of(*inputs: Any) -> Any:
    """The index of the first pandas input, or None."""
    keyed = (each for each in inputs if library_of(each) == "pandas" and hasattr(each, "index"))
    return next((each.index for each in keyed), None)
