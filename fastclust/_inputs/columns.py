"""Several labelings in one container, by name."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from fastclust._execution import dask
from fastclust._inputs.parameters import library_of


def named_labelings(labelings: Any) -> dict[Any, Any]:
    """Split a dict, a dataframe, a 2-D array or a list of labelings. One labeling is 'labels'."""
    named = _split(labelings)
    if not named:
        raise ValueError("There are no labelings to score.")
    return named


def _split(labelings: Any) -> dict[Any, Any]:
    if isinstance(labelings, Mapping):
        return dict(labelings)
    if isinstance(labelings, list | tuple) and labelings and _is_sequence(labelings[0]):
        # Nested lists may be written either way round, but rows outnumber labelings.
        by_row = isinstance(labelings[0], list | tuple) and len(labelings) > len(labelings[0])
        return dict(enumerate(zip(*labelings, strict=True) if by_row else labelings))
    is_table = library_of(labelings) or dask.is_dask(labelings)
    if is_table and hasattr(labelings, "columns") and len(labelings.shape) == 2:
        names = list(
            labelings.column_names if library_of(labelings) == "pyarrow" else labelings.columns
        )
        if len(set(names)) < len(names):
            raise ValueError(f"Each labeling needs its own name, and these repeat: {names}")
        return {name: labelings[name] for name in names}
    if getattr(labelings, "ndim", 1) == 2:
        array = np.asarray(labelings) if isinstance(labelings, np.matrix) else labelings
        return {index: array[:, index] for index in range(array.shape[1])}
    return {"labels": labelings}


def _is_sequence(item: Any) -> bool:
    return (
        isinstance(item, list | tuple)
        or bool(getattr(item, "shape", ()))
        or bool(library_of(item) and hasattr(item, "__len__"))
    )
