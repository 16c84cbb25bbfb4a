import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.datasets import make_circles, make_moons

import fastclust as fc
from tests import cases, oracles


@pytest.mark.parametrize("shape", ["blobs", "grid", "duplicates"])
def test_ignores_row_order_and_label_names(shape):
    X, labels = cases.clustering(shape, 1500, 6, 5)
    order = np.random.default_rng(0).permutation(len(X))
    assert fc.dbcv_score(X[order], (labels[order] * 3) % 5) == fc.dbcv_score(X, labels)


@pytest.mark.parametrize(
    ("X", "labels"),
    [
        make_moons(500, noise=0.05, random_state=0),
        make_circles(500, noise=0.04, factor=0.5, random_state=0),
    ],
)
def test_prefers_shapes_to_kmeans(X, labels):
    assert fc.dbcv_score(X, labels) > 0 > fc.dbcv_score(X, KMeans(2, random_state=0).fit_predict(X))


@pytest.mark.parametrize(("n", "d"), [(80, 768), (700, 3)])
def test_in_many_columns_and_many_rows(n, d):
    X, labels = cases.clustering("blobs", n, d, 2, seed=3)
    assert fc.dbcv_score(X, labels) == pytest.approx(oracles.dbcv(X, labels), abs=1e-10)


@pytest.mark.parametrize("metric", cases.METRICS)
def test_metrics(metric):
    X, labels = cases.clustering("blobs", 160, 3, 4)
    labels[:2] = -1
    expected = oracles.dbcv(X, labels, metric)
    assert fc.dbcv_score(X, labels, metric=metric) == pytest.approx(expected, abs=1e-9)
    given = np.zeros((160, 160))
    given[2:, 2:] = oracles.distances(X[2:], metric)
    found = fc.dbcv_score(given, labels, metric="precomputed", n_features=3)
    assert found == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_euclidean_distances_show_their_dimension(dtype):
    X, labels = cases.clustering("blobs", 1400, 7, 2)
    found = fc.dbcv_score(oracles.distances(X).astype(dtype), labels, metric="precomputed")
    assert found == pytest.approx(fc.dbcv_score(X, labels), abs=1e-6)
    with pytest.raises(ValueError, match="Pass n_features"):
        fc.dbcv_score(oracles.distances(X[:99], "cityblock"), labels[:99], metric="precomputed")


@pytest.mark.parametrize("metric", ["euclidean", "sqeuclidean", "cityblock"])
def test_a_duplicate_does_not_zero_a_core_distance(metric):
    X, labels = cases.clustering("blobs", 60, 2, 3)
    X, labels = np.vstack([X, X[:1], [[40, 40]] * 2]), np.append(labels, [labels[0], 7, 7])
    expected = oracles.dbcv(X, labels, metric)
    assert fc.dbcv_score(X, labels, metric=metric) == pytest.approx(expected, abs=1e-10)


def test_core_distances_by_hand():
    # The cores are 2, 2, 1 in the first cluster and 2, 2 in the second, which is 9 away.
    X, labels = [[0], [0], [1], [10], [12]], [0, 0, 0, 1, 1]
    assert fc.dbcv_score(X, labels) == pytest.approx(7 / 9)
