"""The rows that are searched: distinct, untied, in few columns, and without the strays."""

import dataclasses
import functools
from typing import Any

import numpy as np

from fastclust import _kernels as kernels
from fastclust._distances.neighbors import Neighbors, nearest_others
from fastclust._execution import blas, costs
from fastclust._execution.rows import Rows, Work
from fastclust._inputs.values import TYPICAL_ROWS, magnitude, scale_to
from fastclust._selection.search import ties
from fastclust._selection.search.coordinates import MOST_COMPONENTS, leading_axes
from fastclust._types import Array

MOST_NEIGHBORS = 128
# A smaller group is stray rows, not a cluster.
FEWEST_ROWS = 8
# With fewer distinct rows in steps, or of any kind, their counts are all the evidence there is.
_FEW_IN_STEPS, _FEW_DISTINCT = 20, 6
# Rows are held within this many typical distances, so that float32 can square them.
_FARTHEST = 1e6


@dataclasses.dataclass(frozen=True)
class Projection:
    """Takes any block of rows to the coordinates of the search."""

    scale: float
    origin: Array
    column_factors: Array | float = 1.0
    axes: Array | None = None
    # Whether rows go back to unit length once projected, as in latent semantic analysis.
    is_spherical: bool = False
    # The typical distance from the origin, after the steps above.
    radius: float = 1.0

    def centred(self, block: Any) -> Any:
        """Sparse rows stay where they are."""
        if not isinstance(block, np.ndarray):
            return block * self.scale
        centred = np.multiply(block, self.scale, dtype=np.float64)
        centred -= self.origin
        centred *= self.column_factors
        return centred

    def reduced(self, centred: Any) -> Array:
        if self.axes is not None:
            with blas.one_thread():
                centred = centred @ self.axes
        if self.is_spherical:
            centred /= np.linalg.norm(centred, axis=1, keepdims=True).clip(1e-300)
        return centred

    def finished(self, reduced: Array) -> Array:
        return (reduced / self.radius).clip(-_FARTHEST, _FARTHEST).astype(np.float32, order="C")

    def __call__(self, block: Any) -> Array:
        return self.finished(self.reduced(self.centred(block)))


@dataclasses.dataclass(frozen=True)
class Sample:
    points: Array
    neighbors: Neighbors
    # The row of X that each point is.
    numbers: Array
    projection: Projection
    # A row that lies farther than this from every point is a stray.
    stray_distance: float
    # The points' own columns, before any projection, or None if they are sparse.
    columns: Array | None
    n_distinct: int
    # Whether there were more rows to take.
    is_partial: bool
    n_spread: int
    # The columns in which one value is common, as among codes, ratings and amounts that may be 0.
    coded: list[int]

    @property
    def fewest_rows(self) -> int:
        """The least size of a cluster. Among very few rows it is less."""
        n_rows = len(self.points)
        return max(min(FEWEST_ROWS, max(3, n_rows // 8)), n_rows // 1000)


def sample_of(rows: Rows, blur: float, size: int, seed: int) -> Sample:
    """The same seed takes the same rows, wherever X lies and however often all of it repeats."""
    random = np.random.default_rng([seed, 2])
    scale = scale_to(magnitude(rows), 0)
    origin = np.zeros(rows.shape[1])
    if not rows.is_sparse:
        origin = np.median(rows.head(TYPICAL_ROWS).astype(np.float64) * scale, axis=0)
    projection = Projection(scale, origin)
    firsts, counts = _distinct_rows(rows, projection)
    if len(firsts) >= _FEW_IN_STEPS:
        counts //= np.gcd.reduce(counts)

    chosen = _some(len(firsts), size, random)
    numbers = firsts[chosen]
    values = projection.centred(rows.take(numbers))
    is_partial = len(numbers) < len(firsts)
    stepped: list[int] = []
    coded: list[int] = []
    if not rows.is_sparse:
        is_repeated = bool(counts.max() > 1)
        stepped = ties.stepped_columns(values, is_repeated)
        is_discrete = blur or (is_repeated and len(firsts) < _FEW_DISTINCT)
        if is_repeated and (is_discrete or ties.is_crowded(values, counts[chosen], stepped)):
            with_repeats = firsts.repeat(counts)
            numbers = with_repeats[_some(len(with_repeats), size, random)]
            is_partial = len(numbers) < len(with_repeats)
            distinct, places = np.unique(numbers, return_inverse=True)
            values = projection.centred(rows.take(distinct))[places]
        coded = ties.coded_columns(values)
        if is_discrete:
            # Even with no steps to hide, twins need a distance to take the log of.
            deviations = np.maximum(blur * scale, 1e-3 * values.std(axis=0))
            deviations[stepped] = 0
            values += deviations * random.standard_normal(values.shape)
        projection, values = _untied(projection, values, stepped, random)

    projection, points = _projected(projection, values, random)
    neighbors = _neighbors(points)
    is_stray, stray_distance = _strays(points, neighbors)
    if is_stray.any():
        points = points[~is_stray]
        neighbors = _neighbors(points)
    return Sample(
        points=points,
        neighbors=neighbors,
        numbers=numbers[~is_stray],
        projection=projection,
        stray_distance=stray_distance,
        columns=None if rows.is_sparse else values[~is_stray],
        n_distinct=len(firsts),
        is_partial=is_partial,
        n_spread=len(stepped),
        coded=coded,
    )


def _some(count: int, size: int, random: np.random.Generator) -> Array:
    return np.arange(count) if count <= size else np.sort(random.choice(count, size, replace=False))


def _distinct_rows(rows: Rows, projection: Projection) -> tuple[Array, Array]:
    """The first row with each value, and how many there are."""
    n_rows, n_columns = rows.shape
    direction = np.random.default_rng(0).standard_normal(n_columns)
    function = functools.partial(_fingerprints, projection, direction)
    stored = rows.sparse.nnz / n_rows if rows.is_sparse else n_columns
    work = Work(costs.NUMPY_ROW(1 + stored), scratch_per_row=16 * (1 + stored))
    fingerprints = np.concatenate(list(rows.map_blocks(function, work=work))) + 0.0
    codes, firsts = kernels.labels.factorize(fingerprints.view(np.uint64).reshape(-1, 1))
    return firsts, np.bincount(codes)


def _fingerprints(projection: Projection, direction: Array, block: Any) -> Array:
    """BLAS could round a row by where it lies in the block, and einsum does not."""
    centred = projection.centred(block)
    is_dense = isinstance(centred, np.ndarray)
    return np.einsum("ij,j->i", centred, direction) if is_dense else centred @ direction


def _untied(
    projection: Projection, values: Array, stepped: list[int], random: np.random.Generator
) -> tuple[Projection, Array]:
    """Also moves the origin to the median. A column keeps its variance, and so its weight."""
    factors = np.ones(values.shape[1])
    for j in stepped:
        deviation = values[:, j].std()
        values[:, j] = ties.spread(values[:, j], random)
        factors[j] = deviation / values[:, j].std() if deviation else 1.0
    medians = np.median(values[:: 1 + len(values) // 500], axis=0)
    values -= medians
    values *= factors
    origin = projection.origin + medians
    return dataclasses.replace(projection, origin=origin, column_factors=factors), values


def _projected(
    projection: Projection, values: Any, random: np.random.Generator
) -> tuple[Projection, Array]:
    n_columns = values.shape[1]
    if not isinstance(values, np.ndarray):
        lengths = np.sqrt(values.power(2).sum(axis=1))
        is_unit = (lengths == 0) | (lengths > (1 - 1e-6) * lengths.max())
        is_spherical = n_columns > MOST_COMPONENTS and is_unit.all()
        centre = np.zeros(n_columns) if is_spherical else values.mean(axis=0)
        axes = leading_axes(values, centre, random)
        projection = dataclasses.replace(projection, axes=axes, is_spherical=bool(is_spherical))
    elif n_columns > MOST_COMPONENTS:
        # Far rows are drawn in first, or each would claim a component.
        lengths = np.sqrt(np.einsum("ij,ij->i", values, values)).clip(1e-300)
        reins = (1 / np.maximum(lengths, 3 * np.median(lengths)))[:, None]
        reined = (values * reins).astype(np.float32)
        axes = leading_axes(reined, reined.mean(axis=0), random).astype(np.float64)
        projection = dataclasses.replace(projection, axes=axes)
    reduced = projection.reduced(values)
    radii = _radii(reduced)
    radius = float(np.median(radii[radii > 0])) if radii.any() else 1.0
    projection = dataclasses.replace(projection, radius=radius)
    return projection, projection.finished(reduced)


def _radii(points: Array) -> Array:
    return np.linalg.norm(points - np.median(points[:: 1 + len(points) // 500], axis=0), axis=1)


def _neighbors(points: Array) -> Neighbors:
    count = min(MOST_NEIGHBORS, max(FEWEST_ROWS, len(points) // 4), len(points) - 1)
    return nearest_others(points, count)


def _strays(points: Array, neighbors: Neighbors) -> tuple[Array, float]:
    """Rows that are far from the rest by the standards of the data, and of their own neighbours."""
    if len(points) < 2 * FEWEST_ROWS:
        return np.zeros(len(points), np.bool_), np.inf
    reaches = neighbors.distances[:, FEWEST_ROWS - 1]
    limit = max(5 * np.quantile(reaches, 0.75), 1.5 * np.median(_radii(points)))
    around = np.sort(reaches[neighbors.indices[:, :FEWEST_ROWS]], axis=1)[:, FEWEST_ROWS // 4]
    return (reaches > limit) & (reaches > 3 * around), float(limit)
