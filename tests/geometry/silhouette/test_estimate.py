"""Each number of an estimate has an interval that holds. `make stress` takes 200 seeds."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import fastclust as fc
from tests import cases, intervals


@pytest.mark.parametrize(("metric", "k", "flaw"), intervals.CASES)
def test_intervals_hold(metric, k, flaw):
    shares = intervals.coverage(metric, k, flaw, n_rows=14_000, n_seeds=10)
    assert shares.estimates == 1
    assert min(shares.score, shares.macro_score) >= 0.8
    assert shares.clusters >= 0.92


@pytest.mark.parametrize(
    ("shape", "metric", "tol"),
    [
        ("blobs", "euclidean", 2e-3),
        ("heavy_tails", "euclidean", 5e-3),
        ("giant", "chebyshev", 0.02),
    ],
)
def test_weights_and_noise(shape, metric, tol):
    X, labels = cases.clustering(shape, 12_000, 5, 6, dtype=np.float32)
    labels[:50] = -1
    options = {"metric": metric, "sample_weight": 1 + np.arange(len(X)) % 3}
    exact = fc.silhouette(X, labels, **options).score
    results = [fc.silhouette(X, labels, tol=tol, random_state=s, **options) for s in range(50)]
    lows, highs = np.array([result.interval for result in results]).T
    assert not any(result.exact for result in results)
    assert (highs - lows).max() <= 2 * tol
    assert np.mean((lows <= exact) & (exact <= highs)) >= 0.88
    assert abs(np.mean([result.score for result in results]) - exact) < tol / 4


def test_every_cluster_gets_its_own_value():
    X, labels = intervals.data("euclidean", 250, "mislabelled", 20_000)
    exact, found = fc.silhouette(X, labels), fc.silhouette(X, labels, tol=0.01, random_state=0)
    assert not found.exact
    assert_allclose(found.per_cluster["silhouette"], exact.per_cluster["silhouette"], 0, 0.05)
    assert_allclose(found.macro_score, exact.macro_score, 0, 2e-3)


@pytest.mark.parametrize("metric", ["canberra", "euclidean"])
def test_metrics_with_no_tiles(metric):
    X, labels = cases.clustering("blobs", 7000, 4, 5)
    labels[::100] = -1
    if metric == "euclidean":
        X = sparse.hstack([sparse.csr_array(X), sparse.eye_array(7000)], "csr")
    found = fc.silhouette(X, labels, metric=metric, tol=0.01, random_state=0)
    assert not found.exact
    assert found.interval[0] <= fc.silhouette(X, labels, metric=metric).score <= found.interval[1]


def test_a_tight_tolerance_turns_exact():
    X, labels = cases.clustering("heavy_tails", 6000, 5, 6)
    result = fc.silhouette(X, labels, tol=1e-7)
    assert result.exact
    assert result.score == fc.silhouette_score(X, labels)
    assert result.macro_interval == (result.macro_score, result.macro_score)
    assert (result.per_cluster["low"] == result.per_cluster["high"]).all()


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_thousands_of_tiny_clusters(metric):
    random = np.random.default_rng(0)
    labels = np.append(random.integers(7000, size=15_000), np.zeros(3000, int))
    X = random.standard_normal((7000, 8))[labels] + 0.05 * random.standard_normal((18_000, 8))
    labels[:30] = labels[30:60]
    X[100] = 0
    options = {"metric": metric, "sample_weight": 1 + np.arange(len(X)) % 2}
    exact = fc.silhouette(X, labels, **options)
    runs = [fc.silhouette(X, labels, tol=0.03, random_state=s, **options) for s in range(20)]
    assert all(0 < run.interval[1] - run.interval[0] <= 0.06 for run in runs)
    assert sum(run.interval[0] <= exact.score <= run.interval[1] for run in runs) >= 18
    macros = [run.macro_interval for run in runs]
    assert sum(low <= exact.macro_score <= high for low, high in macros) >= 18
    table = runs[0].per_cluster
    assert np.isnan(table["silhouette"]).all()
    assert (table["low"] == -1).all()
    assert (table["high"] == 1).all()
