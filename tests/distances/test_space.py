"""Metrics whose input needs a check, and given distances."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist, squareform
from sklearn import metrics

import fastclust as fc
from tests import cases, oracles
from tests.cases import B_LABELS, B

X, LABELS = cases.clustering("blobs", 700, 3, 4)


@pytest.mark.parametrize("function", [fc.silhouette_score, fc.dunn_score, fc.dbcv_score])
def test_haversine_takes_radians(function):
    with pytest.raises(ValueError, match=r"latitude of 51.*np.radians"):
        function(B + 40, B_LABELS, metric="haversine")
    with pytest.raises(ValueError, match="two columns"):
        function(X, LABELS, metric="haversine")
    given = metrics.pairwise_distances(np.radians(B + 40), metric="haversine")
    options = {"n_features": 2} if function is fc.dbcv_score else {}
    expected = function(given, B_LABELS, metric="precomputed", **options)
    assert_allclose(function(np.radians(B + 40), B_LABELS, metric="haversine"), expected)


def test_condensed_distances():
    scores = ["silhouette", "dunn", "dbcv"]
    found = fc.evaluate(pdist(X), LABELS, metric="precomputed", scores=scores)
    expected = fc.evaluate(X, LABELS, scores=scores)
    assert_allclose([found[name] for name in scores], [expected[name] for name in scores])
    sampled = {"sample_size": 90, "random_state": 0}
    found = fc.silhouette_score(pdist(X), LABELS, metric="precomputed", **sampled)
    assert_allclose(found, fc.silhouette_score(X, LABELS, **sampled))
    with pytest.raises(ValueError, match="No n gives 7"):
        fc.silhouette_score(np.ones(7), [0, 0, 1, 1], metric="precomputed")
    with pytest.raises(ValueError, match="metric='precomputed'"):
        fc.silhouette_score(pdist(X), LABELS)


@pytest.mark.parametrize("function", [fc.silhouette_score, fc.dunn_score, fc.dbcv_score])
@pytest.mark.parametrize(
    ("value", "cause"), [(-1, "Negative"), (np.nan, "NaN"), (np.inf, "infinity")]
)
def test_bad_distances(function, value, cause):
    given = squareform(pdist(B))
    given[2, 7] = value
    with pytest.raises(ValueError, match=rf"{cause}.*\(2, 7\)"):
        function(given, B_LABELS, metric="precomputed")


def test_given_distances_take_no_options():
    with pytest.raises(fc.InvalidParameterError, match="'p' parameter would be ignored"):
        fc.silhouette_score(pdist(B), B_LABELS, metric="precomputed", p=3)


def test_bray_curtis_puts_empty_rows_together_and_refuses_opposite_ones():
    X = np.array([[0, 0], [0, 0], [1, 2], [2, 1.0]])
    assert fc.silhouette_samples(X, [0, 0, 1, 1], metric="braycurtis") == pytest.approx(
        [1, 1, 2 / 3, 2 / 3]
    )
    X[1] = -X[3]
    with pytest.raises(ValueError, match="row 1 and row 3: they are opposite"):
        fc.silhouette_score(X, [0, 0, 1, 1], metric="braycurtis")


@pytest.mark.parametrize("least_exponent", [-130, -300])
def test_canberra_counts_the_smallest_values(least_exponent):
    random = np.random.default_rng(0)
    X = 10.0 ** random.uniform(least_exponent, 0, (60, 9)) * random.integers(-1, 2, (60, 9))
    labels = np.arange(60) % 3
    expected, _ = oracles.silhouette(oracles.distances(X, "canberra"), labels)
    assert fc.silhouette_samples(X, labels, metric="canberra") == pytest.approx(expected, abs=1e-12)
