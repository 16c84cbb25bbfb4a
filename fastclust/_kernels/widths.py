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


_keep_nearest, _widths = keep_nearest.as_helper, widths.as_helper


@strict_kernel
def of_few_rows(
    X: Array,
    scale: float,
    codes: Array,
    counts: Array,
    scratch: Buffer,
    out: Buffer,
    neighbors: Buffer,
    totals: Buffer,
) -> float:
    """Euclidean `widths`. `scratch` has a row for each column and cluster, and four more."""
    n_rows, n_columns = X.shape
    columns, sums = scratch[4 : 4 + n_columns], scratch[4 + n_columns :]
    squares, own, nearest, sizes = scratch[0], scratch[1], scratch[2], scratch[3]
    for i in range(n_rows):
        own[i], nearest[i], neighbors[i] = 0.0, np.inf, 0
        for j in range(n_columns):
            columns[j, i] = np.float64(X[i, j]) * scale
    for cluster in range(len(counts)):
        sizes[cluster] = counts[cluster]
        for i in range(n_rows):
            sums[cluster, i] = 0.0

    for member in range(n_rows):
        if codes[member] < 0:
            continue
        for i in range(n_rows):
            squares[i] = 0.0
        for j in range(n_columns):
            value = columns[j, member]
            for i in range(n_rows):
                squares[i] += (columns[j, i] - value) * (columns[j, i] - value)
        of_cluster = sums[codes[member]]
        for i in range(n_rows):
            of_cluster[i] += np.sqrt(squares[i])

    _keep_nearest(sums, 0, sizes, codes, own, nearest, neighbors)
    for i in range(n_rows):
        neighbors[i] = neighbors[i] if codes[i] >= 0 else -1
    unweighted = own[:0]
    return _widths(own, nearest, codes, sizes, unweighted, unweighted, out, totals)
