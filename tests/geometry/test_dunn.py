import numpy as np
import pytest
from scipy import sparse

import fastclust as fc
from tests import cases, oracles


@pytest.mark.parametrize("shape", cases.SHAPES)
@pytest.mark.parametrize("d", [2, 12])
def test_bounds_keep_the_extreme_pairs(shape, d):
    X, labels = cases.clustering(shape, 1800, d, 5)
    assert fc.dunn_score(X, labels) == pytest.approx(oracles.dunn(X, labels), 1e-10)


@pytest.mark.parametrize("metric", cases.METRICS)
def test_metrics(metric):
    X, labels = cases.clustering("blobs", 1300, 5, 4)
    expected = oracles.dunn(X, labels, metric)
    assert fc.dunn_score(X, labels, metric=metric) == pytest.approx(expected, 1e-8)
    given = oracles.distances(X, metric)
    assert fc.dunn_score(given, labels, metric="precomputed") == pytest.approx(expected, 1e-8)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_zero_and_parallel_rows_under_cosine(form):
    X = np.array([[0, 0], [0, 0], [1, 0.1], [3, 0.3], [-1, 2], [-1, 3]])
    for labels in ([0, 1, 0, 0, 1, 1], [0, 0, 0, 1, 1, 1]):
        expected = oracles.dunn(X, np.array(labels), "cosine")
        assert fc.dunn_score(form(X), labels, metric="cosine") == pytest.approx(expected)
