"""A mixed table made ready for Gower's distance."""

import math
from typing import NamedTuple

import numpy as np

from fastclust._execution.rows import Rows
from fastclust._inputs.matrix import as_rows
from fastclust._inputs.values import near_origin
from fastclust._types import Array


class RangeScaled(NamedTuple):
    """A column's gaps, times its factor, are shares of its range over the kept rows.

    Dividing the values themselves would round away the gaps within tight clusters.
    """

    rows: Rows
    factors: Array
    # Whether the kept rows miss no value.
    is_complete: bool


def range_scaled(rows: Rows, is_kept: Array) -> RangeScaled:
    values = near_origin(rows).as_float64().whole()
    values[~is_kept] = np.nan
    if np.isinf(values).any():
        row, column = np.argwhere(np.isinf(values))[0]
        raise ValueError(f"Input X contains infinity, first in row {row}, column {column}.")
    is_complete = np.count_nonzero(np.isnan(values)) == np.count_nonzero(~is_kept) * rows.shape[1]
    factors = np.ones(rows.shape[1])
    for index, column in enumerate(values.T):
        # Halves cannot overflow.
        half_range = np.fmax.reduce(column) / 2 - np.fmin.reduce(column) / 2
        if index not in rows.categories and half_range > 0:
            fraction, exponent = math.frexp(half_range)
            np.ldexp(column, -exponent - 1, out=column)
            factors[index] = 1 / fraction
    values[~is_kept] = 0
    return RangeScaled(as_rows(values).with_categories(rows.categories), factors, bool(is_complete))
