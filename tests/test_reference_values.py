"""Published examples, and small inputs on which other tools go wrong."""

import math

import numpy as np
import pandas as pd
import pytest
from pytest import approx  # noqa: PT013 - it is on most lines
from scipy import sparse
from sklearn.datasets import load_iris
from sklearn.neighbors import kneighbors_graph

import fastclust as fc
from tests import cases, oracles
from tests.cases import B_LABELS, B
from tests.properties import LABEL_FUNCTIONS, ROW_FUNCTIONS


def test_seventeen_labels():
    a, b = [1] * 6 + [2] * 6 + [3] * 5, [1, 2, 1, 1, 1, 1, 1, 2, 2, 2, 2, 3, 1, 1, 3, 3, 3]
    found = [LABEL_FUNCTIONS[name](a, b) for name in ("nmi", "mi", "ami", "ari")]
    expected = [0.3645617718571899, 0.3919366205725909, 0.260181225389251, 0.242914979757085]
    assert found == approx(expected, abs=1e-14)


def test_six_independent_labels():
    a, b = [0, 0, 1, 0, 1, 0], [0, 0, 0, 1, 1, 1]
    assert fc.mutual_info_score(a, b) == fc.normalized_mutual_info_score(a, b) == 0
    assert fc.adjusted_mutual_info_score(a, b) == approx(-0.23683021418384265, abs=1e-14)
    assert fc.adjusted_rand_score(a, b) == -0.21621621621621623


def test_three_gaussians():
    X, labels = cases.three_gaussians()
    assert X.sum() == approx(21097.448848857333)
    names = ("wk", "silhouette", "calinski_harabasz", "davies_bouldin")
    expected = [3711.930774051285, 0.8322401394324237, 27828.902257751146, 0.24643697163775125]
    assert [ROW_FUNCTIONS[name](X, labels) for name in names] == approx(expected, rel=1e-12)
    assert fc.silhouette_score(X, labels, metric="sqeuclidean") == approx(0.9590158725366357, 1e-12)
    assert fc.within_cluster_dispersion(X, 0 * labels) == approx(72646.83814716568, 1e-12)


def test_iris_as_in_r():
    iris = load_iris()
    result = fc.silhouette(iris.data, iris.target_names[iris.target])
    by_species = [0.789381242187165, 0.409084639596988, 0.311966440295737]
    assert result.score == approx(0.503477440693297, 1e-12)
    assert result.per_cluster["silhouette"] == approx(by_species, 1e-12)
    assert result.macro_score == approx(np.mean(by_species), 1e-12)
    assert sorted(result.neighbors[50:100]) == ["setosa"] * 5 + ["virginica"] * 45


@pytest.mark.parametrize("name", ROW_FUNCTIONS)
@pytest.mark.parametrize(
    ("shift", "scale", "dtype"),
    [
        *((shift, 1, float) for shift in (1e8, 1.7e9)),
        *((0, scale, float) for scale in (1e-8, 1e-300, 1e300)),
        *((0, scale, np.float32) for scale in (1e20, 1e-30)),
    ],
)
@pytest.mark.parametrize("repeats", [1, 300])
def test_position_and_units_do_not_matter(name, shift, scale, dtype, repeats):
    X = np.tile(B, (repeats, 1)) + np.random.default_rng(0).random((9 * repeats, 2)) * (repeats > 1)
    moved, labels = (X * scale + shift).astype(dtype), np.tile(B_LABELS, repeats)
    expected = ROW_FUNCTIONS[name]((moved.astype(float) - shift) / scale, labels)
    expected *= scale * scale if name == "wk" else 1
    assert ROW_FUNCTIONS[name](moved, labels) == approx(
        expected, 1e-9 if dtype is float else 1e-6, 0
    )


@pytest.mark.parametrize("metric", ["sqeuclidean", "l1", "chebyshev", "seuclidean", "mahalanobis"])
@pytest.mark.parametrize(("shift", "scale"), [(1.7e9, 1), (0, 1e-300), (0, 1e300)])
def test_nor_under_other_metrics(metric, shift, scale):
    moved = B * scale + shift
    expected = fc.silhouette_score((moved - shift) / scale, B_LABELS, metric=metric)
    assert fc.silhouette_score(moved, B_LABELS, metric=metric) == approx(expected, 1e-10)


def test_known_values_far_from_the_origin():
    assert fc.silhouette_score(B + 1.7e9, B_LABELS) == approx(0.799687, abs=1e-6)
    assert fc.silhouette_score((B * 1e20).astype("f4"), B_LABELS) == approx(0.799687, abs=1e-6)
    for X in (B + 1e8, B * 1e-8):
        assert fc.davies_bouldin_score(X, B_LABELS) == approx(0.229064, abs=1e-6)
    far = B.astype("f4") + 1000
    assert fc.silhouette_score(far, B_LABELS, metric="cosine") == approx(0.189694, abs=1e-6)


@pytest.mark.parametrize("name", ROW_FUNCTIONS)
def test_integers_too_large_for_floats(name):
    X = (B * 10).astype(np.int64)
    assert ROW_FUNCTIONS[name](X + 2**62, B_LABELS) == approx(ROW_FUNCTIONS[name](X, B_LABELS))


def test_one_huge_value_does_not_erase_the_rest():
    X, labels = cases.clustering("blobs", 100, 3, 3, dtype=np.float32)
    X *= 1e-15
    X[0], labels[0] = 1e30, 7
    expected = oracles.silhouette(oracles.distances(X), labels)[0]
    assert fc.silhouette_samples(X, labels) == approx(expected, abs=1e-6)
    with pytest.raises(ValueError, match="orders of magnitude"):
        fc.silhouette_score(np.vstack([B * 1e-100, [1e300, 0]]), [*B_LABELS, 3])


def test_duplicate_rows_score_exactly_one():
    X = np.random.default_rng(0).random((2, 17)).repeat(50, axis=0)
    assert fc.silhouette_score(X, np.repeat([0, 1], 50)) == 1


def test_float32_rows_are_summed_in_float64():
    X, labels = cases.clustering("far", 400_000, 3, 4, dtype=np.float32)
    expected = fc.davies_bouldin_score(X.astype(float) - 1000, labels)
    assert fc.davies_bouldin_score(X, labels) == approx(expected, 1e-12)


@pytest.mark.parametrize(
    ("table", "expected"),
    [([[3e9, 1e9], [1e9, 3e9]], 0.130812), ([[0.4, 0.1], [0.1, 0.4]], 0.192745)],
)
@pytest.mark.parametrize("scale", [1, 1e200, 1e-200])
def test_information_of_huge_and_fractional_tables(table, expected, scale):
    found = fc.mutual_info_score(None, None, contingency=np.array(table) * scale)
    assert found == approx(expected, abs=1e-6)


def test_pair_counts_do_not_wrap():
    counts = [90000, 30000, 20000, 100000]
    a, b = np.repeat([0, 0, 1, 1], counts), np.repeat([0, 1, 0, 1], counts)
    assert fc.adjusted_rand_score(a, b) == approx(0.3402750480017007, 1e-15)


def test_large_ids_do_not_merge():
    small = [0, 0, 1, 1, 2, 2]
    for ids in (
        pd.array([2**60 + i for i in small], "Int64"),
        [-1, -1, *[2**63, 2**63, 2**63 + 1, 2**63 + 1]],
    ):
        assert fc.adjusted_rand_score(ids, small) == 1


def test_a_zero_row_under_cosine():
    X, labels = cases.clustering("blobs", 1500, 4, 3)
    X[[5, 700]] = 0
    expected = oracles.silhouette(oracles.distances(X, "cosine"), labels)[0]
    assert fc.silhouette_samples(X, labels, metric="cosine") == approx(expected, abs=1e-10)


def test_zero_over_zero_keeps_the_convention():
    for n in (6, 7, 8):
        ids = np.arange(n)
        assert fc.adjusted_mutual_info_score(ids, ids % 3, average_method="min") == 0
    assert fc.v_measure_score([0, 0, 0, 0], [0, 0, 1, 1], beta=0) == 0
    assert fc.mutual_info_score([], []) == 0
    assert fc.calinski_harabasz_score(np.full((9, 2), 0.1), B_LABELS) == 1


@pytest.mark.parametrize("scale", [1, 0.1])
def test_division_by_zero_is_infinite(scale):
    points = np.array([[1], [1], [1], [7], [7], [7]]) * scale
    assert fc.calinski_harabasz_score(points, [0, 0, 0, 1, 1, 1]) == math.inf
    rings = np.array([[1], [5], [2], [4], [20], [21]]) * scale
    assert fc.davies_bouldin_score(rings, [0, 0, 1, 1, 2, 2]) == math.inf
    assert fc.xie_beni_score(rings, [0, 0, 1, 1, 2, 2]) == math.inf


def test_undefined_distances_name_the_row():
    X = np.random.default_rng(0).random((9, 3))
    X[4] = 0.1
    with pytest.raises(ValueError, match="row 4"):
        fc.silhouette_score(X, B_LABELS, metric="correlation")
    X[6] = -X[4]
    with pytest.raises(ValueError, match="row 4"):
        fc.silhouette_score(X, B_LABELS, metric="braycurtis")


def test_a_neighbour_graph_is_not_a_distance_matrix():
    with pytest.raises(ValueError, match="not a distance matrix"):
        fc.silhouette_score(kneighbors_graph(B, 2, mode="distance"), B_LABELS, metric="precomputed")
    X, labels = B[[0, *range(9)]], B_LABELS[[0, *range(9)]]
    found = fc.silhouette_score(
        sparse.csr_array(oracles.distances(X)), labels, metric="precomputed"
    )
    assert found == approx(fc.silhouette_score(X, labels))
