"""No score holds n x k, k x k or n x n numbers."""

import dask.array as da
import numpy as np
import pytest

import fastclust as fc
from tests.memory import peak_bytes

N, K = 26_000, 2600
CALLS = {
    "euclidean": {"scores": "silhouette"},
    "cosine": {"scores": "silhouette", "metric": "cosine"},
    "manhattan": {"scores": "silhouette", "metric": "manhattan"},
    "chebyshev": {"scores": "silhouette", "metric": "chebyshev"},
    "estimate": {"scores": "silhouette", "tol": 0.02, "random_state": 0},
    "means": {"scores": ["wk", "calinski_harabasz", "davies_bouldin", "xie_beni"]},
    "searches": {"scores": ["dunn", "dbcv"]},
    "labels": {"scores": ["ami", "ari", "purity", "clustering_accuracy"]},
}


@pytest.mark.parametrize("is_lazy", [False, True])
@pytest.mark.parametrize("call", CALLS)
def test_many_clusters_take_linear_memory(call, is_lazy):
    def run(n, k):
        labels = np.arange(n) % k
        X = np.random.default_rng(0).normal(size=(n, 3)) + labels[:, None] % [7, 11, 13]
        X = da.from_array(X, (2600, -1)) if is_lazy else X
        return fc.evaluate(X, labels, labels_true=labels[::-1] // 2, n_jobs=2, **CALLS[call])

    # One array of k x k numbers would be 54 MB, and one of n x k 540 MB.
    # The pruned silhouette may also list up to a million candidates.
    limit = 90e6 if call in ("euclidean", "estimate") else 48e6
    assert peak_bytes(lambda: run(N, K)) < limit


def test_dunn_bounds_hold_no_matrix_of_clusters():
    n, k = 130_000, 2000
    labels = np.arange(n) % k
    X = np.random.default_rng(0).normal(size=(n, 2)) / 100 + np.c_[labels // 70, labels % 70]
    warm_up = lambda: fc.dunn_score(X[::200], labels[::200] % 3)  # noqa: E731
    assert peak_bytes(lambda: fc.dunn_score(X, labels), warm_up) < k * k * 8
