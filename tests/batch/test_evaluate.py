import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose

import fastclust as fc
from fastclust._batch import context
from fastclust._batch.registry import SCORES, Score
from fastclust._geometry.moments import moments_of
from tests import cases, oracles
from tests.properties import LABEL_FUNCTIONS, ROW_FUNCTIONS

X, TRUTH = cases.clustering("blobs", 900, 4, 5)
LABELINGS = {"true": TRUTH, "coarse": TRUTH // 2, "random": np.arange(900) % 7}


def test_every_score_matches_its_function():
    result = fc.evaluate(X, LABELINGS, labels_true=TRUTH, scores=SCORES)
    for functions, first in ((ROW_FUNCTIONS, X), (LABEL_FUNCTIONS, TRUTH)):
        for name, function in functions.items():
            assert_allclose(result[name], [function(first, y) for y in LABELINGS.values()], 0, 1e-9)
    assert result["n_clusters"].tolist() == [5, 3, 7]
    assert result.best("ari") == result.best("wk") == "true"


@pytest.mark.parametrize(
    "form",
    [
        pd.DataFrame,
        pl.DataFrame,
        pa.table,
        lambda d: np.column_stack([*d.values()]),
        lambda d: [*d.values()],
    ],
)
def test_containers_of_labelings(form):
    assert (fc.evaluate(X, form(LABELINGS))["wk"] == fc.evaluate(X, LABELINGS)["wk"]).all()


def test_default_columns_and_dataframes():
    result = fc.evaluate(X, TRUTH, labels_true=TRUTH)
    columns = "labeling n_clusters coverage silhouette wk calinski_harabasz davies_bouldin"
    columns += " nmi ami ari reason"
    assert list(result.to_pandas()) == result.to_polars().columns == columns.split()
    assert result.to_polars()["ari"][0] == 1


def test_degenerate_labelings_keep_their_row_and_never_win():
    bad = {"one": 0 * TRUTH, "all": np.arange(900), "noise": 0 * TRUTH - 1}
    result = fc.evaluate(X, bad | {"random": LABELINGS["random"]})
    assert np.isnan(result["silhouette"]).tolist() == [True, True, True, False]
    assert [bool(reason) for reason in result["reason"]] == [True, True, True, False]
    assert result.best("wk") == result.best("silhouette") == "random"
    with pytest.raises(ValueError, match="degenerate"):
        fc.evaluate(X, bad).best()


@pytest.mark.parametrize("score", ROW_FUNCTIONS)
def test_calling_most_rows_noise_does_not_win(score):
    cores = np.full(900, -1)
    for label in (0, 1):
        cores[np.argsort(np.linalg.norm(X - X[label == TRUTH].mean(axis=0), axis=1))[:8]] = label
    result = fc.evaluate(X, {"cores": cores, "coarse": LABELINGS["coarse"]}, scores=score)
    assert result.best(score) == "coarse"


def test_missing_inputs_are_named():
    with pytest.raises(ValueError, match="labels_true"):
        fc.evaluate(X, TRUTH, scores=["ari"])
    with pytest.raises(ValueError, match="needs X"):
        fc.evaluate(None, TRUTH, scores=["wk"])
    with pytest.raises(ValueError, match="inconsistent"):
        fc.evaluate(X, {"a": TRUTH, "b": TRUTH[1:]})


def test_distances_are_not_taken_for_points():
    result = fc.evaluate(oracles.distances(X), TRUTH, metric="precomputed")
    assert "wk" not in result
    assert_allclose(result["silhouette"], fc.silhouette_score(X, TRUTH))
    with pytest.raises(ValueError, match="needs points"):
        fc.evaluate(oracles.distances(X), TRUTH, metric="precomputed", scores="wk")


def test_one_score_does_not_spoil_another():
    points = [[0], [1], [2], [3], [4], [100]]
    labelings = {"outlier": [0, 0, 0, 0, 0, 1], "alternate": [0, 1, 0, 1, 0, 1]}
    result = fc.evaluate(points, labelings, scores=["silhouette", "dbcv"])
    assert (result.best("silhouette"), result.best("dbcv")) == ("outlier", "alternate")
    assert result.reasons["silhouette"] == (None, None)
    assert "DBCV needs two clusters" in result["reason"][0]


@pytest.mark.parametrize(
    "options",
    [
        {"metric": "cosine"},
        {"tol": 0.1},
        {"n_features": 3},
        {"noise_as": "drop"},
        {"unlabelled": 0},
    ],
)
def test_no_option_is_ignored(options):
    with pytest.raises(
        fc.InvalidParameterError, match=f"'{next(iter(options))}' .* would be ignored"
    ):
        fc.evaluate(X, TRUTH, scores="wk", **options)


def test_fitted_metrics_use_each_labelings_own_rows():
    noisy = np.where(X[:, 0] > np.median(X[:, 0]), -1, TRUTH)
    found = fc.evaluate(X, [TRUTH, noisy], scores="dunn", metric="mahalanobis")["dunn"][1]
    assert_allclose(found, fc.dunn_score(X[noisy >= 0], TRUTH[noisy >= 0], metric="mahalanobis"))


def test_a_new_score_is_one_line_and_shares_the_moments(monkeypatch):
    passes = []
    monkeypatch.setattr(context, "moments_of", lambda *args: passes.append(1) or moments_of(*args))
    monkeypatch.setitem(SCORES, "widest", Score(lambda c: c.moments.scatter.argmax()))
    result = fc.evaluate(X, LABELINGS, scores=["widest", "wk"])
    scatter = [X[label == TRUTH].var(axis=0).sum() * (label == TRUTH).sum() for label in range(5)]
    assert result["widest"][0] == np.argmax(scatter)
    assert passes == [1]
