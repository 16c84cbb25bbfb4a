"""The elbow of a Wk curve."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fastclust._inputs.parameters import check_same_length
from fastclust._types import Array

# The curve must fall at least this many times faster into an elbow than out of it.
_SHARPNESS = 2.0
# Slopes under this share of the mean slope so far are noise: their ratios mean nothing.
_FLAT = 0.1
# k-means misses its best Wk by up to about this share, by a different amount for each k.
_JITTER = 0.01


def find_elbow(k_values: ArrayLike, wk: ArrayLike) -> int | None:
    """The k at which Wk stops falling fast.

    Without clusters Wk falls as a power of k, a straight line on log-log axes. The elbow is where
    that slope shrinks by the largest factor, at least 2, against the next two steps. Points above
    the curve's convex hull are taken for poor fits, and steps under 1% for chance. A longer range
    can show a sharper elbow further on.

    Parameters
    ----------
    k_values : array-like of int
        Distinct numbers of clusters, in any order.
    wk : array-like of float
        The within-cluster sum of squares for each, which scikit-learn calls inertia.

    Returns
    -------
    int or None
        None if Wk never slows so sharply.

    Examples
    --------
    >>> find_elbow([1, 2, 3, 4, 5], [1000, 520, 130, 112, 97])
    3
    """
    ks, values = _checked(k_values, wk)
    values = np.minimum.accumulate(values)
    if not values.all():
        return int(ks[values.argmin()]) if values[0] else None
    if len(ks) < 3:
        return None
    falls = np.log(values[0]) - np.log(_convex_hull(ks, values))
    widths = np.log(ks / ks[0])
    slopes = np.diff(falls) / np.diff(widths)
    after = np.maximum(slopes[1:], np.append(slopes[2:], 0))
    floors = np.maximum(_FLAT * falls[1:-1] / widths[1:-1], _JITTER / np.diff(widths)[1:])
    sharpness = slopes[:-1] / np.maximum(after, floors)
    return int(ks[1 + sharpness.argmax()]) if sharpness.max() >= _SHARPNESS else None


def _convex_hull(ks: Array, values: Array) -> Array:
    """The highest convex curve that lies nowhere above the values."""

    def slope(a: int, b: int) -> float:
        return float((values[b] - values[a]) / (ks[b] - ks[a]))

    corners: list[int] = []
    for index in range(len(ks)):
        while len(corners) > 1 and slope(corners[-2], corners[-1]) > slope(corners[-1], index):
            corners.pop()
        corners.append(index)
    return np.interp(ks, ks[corners], values[corners])


def _checked(k_values: Any, wk: Any) -> tuple[Array, Array]:
    ks, values = np.asarray(k_values, np.float64), np.asarray(wk, np.float64)
    if ks.ndim != 1 or values.ndim != 1:
        raise ValueError(f"k_values and wk must be 1D: shapes are {ks.shape} and {values.shape}")
    check_same_length(len(ks), len(values))
    is_whole = np.isfinite(ks).all() and (ks >= 1).all() and not (ks % 1).any()
    if not is_whole or len(np.unique(ks)) < len(ks):
        raise ValueError("k_values must be distinct whole numbers of at least 1.")
    if not (np.isfinite(values) & (values >= 0)).all():
        raise ValueError("wk contains NaN, infinity or a negative value.")
    order = np.argsort(ks)
    return ks[order], values[order]
