"""`select_k` with its defaults."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import pdist
from sklearn import datasets
from sklearn.cluster import DBSCAN
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import scale

import fastclust as fc
from tests import cases
from tests.cases import FOUR
from tests.memory import peak_bytes


def selected(X, *args, **options):
    return fc.select_k(X, *args, random_state=0, **options)


def assert_found(X, labels, least_ari=0.95, **options):
    result = selected(X, **options)
    assert result.k == len(set(labels)) == result.labels.max() + 1
    assert fc.adjusted_rand_score(labels, result.labels) >= least_ari
    return result


def grid_of_blobs():
    labels = np.arange(1500) % 25
    centres = 12 * np.c_[labels // 5, labels % 5]
    return np.random.default_rng(0).normal(size=(1500, 2)) + centres, labels


@pytest.mark.parametrize("seed", range(10))
def test_clear_clusters_for_every_seed(seed):
    result = fc.select_k(cases.three_gaussians()[0], random_state=seed)
    assert (result.k, result.strength, result.shape) == (3, "clear", "compact")
    assert set(result.picks.values()) == {3}
    best_wks = [72646.83814716568, 32055.61962183502, 3711.930774051285]
    assert_allclose(result.table["wk"][:3], best_wks, 1e-6)
    assert fc.select_k(FOUR, random_state=seed).k == 4


def test_many_clusters():
    assert_found(*grid_of_blobs())
    assert_found(*datasets.make_blobs(4500, 20, centers=150, random_state=0))


def test_a_short_range_is_obeyed_and_called_short():
    result = selected(grid_of_blobs()[0], range(1, 11))
    assert result.table["k"].tolist() == list(range(1, 11))
    assert (1 < result.k <= 10, result.strength) == (True, "weak")
    assert "too short: a search of larger k finds 25" in result.summary


def test_the_end_of_the_range_does_not_move_k():
    X = datasets.make_blobs(700, 50, centers=7, cluster_std=9, random_state=1)[0]
    assert {selected(X, range(1, most + 1)).k for most in (15, 20, 30)} == {7}


def test_five_segments_of_customers():
    random = np.random.default_rng(0)
    labels = np.repeat(np.arange(5), [80, 25, 25, 35, 35])
    centres = np.array([[55, 50], [25, 20], [25, 80], [88, 18], [87, 82]])
    assert_found(scale((centres[labels] + random.normal(0, 8, (200, 2))).round()), labels, 0.9)


def test_two_groups_in_one_standardized_column():
    labels = np.arange(400) % 2
    assert_found(
        scale(np.random.default_rng(0).normal(size=(400, 2)) + np.outer(labels, [8, 0])), labels
    )


@pytest.mark.parametrize(
    "data",
    [
        datasets.make_moons(600, noise=0.06, random_state=0),
        datasets.make_circles(30_000, noise=0.04, factor=0.5, random_state=0),
        (
            np.random.default_rng(0).normal(size=(800, 2)) * [9, 0.5]
            + np.outer(np.arange(800) % 2, [0, 4]),
            np.arange(800) % 2,
        ),
    ],
)
def test_connected_clusters(data):
    result = assert_found(*data)
    assert result.shape == "connected"
    assert_array_equal(result.labels_at(2), result.labels)


@pytest.mark.parametrize(
    ("load", "prepare", "ks", "least_ari"),
    [
        (datasets.load_wine, scale, [3], 0.85),
        (datasets.load_breast_cancer, scale, [2], 0.6),
        (datasets.load_digits, np.asarray, range(8, 16), 0.6),
    ],
)
def test_real_data(load, prepare, ks, least_ari):
    X, labels = load(return_X_y=True)
    result = selected(prepare(X))
    assert result.k in ks
    assert fc.adjusted_rand_score(labels, result.labels) >= least_ari
    assert ("plateau" in result.summary) == (load is datasets.load_digits)


def test_overlapping_embeddings_get_their_many_clusters_not_their_few_topics():
    random = np.random.default_rng(0)
    labels = np.arange(2400) % 60
    centres = random.normal(size=(6, 200))[np.arange(60) % 6] + 0.8 * random.normal(size=(60, 200))
    result = selected(centres[labels] + 1.5 * random.normal(size=(2400, 200)))
    assert 55 <= result.k <= 75
    assert "50 principal components" in result.summary


POPULATIONS = {
    "uniform": lambda random, shape: random.random(shape),
    "tilted": lambda random, shape: random.normal(size=shape) @ random.normal(size=(shape[1],) * 2),
    "exponential": lambda random, shape: random.exponential(size=shape),
    "correlated lognormal": lambda random, shape: np.exp(
        random.normal(size=shape) / 2 + random.normal(size=(shape[0], 1))
    ),
    "heavy tails": lambda random, shape: random.standard_t(3, shape),
    "counts": lambda random, shape: random.poisson(2, shape),
    "log counts": lambda random, shape: np.log1p(random.poisson(8, shape)),
    "ratings": lambda random, shape: random.integers(1, 6, shape),
    "repeated rows": lambda random, shape: random.normal(size=shape)[
        random.zipf(1.3, shape[0]) % shape[0]
    ],
}


def test_one_population():
    shapes = [(600, 1), (300, 2), (600, 5), (400, 80)]
    found = {
        (kind, shape, seed): selected(make(np.random.default_rng(seed), shape)).k
        for kind, make in POPULATIONS.items()
        for shape in shapes
        for seed in range(3)
    }
    assert len([case for case, k in found.items() if k > 1]) <= 0.05 * len(found), found


@pytest.mark.parametrize("kind", ["exponential", "correlated lognormal"])
def test_skewed_rows_can_still_be_cut(kind):
    result = selected(POPULATIONS[kind](np.random.default_rng(1), (600, 5)))
    assert (result.k, result.strength, result.labels.max()) == (1, "none", 0)
    cut = result.runners_up[0]
    assert f"anyway, try k = {cut}" in result.summary
    assert result.labels_at(cut).max() > 0


@pytest.mark.parametrize(
    "values",
    [
        np.tile([0, 1, 2, 100, 101, 102], 100),
        np.random.default_rng(0).choice([0, 1, 2, 100, 101, 102], 600),
    ],
)
def test_few_distinct_values(values):
    assert_found(values[:, None], values > 50, 1)


@pytest.mark.parametrize("metric", ["euclidean", "jaccard", "hamming"])
def test_binary_rows(metric):
    random = np.random.default_rng(0)
    labels = np.arange(900) % 3
    odds = np.random.default_rng(1).choice([0.1, 0.9], (3, 30))
    assert_found(random.random((900, 30)) < odds[labels], labels, metric=metric)
    assert selected(random.random((900, 30)) < odds[0], metric=metric).k == 1


def test_a_flag_makes_no_clusters():
    X, labels = datasets.make_blobs(600, centers=9 * np.eye(3), random_state=0)
    assert_found(scale(np.c_[X, np.random.default_rng(0).random(600) < 0.5]), labels)


@pytest.mark.parametrize("distance", [50, 1e30])
def test_stray_rows(distance):
    normal = np.random.default_rng(0).normal(size=(60, 2))
    result = selected(np.vstack([normal, [distance, 0]]))
    assert (result.k, result.labels.tolist()) == (1, [0] * 60 + [-1])
    assert "1 stray row is labelled -1" in result.summary

    X, labels = datasets.make_blobs(30_000, centers=9 * np.eye(4), random_state=0)
    X[::3000] += distance * np.random.default_rng(0).normal(size=(10, 4))
    result = selected(X)
    assert result.k == 4
    assert np.flatnonzero(result.labels < 0).tolist() == list(range(0, 30_000, 3000))
    assert fc.adjusted_rand_score(labels, result.labels) > 0.99
    assert "of the 30,000 rows" in result.summary


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_directions_under_cosine(form):
    random = np.random.default_rng(0)
    labels = np.arange(600) % 3
    X = (np.eye(3)[labels] + 1 + random.normal(0, 0.08, (600, 3))) * random.lognormal(size=(600, 1))
    assert_found(form(X), labels, metric="cosine")


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_tf_idf(metric):
    random = np.random.default_rng(0)
    labels = np.arange(1200) % 6
    topical = random.zipf(1.5, (1200, 40)) % 400 + 400 * labels[:, None]
    words = np.where(
        random.random((1200, 40)) < 0.4, topical, 2400 + random.zipf(1.2, (1200, 40)) % 3000
    )
    counts = sparse.csr_array((np.ones(48_000), (np.arange(48_000) // 40, words.ravel())))
    assert_found(TfidfTransformer().fit_transform(counts), labels, metric=metric)


@pytest.mark.parametrize("metric", ["euclidean", "cityblock", "chebyshev"])
def test_other_metrics_and_given_distances(metric):
    X, labels = datasets.make_blobs(800, centers=9 * np.eye(5), random_state=0)
    assert_found(X, labels, metric=metric)
    assert_found(pdist(X, metric), labels, metric="precomputed")


@pytest.mark.parametrize(
    "X",
    [
        FOUR,
        FOUR[:15],
        datasets.load_iris().data,
        datasets.make_moons(300, noise=0.06, random_state=0)[0],
    ],
)
def test_threads_position_units_and_repeats_do_not_matter(X):
    one, three = (selected(X, n_jobs=n_jobs) for n_jobs in (1, 3))
    for name in one.table:
        assert_array_equal(one.table[name], three.table[name])
    for moved in (X + 1e9, X * 1e-200, X * 1e200, np.tile(X, (3, 1)), X.repeat(40, axis=0)):
        assert selected(moved).k == one.k


def test_the_table_describes_the_labels():
    result = selected(pd.DataFrame(FOUR), [2, 3, 4, 7])
    for k, wk, silhouette in zip(*map(result.table.get, ("k", "wk", "silhouette")), strict=True):
        assert_allclose(wk, fc.within_cluster_dispersion(FOUR, result.labels_at(k)), 1e-5)
        assert_allclose(silhouette, fc.silhouette_score(FOUR, result.labels_at(k)), 1e-5)
    assert "compact clusters of 20 rows each" in result.summary
    with pytest.raises(ValueError, match="tried: 2, 3, 4, 7"):
        result.labels_at(5)


def test_memory_stays_under_twice_the_size_of_x():
    X = datasets.make_blobs(200_000, 50, centers=6, random_state=0)[0]
    assert peak_bytes(lambda: selected(X, n_jobs=2), lambda: selected(X[:6000])) < 2 * X.nbytes


@pytest.mark.parametrize("n", [1, 2, 3, 5, 6, 9, 17])
@pytest.mark.parametrize("d", [1, 3, 60])
def test_very_few_rows(n, d):
    result = selected(np.random.default_rng(n).normal(size=(n, d)))
    assert (result.k, len(result.labels)) == (1, n)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"k_values": [0, 1]}, "k_values"),
        ({"k_values": []}, "k_values"),
        ({"k_values": [90]}, "at most 79"),
        ({"methods": ["vibes"]}, "methods"),
        ({"estimator": lambda X, k: range(80)}, "80 distinct labels"),
        ({"estimator": DBSCAN()}, "n_clusters or n_components"),
    ],
)
def test_bad_options(options, cause):
    with pytest.raises(ValueError, match=cause):
        fc.select_k(FOUR, **options)
