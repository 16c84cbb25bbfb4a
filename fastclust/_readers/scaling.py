"""Features brought to a common scale."""

import numpy as np

from fastclust._distances.transforms import standardized
from fastclust._execution import costs
from fastclust._execution.rows import Rows, Work
from fastclust._execution.threads import running
from fastclust._inputs.values import near_origin
from fastclust._readers.data import Data
from fastclust._readers.options import Scale


def scaled(rows: Rows, scale: Scale, data: Data) -> Rows:
    if scale is Scale.NONE:
        return rows
    function, note = _SCALES[scale]
    data.say(f"{note} (--scale none does not).")
    with running(data.n_jobs):
        return function(rows)


def _robust(rows: Rows) -> Rows:
    """Where half the values tie, the mean distance from the median stands in for their range."""
    rows = near_origin(rows).as_float64()
    values = rows.whole()
    low, median, high = np.quantile(values, [0.25, 0.5, 0.75], axis=0)
    spread = np.where(high > low, high - low, abs(values - median).mean(axis=0))
    return rows.transformed(lambda block: (block - median) / np.where(spread > 0, spread, 1))


def _logarithms(rows: Rows) -> Rows:
    """A column with a value of 0 or less gets log(1 + |x|), with the sign of x."""
    rows = rows.as_float64()
    work = Work(costs.NUMPY_ROW(rows.shape[1]))
    is_positive = rows.reduce_blocks(lambda block: block.min(axis=0), np.minimum, work=work) > 0
    shift = np.where(is_positive, 0.0, 1.0)
    return standardized(rows.transformed(lambda block: np.sign(block) * np.log(abs(block) + shift)))


_SCALES = {
    Scale.STANDARD: (standardized, "Standardized each feature to mean 0 and variance 1"),
    Scale.ROBUST: (_robust, "Scaled each feature to median 0 and an interquartile range of 1"),
    Scale.LOG: (_logarithms, "Took the logarithm of each feature, and standardized it"),
}
