"""Labels in any container, as integers that are equal where the labels are."""

import itertools
import math
import sys
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple, NoReturn

import numpy as np

from fastclust import _kernels as kernels
from fastclust._inputs.containers import is_array_like, library_of, to_numpy
from fastclust._inputs.parameters import check
from fastclust._types import Array


class Keys(NamedTuple):
    """Row i has the label names[values[i]], or values[i] itself where `names` is None.

    Names are distinct, in any order, and need not all occur.
    """

    values: Array
    names: Array | None = None


_READY = frozenset(np.dtype(code) for code in "bhilqBHI")


def is_plain(labels: Any) -> bool:
    """Whether the labels are their own keys."""
    if type(labels) is not np.ndarray or labels.ndim != 1:
        return False
    flags = labels.flags
    return flags.c_contiguous and flags.aligned and labels.dtype in _READY


def as_keys(labels: Any, name: str = "labels") -> Keys:
    if type(labels) is np.ndarray:
        return _from_array(labels, name)
    if isinstance(labels, Keys):
        return labels
    if isinstance(labels, list | tuple):
        return _from_sequence(labels, name)
    reader = _READERS.get(library_of(labels))
    if reader is not None:
        _check_flat(getattr(labels, "shape", (0,)), name)
        return reader(labels, name)
    check(is_array_like(labels), name, labels, "an array-like")
    if np.ma.is_masked(labels):
        _refuse_missing(name)
    return _from_array(to_numpy(labels), name)


def _check_flat(shape: tuple[int, ...], name: str) -> None:
    if len(shape) != 1:
        raise ValueError(f"{name} must be 1D: shape is {shape}")


def _refuse_missing(name: str) -> NoReturn:
    raise ValueError(
        f"Input {name} contains NaN or another missing value. Every row needs a label."
    )


def _from_array(labels: Array, name: str) -> Keys:
    _check_flat(labels.shape, name)
    flags = labels.flags
    kind = labels.dtype.kind
    if not (flags.c_contiguous and flags.aligned and labels.dtype.isnative):
        labels = np.array(labels, labels.dtype.newbyteorder("=") if kind in "iuf" else None)
    if labels.dtype in _READY:
        return Keys(labels)
    if not len(labels):
        return Keys(np.empty(0, np.int64))
    if kind == "b":
        return Keys(labels.astype(np.int8), np.array([False, True]))
    if kind in "OT":
        return _from_objects(labels.tolist(), name)
    if kind in "cV":
        raise ValueError(f"{name} has the dtype {labels.dtype}, which cannot name clusters.")
    if kind in "fu" and float(labels.min()) > -(2.0**63) and float(labels.max()) < 2.0**63:
        whole = labels.astype(np.int64)
        if kind == "u" or np.array_equal(whole, labels):
            return Keys(whole)
    if kind == "f":
        # Equal floats must have equal bits: this drops padding and the sign of zero.
        labels = labels.astype(np.float64) + 0.0
    word = math.gcd(labels.itemsize, 8)
    codes, firsts = kernels.labels.factorize(labels.view(f"u{word}").reshape(len(labels), -1))
    return _named(codes, labels[firsts], name)


def _from_sequence(labels: Sequence[Any], name: str) -> Keys:
    if labels and isinstance(labels[0], str):
        return _from_objects(labels, name)
    try:
        array = np.array(labels)
    except ValueError:
        raise ValueError(f"{name} must be 1D: it holds sequences of unequal length") from None
    _check_flat(array.shape, name)
    # NumPy would merge 1 with "1", and large integers with their neighbours.
    merges = array.dtype.kind in "SU" or (array.dtype.kind == "f" and (abs(array) >= 2**53).any())
    return _from_objects(labels, name) if merges else _from_array(array, name)


def _from_objects(labels: Sequence[Any], name: str) -> Keys:
    distinct: dict[Any, int] = defaultdict(itertools.count().__next__)
    try:
        codes = np.fromiter(map(distinct.__getitem__, labels), np.int32, len(labels))
    except TypeError as error:
        raise ValueError(f"{name} must be 1D and hold hashable values: {error}") from None
    return _named(codes, np.fromiter(distinct, object, len(distinct)), name)


def is_missing(label: Any) -> bool:
    """Only a missing value fails to equal itself; pandas' NA answers with NA."""
    equals_itself = label == label
    return label is None or not (equals_itself is True or equals_itself is np.True_)


def _named(codes: Array, names: Array, name: str) -> Keys:
    if names.dtype.kind in "fmM":
        missing, infinite = bool(np.isnan(names).any()), bool(np.isinf(names).any())
    elif names.dtype.kind == "O":
        others = [label for label in names.tolist() if not isinstance(label, str | int)]
        missing = any(map(is_missing, others))
        infinite = not missing and any(
            isinstance(x, float | np.floating) and math.isinf(x) for x in others
        )
    else:
        missing = infinite = False
    if missing:
        _refuse_missing(name)
    if infinite:
        raise ValueError(f"Input {name} contains infinity, which cannot name a cluster.")
    return Keys(np.ascontiguousarray(codes), names)


def _from_pandas(labels: Any, name: str) -> Keys:
    if isinstance(labels.dtype, np.dtype):
        return _from_array(np.asarray(labels), name)
    array = getattr(labels, "array", labels)
    if hasattr(array, "codes"):
        codes, names = array.codes, array.categories
    else:
        codes, names = array.factorize()
    if len(codes) and codes.min() < 0:
        _refuse_missing(name)
    return _named(codes, np.asarray(names), name)


def _from_polars(labels: Any, name: str) -> Keys:
    polars = sys.modules["polars"]
    if labels.null_count():
        _refuse_missing(name)
    if labels.dtype == polars.String:
        labels = labels.cast(polars.Enum(labels.unique(maintain_order=True)))
    if labels.dtype == polars.Enum:
        return Keys(labels.to_physical().to_numpy(), labels.dtype.categories.to_numpy())
    if labels.dtype == polars.Categorical:
        # Its codes may come from a table shared with other columns.
        codes = labels.to_physical().to_numpy()
        codes, firsts = kernels.labels.factorize(codes.reshape(-1, 1))
        return Keys(codes, labels.gather(firsts).cast(polars.String).to_numpy())
    return _from_array(labels.to_numpy(), name)


def _from_arrow(labels: Any, name: str) -> Keys:
    arrow = sys.modules["pyarrow"]
    if labels.null_count:
        _refuse_missing(name)
    if arrow.types.is_primitive(labels.type) or not len(labels):
        return _from_array(np.asarray(labels), name)
    encoded = labels.dictionary_encode()
    encoded = encoded.combine_chunks() if isinstance(encoded, arrow.ChunkedArray) else encoded
    names = encoded.dictionary
    if names.null_count or len(names.unique()) < len(names):
        return _from_arrow(encoded.dictionary_decode(), name)
    return _named(_from_array(np.asarray(encoded.indices), name).values, np.asarray(names), name)


# narwhals has no way to a categorical's codes, which make these quick.
_READERS = {"pandas": _from_pandas, "polars": _from_polars, "pyarrow": _from_arrow}


def name_order(names: Array) -> Array:
    """The order that sorts names. Where kinds are mixed, numbers come before text."""
    try:
        return np.argsort(names, kind="stable")
    except TypeError:
        keys = [
            (0, label, "") if isinstance(label, int | float | np.number) else (1, 0, repr(label))
            for label in names.tolist()
        ]
        return np.array(sorted(range(len(keys)), key=keys.__getitem__), np.intp)
