"""The elbow of a Wk curve."""

from typing import Any

import numpy as np

from fastclust._inputs.parameters import check_same_length

# The curve must fall at least this many times faster into an elbow than out of it.
_SHARPNESS = 2.0
# Slopes under this share of the mean slope so far are noise: their ratios mean nothing.
_FLAT = 0.1


def find_elbow(k_values: Any, wk: Any) -> int | None:
    """The k at which Wk stops falling fast, or None if it never does so sharply.

    Without clusters Wk falls as a power of k, a straight line on log-log axes. The elbow is where
    that slope shrinks by the largest factor, at least 2, against the next two steps. Each k is
    judged without the rest of the range, so searching further does not move it.

    >>> find_elbow([1, 2, 3, 4, 5], [1000, 520, 130, 112, 97])
    3
    """
    ks, values = _checked(k_values, wk)
    values = np.minimum.accumulate(values)  # a rise is only a poor fit
    if not values.all():
        return int(ks[values.argmin()]) if values[0] else None
    if len(ks) < 3:
        return None
    falls, widths = np.log(values[0]) - np.log(values), np.log(ks / ks[0])
    slopes = np.diff(falls) / np.diff(widths)
    after = np.maximum(slopes[1:], np.append(slopes[2:], 0))
    floors = _FLAT * falls[1:-1] / widths[1:-1] + 1e-12
    sharpness = slopes[:-1] / np.maximum(after, floors)
    return int(ks[1 + sharpness.argmax()]) if sharpness.max() >= _SHARPNESS else None


def _checked(k_values: Any, wk: Any) -> tuple[Any, Any]:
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
