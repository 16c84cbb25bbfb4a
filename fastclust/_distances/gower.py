"""A mixed table made ready for Gower's distance."""

import numpy as np

from fastclust._execution.rows import Rows
from fastclust._inputs.matrix import as_rows
from fastclust._inputs.values import near_origin
from fastclust._types import Array


def range_scaled(rows: Rows, is_kept: Array) -> tuple[Rows, bool]:
    """Rows whose numbers run from 0 to 1 over the kept rows, and whether those miss no value."""
    values = near_origin(rows).as_float64().whole()
    values[~is_kept] = np.nan
    for row, column in np.argwhere(np.isinf(values))[:1]:
        raise ValueError(f"Input X contains infinity, first in row {row}, column {column}.")
    is_complete = True
    for index, column in enumerate(values.T):
        low, high = np.fmin.reduce(column), np.fmax.reduce(column)
        is_complete &= np.count_nonzero(np.isnan(column)) == np.count_nonzero(~is_kept)
        if index not in rows.categories:
            # Halves cannot overflow.
            column[:] = (column / 2 - low / 2) / (high / 2 - low / 2 or 1.0)
    values[~is_kept] = 0
    return as_rows(values).with_categories(rows.categories), bool(is_complete)
