"""Sum the columns, or the rows, of a block of distances by cluster."""

import numpy as np

from fastclust._kernels.compiling import kernel
from fastclust._types import Array, Buffer


@kernel
def sum_columns(distances: Array, clusters: Array, weights: Array, out: Buffer) -> None:
    """Add weights[j] * distances[i, j] to out[clusters[j], i]."""
    n_rows = len(distances)
    for top in range(0, n_rows - 3, 4):
        # Four rows at once, or each sum would wait for the one before.
        for j in range(len(clusters)):
            cluster, weight = np.uint64(clusters[j]), weights[j]
            for i in range(np.uint64(top), np.uint64(top) + np.uint64(4)):
                out[cluster, i] += weight * distances[i, j]
    for i in range(n_rows // 4 * 4, n_rows):
        for j in range(len(clusters)):
            out[clusters[j], i] += weights[j] * distances[i, j]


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


@kernel
def add_rows(values: Array, rows: Array, out: Buffer) -> None:
    """out[rows] += values, without NumPy's two copies."""
    for index in range(len(rows)):
        given, total = values[index], out[rows[index]]
        for j in range(len(given)):
            total[j] += given[j]
