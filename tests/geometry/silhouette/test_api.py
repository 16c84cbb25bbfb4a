"""The rich call: weights and noise."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import fastclust as fc
from tests import cases
from tests.cases import B_LABELS, B


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "manhattan", "mahalanobis", "canberra"])
def test_whole_weights_are_repeated_rows(metric):
    X, labels = cases.clustering("blobs", 400, 3, 60)
    weights = np.random.default_rng(0).integers(4, size=400)
    repeated = X.repeat(weights, axis=0), labels.repeat(weights)
    found = fc.silhouette(X, labels, sample_weight=weights, metric=metric)
    expected = fc.silhouette(*repeated, metric=metric)
    assert_allclose(found.samples.repeat(weights), expected.samples, 0, 1e-10)
    assert_allclose(found.per_cluster["size"], expected.per_cluster["size"])
    assert_allclose([found.score, found.macro_score], [expected.score, expected.macro_score])
    wk = fc.within_cluster_dispersion(X, labels, sample_weight=weights)
    assert_allclose(wk, fc.within_cluster_dispersion(*repeated))


@pytest.mark.parametrize("weight", [-1, np.nan, np.inf])
def test_bad_weights(weight):
    with pytest.raises(ValueError, match="row 8"):
        fc.silhouette(B, B_LABELS, sample_weight=[1] * 8 + [weight])


def test_noise_is_left_out_unless_asked():
    labels = np.array([-1, 0, 0, 1, 1, 1, 2, 2, -1])
    result = fc.silhouette(B, labels)
    assert result.score == fc.silhouette_score(B[1:-1], labels[1:-1])
    assert result.coverage == 7 / 9
    assert result.neighbors.tolist() == [None, 1, 1, 0, 0, 0, 1, 1, None]
    assert result.exact
    assert result.interval == (result.score, result.score)
    assert fc.silhouette(B, labels.astype(str)).score == result.score
    assert fc.silhouette(B, labels, noise=None).score == fc.silhouette_score(B, labels)


def test_the_worst_rows_have_their_index_and_neighbour():
    frame = pd.DataFrame({"x": [0, 1, 10, 11, 2, 50]}, index=list("abcdef"))
    result = fc.silhouette(frame, ["low", "low", "high", "high", "high", "-1"])
    worst = result.worst(1).to_pandas().iloc[0].to_dict()
    width = pytest.approx(1.5 / 8.5 - 1)
    assert worst == {
        "row": 4,
        "index": "e",
        "cluster": "high",
        "silhouette": width,
        "neighbor": "low",
    }
    assert result.worst(99)["silhouette"].tolist() == sorted(result.samples[:5])
