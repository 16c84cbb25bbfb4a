"""Count the rows along the line from one cluster's centre to another's."""

import numpy as np

from fastclust._kernels.compiling import helper, kernel
from fastclust._types import Array, Buffer


@helper
def _place(to_first: float, to_second: float, length: float) -> tuple[float, float]:
    """From squared distances: how far along the line a row is, and its squared distance off it."""
    along = (to_first - to_second + length) / (2 * length)
    return along, max(to_first - along * along * length, 0.0)


@kernel
def count_in_tubes(
    squares: Array,
    labels: Array,
    order: Array,
    edges: Array,
    pairs: Array,
    lengths: Array,
    counts: Buffer,
    spreads: Buffer,
) -> None:
    """For each pair of clusters, fill a row of bins that runs half a line beyond either centre.

    `squares` has each centre's squared distances to the rows, and `lengths` those within each
    pair. Cluster c is order[edges[c]:edges[c + 1]]. The tube holds most rows of both clusters,
    and counts the rows of any. spreads[pair] gets the sum of their deviations along the line.
    """
    n_bins = counts.shape[1]
    for pair in range(len(pairs)):
        first, second = pairs[pair, 0], pairs[pair, 1]
        length = lengths[pair]
        radius = 0.0
        for cluster in (first, second):
            size = edges[cluster + 1] - edges[cluster]
            summed_along = squared_along = summed_off = squared_off = 0.0
            for row in order[edges[cluster] : edges[cluster + 1]]:
                along, off = _place(squares[first, row], squares[second, row], length)
                summed_along += along
                squared_along += along * along
                summed_off += np.sqrt(off)
                squared_off += off
            spreads[pair] += np.sqrt(max(squared_along / size - (summed_along / size) ** 2, 0.0))
            mean_off = summed_off / size
            radius = max(radius, mean_off + np.sqrt(max(squared_off / size - mean_off**2, 0.0)))

        # In one column every row is on the line, but for rounding.
        limit = max(radius * radius, 1e-4 * length)
        for row in range(len(labels)):
            along, off = _place(squares[first, row], squares[second, row], length)
            if off > limit:
                continue
            # A row pulls its own centre towards it, which would open a false valley.
            cluster = labels[row]
            pull = off / length / max(edges[cluster + 1] - edges[cluster] - 1, 1)
            along += pull * ((cluster == first) - (cluster == second))
            if -0.5 <= along < 1.5:
                counts[pair, min(int((along + 0.5) * n_bins / 2), n_bins - 1)] += 1
