"""Whether rows with no valley between them can still be one population.

One population is taken to be log-concave, as uniform, Gaussian and exponential rows are, or else
Gaussian but for a rising function of each column, as skewed rows and counts mostly are. Clusters
that overlap into a shoulder are neither.
"""

import math

import numpy as np

from fastclust._execution import blas
from fastclust._selection.search.sample import Sample
from fastclust._selection.search.valleys import Tubes
from fastclust._types import Array

# Standard errors by which each of the two must be ruled out.
_SAG_Z, _SPLIT_Z = 3.5, 3.0
# The best cut of a Gaussian explains this share of its variance, to within 0.34 / sqrt(n).
_GAUSSIAN_SHARE, _SHARE_ERROR = 2 / math.pi, 0.34


def is_mixture(sample: Sample, halves: Tubes) -> bool:
    """`halves` is the tube between two k-means clusters."""
    if sample.columns is None or sample.columns.shape[1] > len(sample.columns):
        return False
    return halves.sag() > _SAG_Z and _split_z(sample.columns) > _SPLIT_Z


def _split_z(columns: Array) -> float:
    """How much better than a Gaussian the first component of the normal scores splits in two."""
    from scipy.special import ndtri

    n_rows = len(columns)
    varying = columns[:, np.ptp(columns, axis=0) > 0]
    normal = np.empty(varying.shape)
    quantiles = ndtri(np.arange(1, n_rows + 1) / (n_rows + 1))
    np.put_along_axis(normal, np.argsort(varying, axis=0), quantiles[:, None], axis=0)
    with blas.one_thread():
        component = np.sort(normal @ np.linalg.eigh(normal.T @ normal)[1][:, -1])
    sizes = np.arange(1, n_rows)
    between = np.cumsum(component)[:-1] ** 2 * n_rows / sizes / (n_rows - sizes)
    share = between.max() / (component**2).sum()
    return float(share - _GAUSSIAN_SHARE - 1 / n_rows) * math.sqrt(n_rows) / _SHARE_ERROR
