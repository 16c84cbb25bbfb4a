"""Every row's nearest others, with each pair measured once; and LISI over their distances."""

import math
from typing import Any, NamedTuple

import numpy as np

from fastclust._kernels import tile
from fastclust._kernels.compiling import helper, kernel
from fastclust._kernels.formulas import Formula
from fastclust._kernels.neighbors import replace_first, sort_heaps
from fastclust._kernels.strips import (
    NO_LANE,
    ScaledRows,
    Scratch,
    cached_lanes,
    fill_strip,
    lane_capacity,
    pack_lanes,
    scratch_for,
)
from fastclust._kernels.tile import ROW_BYTES, ROWS
from fastclust._types import Array, Buffer

_LANES = ROW_BYTES // 8
_LOG_2 = math.log(2)
_MOST_STEPS = 100
_ENTROPY_TOLERANCE = 1e-9


class Heaps(NamedTuple):
    """A row for each row of X, with its farthest neighbour so far first."""

    distances: Array
    indices: Array


def meet(rows: ScaledRows, low: slice, high: slice, formula: Formula, heaps: Heaps) -> None:
    """Offer the rows of two spans, or of one, to each other's heaps."""
    spans = (low.start, low.stop, high.start, high.stop)
    _meet(rows, spans, formula, scratch_for(rows, cached_lanes(rows)), heaps)


@kernel
def _meet(
    rows: ScaledRows,
    spans: tuple[int, int, int, int],
    formula: Formula,
    scratch: Scratch,
    heaps: Heaps,
) -> None:
    lane_start, lane_stop, query_start, query_stop = spans
    width, n_packed = ROW_BYTES // scratch.strip.itemsize, lane_capacity(scratch)
    is_triangle = lane_start == query_start
    limits = scratch.lane_weights  # no weights are needed here
    for first in range(lane_start, lane_stop, n_packed):
        count = n_packed if first + n_packed < lane_stop else lane_stop - first
        pack_lanes(rows, first, first + count, scratch)
        for lane in range(count):
            limits[0, lane] = heaps.distances[first + lane, 0]
        stop = first + count if is_triangle else query_stop
        for start in range(query_start, stop, ROWS):
            own_lane = start - first if is_triangle else NO_LANE
            skip = own_lane // width * width if own_lane > 0 else 0
            fill_strip(rows, start, stop, (skip, count, own_lane), formula, scratch)
            for query in range(start, start + ROWS if start + ROWS < stop else stop):
                earliest = query - first + 1 if is_triangle else 0
                lanes = (skip, earliest, count)
                _offer(scratch.strip, query - start, query, first, lanes, limits, heaps)


@helper
def _offer(
    strip: Array,
    slot: int,
    query: int,
    first: int,
    lanes: tuple[int, int, int],
    limits: Array,
    heaps: Heaps,
) -> None:
    """Offer a query to the lanes from the earliest on, and them to it."""
    skip, earliest, count = lanes
    distances, indices = heaps
    size = distances.shape[1]
    for panel in range(skip, count, ROW_BYTES // strip.itemsize):
        measured = tile.load_one_row(strip, slot, panel)
        of_query = tile.filled(measured, distances[query, 0])
        nearer = tile.bits_below(
            measured, tile.larger(of_query, tile.load_one_row(limits, 0, panel))
        )
        while nearer:
            lane = panel + tile.lowest_bit(nearer)
            nearer &= nearer - np.uint64(1)
            if earliest <= lane < count:
                distance, other = strip[slot, lane], first + lane
                for row, neighbor in ((query, other), (other, query)):
                    if distance < distances[row, 0]:
                        replace_first(distances[row], indices[row], size, distance, neighbor)
                limits[0, lane] = distances[other, 0]


@kernel
def sort(distances: Buffer, indices: Buffer) -> None:
    sort_heaps(distances, indices)


def inverse_simpsons(
    starts: Array, indices: Array, distances: Array, codes: Array, perplexity: float
) -> Array:
    """For each row of a CSR graph: the effective number of labels among its neighbours."""
    out = np.empty(len(starts) - 1)
    scratch = np.zeros((2, int(np.diff(starts).max()) + _LANES))
    shares = np.zeros(int(codes.max()) + 1)
    _inverse_simpsons(starts, indices, distances, codes, perplexity, scratch, shares, out)
    return out


@kernel
def _inverse_simpsons(
    starts: Array,
    indices: Array,
    distances: Array,
    codes: Array,
    perplexity: float,
    scratch: Buffer,
    shares: Buffer,
    out: Buffer,
) -> None:
    for row in range(len(out)):
        start, count = starts[row], starts[row + 1] - starts[row]
        nearest, farthest = np.inf, 0.0
        for at in range(start, start + count):
            nearest = distances[at] if distances[at] < nearest else nearest
            farthest = distances[at] if distances[at] > farthest else farthest
        unit = 1 / (farthest - nearest) if farthest > nearest else 0.0
        for at in range(count):
            scratch[0, at] = (distances[start + at] - nearest) * unit
        total = _weigh(scratch, count, math.log(perplexity))

        for at in range(count):
            shares[codes[indices[start + at]]] += scratch[1, at] / total
        simpson = 0.0
        for at in range(count):
            code = codes[indices[start + at]]
            simpson += shares[code] * shares[code]
            shares[code] = 0.0
        out[row] = 1 / simpson


@helper
def _weigh(scratch: Array, count: int, entropy: float) -> float:
    """Write the weights exp(-rate * gap) that have this entropy, and return their sum.

    The gaps run from 0 to 1. Newton's steps on log(rate) are kept within a bracket.
    """
    low, high, log_rate, total = -40.0, 80.0, 2.0, 1.0
    for _ in range(_MOST_STEPS):
        rate = math.exp(log_rate)
        total, first, second = _moments(scratch, count, rate)
        mean = first / total
        excess = math.log(total) + rate * mean - entropy
        if abs(excess) < _ENTROPY_TOLERANCE or high - low < _ENTROPY_TOLERANCE:
            break
        low, high = (log_rate, high) if excess > 0 else (low, log_rate)
        log_rate += excess / (rate * rate * (second / total - mean * mean))
        log_rate = log_rate if low < log_rate < high else (low + high) / 2
    return total


@helper
def _moments(scratch: Array, count: int, rate: float) -> Any:
    total = first = second = tile.filled(tile.load_one_row(scratch, 0, 0), 0.0)
    for at in range(0, count, _LANES):
        gaps = tile.first_lanes(tile.load_one_row(scratch, 0, at), count - at)
        weights = tile.first_lanes(tile.exp2(gaps * tile.filled(gaps, -rate / _LOG_2)), count - at)
        tile.store(scratch, 1, at, weights)
        total = total + weights
        first = tile.multiply_add(weights, gaps, first)
        second = tile.multiply_add(weights * gaps, gaps, second)
    return tile.row_sums(total)[0], tile.row_sums(first)[0], tile.row_sums(second)[0]
