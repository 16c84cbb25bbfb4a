"""The names of the metrics, and their options."""

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any

from fastclust._inputs.parameters import check

_ALIASES = {
    "l2": "euclidean",
    "nan_euclidean": "euclidean",
    "l1": "manhattan",
    "cityblock": "manhattan",
    "matching": "hamming",
}
# A shift of all rows leaves these alone, and a scaling scales them.
NORMS = ("euclidean", "sqeuclidean", "manhattan", "chebyshev", "minkowski")
ANGLES = ("cosine", "correlation")
# These depend on which rows are scored.
FITTED = ("seuclidean", "mahalanobis", "gower")
# Under these, X is not a table of coordinates, so clusters have no means.
WITHOUT_MEANS = ("precomputed", "gower")
BOOLEAN = (
    "dice",
    "jaccard",
    "rogerstanimoto",
    "russellrao",
    "sokalmichener",
    "sokalsneath",
    "yule",
)
_COMPILED = {*NORMS, *ANGLES, *FITTED, "hamming", "jaccard", "braycurtis", "canberra", "haversine"}
OPTION_OF = {"minkowski": "p", "seuclidean": "V", "mahalanobis": "VI", "euclidean": "squared"}
METRICS = sorted({*_ALIASES, *BOOLEAN, *_COMPILED, "precomputed"})
# The root of a smaller exponent would leave the range of the tiles.
_LEAST_EXPONENT = 0.05


def check_metric(metric: Any) -> None:
    if not (callable(metric) or (isinstance(metric, str) and metric in METRICS)):
        check(False, "metric", metric, f"a callable or one of {', '.join(map(repr, METRICS))}")


def compiled_name(metric: Any, options: Mapping[str, Any]) -> str | None:
    """The plainest name of the metric, or None if only scikit-learn can compute it."""
    name = None if callable(metric) else _ALIASES.get(metric, metric)
    given = {option for option, value in options.items() if value is not None}
    if name not in _COMPILED or given - {OPTION_OF.get(name)}:
        return None
    if name == "minkowski":
        p = options.get("p", 2)
        check(isinstance(p, Real) and float(p) > 0, "p", p, "a positive number")
        if p < _LEAST_EXPONENT:
            return None
        return {1: "manhattan", 2: "euclidean", math.inf: "chebyshev"}.get(p, name)
    return "sqeuclidean" if options.get("squared") else name
