"""Several labelings in one container, by name."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from fastclust._execution import dask
from fastclust._inputs.containers import as_frame, library_of, to_numpy
from fastclust._inputs.encoding import as_labeling
from fastclust._inputs.labeling import Labeling
from fastclust._inputs.pairing import paired

_FIRST_ROWS = 100
# A table with more columns than this, and than it has rows, is surely the wrong way round.
_MOST_COLUMNS = 1000


def named_labelings(labelings: Any) -> dict[Any, Any]:
    """Split a container of labelings. One labeling alone is named 'labels'.

    Each item of a dict, list or tuple is a labeling, as is each column of a table or 2-D array.
    """
    if isinstance(labelings, Mapping):
        named = dict(labelings)
    else:
        named = _split(labelings)
        if len(named) > 1:
            _refuse_memberships(paired(list(named.values())))
    if not named:
        raise ValueError("There are no labelings to score.")
    return named


def _split(labelings: Any) -> dict[Any, Any]:
    if isinstance(labelings, list | tuple) and labelings and _is_sequence(labelings[0]):
        _check_count(
            len(labelings), len(labelings[0]) if isinstance(labelings[0], Sequence) else np.inf
        )
        return dict(enumerate(labelings))
    if library_of(labelings) == "scipy":
        raise ValueError("A sparse matrix cannot hold labelings. Pass one label for each row.")
    if library_of(labelings) == "xarray":
        labelings = labelings.data
    if hasattr(labelings, "columns") and len(labelings.shape) == 2:
        return _frame_columns(labelings)
    if getattr(labelings, "ndim", 1) != 2:
        return {"labels": labelings}
    is_sliceable = dask.is_dask(labelings) or np.ma.isMaskedArray(labelings)
    array = labelings if is_sliceable else to_numpy(labelings)
    _check_count(array.shape[1], array.shape[0])
    return {index: array[:, index] for index in range(array.shape[1])}


def _frame_columns(frame: Any) -> dict[Any, Any]:
    names = list(getattr(frame, "column_names", frame.columns))
    if len(set(names)) < len(names):
        raise ValueError(f"Each labeling needs its own name, and these repeat: {names}")
    if dask.is_dask(frame):
        return {name: frame[name] for name in names}
    _check_count(len(names), len(frame))
    return {name: as_frame(frame).get_column(name).to_native() for name in names}


def _is_sequence(item: Any) -> bool:
    if isinstance(item, list | tuple | range) or dask.is_dask(item):
        return True
    return bool(getattr(item, "shape", ()) or (library_of(item) and hasattr(item, "__len__")))


def _check_count(n_labelings: int, n_rows: float) -> None:
    if n_labelings > _MOST_COLUMNS and n_labelings > n_rows:
        raise ValueError(
            f"That would be {n_labelings:,} labelings of {n_rows:,} rows. A list has an item for "
            "each labeling, and an array or dataframe a column: transpose it. If so many are "
            "meant, pass them in a dict."
        )


def _refuse_memberships(columns: Sequence[Any]) -> None:
    """The output of `predict_proba`, or one-hot labels, would pass for many labelings."""
    heads = [as_labeling(_head(column), "labelings") for column in columns]
    if any(head.names.dtype.kind == "f" and (head.names % 1).any() for head in heads):
        found = "fractions, as probabilities or distances do"
    elif _is_one_hot(heads) and _is_one_hot([as_labeling(column) for column in columns]):
        found = "a single 1 in each row, as one-hot labels do"
    else:
        return
    raise ValueError(
        f"The labelings hold {found}. Pass one label for each row, such as the argmax along "
        "axis 1. If each really is a labeling, pass them in a dict."
    )


def _head(column: Any) -> Any:
    if dask.is_dask(column):
        first = dask.task(dask.cut, dask.chunks_of(column)[:1], 0, _FIRST_ROWS)
        return next(dask.computed([first]))
    return dask.cut(column, 0, _FIRST_ROWS) if _is_sequence(column) else column


def _is_one_hot(labelings: list[Labeling]) -> bool:
    """A nested list may hold the table either way round."""
    if len(set(map(len, labelings))) > 1:
        return False
    if not all(set(labeling.names[:3].tolist()) <= {0, 1} for labeling in labelings):
        return False
    ones = np.stack([labeling.names.astype(np.bool_)[labeling.codes] for labeling in labelings])
    return bool((ones.sum(axis=int(len(ones) > ones.shape[1])) == 1).all())
