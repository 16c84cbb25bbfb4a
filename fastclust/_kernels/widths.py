"""The silhouette's formula, s = (b - a) / max(a, b), from summed distances."""

import numpy as np

from fastclust._kernels.compiling import strict_kernel
from fastclust._kernels.weights import is_weighted, weight_at
from fastclust._types import Array, Buffer


@strict_kernel
def keep_nearest(
    sums: Array,
    first: int,
    sizes: Array,
    codes: Array,
    own: Buffer,
    nearest: Buffer,
    neighbors: Buffer,
) -> None:
    """Take in sums[c, i], the summed distance from row i to cluster first + c."""
    for c in range(len(sums)):
        cluster, size = np.int32(first + c), sizes[first + c]
        for i in range(len(codes)):
            total, is_own = sums[c, i], codes[i] == cluster
            mean = total / size
            nearer = (mean < nearest[i]) & (not is_own)
            own[i] += total if is_own else 0.0
            neighbors[i] += (cluster - neighbors[i]) * nearer
            nearest[i] = mean if nearer else nearest[i]


@strict_kernel
def widths(
    own: Array,
    nearest: Array,
    codes: Array,
    sizes: Array,
    weights: Array,
    peers: Array,
    out: Buffer,
    totals: Buffer,
) -> float:
    """Write each row's width and add it to its cluster's total. Returns the least max(a, b).

    `peers` is the weight of a row's cluster without the row. Only weighted rows have it.
    """
    least = np.inf
    for i in range(len(codes)):
        code = codes[i]
        if code < 0:
            out[i] = np.nan
            continue
        rest = peers[i] if is_weighted(weights) else sizes[code] - 1.0
        out[i] = 0.0
        if rest > 0:
            a, b = own[i] / rest, nearest[i]
            larger = a if a > b else b
            least = larger if larger < least else least
            if larger > 0:
                out[i] = (b - a) / larger
        totals[code] += out[i] * weight_at(weights, i)
    return least
