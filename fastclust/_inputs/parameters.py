"""Checks on options, and on the sizes of inputs."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np


class InvalidParameterError(ValueError, TypeError):
    """An argument of the wrong type or value. Like scikit-learn's, it is both errors at once."""


def check(valid: object, name: str, value: object, expected: str) -> None:
    if not valid:
        shown = repr(value)
        shown = shown if len(shown) <= 80 else f"a {type(value).__name__}"
        raise InvalidParameterError(
            f"The {name!r} parameter must be {expected}. Got {shown} instead."
        )


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if not (isinstance(value, str) and value in choices):
        check(False, name, value, f"one of {', '.join(map(repr, choices))}")


def check_count(name: str, value: Any, least: int = 1) -> None:
    check(isinstance(value, Integral) and int(value) >= least, name, value, f"an int >= {least}")


def check_non_negative(name: str, value: Any) -> None:
    valid = isinstance(value, Real) and 0 <= float(value) < math.inf
    check(valid, name, value, "a float in the range [0, inf)")


def check_positive_or_none(name: str, value: Any) -> None:
    valid = value is None or (isinstance(value, Real) and 0 < float(value) < math.inf)
    check(valid, name, value, "a positive number or None")


def refuse_unused(reason: str, **is_given: object) -> None:
    """An option that would change nothing is more likely a mistake than a wish."""
    for name, given in is_given.items():
        if given:
            raise InvalidParameterError(f"The {name!r} parameter would be ignored: {reason}.")


def check_jobs(n_jobs: Any) -> Any:
    valid = n_jobs is None or (isinstance(n_jobs, Integral) and n_jobs != 0)
    check(valid, "n_jobs", n_jobs, "a non-zero int or None")
    return n_jobs


def check_same_length(*lengths: int) -> None:
    if len(set(lengths)) > 1:
        shown = list(dict.fromkeys(lengths))
        raise ValueError(f"Found input variables with inconsistent numbers of samples: {shown}")


def check_random_state(random_state: Any) -> None:
    if isinstance(random_state, Integral):
        valid = 0 <= int(random_state) < 2**32
    else:
        valid = random_state is None or isinstance(
            random_state, np.random.RandomState | np.random.Generator
        )
    expected = "an int in the range [0, 2**32 - 1], a RandomState, a Generator or None"
    check(valid, "random_state", random_state, expected)


def random_source(random_state: Any) -> Any:
    """The source that scikit-learn would draw from: None means NumPy's global state."""
    check_random_state(random_state)
    if isinstance(random_state, Integral):
        return np.random.RandomState(int(random_state))
    return np.random if random_state is None else random_state


def draw_seed(random_state: Any) -> int:
    """One seed from which independent streams can be derived."""
    check_random_state(random_state)
    if isinstance(random_state, Integral):
        return int(random_state)
    return int.from_bytes(random_source(random_state).bytes(8))
