"""Rules that read a number of clusters off a gap curve. Each returns a position on it."""

from collections.abc import Callable

import numpy as np

from fastclust._types import Array

# A rise in the gap must exceed this many standard errors, plus _BOX_ERROR / d.
_STANDARD_ERRORS = 3.0
# A box never fits the data exactly. Its effect on log Wk, like any, shrinks as 1 / d.
_BOX_ERROR = 0.1


def gap_diff(gap: Array, errors: Array) -> Array:
    """gap(k) - gap(next k) + se(next k), for each k but the last."""
    return gap[:-1] - gap[1:] + errors[1:]


def _first(flags: Array) -> int:
    """The first position that is flagged, or else the last on the curve."""
    return int(np.append(flags, True).argmax())


def first_max(gap: Array, _: Array) -> int:
    return _first(gap[:-1] >= gap[1:])


def global_max(gap: Array, _: Array) -> int:
    return int(gap.argmax())


def _within_error(peak: int, gap: Array, errors: Array) -> int:
    return _first(gap[:peak] >= gap[peak] - errors[peak])


RULES: dict[str, Callable[[Array, Array], int]] = {
    "tibshirani": lambda gap, errors: _first(gap_diff(gap, errors) >= 0),
    "first_se": lambda gap, errors: _within_error(first_max(gap, errors), gap, errors),
    "global_se": lambda gap, errors: _within_error(global_max(gap, errors), gap, errors),
    "first_max": first_max,
    "global_max": global_max,
}


def has_clusters(gap: Array, reference_logs: Array, n_dimensions: int) -> bool:
    """Whether the gap ever rises clearly above its first value, which must be for k = 1."""
    falls = reference_logs - reference_logs[:, :1]
    errors = standard_errors(falls)
    return bool((gap - gap[0] > _STANDARD_ERRORS * errors + _BOX_ERROR / n_dimensions).any())


def standard_errors(reference_logs: Array) -> Array:
    return reference_logs.std(axis=0, ddof=1) * np.sqrt(1 + 1 / len(reference_logs))
