"""Rows made ready for a metric, with the measure that goes with them."""

import dataclasses
import enum
import functools
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from fastclust import _kernels as kernels
from fastclust._distances import gower, metrics, precomputed, sparse, sphere, transforms
from fastclust._distances.measures import FunctionMeasure, Measure, TileMeasure
from fastclust._execution import costs
from fastclust._execution.rows import Rows, Work
from fastclust._inputs import parameters
from fastclust._inputs.labeling import Labeling
from fastclust._inputs.matrix import densified
from fastclust._inputs.values import least_magnitude, magnitude, near_origin, safe_scale, scale_to
from fastclust._types import Array

# Unit rows whose squared distance is below this are parallel but for rounding.
PARALLEL = 2.0**-96
# With fewer rows, float32 would save no time.
_FEW_ROWS = 64
# Why two rows may have no distance.
_UNDEFINED = {
    "braycurtis": "they are opposite, so that their sum is zero",
    "gower": "no column has a value in both",
}


class Kind(enum.Enum):
    """What the distance between the rows of a space is, and so which shortcuts it allows."""

    EUCLIDEAN = enum.auto()
    SQUARED = enum.auto()
    MANHATTAN = enum.auto()
    # Manhattan over some columns, and a count of the mismatches in the others.
    MIXED = enum.auto()
    PRECOMPUTED = enum.auto()
    GENERAL = enum.auto()


@dataclasses.dataclass(frozen=True)
class Space:
    rows: Rows
    kind: Kind
    measure: Measure
    # Kernels multiply the rows by this.
    scale: float = 1.0
    # Set where the rows are unit vectors: which of them are zero instead.
    zero_rows: Array | None = None
    # What the measure gives where the metric gives 1, under its default options.
    unit: float = 1.0
    # In a mixed table: what each column's gaps are multiplied by.
    column_factors: Array | None = None

    @functools.cached_property
    def for_jobs(self) -> Space:
        """The same space, made ready to be read many times and in any order."""
        rows = self.rows.for_jobs()
        return self if rows is self.rows else dataclasses.replace(self, rows=rows)

    @property
    def has_zero_rows(self) -> bool:
        return self.zero_rows is not None and bool(self.zero_rows.any())


def space_of(rows: Rows, metric: Any, options: Mapping[str, Any], labeling: Labeling) -> Space:
    """Raises ValueError for NaN and infinity. Only fitted metrics look at the labeling."""
    if metric == "precomputed":
        return Space(rows, Kind.PRECOMPUTED, precomputed.MEASURE)
    if metric in ("gower", "haversine"):
        parameters.refuse_unused(f"{metric} has no options", **dict.fromkeys(options, True))
        return _gower_space(rows, labeling) if metric == "gower" else _haversine_space(rows)
    name = metrics.compiled_name(metric, options)
    if rows.is_sparse and name in ("euclidean", "sqeuclidean", "cosine", "manhattan"):
        return _sparse_space(rows, name, labeling)
    if name is None or rows.is_sparse:
        return _scikit_learn_space(rows, metric, options)
    if name in metrics.NORMS:
        return _norm_space(near_origin(rows), name, labeling, options.get("p", 1.0))

    largest = magnitude(rows)
    if name in ("braycurtis", "canberra"):
        return _ratio_space(rows.as_float64(), name, largest)
    if name in metrics.FITTED:
        given = options.get(metrics.OPTION_OF[name])
        whitened = transforms.whitened(rows, labeling, given, full=name == "mahalanobis")
        space = _norm_space(whitened, "euclidean", labeling)
        # SciPy's variances divide by one row less.
        unbiased = math.sqrt(labeling.n_kept / max(labeling.n_kept - 1, 1))
        return dataclasses.replace(space, unit=space.unit * unbiased)
    if name in metrics.ANGLES:
        units, zero_rows = transforms.unit_rows(rows, centre=name == "correlation")
        return Space(units, Kind.SQUARED, tiles(units, 1.0, "sqeuclidean"), 1.0, zero_rows, 2.0)
    rows = rows.transformed(_is_set) if name == "jaccard" else near_origin(rows).as_float64()
    unit = rows.shape[1] if name == "hamming" else 1.0
    return Space(rows, Kind.GENERAL, tiles(rows, 1.0, name), unit=unit)


def check_defined(space: Space, metric: Any, labeling: Labeling) -> None:
    """Raise ValueError if a row that the labeling keeps has no distance to the others."""
    if metric == "correlation" and space.zero_rows is not None:
        for row in np.flatnonzero(space.zero_rows & (labeling.codes >= 0))[:1]:
            raise ValueError(f"X is constant in row {row}, so its correlation has no value.")


def tiles(rows: Rows, scale: float, name: str, *options: Any) -> TileMeasure:
    seconds = costs.TILE_PAIR(rows.shape[1]) * rows.dtype.itemsize * costs.TILE_EFFORT.get(name, 1)
    if name == "euclidean":
        return TileMeasure(scale, seconds)
    formula = kernels.formulas.FORMULAS[name](*options)
    return TileMeasure(scale, seconds, formula, _UNDEFINED.get(name, ""))


def _ratio_space(rows: Rows, name: str, largest: float) -> Space:
    least_exponent, greatest_exponent = kernels.formulas.CANBERRA_RANGE
    scale = scale_to(largest, greatest_exponent)
    if name == "canberra" and least_magnitude(rows) * scale < 2.0**least_exponent:
        return _scikit_learn_space(rows, name, {})
    scan = Work(costs.SCAN_ROW(rows.shape[1]))
    if name == "braycurtis" and rows.reduce_blocks(np.min, min, work=scan) >= 0:
        name = "braycurtis of counts"
    return Space(rows, Kind.GENERAL, tiles(rows, scale, name))


def _gower_space(rows: Rows, labeling: Labeling) -> Space:
    scaled, factors, is_complete = gower.range_scaled(densified(rows), labeling.codes >= 0)
    kind = Kind.MIXED if is_complete else Kind.GENERAL
    return Space(scaled, kind, tiles(scaled, 1.0, "gower", factors), column_factors=factors)


def _haversine_space(rows: Rows) -> Space:
    magnitude(rows)
    units = sphere.unit_vectors(densified(rows))
    return Space(units, Kind.GENERAL, tiles(units, 1.0, "haversine"), unit=0.5)


def _norm_space(rows: Rows, name: str, labeling: Labeling, exponent: float = 1.0) -> Space:
    largest = magnitude(rows)
    if rows.shape[1] == 1 and name != "sqeuclidean":
        name = "manhattan"
    if name != "euclidean" or not _suits_float32(rows, largest, labeling):
        rows = rows.as_float64()
    scale = safe_scale(largest, rows.dtype)
    kinds = {"euclidean": Kind.EUCLIDEAN, "sqeuclidean": Kind.SQUARED, "manhattan": Kind.MANHATTAN}
    options = [float(exponent)] if name == "minkowski" else []
    measure = tiles(rows, scale, name, *options)
    unit = scale * scale if name == "sqeuclidean" else scale
    return Space(rows, kinds.get(name, Kind.GENERAL), measure, scale, unit=unit)


def _suits_float32(rows: Rows, largest: float, labeling: Labeling) -> bool:
    if rows.shape[0] < _FEW_ROWS or 0 < largest < 1e-20:
        return False
    weights = labeling.weights.values
    return not labeling.weights or 1e-20 < weights[weights > 0].min() <= weights.max() < 1e15


def _is_set(block: Array) -> Array:
    return block != 0


def _sparse_space(rows: Rows, name: str, labeling: Labeling) -> Space:
    n_rows, n_columns = rows.shape
    per_row = rows.sparse.nnz / n_rows
    # Common columns are shared about four times as often as chance would have it.
    seconds = costs.SPARSE_PAIR(per_row * min(1.0, 4 * per_row / n_columns))
    measure = FunctionMeasure(functools.partial(sparse.distances, name), seconds)
    if name == "cosine":
        magnitude(rows)
        units, zero_rows = transforms.sparse_unit_rows(rows)
        return Space(units, Kind.SQUARED, measure, 1.0, zero_rows, 2.0)
    if name != "sqeuclidean" and tiles(rows, 1.0, name).pair_seconds < seconds:
        return _norm_space(densified(rows), name, labeling)
    kind = Kind.SQUARED if name == "sqeuclidean" else Kind.GENERAL
    rows, scale = sparse.conditioned(rows)
    return Space(rows, kind, measure, unit=scale * scale if kind is Kind.SQUARED else scale)


def _scikit_learn_space(rows: Rows, metric: Any, options: Mapping[str, Any]) -> Space:
    magnitude(rows)
    seconds = costs.CALLABLE_PAIR if callable(metric) else costs.SCIKIT_LEARN_PAIR(rows.shape[1])
    distances = functools.partial(_scikit_learn_distances, metric, options)
    return Space(rows.as_float64(), Kind.GENERAL, FunctionMeasure(distances, seconds))


def _scikit_learn_distances(metric: Any, options: Mapping[str, Any], *blocks: Any) -> Array:
    from sklearn.metrics import pairwise_distances

    if metric in metrics.BOOLEAN:
        blocks = tuple(None if block is None else block.astype(bool) for block in blocks)
    return pairwise_distances(*blocks, metric=metric, **options)
