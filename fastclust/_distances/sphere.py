"""Latitudes and longitudes as unit vectors, for the haversine metric."""

import functools
import math

import numpy as np

from fastclust._execution import costs
from fastclust._execution.rows import Rows, Work
from fastclust._inputs.values import TYPICAL_ROWS
from fastclust._types import Array


def unit_vectors(rows: Rows) -> Rows:
    """The globe is turned to put a usual row at the pole, so that near rows keep their digits."""
    _check_radians(rows)
    rows = rows.as_float64()
    pole = np.median(rows.head(TYPICAL_ROWS), axis=0)
    units = rows.transformed(functools.partial(_about_pole, pole))
    units.shape = (rows.shape[0], 3)
    return units


def _about_pole(pole: Array, block: Array) -> Array:
    north, east = (block - pole).T
    from_axis = np.cos(block[:, 0])
    inward = 2 * from_axis * np.sin(east / 2) ** 2
    x = from_axis * np.sin(east)
    y = np.sin(north) + inward * math.sin(pole[0])
    z = np.cos(north) - inward * math.cos(pole[0])
    return np.column_stack([x, y, z])


def _check_radians(rows: Rows) -> None:
    expected = "The haversine metric takes two columns, latitude then longitude, in radians"
    if rows.shape[1] != 2:
        raise ValueError(f"{expected}, and X has {rows.shape[1]}.")
    reaches = rows.reduce_blocks(_reaches, np.maximum, work=Work(costs.NUMPY_ROW(2)))
    for name, reach, limit in zip(("latitude", "longitude"), reaches, (0.5, 2), strict=True):
        if reach > limit * math.pi * (1 + 1e-6):
            raise ValueError(
                f"{expected}, and X has a {name} of {reach:g}. For degrees, pass np.radians(X)."
            )


def _reaches(block: Array) -> Array:
    return abs(block).max(axis=0)
