"""`select_k` with a named estimator or methods."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.cluster import hierarchy
from sklearn.cluster import AgglomerativeClustering, BisectingKMeans, KMeans
from sklearn.datasets import load_iris, make_blobs
from sklearn.mixture import GaussianMixture
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import fastclust as fc
from tests import cases, oracles
from tests.cases import FOUR


@pytest.mark.parametrize("shape", ["blobs", "heavy_tails", "scattered", "duplicates"])
def test_kmeans_is_as_tight_as_scikit_learns(shape):
    X = cases.clustering(shape, 1000, 4, 6)[0]
    table = fc.select_k(X, range(2, 9), methods="elbow", random_state=0).table
    theirs = [
        fc.within_cluster_dispersion(X, KMeans(k, n_init=10, random_state=0).fit_predict(X))
        for k in table["k"]
    ]
    assert np.mean(table["wk"] / theirs) < 1.01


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


def long_groups():
    random = np.random.default_rng(0)
    labels = np.arange(600) % 2
    return random.normal(size=(600, 2)) * [4, 0.5] + np.outer(labels, [0, 8]), labels


@pytest.mark.parametrize("methods", [None, "bic", ["gap", "silhouette", "bic"]])
def test_the_gap_has_no_veto_over_a_mixture(methods):
    X, labels = long_groups()
    model = GaussianMixture(n_init=2)
    result = fc.select_k(X, range(1, 5), methods=methods, estimator=model, random_state=0)
    assert result.k == 2
    assert fc.adjusted_rand_score(labels, result.labels) == 1


def test_bic_is_the_models_own():
    result = fc.select_k(FOUR, methods="bic", random_state=0)
    assert result.picks == {"bic": 4}
    assert_allclose(result.table["bic"][0], GaussianMixture(1).fit(FOUR).bic(FOUR))
    with pytest.raises(ValueError, match="mixture model"):
        fc.select_k(FOUR, methods="bic", estimator=KMeans())


@pytest.mark.parametrize("method", ["ward", "single"])
def test_a_linkage_matrix(method):
    X, labels = make_blobs(200, centers=9 * np.eye(5), random_state=0)
    matrix = hierarchy.linkage(X, method)
    result = fc.select_k(X, estimator=matrix, random_state=0)
    assert fc.adjusted_rand_score(labels, result.labels) == 1
    for k in result.table["k"]:
        theirs = hierarchy.fcluster(matrix, k, "maxclust")
        assert fc.adjusted_rand_score(theirs, result.labels_at(k)) == 1
    with pytest.raises(ValueError, match="is of 200 rows"):
        fc.select_k(FOUR, estimator=matrix)


def test_a_precomputed_estimator_is_scored_on_distances():
    model = AgglomerativeClustering(metric="precomputed", linkage="average")
    result = fc.select_k(oracles.distances(FOUR), estimator=model, random_state=0)
    assert result.k == 4
    assert_allclose(result.table["silhouette"][3], fc.silhouette_score(FOUR, result.labels))
    assert_allclose(result.table["wk"][3], fc.within_cluster_dispersion(FOUR, result.labels), 1e-5)


def test_named_methods_are_obeyed():
    skewed = np.random.default_rng(0).exponential(size=(600, 5))
    result = fc.select_k(skewed, methods="silhouette", random_state=0)
    assert result.k == result.picks["silhouette"] > 1
    assert result.strength == "none"
    assert "largest k tried" in fc.select_k(FOUR, range(1, 5), methods="silhouette").summary
    methods = ["silhouette", "calinski_harabasz"]
    assert "disagree" in fc.select_k(load_iris().data, methods=methods, random_state=0).summary
