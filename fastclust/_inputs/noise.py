"""Which labels are noise. A number and its text are the same label here."""

import contextlib
from collections.abc import Hashable
from numbers import Real
from typing import Any

import numpy as np

from fastclust._inputs.containers import as_series, is_array_like, to_numpy
from fastclust._inputs.parameters import check
from fastclust._types import Array


def as_label_list(labels: Any, parameter: str) -> list[Any]:
    """One label, a collection of them or None, as a list."""
    if labels is None:
        return []
    if isinstance(labels, int | str | bytes):
        return [labels]
    if isinstance(labels, set | frozenset | list | tuple | range):
        listed = list(labels)
    elif (series := as_series(labels)) is not None:
        listed = series.to_list()
    else:
        listed = list(to_numpy(labels).ravel()) if is_array_like(labels) else [labels]
    is_valid = all(isinstance(x, Hashable) and not is_array_like(x) for x in listed)
    check(is_valid, parameter, labels, "a label, a collection of labels or None")
    return listed


def are_among(names: Array, labels: list[Any]) -> Array:
    """Which of a labeling's names are any of the labels, however either is spelled."""
    spellings = set().union(*map(_spellings, labels))
    if names.dtype.kind in "biuf":
        found = np.zeros(len(names), np.bool_)
        for number in (x for x in spellings if isinstance(x, Real | np.bool_)):
            found |= names == number
        return found
    if names.dtype.kind in "mM":
        return np.isin(names, [x for label in labels for x in _as_time(label, names.dtype)])
    return np.fromiter(map(spellings.__contains__, names.tolist()), np.bool_, len(names))


def _spellings(label: Any) -> set[Any]:
    text = label.decode(errors="replace") if isinstance(label, bytes) else str(label)
    numbers: list[Any] = []
    with contextlib.suppress(ValueError, OverflowError):
        number = int(text) if text.lstrip("+-").isdecimal() else float(text)
        numbers = [number]
        if number == int(number) == float(number):
            numbers = [int(number), float(number)]
    texts = {text, *map(str, numbers)}
    return {label, *numbers, *texts, *(each.encode() for each in texts)}


def _as_time(label: Any, dtype: Any) -> list[Any]:
    try:
        return [] if isinstance(label, Real) else [np.array(label).astype(dtype)]
    except TypeError, ValueError:
        return []
