"""Neighbours under each metric, and graphs that users bring."""

import dask.array as da
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import pdist, squareform

import fastclust as fc
from fastclust._distances.metrics import METRICS
from fastclust._graphs import graph as graphs
from tests import cases, oracles

X, LABELS = cases.clustering("blobs", 500, 6, 4)
SCORES = ["neighbor_purity", "graph_connectivity", "modularity"]


def assert_nearest(graph, matrix, tolerance=1e-9):
    expected = np.take_along_axis(matrix, oracles.nearest(matrix, 15), 1)
    assert_allclose(graph.data.reshape(-1, 15), expected, tolerance, tolerance / 10)
    named = np.take_along_axis(matrix, graph.indices.reshape(-1, 15), 1)
    assert_allclose(named, expected, tolerance, tolerance / 10)


@pytest.mark.parametrize(
    "metric", sorted({*METRICS} - {"l1", "l2", "manhattan", "nan_euclidean", "sokalmichener"})
)
def test_distances_are_in_the_metrics_own_units(metric):
    data = X
    if metric in (
        "dice",
        "jaccard",
        "matching",
        "rogerstanimoto",
        "russellrao",
        "sokalsneath",
        "yule",
    ):
        data = np.random.default_rng(0).random((300, 40)) < 0.5
    if metric == "haversine":
        data = X[:, :2] / 20
    if metric == "gower":
        matrix = oracles.gower(X.T.tolist(), [])
    elif metric in ("seuclidean", "mahalanobis"):
        matrix = squareform(pdist(X, metric))
    else:
        matrix = oracles.distances(data, "euclidean" if metric == "precomputed" else metric)
    assert_nearest(fc.neighbors(matrix if metric == "precomputed" else data, metric=metric), matrix)


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "cityblock", "sqeuclidean"])
def test_containers(metric):
    data = X.astype(np.float32)
    matrix = oracles.distances(data, metric)
    wide = sparse.hstack([sparse.csr_array(data), sparse.csr_array((len(X), 3000))], "csr")
    for given in (data, wide, da.from_array(data, (200, 3))):
        assert_nearest(fc.neighbors(given, metric=metric), matrix, 1e-5)
    data[7] = 0
    assert_nearest(fc.neighbors(data, metric=metric), oracles.distances(data, metric), 1e-5)


@pytest.mark.parametrize("d", [2, 20])
def test_many_blocks_and_any_threads(d):
    data, _ = cases.clustering("duplicates" if d == 2 else "heavy_tails", 3500, d, 9)
    one, three = (fc.neighbors(data, n_jobs=n_jobs) for n_jobs in (1, 3))
    assert_nearest(one, oracles.distances(data))
    assert_array_equal(one.indices, three.indices)


def test_one_graph_serves_a_call_and_noise_may_hold_nan(monkeypatch):
    searches, search = [], graphs.nearest_rows
    monkeypatch.setattr(graphs, "nearest_rows", lambda *args: searches.append(1) or search(*args))
    data = np.vstack([X, np.full((1, 6), np.nan)])
    labelings = [np.append(LABELS, -1), np.append(LABELS // 2, -1)]
    found = fc.evaluate(data, labelings, scores=SCORES)
    assert len(searches) == 1
    expected = fc.evaluate(X, [LABELS, LABELS // 2], scores=SCORES)
    assert_allclose([found[name] for name in SCORES], [expected[name] for name in SCORES])


def test_a_symmetric_graph_holds_weights():
    weights = np.random.default_rng(0).random((40, 40)) ** 6
    weights += weights.T
    labels, degrees = LABELS[:40], weights.sum(axis=0)
    surplus = weights - 0.7 * np.outer(degrees, degrees) / weights.sum()
    expected = surplus[np.equal.outer(labels, labels)].sum() / weights.sum()
    for graph in (weights, sparse.coo_matrix(weights), sparse.csc_array(weights * 1e300)):
        assert fc.modularity_score(graph, labels, resolution=0.7) == pytest.approx(expected)


def test_a_given_graph_is_left_as_it_is():
    graph = fc.neighbors(X, 89)
    before = graph.data.copy(), graph.indices.copy()
    with_self = sparse.csr_matrix(graph + sparse.eye_array(len(X)) * 1e-9)
    for given in (graph, with_self):
        assert_allclose(fc.lisi(given, LABELS, metric="precomputed"), fc.lisi(X, LABELS), 1e-7)
    fc.evaluate(None, LABELS, graph=graph)
    assert_array_equal((graph.data, graph.indices), before)


def test_lisi_of_equal_rows_weighs_them_alike():
    assert_allclose(fc.lisi(np.zeros((9, 2)), np.arange(9), perplexity=3), 8)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: fc.neighbors(X[:10]), "under 10 rows"),
        (lambda: fc.lisi(fc.neighbors(X), LABELS, metric="precomputed"), "more neighbours"),
        (lambda: fc.lisi(-fc.neighbors(X), LABELS, metric="precomputed"), "negative distance"),
        (lambda: fc.modularity_score(X, LABELS), "square"),
        (lambda: fc.modularity_score(-np.eye(2), [0, 1]), "negative"),
        (lambda: fc.modularity_score(np.zeros((2, 2)), [0, 1]), "no edge"),
        (lambda: fc.evaluate(X, LABELS, graph=np.eye(3)), "inconsistent"),
        (lambda: fc.evaluate(X, LABELS, graph=np.eye(500), scores="wk"), "would be ignored"),
        (lambda: fc.batch_silhouette_score(X, LABELS, LABELS), "none can mix"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call()
