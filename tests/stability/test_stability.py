"""`stability` against a replay of its resamples, and with each kind of estimator."""

import threading

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.cluster import DBSCAN, KMeans
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from threadpoolctl import threadpool_info

import fastclust as fc
from tests import cases, oracles

X = np.vstack([cases.FOUR, np.random.default_rng(0).normal(40, 1, (60, 2))])


@pytest.mark.parametrize("seed", range(8))
def test_against_sets(seed):
    random, fits = np.random.default_rng(seed), []
    truth = np.append(random.integers(-1, 4, 59), 9)

    def cluster(rows):
        rows = rows[:, 0]
        is_moved = random.random(len(rows)) < (0.3 if fits else 0)
        labels = np.where(is_moved, random.integers(-1, 6, len(rows)), truth[rows])
        fits.append(dict(zip(rows.tolist(), labels.tolist(), strict=True)))
        return labels

    result = fc.stability(np.arange(60)[:, None], cluster, n_resamples=12, random_state=seed)
    jaccards, stays, aris = {c: [] for c in sorted({*truth} - {-1})}, [[] for _ in truth], []
    for fit in fits[1:]:
        homes = {-1: -1}
        for name in {truth[row] for row in fit} - {-1}:
            members = {row for row in fit if truth[row] == name}
            others = {
                c: {row for row in fit if fit[row] == c} for c in sorted({*fit.values()} - {-1})
            }
            similar = {c: len(members & rows) / len(members | rows) for c, rows in others.items()}
            homes[name] = max(similar, key=similar.get)
            jaccards[name].append(similar[homes[name]])
        for row in fit:
            stays[row].append(fit[row] == homes[truth[row]])
        alone = (
            [-row - 1 if labels[row] < 0 else labels[row] for row in fit] for labels in (truth, fit)
        )
        aris.append(oracles.agreement(*alone)["ari"])
    assert_allclose(result.per_cluster["jaccard"], list(map(np.mean, jaccards.values())), 1e-10)
    assert_allclose(result.samples, list(map(np.mean, stays)))
    assert_allclose(result.score, np.mean(aris))
    assert_array_equal(result.labels, truth)


@pytest.mark.parametrize(
    "make", [int, lambda k: make_pipeline(StandardScaler(), KMeans(k, n_init=3))]
)
def test_a_cut_through_one_cloud_is_unstable_for_any_threads(make):
    data = np.random.default_rng(0).standard_normal((600, 6))
    data[:200] += 12
    data[200:] *= 1.5
    limits = [pool["num_threads"] for pool in threadpool_info()]
    one, three = (
        fc.stability(data, make(4), n_resamples=12, random_state=0, n_jobs=n) for n in (1, 3)
    )
    is_real = one.per_cluster["size"] == 200
    assert one.per_cluster["jaccard"][is_real].tolist() == [1]
    assert one.per_cluster["jaccard"][~is_real].max() < 0.75
    assert_array_equal(one.samples, three.samples)
    assert one.score == three.score
    assert [pool["num_threads"] for pool in threadpool_info()][: len(limits)] == limits


def test_containers_and_given_distances():
    expected = fc.stability(X, DBSCAN(1.2), n_resamples=5, random_state=0).samples
    for given, metric in [
        (pd.DataFrame(X, index=X[:, 0]), "euclidean"),
        (pl.DataFrame(X), "euclidean"),
        (sparse.coo_array(X), "euclidean"),
        (oracles.distances(X), "precomputed"),
    ]:
        found = fc.stability(given, DBSCAN(1.2, metric=metric), n_resamples=5, random_state=0)
        assert_array_equal(found.samples, expected)


@pytest.mark.parametrize("in_pipeline", [False, True])
def test_users_code_runs_on_the_calling_thread_on_a_copy(in_pipeline):
    data, threads = X.copy(), set()

    def spoil(rows):
        threads.add(threading.get_ident())
        rows[:, 1] = 0
        return rows if in_pipeline else rows[:, 0] > 20

    estimator = make_pipeline(FunctionTransformer(spoil), KMeans(2)) if in_pipeline else spoil
    assert fc.stability(data, estimator, n_resamples=4, n_jobs=3).score == 1
    assert threads == {threading.get_ident()}
    assert_array_equal(data, X)


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (0, "an int >= 1"),
        (500, "at most 139"),
        (KMeans, "instance"),
        (lambda _: [0], "gave 1 labels"),
    ],
)
def test_refusals(estimator, message):
    with pytest.raises(ValueError, match=message):
        fc.stability(X, estimator)
