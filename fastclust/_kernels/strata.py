"""Sort rows into strata, and draw from each by weight, in one pass for each."""

from typing import NamedTuple

import numpy as np

from fastclust._kernels.compiling import kernel, strict_kernel
from fastclust._kernels.weights import weight_at
from fastclust._types import Array, Buffer


class Bands(NamedTuple):
    """For each cluster: the centre of its middle band, their width, how many lie on either side
    of that one, and its stratum.
    """

    centres: Array
    widths: Array
    reaches: Array
    middles: Array


@strict_kernel
def assign(
    codes: Array,
    weights: Array,
    values: Array,
    bands: Bands,
    strata: Buffer,
    counts: Buffer,
    sizes: Buffer,
) -> None:
    """Rows that are left out go to stratum 0."""
    for i in range(len(codes)):
        code = codes[i]
        stratum = 0
        if code >= 0:
            band = int(np.rint((values[i] - bands.centres[code]) / bands.widths[code]))
            reach = bands.reaches[code]
            stratum = bands.middles[code] + max(-reach, min(band, reach))
        strata[i] = stratum
        counts[stratum] += 1
        sizes[stratum] += weight_at(weights, i)


@kernel
def locate(
    strata: Array, weights: Array, marks: Array, cursors: Buffer, passed: Buffer, out: Buffer
) -> None:
    """Find the row at which a stratum's running weight passes each of its marks.

    Stratum s has rising marks from marks[cursors[s]] on, which end with infinity.
    """
    for i in range(len(strata)):
        stratum = strata[i]
        passed[stratum] += weight_at(weights, i)
        while marks[cursors[stratum]] < passed[stratum]:
            out[cursors[stratum]] = i
            cursors[stratum] += 1
