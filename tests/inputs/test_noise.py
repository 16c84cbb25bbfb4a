import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import fastclust as fc
from tests import cases, oracles

X = [[0], [1], [10], [11], [50], [-50]]
LABELS = np.array([0, 0, 1, 1, -1, -2])


@pytest.mark.parametrize(
    "noise",
    [
        {-1, -2, -3},
        [-1, -2],
        ("-1", "-2"),
        [b"-1", -2.0],
        range(-3, 0),
        np.array([-1, -2]),
        pd.Series(["-1.0", "-2"]),
    ],
)
@pytest.mark.parametrize(
    "labels",
    [
        LABELS,
        LABELS * 1.0,
        LABELS.astype(str),
        LABELS.astype("S"),
        (LABELS * 1.0).astype(str),
        pd.Categorical(LABELS),
        [0, 0, "b", "b", "-1", -2],
    ],
)
def test_any_spelling(labels, noise):
    result = fc.silhouette(X, labels, noise=noise)
    assert result.coverage == 4 / 6
    assert result.score == fc.silhouette_score(X[:4], LABELS[:4])


def test_one_label():
    assert fc.silhouette(X, LABELS, noise="-1").coverage == 5 / 6
    assert fc.silhouette(X, [*"aabb", "none", "n"], noise="none").coverage == 5 / 6
    assert (
        fc.silhouette(X, np.array([1, 1, 2, 2, 3, 3], "M8[D]"), noise="1970-01-04").coverage
        == 4 / 6
    )
    with pytest.raises(fc.InvalidParameterError, match="noise"):
        fc.silhouette(X, LABELS, noise=[[-1]])


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, oracles.distances])
def test_rows_left_out_may_hold_nan(form):
    points, labels = cases.clustering("blobs", 300, 3, 4)
    points[:2, 1] = np.nan, np.inf
    labels[:2] = -1
    options = {"scores": ["silhouette", "dunn", "wk"]}
    if form is oracles.distances:
        options = {"scores": ["silhouette", "dunn"], "metric": "precomputed"}
    found = fc.evaluate(form(points), labels, **options)
    expected = fc.evaluate(form(points[2:]), labels[2:], **options)
    for name in options["scores"]:
        assert_allclose(found[name], expected[name])
    with pytest.raises(ValueError, match=r"NaN, first in row 0"):
        fc.evaluate(form(points), [labels, abs(labels)], **options)


def test_rows_of_no_weight_may_hold_nan():
    points = [[0], [1], [10], [11], [np.nan]]
    weights = [1, 1, 1, 1, 0]
    assert fc.within_cluster_dispersion(points, [0, 0, 1, 1, 1], sample_weight=weights) == 1
    assert fc.silhouette(points, [0, 0, 1, 1, 1], sample_weight=weights).score > 0.89
    assert fc.dbcv_score(points, [0, 0, 1, 1, -1]) == pytest.approx(4 / 5 * 8 / 9)
