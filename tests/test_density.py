import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.datasets import make_circles, make_moons

import fastclust as fc
from tests import cases, oracles


@pytest.mark.parametrize("shape", ["blobs", "grid", "duplicates"])
def test_dbcv_ignores_row_order_and_label_names(shape):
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
def test_dbcv_prefers_shapes_to_kmeans(X, labels):
    assert fc.dbcv_score(X, labels) > 0 > fc.dbcv_score(X, KMeans(2, random_state=0).fit_predict(X))


@pytest.mark.parametrize(("n", "d"), [(80, 768), (700, 3)])
def test_dbcv_in_many_columns_and_many_rows(n, d):
    X, labels = cases.clustering("blobs", n, d, 2, seed=3)
    assert fc.dbcv_score(X, labels) == pytest.approx(oracles.dbcv(X, labels), abs=1e-10)


@pytest.mark.parametrize("shape", cases.SHAPES)
@pytest.mark.parametrize("d", [2, 12])
def test_dunn_bounds_keep_the_extreme_pairs(shape, d):
    X, labels = cases.clustering(shape, 1800, d, 5)
    assert fc.dunn_score(X, labels) == pytest.approx(oracles.dunn(X, labels), 1e-10)
