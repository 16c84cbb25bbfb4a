"""Labels in any container, as a Labeling."""

import itertools
from collections.abc import Iterable
from typing import Any

import numpy as np

from fastclust import _kernels as kernels
from fastclust._execution import dask
from fastclust._inputs.containers import as_series, is_array_like, to_numpy
from fastclust._inputs.keys import Keys, as_keys, is_missing, is_plain, name_order
from fastclust._inputs.labeling import FEW_ROWS, Labeling, code_type, recoded
from fastclust._types import Array

# Up to this many rows, the calls into NumPy cost more than the passes over the labels.
_MOST_FOR_ONE_CALL = 2**14
_BYTE_CODES = 126


def as_labeling(labels: Any, name: str = "labels") -> Labeling:
    """Encode labels. A single column counts as 1D, as it does in scikit-learn."""
    if is_plain(labels):
        return encoded(Keys(labels))
    if isinstance(labels, Labeling):
        return labels
    if dask.is_dask(labels):
        return concatenated(dask.map_chunks(as_labeling, labels, name))
    return encoded(as_keys(_flattened(labels), name))


def as_partial_labeling(labels: Any, name: str) -> Labeling:
    """Like `as_labeling`, but rows whose label is missing are left out."""
    if isinstance(labels, Labeling):
        return labels
    if dask.is_dask(labels):
        return concatenated(dask.map_chunks(as_partial_labeling, labels, name))
    labels = _flattened(labels)
    is_absent = _find_missing(labels)
    if not is_absent.any():
        return as_labeling(labels, name)
    present = as_labeling(_chosen(labels, ~is_absent), name)
    codes = np.full(len(is_absent), -1, present.codes.dtype)
    codes[~is_absent] = present.codes
    return Labeling(codes, present.names, present.counts)


def _flattened(labels: Any) -> Any:
    if isinstance(labels, list) and labels and isinstance(labels[0], list):
        labels = np.array(labels, object)
    if tuple(getattr(labels, "shape", ()))[1:] != (1,):
        return labels
    return (labels if np.ma.isMaskedArray(labels) else to_numpy(labels)).reshape(-1)


def _find_missing(labels: Any) -> Array:
    if (series := as_series(labels)) is not None:
        missing = series.is_null()
        if series.dtype.is_float():
            missing = missing | series.is_nan().fill_null(True)
        return missing.to_numpy()
    if not is_array_like(labels):
        return np.False_  # type: ignore[return-value]
    array = np.array(labels, object) if isinstance(labels, list | tuple) else to_numpy(labels)
    missing = np.ma.getmask(labels)
    if array.dtype.kind in "fmM":
        return missing | np.isnan(array)
    if array.dtype.kind in "OT" and array.ndim == 1:
        return missing | np.fromiter(map(is_missing, array.tolist()), np.bool_, len(array))
    return np.asarray(missing)


def _chosen(labels: Any, wanted: Array) -> Any:
    if (series := as_series(labels)) is not None:
        return series[np.flatnonzero(wanted)].to_native()
    if isinstance(labels, list | tuple):
        return list(itertools.compress(labels, wanted))
    return to_numpy(labels)[wanted]


def encoded(keys: Keys) -> Labeling:
    values, names = keys
    if not len(values):
        return Labeling(np.empty(0, np.int8), np.empty(0, np.int64), np.empty(0, np.int64))
    if names is None and len(values) <= _MOST_FOR_ONE_CALL:
        room, codes = np.zeros((3, _BYTE_CODES), np.int64), np.empty(len(values), np.int8)
        if n_names := kernels.labels.encode_few(values, room, codes):
            return Labeling(codes, room[0, :n_names], room[1, :n_names])
    low = 0 if names is not None else int(values.min())
    span = len(names) if names is not None else int(values.max()) - low + 1
    if span > 4 * len(values):  # too sparse to count in an array
        values, firsts = kernels.labels.factorize(values.reshape(-1, 1))
        names = keys.values[firsts] if names is None else names[keys.values[firsts]]
        low, span = 0, len(firsts)
    if len(values) < FEW_ROWS:
        counts = np.bincount(values.astype(np.int64) - low, minlength=span)
    else:
        counts = np.zeros(span, np.int64)
        kernels.labels.tally(values, low, counts)

    used = counts.nonzero()[0]
    if names is None:
        names = used + low
    else:
        used = used[name_order(names[used])]
        names = names[used]
    lookup = np.empty(len(counts), code_type(len(used)))
    lookup[used] = np.arange(len(used))
    return Labeling(recoded(values, low, lookup, len(used)), names, counts[used])


def united(names: list[Array]) -> tuple[Array, list[Array]]:
    """The sorted union of several sets of names, and where each set's names lie in it."""
    if len({part.dtype.kind for part in names if len(part)}) > 1:
        names = [part.astype(object) for part in names]
    union = as_labeling(np.concatenate([part for part in names if len(part)] or names))
    edges = np.cumsum([0, *map(len, names)])
    return union.names, [union.codes[start:stop] for start, stop in itertools.pairwise(edges)]


def concatenated(pieces: Iterable[Labeling]) -> Labeling:
    """Join labelings of successive runs of rows."""
    parts = list(pieces)
    if len(parts) == 1:
        return parts[0]
    names, places = united([part.names for part in parts])
    counts = np.zeros(len(names), np.int64)
    codes = []
    for part, place in zip(parts, places, strict=True):
        counts[place] += part.counts
        codes.append(recoded(part.codes, -1, np.append(-1, place), len(names)))
    return Labeling(np.concatenate(codes), names, counts)
