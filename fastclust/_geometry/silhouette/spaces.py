"""Resolve a metric into rows, transformed if need be, and a way to measure between them."""

import dataclasses
import enum
import functools
import math
from numbers import Real
from typing import Any

import numpy as np

from fastclust import _kernels as kernels
from fastclust._execution.rows import DenseBlocks, Rows, SparseRows
from fastclust._geometry import transforms
from fastclust._geometry.silhouette.summers import BlockSummer, Summer, TileSummer
from fastclust._geometry.sparse_moments import SparseTargets, conditioned
from fastclust._inputs.labeling import Labeling
from fastclust._inputs.matrix import magnitude, near_origin, scale_to
from fastclust._inputs.parameters import check
from fastclust._types import Array

_ALIASES = {
    "l2": "euclidean",
    "nan_euclidean": "euclidean",
    "l1": "manhattan",
    "cityblock": "manhattan",
    "matching": "hamming",
}
_BOOLEAN = {"dice", "rogerstanimoto", "russellrao", "sokalmichener", "sokalsneath", "yule"}
_OWN = {"euclidean", "sqeuclidean", "cosine", "correlation", "manhattan", "chebyshev", "hamming"}
_OWN |= {"jaccard", "minkowski", "seuclidean", "mahalanobis", "precomputed"}
_SPARSE = {"euclidean", "sqeuclidean", "cosine", "manhattan", "precomputed"}
_OPTION_OF = {"minkowski": "p", "seuclidean": "V", "mahalanobis": "VI", "euclidean": "squared"}
METRICS = sorted({*_ALIASES, *_BOOLEAN, *_OWN, "braycurtis", "canberra", "haversine"})
# These depend on which rows are scored.
FITTED = ("seuclidean", "mahalanobis")


class Kind(enum.Enum):
    """What shortcuts a space allows."""

    EUCLIDEAN = enum.auto()
    SQUARED = enum.auto()
    MANHATTAN = enum.auto()
    GENERAL = enum.auto()


@dataclasses.dataclass(frozen=True)
class Space:
    rows: Rows
    kind: Kind
    summer: Summer
    scale: float = 1.0
    # Set where the rows are unit vectors: which of them are zero instead.
    zero_rows: Array | None = None


def check_metric(metric: Any) -> None:
    valid = callable(metric) or (isinstance(metric, str) and metric in METRICS)
    check(valid, "metric", metric, f"a callable or one of {', '.join(map(repr, METRICS))}")


def space_of(rows: Rows, metric: Any, options: dict[str, Any], labeling: Labeling) -> Space:
    """Raises ValueError for NaN and infinity. Only FITTED metrics look at the labeling."""
    name = _own_name(metric, options)
    if isinstance(rows, SparseRows) and name in _SPARSE:
        return _sparse_space(rows, name, labeling)
    if name is None or isinstance(rows, SparseRows):
        return _borrowed_space(rows, metric, options)
    if name in ("euclidean", "sqeuclidean", "manhattan", "chebyshev", "minkowski"):
        return _norm_space(near_origin(rows), name, options.get("p", 1.0), labeling)

    magnitude(rows)
    if name in FITTED:
        given = options.get(_OPTION_OF[name])
        whitened = transforms.whitened(
            near_origin(rows), labeling, given, full=name != "seuclidean"
        )
        return _norm_space(whitened, "euclidean", 1.0, labeling)
    if name in ("cosine", "correlation"):
        units, zero_rows = transforms.unit_rows(rows, centre=name == "correlation")
        return Space(units, Kind.SQUARED, _tiles(units, 1.0, "sqeuclidean"), 1.0, zero_rows)
    rows = rows.transformed(_is_set) if name == "jaccard" else near_origin(rows).as_float64()
    return Space(rows, Kind.GENERAL, _tiles(rows, 1.0, name))


def _own_name(metric: Any, options: dict[str, Any]) -> str | None:
    """The plainest name of the metric, or None if only scikit-learn can compute it."""
    name = None if callable(metric) else _ALIASES.get(metric, metric)
    given = {option for option, value in options.items() if value is not None}
    if name not in _OWN or given - {_OPTION_OF.get(name)}:
        return None
    if name == "minkowski":
        p = options.get("p", 2)
        check(isinstance(p, Real) and float(p) > 0, "p", p, "a positive number")
        if p < 0.05:  # its root would leave the range of the tiles
            return None
        return {1: "manhattan", 2: "euclidean", math.inf: "chebyshev"}.get(p, name)
    return "sqeuclidean" if options.get("squared") else name


def _norm_space(rows: Rows, name: str, exponent: float, labeling: Labeling) -> Space:
    largest, weights = magnitude(rows), labeling.weights
    if rows.shape[1] == 1 and name != "sqeuclidean":
        name = "manhattan"
    is_wide = len(weights) and not 1e-20 < weights[weights > 0].min() <= weights.max() < 1e15
    is_small = rows.shape[0] < 64  # float32 would save no time
    if name != "euclidean" or is_wide or is_small or 0 < largest < 1e-20:
        rows = rows.as_float64()
    # As large as can safely be squared and summed, so that small gaps do not underflow.
    scale = scale_to(largest, 48 if rows.dtype == np.float32 else 400, rows.dtype)
    kinds = {"euclidean": Kind.EUCLIDEAN, "sqeuclidean": Kind.SQUARED, "manhattan": Kind.MANHATTAN}
    return Space(rows, kinds.get(name, Kind.GENERAL), _tiles(rows, scale, name, exponent), scale)


def _tiles(rows: Rows, scale: float, name: str, exponent: float = 1.0) -> TileSummer:
    strips, n_columns = kernels.strips, rows.shape[1]
    seconds = (4e-11 + 3e-12 * n_columns) * rows.dtype.itemsize
    if name == "euclidean":
        return TileSummer(scale, seconds)
    kind, effort = {
        "sqeuclidean": (strips.SQUARED, 1),
        "manhattan": (strips.MANHATTAN, 2),
        "chebyshev": (strips.CHEBYSHEV, 2),
        "hamming": (strips.HAMMING, 2),
        "jaccard": (strips.JACCARD, 4),
        "minkowski": (strips.MINKOWSKI, 20),
    }[name]
    return TileSummer(scale, seconds * effort, strips.Metric(kind, float(exponent)))


def _is_set(block: Array) -> Array:
    return block != 0


def _sparse_space(rows: SparseRows, name: str, labeling: Labeling) -> Space:
    n_rows, n_columns = rows.shape
    per_row = rows.array.nnz / n_rows
    seconds = 3e-9 + 2e-9 * per_row * min(1.0, 4 * per_row / n_columns)
    summer = BlockSummer(functools.partial(_sparse_distances, name), seconds)
    if name == "cosine":
        magnitude(rows)
        units, zero_rows = transforms.sparse_unit_rows(rows)
        return Space(units, Kind.SQUARED, summer, 1.0, zero_rows)
    if name != "sqeuclidean" and _tiles(rows, 1.0, name).pair_seconds < seconds:
        return _norm_space(DenseBlocks(rows.array), name, 1.0, labeling)
    kind = Kind.SQUARED if name == "sqeuclidean" else Kind.GENERAL
    return Space(conditioned(rows)[0], kind, summer)


def _sparse_distances(name: str, queries: Any, targets: Any) -> Array:
    arranged = SparseTargets(queries if targets is None else targets, squared=name != "manhattan")
    distances = arranged.distances(queries)
    return np.sqrt(distances, out=distances) if name == "euclidean" else distances


def _borrowed_space(rows: Rows, metric: Any, options: dict[str, Any]) -> Space:
    magnitude(rows)
    seconds = 1e-5 if callable(metric) else 1e-8 + 2e-9 * rows.shape[1]
    summer = BlockSummer(functools.partial(_borrowed_distances, metric, options), seconds)
    return Space(rows.as_float64(), Kind.GENERAL, summer)


def _borrowed_distances(metric: Any, options: dict[str, Any], *blocks: Any) -> Array:
    from sklearn.metrics import pairwise_distances

    if not callable(metric) and metric in _BOOLEAN | {"jaccard"}:
        blocks = tuple(None if block is None else block.astype(bool) for block in blocks)
    return pairwise_distances(*blocks, metric=metric, **options)
