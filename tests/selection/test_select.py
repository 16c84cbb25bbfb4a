import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.cluster import DBSCAN, AgglomerativeClustering, BisectingKMeans, KMeans
from sklearn.datasets import load_iris, make_blobs
from sklearn.mixture import GaussianMixture
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import fastclust as fc
from fastclust._selection.gap_rules import RULES
from tests import cases

FOUR = make_blobs(80, centers=[[3, 3], [-3, 3], [3, -3], [-3, -3]], random_state=0)[0]


@pytest.mark.parametrize("seed", range(20))
def test_clear_clusters_for_every_seed(seed):
    result = fc.select_k(cases.three_gaussians()[0], random_state=seed)
    assert result.k == 3
    assert set(result.picks.values()) == {3}
    assert_allclose(
        result.table["wk"][:3], [72646.83814716568, 32055.61962183502, 3711.930774051285]
    )
    assert (
        fc.select_k(FOUR, random_state=seed).k == fc.gap_statistic(FOUR, random_state=seed).k == 4
    )


def test_every_gap_rule_finds_three_gaussians():
    result = fc.gap_statistic(cases.three_gaussians()[0], reference="box", random_state=0)
    assert set(result.picks.values()) == {3}
    assert_allclose(result.gap[2], 2.06, 0, 0.02)
    assert_allclose(result.gap_diff[:-1], -np.diff(result.gap) + result.standard_error[1:])
    assert_allclose(result.log_wk[2], np.log(3711.930774051285))


@pytest.mark.parametrize(
    ("reference", "gap", "errors"),
    [
        ("pca", [0.079, 0.595, 0.875, 1.004, 1.047, 1.068], [62, 48, 46, 44, 42, 39]),
        ("box", [0.077, 0.985, 1.436, 1.577, 1.645, 1.710], [50, 41, 41, 41, 40, 40]),
    ],
)
def test_iris_gaps_match_r(reference, gap, errors):
    options = {"n_refs": 500, "n_init": 20, "reference": reference, "random_state": 0}
    result = fc.gap_statistic(load_iris().data, range(1, 7), **options)
    assert_allclose(result.gap, gap, 0, 0.01)
    assert_allclose(result.standard_error * 1000, errors, 0, 6)


@pytest.mark.parametrize(
    ("gap", "errors", "picks"),
    [
        ([10, 35, 90, 85, 88, 92], [5] * 6, [3, 3, 3, 3, 6]),
        ([30, 25, 40, 120, 110, 100], [4] * 6, [1, 1, 4, 1, 4]),
        ([20, 50, 58, 66, 60, 90], [2, 2, 3, 10, 3, 2], [3, 3, 6, 4, 6]),
        ([10, 20, 30, 40, 50, 60], [1] * 6, [6, 6, 6, 6, 6]),
        ([50, 52, 60, 61, 30, 20], [1, 3, 1, 0.5, 1, 1], [1, 4, 4, 4, 4]),
    ],
)
def test_rules_match_r(gap, errors, picks):
    assert [1 + rule(np.array(gap), np.array(errors)) for rule in RULES.values()] == picks


@pytest.mark.parametrize("d", [2, 3, 20])
def test_no_clusters(d):
    random = np.random.default_rng(d)
    normal = random.standard_normal((500, d))
    for X in (random.random((500, d)), normal, normal @ random.standard_normal((d, d))):
        result = fc.select_k(X, random_state=0)
        assert result.k == fc.gap_statistic(X, random_state=0).k == 1
        assert not result.labels.any()


@pytest.mark.parametrize("most", [5, 6, 10, 30, 100])
def test_the_elbow_stays_put(most):
    ks = np.arange(1, 101)
    wk = np.append([1000, 520, 130, 112, 97, 85, 75, 67, 60, 54], 540 / ks[10:])
    assert fc.find_elbow(ks[:most], wk[:most]) == 3
    assert fc.find_elbow(ks[:most], 1 / ks[:most]) is None


@pytest.mark.parametrize("shape", ["blobs", "heavy_tails", "scattered", "duplicates"])
def test_kmeans_is_as_tight_as_scikit_learns(shape):
    X = cases.clustering(shape, 1000, 4, 6)[0]
    table = fc.select_k(X, range(2, 9), methods="elbow", random_state=0).table
    theirs = [
        fc.within_cluster_dispersion(X, KMeans(k, n_init=10, random_state=0).fit_predict(X))
        for k in table["k"]
    ]
    assert np.mean(table["wk"] / theirs) < 1.01


def test_threads_position_and_units_do_not_matter():
    one, three = (fc.select_k(FOUR, random_state=1, n_jobs=n_jobs) for n_jobs in (1, 3))
    for name in one.table:
        assert_array_equal(one.table[name], three.table[name])
    for moved in (FOUR + 1e9, FOUR * 1e-200, FOUR * 1e200):
        assert fc.select_k(moved, random_state=1).picks == one.picks


@pytest.mark.parametrize(
    "estimator",
    [
        BisectingKMeans(),
        AgglomerativeClustering(),
        GaussianMixture(),
        make_pipeline(StandardScaler(), KMeans(n_init=2)),
        lambda X, k: AgglomerativeClustering(k).fit_predict(X[["a", "b"]]),
    ],
)
def test_other_estimators(estimator):
    frame = pd.DataFrame(FOUR, columns=["a", "b"])
    assert fc.select_k(frame, range(1, 7), estimator=estimator, random_state=0).k == 4


def test_each_k_is_fitted_once_and_no_reference_unless_asked():
    calls = []

    def counting(X, k):
        calls.append(k)
        return KMeans(k, n_init=3, random_state=0).fit_predict(X)

    result = fc.select_k(FOUR, [6, 2, 4, 4, 3], methods=["elbow", "silhouette"], estimator=counting)
    assert calls == result.table["k"].tolist() == [2, 3, 4, 6]
    assert result.picks == {"elbow": 4, "silhouette": 4}


@pytest.mark.parametrize(
    ("X", "k"),
    [
        (np.column_stack([FOUR, np.full(80, 0.1)]), 4),
        (np.full((30, 2), 0.1), 1),
        (FOUR[:3].repeat(10, axis=0), 3),
        (make_blobs(30, 200, centers=3, random_state=0)[0], 3),
        (FOUR[:, :1], 2),
        (FOUR[:1], 1),
    ],
)
def test_awkward_data(X, k):
    gap = fc.gap_statistic(X, random_state=0)
    assert fc.select_k(X, random_state=0).k == gap.k == k
    assert not np.isnan([gap.gap, gap.standard_error, gap.log_wk]).any()


def test_the_summary_gives_reasons_for_doubt():
    assert "largest k tried" in fc.select_k(FOUR, range(1, 5), random_state=0).summary
    assert "disagree" in fc.select_k(load_iris().data, random_state=0).summary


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


def test_progress_shows_the_time_left(capsys, monkeypatch):
    monkeypatch.setattr("fastclust._execution.threads._SECONDS_BEFORE_A_BAR", 0)
    fc.gap_statistic(FOUR, progress=True)
    assert "References" in capsys.readouterr().err
