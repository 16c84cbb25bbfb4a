"""From summed distances to silhouette widths."""

import numpy as np

from fastclust._kernels.compiling import kernel, strict_kernel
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

    `peers` is the weight of a row's cluster without the row. It is empty when weights are.
    """
    least = np.inf
    for i in range(len(codes)):
        code = codes[i]
        if code < 0:
            out[i] = np.nan
            continue
        rest = peers[i] if len(peers) else sizes[code] - 1.0
        out[i] = 0.0
        if rest > 0:
            a, b = own[i] / rest, nearest[i]
            larger = a if a > b else b
            least = larger if larger < least else least
            if larger > 0:
                out[i] = (b - a) / larger
        totals[code] += out[i] * weights[i] if len(weights) else out[i]
    return least


@kernel
def sum_columns(distances: Array, cells: Array, weights: Array, out: Buffer) -> None:
    """Add weights[j] * distances[i, j] to out[cells[j], i]."""
    n_rows = len(distances)
    for top in range(0, n_rows - 3, 4):
        # Four rows at once, or each sum would wait for the one before.
        for j in range(len(cells)):
            cell, weight = np.uint64(cells[j]), weights[j]
            for i in range(np.uint64(top), np.uint64(top) + np.uint64(4)):
                out[cell, i] += weight * distances[i, j]
    for i in range(n_rows // 4 * 4, n_rows):
        for j in range(len(cells)):
            out[cells[j], i] += weights[j] * distances[i, j]


@kernel
def sum_rows(values: Array, members: Array, starts: Array, weights: Array, out: Buffer) -> None:
    """Add the weighted rows values[members[starts[g]:starts[g + 1]]] to out[g]."""
    for left in range(0, values.shape[1], 256):
        # A band this narrow stays in cache while its rows are read many times.
        low, high = np.uint64(left), np.uint64(min(left + 256, values.shape[1]))
        for group in range(len(out)):
            at, stop = starts[group], starts[group + 1]
            while at + 4 <= stop:
                p, q, r, s = members[at], members[at + 1], members[at + 2], members[at + 3]
                u, v, w, x = weights[p], weights[q], weights[r], weights[s]
                for j in range(low, high):
                    first_two = u * values[p, j] + v * values[q, j]
                    out[group, j] += first_two + (w * values[r, j] + x * values[s, j])
                at += 4
            for rest in range(at, stop):
                p, u = members[rest], weights[members[rest]]
                for j in range(low, high):
                    out[group, j] += u * values[p, j]
