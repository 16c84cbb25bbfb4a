"""Every row's exact nearest others, under any metric."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from fastclust import _kernels as kernels
from fastclust._distances.measures import TileMeasure
from fastclust._distances.neighbors import Neighbors, nearest_others, suits_tree
from fastclust._distances.points import Points
from fastclust._distances.space import Kind, Space, check_defined, space_of
from fastclust._execution import costs
from fastclust._execution.rows import Rows
from fastclust._execution.threads import ordered_map, spans, task_seconds, tracked
from fastclust._inputs.labeling import Labeling, one_cluster
from fastclust._inputs.values import safe_scale, underflows

# Distances that a task holds, where no kernel can search as it measures.
_HELD_DISTANCES = 2**20


def nearest_rows(rows: Rows, metric: Any, count: int) -> Neighbors:
    everything = one_cluster(rows.shape[0])
    space = space_of(rows, metric, {}, everything)
    check_defined(space, metric, everything)
    measure = space.measure
    if not isinstance(measure, TileMeasure) or measure.undefined or space.has_zero_rows:
        return _from_matrices(Points(rows, metric, everything), everything, count)
    is_line = space.kind is Kind.MANHATTAN and space.rows.shape[1] == 1
    if not (is_line or space.kind in (Kind.EUCLIDEAN, Kind.SQUARED)):
        found = _on_tiles(space.rows.whole(), measure.scale, measure.formula, count)
        return found._replace(distances=found.distances / space.unit)

    values, scale = space.rows.whole(), space.scale
    if space.zero_rows is not None and rows.dtype == np.float32:  # unit rows need no more digits
        values, scale = values.astype(np.float32), safe_scale(1.0, np.float32)
    if suits_tree(*values.shape):
        distances, indices = nearest_others(values.astype(np.float64) * scale, count)
    else:
        squares, indices = _on_tiles(values, scale, kernels.formulas.Squared(), count)
        distances = np.sqrt(squares, dtype=np.float64)
    if space.zero_rows is None and underflows(space.rows, scale, float(distances.min())):
        return nearest_rows(rows.as_float64(), metric, count)
    return Neighbors(_in_own_units(space, distances / scale), indices)


def _in_own_units(space: Space, lengths: Any) -> Any:
    if space.kind is Kind.SQUARED:
        return lengths**2 / (space.unit / space.scale / space.scale)
    return lengths / (space.unit / space.scale)


def _on_tiles(values: Any, scale: float, formula: Any, count: int) -> Neighbors:
    n_rows, n_columns = values.shape
    rows = kernels.strips.scaled_rows(values, np.arange(n_rows), scale)
    heaps = kernels.graphs.Heaps(
        np.full((n_rows, count), np.inf, values.dtype), np.zeros((n_rows, count), np.int32)
    )
    pair_seconds = costs.TILE_PAIR(n_columns) * values.itemsize
    side = math.sqrt(task_seconds(n_rows**2 / 8 * pair_seconds) / pair_seconds)
    blocks = spans(n_rows, max(side, 4 * costs.TILE_ROWS))

    def meet(pair: tuple[int, int]) -> None:
        kernels.graphs.meet(rows, blocks[min(pair)], blocks[max(pair)], formula, heaps)

    for pairs in tracked(_rounds(len(blocks)), len(blocks), "Neighbours"):
        list(ordered_map(meet, pairs, len(pairs)))
    list(ordered_map(lambda b: kernels.graphs.sort(*(a[b] for a in heaps)), blocks, len(blocks)))
    return Neighbors(*heaps)


def _rounds(n_blocks: int) -> Iterator[list[tuple[int, int]]]:
    """Every pair of blocks once. A round has no block twice, so its pairs run side by side."""
    for total in range(n_blocks):
        pairs = ((low, (total - low) % n_blocks) for low in range(n_blocks))
        yield sorted((pair for pair in pairs if pair[0] <= pair[1]), key=lambda p: p[0] == p[1])


def _from_matrices(points: Points, everything: Labeling, count: int) -> Neighbors:
    numbers = everything.order
    side = max(math.isqrt(_HELD_DISTANCES), count + 1)

    def search(span: slice) -> Neighbors:
        n_queries = span.stop - span.start
        found = Neighbors(np.full((n_queries, count), np.inf), np.zeros((n_queries, count), int))
        for run in spans(len(numbers), side):
            found = _with_nearer(found, _block(points, numbers[span], numbers[run]))
        return found

    found = points.map(search, spans(len(numbers), side // 4))
    distances, indices = map(np.concatenate, zip(*found, strict=True))
    order = np.argsort(distances, axis=1, kind="stable")
    distances, indices = (np.take_along_axis(each, order, 1) for each in (distances, indices))
    return Neighbors(distances / points.unit, indices.astype(np.int32))


def _block(points: Points, queries: Any, targets: Any) -> Neighbors:
    distances = points.matrix(queries, targets)
    distances[queries[:, None] == targets] = np.inf
    return Neighbors(distances, np.broadcast_to(targets, distances.shape))


def _with_nearer(found: Neighbors, block: Neighbors) -> Neighbors:
    count = found.distances.shape[1]
    both = Neighbors(*map(np.hstack, zip(found, block, strict=True)))
    kept = np.argpartition(both.distances, count, axis=1)[:, :count]
    return Neighbors(*(np.take_along_axis(each, kept, 1) for each in both))
