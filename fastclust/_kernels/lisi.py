"""The effective number of labels among each row's neighbours."""

import math
from typing import Any

import numpy as np

from fastclust._kernels import tile
from fastclust._kernels.compiling import helper, kernel
from fastclust._kernels.tile import ROW_BYTES
from fastclust._types import Array, Buffer

_LANES = ROW_BYTES // 8
_LOG_2 = math.log(2)
_USUAL_RATE = 5.0
_MOST_STEPS = 200
_ENTROPY_TOLERANCE = 1e-8
# What a row gets if it has too few neighbours for the perplexity, or a distance that is none.
TOO_FEW, BAD_DISTANCE = -1.0, -2.0


def inverse_simpsons(
    graph: Any, rows: slice, codes: Array, n_codes: int, perplexity: float
) -> Array:
    """For some rows of a CSR array of distances, whose diagonal is skipped."""
    starts = graph.indptr[rows.start : rows.stop + 1].astype(np.int64)
    room = int(np.diff(starts).max()) + _LANES
    out = np.empty(len(starts) - 1)
    scratch = np.zeros((2, room)), np.empty(room, np.uint32), np.zeros(n_codes)
    edges = (starts, graph.indices, graph.data)
    _inverse_simpsons(*edges, rows.start, codes, perplexity, *scratch, out)
    return out


@kernel
def _inverse_simpsons(
    starts: Array,
    indices: Array,
    distances: Array,
    first_row: int,
    codes: Array,
    perplexity: float,
    scratch: Buffer,
    labels: Buffer,
    shares: Buffer,
    out: Buffer,
) -> None:
    for row in range(len(out)):
        count, nearest, farthest, is_sound = np.uint64(0), np.inf, 0.0, True
        for at in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            if indices[at] != first_row + row:
                distance = np.float64(distances[at])
                is_sound &= bool((distance >= 0) & (distance < np.inf))
                nearest = distance if distance < nearest else nearest
                farthest = distance if distance > farthest else farthest
                scratch[0, count] = distance
                labels[count] = codes[np.uint64(indices[at])]
                count += np.uint64(1)
        if count <= perplexity or not is_sound:
            out[row] = TOO_FEW if is_sound else BAD_DISTANCE
            continue
        unit = 1 / (farthest - nearest) if farthest > nearest else 0.0
        for at in range(count):
            scratch[0, at] = (scratch[0, at] - nearest) * unit
        total = _weigh(scratch, int(np.int64(count)), math.log(perplexity))

        for at in range(count):
            shares[labels[at]] += scratch[1, at]
        squares = 0.0
        has_few_labels = len(shares) < count
        for at in range(np.uint64(len(shares)) if has_few_labels else count):
            label = at if has_few_labels else np.uint64(labels[at])
            squares += shares[label] * shares[label]
            shares[label] = 0.0
        out[row] = total * total / squares


@helper
def _weigh(scratch: Array, count: int, entropy: float) -> float:
    """Write the weights exp(-rate * gap) that have this entropy, and return their sum.

    The gaps run from 0 to 1. Halley's steps on the rate give way to bisection if they stall.
    """
    low, high, rate, total, last_excess = 1e-17, 1e35, _USUAL_RATE, 1.0, np.inf
    for _ in range(_MOST_STEPS):
        total, first, second, third = _moments(scratch, count, rate)
        mean = first / total
        excess = math.log(total) + rate * mean - entropy
        if abs(excess) < _ENTROPY_TOLERANCE or high < low * (1 + _ENTROPY_TOLERANCE):
            break
        low, high = (rate, high) if excess > 0 else (low, rate)
        variance = second / total - mean * mean
        skew = third / total - mean * (3 * variance + mean * mean)
        slope, curve = -rate * variance, rate * skew - variance
        rate -= excess * slope / (slope * slope - excess * curve / 2)
        if not (low < rate < high and abs(excess) < last_excess / 2):
            rate = np.sqrt(low * high)
        last_excess = abs(excess)
    return total


@helper
def _moments(scratch: Array, count: int, rate: float) -> Any:
    total = first = second = third = tile.filled(tile.load_one_row(scratch, 0, 0), 0.0)
    for at in range(0, count, _LANES):
        gaps = tile.load_one_row(scratch, 0, at)
        tile.store(scratch, 1, at, tile.exp2(gaps * tile.filled(gaps, -rate / _LOG_2)))
    for at in range(count, count + _LANES - 1):
        scratch[0, at] = scratch[1, at] = 0.0
    for at in range(0, count, _LANES):
        gaps, weights = tile.load_one_row(scratch, 0, at), tile.load_one_row(scratch, 1, at)
        total = total + weights
        first = tile.multiply_add(weights, gaps, first)
        second = tile.multiply_add(weights * gaps, gaps, second)
        third = tile.multiply_add(weights * gaps, gaps * gaps, third)
    return (
        tile.row_sums(total)[0],
        tile.row_sums(first)[0],
        tile.row_sums(second)[0],
        tile.row_sums(third)[0],
    )
