"""X under any metric as Euclidean rows, and the principal components of those."""

import math
from typing import Any, NamedTuple

import numpy as np

from fastclust._distances.points import Points
from fastclust._distances.space import Kind, check_defined, space_of
from fastclust._execution import blas
from fastclust._execution.rows import Rows
from fastclust._execution.threads import spans
from fastclust._inputs.labeling import one_cluster
from fastclust._inputs.matrix import as_rows
from fastclust._inputs.values import near_origin
from fastclust._types import Array

MOST_COMPONENTS = 50
_LANDMARKS = 600
# Up to this many columns, the covariance matrix is the quickest way to the components.
_MOST_FOR_COVARIANCE = 512
_POWER_STEPS = 5
_SPARE_COMPONENTS = 20


class Coordinates(NamedTuple):
    """Rows, dense or sparse, whose Euclidean distances follow a metric's."""

    rows: Rows
    # The deviation of the noise that would hide their steps, if the metric has few values.
    blur: float = 0.0


def coordinates_of(rows: Rows, metric: Any) -> Coordinates:
    if metric == "euclidean":
        return Coordinates(near_origin(rows))
    n_rows = rows.shape[0]
    everything = one_cluster(n_rows)
    space = space_of(rows, metric, {}, everything)
    check_defined(space, metric, everything)
    is_line = space.rows.shape[1] == 1 and metric != "gower"
    if is_line or space.kind in (Kind.EUCLIDEAN, Kind.SQUARED):
        return Coordinates(space.rows)
    return _principal_coordinates(Points(rows, metric, everything), n_rows)


def _principal_coordinates(points: Points, n_rows: int) -> Coordinates:
    """Classical scaling of some landmarks, and Gower's formula for every row."""
    landmarks = np.sort(np.random.default_rng(0).permutation(n_rows)[:_LANDMARKS])
    among = points.matrix(landmarks, landmarks)
    unit = among.max() or 1.0
    squares = (among / unit) ** 2
    mean_squares = squares.mean(axis=0)
    products = (mean_squares + mean_squares[:, None] - squares - mean_squares.mean()) / 2
    with blas.one_thread():
        variances, vectors = np.linalg.eigh(products)
    # Directions no larger than the negative ones show only that the metric is not Euclidean.
    is_real = variances > max(-variances[0], 1e-6 * variances[-1])
    kept = np.flatnonzero(is_real)[::-1][:MOST_COMPONENTS]
    if not len(kept):
        return Coordinates(as_rows(np.zeros((n_rows, 1))))
    factor = vectors[:, kept] / np.sqrt(variances[kept]) / 2

    def place(span: slice) -> Array:
        distances = points.matrix(np.arange(span.start, span.stop), landmarks) / unit
        # Unlike BLAS, this gives equal rows equal coordinates, so that they count as repeats.
        return np.einsum("ij,jk->ik", mean_squares - distances**2, factor) * unit

    placed = np.concatenate(list(points.map(place, spans(n_rows, _LANDMARKS))))
    return Coordinates(as_rows(placed), _blur(among, placed[landmarks]))


def _blur(distances: Array, placed: Array) -> float:
    """Half a step, where near rows tie in distance. In many columns, neighbours are more."""
    distances = np.where(distances > 0, distances, np.inf)
    nearest = distances.argmin(axis=1)
    if len(np.unique(distances.min(axis=1))) > len(distances) / 4:
        return 0.0
    step = float(np.median(np.linalg.norm(placed - placed[nearest], axis=1)))
    return step * min(0.5, 2 / math.sqrt(placed.shape[1]))


def leading_axes(values: Any, centre: Array, random: np.random.Generator) -> Array:
    """The widest axes of dense or sparse rows about a centre, as columns."""
    n_columns = values.shape[1]
    with blas.one_thread():
        if isinstance(values, np.ndarray) and n_columns <= _MOST_FOR_COVARIANCE:
            centred = values - centre
            vectors = np.linalg.eigh(centred.T @ centred)[1]
            return np.ascontiguousarray(vectors[:, : -MOST_COMPONENTS - 1 : -1])

        def times_covariance(axes: Array) -> Array:
            scores = values @ axes - centre @ axes
            return values.T @ scores - np.outer(centre, scores.sum(axis=0))

        axes = random.standard_normal((n_columns, MOST_COMPONENTS + _SPARE_COMPONENTS))
        for _ in range(_POWER_STEPS):
            axes = np.linalg.qr(times_covariance(axes.astype(values.dtype)))[0]
        vectors = np.linalg.eigh(axes.T @ times_covariance(axes))[1]
        return axes @ vectors[:, : -MOST_COMPONENTS - 1 : -1]
