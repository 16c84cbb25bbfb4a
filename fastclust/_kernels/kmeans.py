"""Lloyd's k-means with greedy k-means++ seeds, over rows that lie in vector lanes."""

from typing import Any, NamedTuple

import numpy as np

from fastclust._kernels import tile
from fastclust._kernels.compiling import helper, kernel
from fastclust._kernels.strips import aligned_empty
from fastclust._kernels.tile import ROW_BYTES
from fastclust._types import Array, Buffer

_MOST_STEPS = 300


class Points(NamedTuple):
    """Blocks of 2 x width rows: column j of block b is panels[2 * (b * n_columns + j):][:2]."""

    panels: Array
    n_rows: int
    n_columns: int

    @property
    def dtype(self) -> Any:
        return self.panels.dtype


class _State(NamedTuple):
    """The first two have a lane for each row."""

    labels: Array
    closest: Array
    potentials: Array
    lanes: Array
    centres: Array
    sums: Array
    counts: Array


def packed(X: Array, dtype: Any) -> Points:
    """The last block is padded with zeros."""
    n_rows, n_columns = X.shape
    width = ROW_BYTES // np.dtype(dtype).itemsize
    n_whole, rest = divmod(n_rows, 2 * width)
    panels = aligned_empty((2 * (n_whole + bool(rest)) * n_columns, width), dtype)
    by_row = panels.reshape(-1, n_columns, 2 * width).transpose(0, 2, 1)
    by_row[-1] = 0
    by_row[:n_whole] = X[: n_rows - rest].reshape(n_whole, 2 * width, n_columns)
    by_row[-1, :rest] = X[n_rows - rest :]
    return Points(panels, n_rows, n_columns)


class Solution(NamedTuple):
    labels: Array
    centres: Array
    wk: float


def fit(
    points: Points,
    draws: Array,
    tolerance: float,
    stop: Array,
    start: Array | None = None,
    most_steps: int = _MOST_STEPS,
) -> Solution:
    """The best of several starts. `draws` is uniform, by start, centre and trial.

    `start` gives the centres of one start more. A start ends once its centres' summed squared
    movement is at most `tolerance`.
    """
    n_clusters = draws.shape[1]
    depth, width = points.panels.shape
    n_halves = depth // points.n_columns
    by_row = aligned_empty((3 * n_halves + 2, width), points.dtype)
    state = _State(
        labels=by_row[:n_halves],
        closest=by_row[n_halves : 2 * n_halves],
        potentials=np.empty(n_halves // 2),
        lanes=by_row[-2:],
        centres=np.empty((n_clusters, points.n_columns), points.dtype),
        sums=np.empty((n_clusters, points.n_columns)),
        counts=np.empty(n_clusters),
    )
    if start is not None:
        state.centres[:] = start
    labels = by_row[2 * n_halves : -2]
    centres = np.empty_like(state.centres)
    wk = _fit(points, draws, start is not None, tolerance, most_steps, stop, state, labels, centres)
    return Solution(labels.ravel()[: points.n_rows].astype(np.int32), centres, wk)


@helper
def _squares(points: Points, block: int, centre: Array) -> Any:
    top = 2 * block * points.n_columns
    total = tile.filled(tile.load_two_rows(points.panels, top, 0), 0.0)
    for j in range(points.n_columns):
        gap = tile.load_two_rows(points.panels, top + 2 * j, 0) - tile.filled(total, centre[j])
        total = tile.multiply_add(gap, gap, total)
    return total


@helper
def _value(points: Points, row: int, column: int) -> float:
    width = np.uint64(ROW_BYTES // points.panels.itemsize)
    half, lane = np.uint64(row) // width, np.uint64(row) % width
    top = np.int64(half >> np.uint64(1)) * points.n_columns + column
    return points.panels[np.uint64(2 * top + np.int64(half & np.uint64(1))), lane]


@helper
def _total(values: Any) -> float:
    first, second = tile.row_sums(values)
    return np.float64(first) + second


@helper
def _potential(points: Points, state: _State, centre: Array, adopt: bool) -> float:
    """The summed squares to the nearest seed, were `centre` one too."""
    total = 0.0
    for block in range(len(state.potentials)):
        closest = tile.load_two_rows(state.closest, 2 * block, 0)
        closest = tile.smaller(closest, _squares(points, block, centre))
        part = _total(closest)
        total += part
        if adopt:
            tile.store(state.closest, 2 * block, 0, closest)
            state.potentials[block] = total
    return total


@helper
def _drawn(points: Points, state: _State, draw: float) -> int:
    """A row, with odds in proportion to its squared distance from the seeds."""
    width = ROW_BYTES // state.closest.itemsize
    rest = draw * state.potentials[-1]
    block = 0
    while block < len(state.potentials) - 1 and state.potentials[block] <= rest:
        block += 1
    rest -= state.potentials[block - 1] if block else 0.0
    row = 2 * block * width
    last = min(row + 2 * width, points.n_rows) - 1
    while row < last and state.closest[row // width, row % width] <= rest:
        rest -= state.closest[row // width, row % width]
        row += 1
    return row


@helper
def _seed(points: Points, state: _State, draws: Array, stop: Array) -> None:
    width = ROW_BYTES // state.closest.itemsize
    for half in range(len(state.closest)):
        for lane in range(width):  # spare lanes stay at distance 0
            state.closest[half, lane] = np.inf if half * width + lane < points.n_rows else 0.0
    for cluster in range(len(draws)):
        centre = state.centres[cluster]
        choice, best = int(draws[0, 0] * points.n_rows), np.inf
        n_trials = draws.shape[1] if cluster and not stop[0] else 0
        for trial in range(n_trials + 1):
            row = _drawn(points, state, draws[cluster, trial]) if trial < n_trials else choice
            for j in range(points.n_columns):
                centre[j] = _value(points, row, j)
            potential = _potential(points, state, centre, trial == n_trials)
            if potential < best:
                choice, best = row, potential


@helper
def _move(points: Points, state: _State, row: int, target: int) -> None:
    width = ROW_BYTES // state.labels.itemsize
    source = int(state.labels[row // width, row % width])
    state.labels[row // width, row % width] = target
    state.counts[target] += 1
    for j in range(points.n_columns):
        state.sums[np.uint64(target), j] += _value(points, row, j)
    if source >= 0:
        state.counts[source] -= 1
        for j in range(points.n_columns):
            state.sums[np.uint64(source), j] -= _value(points, row, j)


@helper
def _assign(points: Points, state: _State) -> None:
    """Give each row its nearest centre. Only the rows that move touch the sums."""
    width = ROW_BYTES // state.labels.itemsize
    for block in range(len(state.potentials)):
        before = tile.load_two_rows(state.labels, 2 * block, 0)
        labels, closest = tile.filled(before, 0.0), tile.filled(before, np.inf)
        for cluster in range(len(state.centres)):
            squares = _squares(points, block, state.centres[cluster])
            labels = tile.where_below(squares, closest, tile.filled(labels, cluster), labels)
            closest = tile.smaller(squares, closest)
        tile.store(state.closest, 2 * block, 0, closest)
        moved = tile.bits_below(tile.filled(labels, 0.0), tile.differs(labels, before))
        tile.store(state.lanes, 0, 0, labels)
        while moved:
            lane = tile.lowest_bit(moved)
            moved &= moved - np.uint64(1)
            if 2 * block * width + lane < points.n_rows:
                target = int(state.lanes[lane // width, lane % width])
                _move(points, state, 2 * block * width + lane, target)


@helper
def _refill(points: Points, state: _State, cluster: int) -> None:
    """Give an empty cluster the row that lies farthest from its centre."""
    width = ROW_BYTES // state.labels.itemsize
    choice, farthest = -1, 0.0
    for row in range(points.n_rows):
        half, lane = row // width, row % width
        if state.closest[half, lane] > farthest and state.counts[int(state.labels[half, lane])] > 1:
            choice, farthest = row, state.closest[half, lane]
    if choice >= 0:
        _move(points, state, choice, cluster)
        state.closest[choice // width, choice % width] = 0
        for j in range(points.n_columns):
            state.centres[cluster, j] = _value(points, choice, j)


@helper
def _converge(
    points: Points, state: _State, tolerance: float, most_steps: int, stop: Array
) -> float:
    """Run Lloyd's steps from the seeds, and return Wk."""
    for half in range(0, len(state.labels), 2):
        tile.store(state.labels, half, 0, tile.filled(tile.load_two_rows(state.lanes, 0, 0), -1.0))
    for cluster in range(len(state.counts)):
        state.counts[cluster] = 0
        for j in range(points.n_columns):
            state.sums[cluster, j] = 0
    gain, settled = 0.0, False
    for _ in range(most_steps):
        _assign(points, state)
        movement = gain = 0.0
        for cluster in range(len(state.counts)):
            if state.counts[cluster] == 0:
                _refill(points, state, cluster)
                movement += np.inf if state.counts[cluster] else 0.0
        for cluster in range(len(state.counts)):
            for j in range(points.n_columns if state.counts[cluster] else 0):
                before = np.float64(state.centres[cluster, j])
                state.centres[cluster, j] = state.sums[cluster, j] / state.counts[cluster]
                movement += (state.centres[cluster, j] - before) ** 2
                gain += state.counts[cluster] * (state.centres[cluster, j] - before) ** 2
        if settled or movement == 0 or stop[0]:
            break
        settled = movement <= tolerance  # one more step then assigns rows to the final centres
    width = ROW_BYTES // state.labels.itemsize
    total = 0.0
    for half in range(len(state.closest)):
        for lane in range(min(width, points.n_rows - half * width)):
            total += state.closest[half, lane]
    return total - gain


@kernel
def _fit(
    points: Points,
    draws: Array,
    has_start: bool,
    tolerance: float,
    most_steps: int,
    stop: Array,
    state: _State,
    labels: Buffer,
    centres: Buffer,
) -> float:
    best = np.inf
    for start in range(-1 if has_start else 0, len(draws)):
        if start >= 0:
            _seed(points, state, draws[start], stop)
        wk = _converge(points, state, tolerance, most_steps, stop)
        if wk < best:
            best = wk
            for half in range(0, len(labels), 2):
                tile.store(labels, half, 0, tile.load_two_rows(state.labels, half, 0))
            for cluster in range(len(centres)):
                for j in range(points.n_columns):
                    centres[cluster, j] = state.centres[cluster, j]
        if stop[0]:
            break
    return best
