"""The tree strategy on rows that strain its boxes and its error bound."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

import fastclust as fc
from fastclust._geometry.silhouette import planner
from fastclust._geometry.silhouette.plan import Request
from fastclust._geometry.silhouette.strategies import tree
from fastclust._kernels import tree as kernel
from tests import cases, oracles
from tests.geometry.silhouette.test_strategies import assert_right, prepared

SHAPES = cases.FLAT_SHAPES + cases.SHAPES


@pytest.fixture
def _small_boxes(monkeypatch):
    """Rows few enough for the oracle then make deep trees."""
    for efforts in (tree._EFFORTS, tree._ROUGH_EFFORTS):
        for key, (accuracy, degree, *_) in efforts.items():
            monkeypatch.setitem(efforts, key, (accuracy, degree, 8, 200, 0))


@pytest.mark.usefixtures("_small_boxes")
@pytest.mark.parametrize(("d", "dtype"), [(2, np.float64), (2, np.float32), (3, np.float32)])
@pytest.mark.parametrize("shape", SHAPES)
def test_widths_keep_their_accuracy(shape, d, dtype):
    X, labels = cases.flat_clustering(shape, 700, d, 5, dtype=dtype)
    labels[::19] = -1
    assert_right("tree", X, [labels])


@pytest.mark.parametrize("d", [2, 3])
@pytest.mark.parametrize("shape", SHAPES)
def test_every_sum_is_within_its_bound(shape, d):
    random = np.random.default_rng(1)
    X, labels = cases.flat_clustering(shape, 1000, d, 2)
    members = X[labels == 0]
    weights = random.lognormal(0, 3, len(members))
    expected = cdist(X, members) @ weights
    for accuracy, degree in [(1e-2, 2), (1e-5, 8), (1e-10, 20 if d == 2 else 12)]:
        effort = kernel.Effort(accuracy, degree, 6, 100, 0)
        sums = kernel.sums_to(kernel.cluster_of(members, weights, effort), X, effort)
        assert_allclose(sums, expected, accuracy)


def test_a_loose_bound_is_used_up():
    X = cases.flat_clustering("few_points", 400, 2, 40)[0]
    effort = kernel.Effort(1e-3, 3, 2, 1, 0)
    sums = kernel.sums_to(kernel.cluster_of(X, np.ones(len(X)), effort), X, effort)
    assert 1e-5 < abs(sums / cdist(X, X).sum(axis=1) - 1).max() < 1e-3


@pytest.mark.usefixtures("_small_boxes")
def test_weights_and_noise(monkeypatch):
    monkeypatch.setattr(planner, "STRATEGIES", {"tree": tree.plan})
    X, labels = cases.clustering("blobs", 900, 2, 4)
    weights = np.random.default_rng(0).integers(4, size=len(X)) * 0.75
    X[labels == 3] = np.nan
    result = fc.silhouette(X, labels, sample_weight=weights, noise=3)
    kept = (labels != 3) & (weights > 0)
    expected, _ = oracles.silhouette(oracles.distances(X[kept]), labels[kept], weights[kept])
    assert_allclose(result.samples[kept], expected, 0, 1e-10)
    assert np.isnan(result.samples[~kept]).all()


@pytest.mark.parametrize("shape", ["blobs", "random_labels", "heavy_tails"])
def test_the_planner_picks_it_and_threads_change_no_bit(shape):
    X, labels = cases.clustering(shape, 40_000, 2, 5)
    space, labelings = prepared(X, [labels], "euclidean")
    assert planner.choose(space, labelings, Request())[0].strategy == "tree"
    samples = fc.silhouette_samples(X, labels, n_jobs=1)
    assert_array_equal(fc.silhouette_samples(X, labels, n_jobs=3), samples)

    some, sizes = np.arange(0, len(X), 400), np.bincount(labels)
    sums = cdist(X[some], X) @ np.eye(5)[labels]
    is_own = np.eye(5, dtype=bool)[labels[some]]
    a = sums[is_own] / (sizes[labels[some]] - 1)
    b = np.where(is_own, np.inf, sums / sizes).min(axis=1)
    assert_allclose(samples[some], (b - a) / np.maximum(a, b), 0, 1e-10)
