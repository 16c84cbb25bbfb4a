import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import fastclust as fc


def with_outliers_first(n):
    labels = np.arange(n) % 2
    X = np.random.default_rng(0).integers(1, 4, (n, 2)) * 0.1 + labels[:, None] * 5.0
    X[0], X[1] = -9999.9, 9999.9
    return X, labels


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_an_outlier_in_the_first_row_costs_no_digits(form):
    X, labels = with_outliers_first(10**6)
    groups = [X[labels == c].astype(np.longdouble) for c in (0, 1)]
    wk = float(sum(((group - group.mean(axis=0)) ** 2).sum() for group in groups))
    assert_allclose(fc.within_cluster_dispersion(form(X), labels), wk, 1e-10)
    ahead = fc.silhouette_samples(form(X), labels, metric="sqeuclidean")
    back = fc.silhouette_samples(form(X[::-1]), labels[::-1], metric="sqeuclidean")
    assert_allclose(ahead, back[::-1], 0, 1e-10)


def test_nor_does_it_when_columns_are_standardized():
    X, labels = with_outliers_first(500)
    X[0] *= 1e6
    ahead = fc.silhouette_samples(X, labels, metric="seuclidean")
    back = fc.silhouette_samples(X[::-1], labels[::-1], metric="seuclidean")
    assert_allclose(ahead, back[::-1], 0, 1e-10)
