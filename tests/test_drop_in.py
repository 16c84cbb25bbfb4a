"""Signatures, types and values beside scikit-learn's, where it is right."""

import inspect
import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.metrics import cluster

import fastclust as fc
from fastclust._distances.metrics import METRICS
from tests import cases, oracles
from tests.cases import B_LABELS, B
from tests.properties import LABEL_FUNCTIONS

SHARED = sorted(set(cluster.__all__) - {"entropy", "expected_mutual_information"})


@pytest.mark.parametrize("name", SHARED)
def test_signature(name):
    def described(function):
        parameters = inspect.signature(function).parameters.values()
        return [(p.name, p.kind, p.default) for p in parameters]

    assert described(getattr(fc, name)) == described(getattr(cluster, name))


@pytest.mark.parametrize(
    ("metric", "options"),
    [
        *(
            (metric, {})
            for metric in METRICS
            if metric not in ("precomputed", "sokalmichener", "gower")
        ),
        *(("minkowski", {"p": p}) for p in (0.5, 1, 2.5, 4, np.inf)),
        ("minkowski", {"p": 3, "w": np.arange(1.0, 13)}),
        ("euclidean", {"squared": True, "n_jobs": 1, "working_memory": 1}),
        ("seuclidean", {"V": np.arange(1.0, 13)}),
        ("mahalanobis", {"VI": np.eye(12) + 0.3}),
        (lambda u, v, power: abs(u - v).sum() ** power, {"power": 0.5}),
    ],
)
def test_every_metric(metric, options):
    X, labels = cases.clustering("blobs", 150 if callable(metric) else 1300, 12, 5)
    X = X[:, :2] / 10 if metric == "haversine" else X.round().clip(0)
    X[:, 0] += X.sum(axis=1) == 0
    with warnings.catch_warnings(action="ignore"):
        theirs = "hamming" if metric == "matching" else metric  # an alias that SciPy dropped
        expected = cluster.silhouette_samples(X, labels, metric=theirs, **options)
    assert_allclose(fc.silhouette_samples(X, labels, metric=metric, **options), expected, 0, 1e-7)


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "manhattan", "sqeuclidean"])
@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.int32])
def test_dtype_of_samples(metric, dtype):
    found, expected = (
        m.silhouette_samples(B.astype(dtype), B_LABELS, metric=metric) for m in (fc, cluster)
    )
    assert found.dtype == expected.dtype


@pytest.mark.parametrize("metric", ["euclidean", "precomputed", "seuclidean"])
@pytest.mark.parametrize("sample_size", [50, 10_000])
def test_samples_the_same_rows(metric, sample_size):
    X, labels = cases.clustering("blobs", 300, 3, 4)
    X = oracles.distances(X) if metric == "precomputed" else X
    options = {"metric": metric, "sample_size": sample_size, "random_state": 7}
    assert_allclose(*(m.silhouette_score(X, labels, **options) for m in (fc, cluster)))


def test_precomputed_uses_rows():
    matrix = np.random.default_rng(0).random((700, 700)) * (1 - np.eye(700))
    labels = np.arange(700) % 6
    found = fc.silhouette_samples(matrix, labels, metric="precomputed")
    assert_allclose(found, oracles.silhouette(matrix, labels)[0], 0, 1e-12)


@pytest.mark.parametrize("seed", range(12))
def test_tables(seed):
    a, b = cases.label_pair(seed, 5000)
    b = b.astype(str) if seed % 2 else b
    expected = cluster.contingency_matrix(a, b, sparse=True)
    found = fc.contingency_matrix(a, b, sparse=True)
    assert type(found) is type(expected)
    assert (found != expected).nnz == 0
    assert_array_equal(fc.contingency_matrix(a, b, eps=0.5), expected.toarray() + 0.5)
    assert_array_equal(fc.pair_confusion_matrix(a, b), cluster.pair_confusion_matrix(a, b))


@pytest.mark.parametrize("k", [3, 300, 5000])
def test_labels_that_a_sample_of_rows_would_miss(k):
    a, b = np.random.default_rng(k).integers(k, size=(2, 700_000))
    a[12_345], b[650_001] = -k, 2 * k
    assert (
        fc.contingency_matrix(a, b, sparse=True) != cluster.contingency_matrix(a, b, sparse=True)
    ).nnz == 0


@pytest.mark.parametrize("average", ["min", "geometric", "arithmetic", "max"])
@pytest.mark.parametrize("name", ["normalized_mutual_info_score", "adjusted_mutual_info_score"])
def test_averages(name, average):
    a = np.arange(3000) // 100
    b = a // 4 + np.random.default_rng(0).integers(3, size=3000)
    assert_allclose(*(getattr(m, name)(a, b, average_method=average) for m in (fc, cluster)), 1e-10)


def test_expected_information():
    table = np.array([[500, 3, 0], [0, 0, 0], [20, 700, 1]])
    expected = oracles.expected_information([503, 721], [520, 703, 1])
    for given in (table, sparse.csr_matrix(table)):
        assert_allclose(fc.expected_mutual_information(given, 1224), expected, 1e-11)


@pytest.mark.parametrize("function", LABEL_FUNCTIONS.values())
@pytest.mark.parametrize("labels", [[], [5], [0, 0], [0, 1, 2]])
def test_degenerate_labels_give_plain_floats(function, labels):
    found = function(labels, labels)
    assert type(found) is float
    if labels and hasattr(cluster, function.__name__):
        assert_allclose(found, getattr(cluster, function.__name__)(labels, labels))


@pytest.mark.parametrize(
    "call",
    [
        lambda: fc.v_measure_score([0], [0], beta=-1),
        lambda: fc.normalized_mutual_info_score([0], [0], average_method="mean"),
        lambda: fc.contingency_matrix([0], [0], sparse=1),
        lambda: fc.rand_score(iter([0]), [0]),
        lambda: fc.rand_score("ab", "ab"),
        lambda: fc.silhouette_score(B, B_LABELS, metric="nearby"),
        lambda: fc.silhouette_score(B, B_LABELS, sample_size=0),
        lambda: fc.silhouette_score(B, B_LABELS, random_state=-1),
        lambda: fc.silhouette(B, B_LABELS, tol=0),
        lambda: fc.silhouette(B, B_LABELS, n_jobs=0),
    ],
)
def test_bad_parameters_are_both_errors(call):
    with pytest.raises(ValueError, match="parameter must be") as caught:
        call()
    assert isinstance(caught.value, TypeError)
