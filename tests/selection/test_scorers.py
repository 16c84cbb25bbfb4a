import pickle
from pathlib import Path

import numpy as np
import pytest
from sklearn.cluster import DBSCAN, HDBSCAN, KMeans, SpectralClustering
from sklearn.datasets import make_blobs, make_moons
from sklearn.model_selection import GridSearchCV, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import fastclust as fc
from fastclust._batch.registry import RANKED_SCORES
from tests import oracles

X, LABELS = make_blobs(400, centers=[[0, 0], [0, 9], [9, 0], [9, 9]], random_state=0)
WHOLE = [(np.arange(400), np.arange(400))]


@pytest.mark.parametrize("name", ["silhouette", "davies_bouldin"])
def test_search_finds_k_in_the_scaled_space(name):
    pipeline = make_pipeline(StandardScaler(), KMeans(n_init=3, random_state=0))
    grid = {"kmeans__n_clusters": range(1, 8)}
    search = GridSearchCV(pipeline, grid, scoring=fc.make_scorer(name), cv=WHOLE, n_jobs=2)
    assert search.fit(X * [1, 1000]).best_params_ == {"kmeans__n_clusters": 4}


@pytest.mark.parametrize(
    ("name", "data"),
    [("silhouette", (X, LABELS)), ("dbcv", make_moons(400, noise=0.05, random_state=0))],
)
def test_search_finds_a_sound_eps(name, data):
    grid = {"eps": np.geomspace(0.02, 20, 22)}
    search = GridSearchCV(DBSCAN(), grid, scoring=fc.make_scorer(name), cv=WHOLE, n_jobs=2)
    assert fc.adjusted_rand_score(data[1], search.fit(data[0]).best_estimator_.labels_) > 0.95


@pytest.mark.parametrize("name", RANKED_SCORES)
def test_degenerate_and_mostly_noise_score_worst(name):
    scorer = pickle.loads(pickle.dumps(fc.make_scorer(name)))
    none, few, good, one = (scorer(DBSCAN(eps), X, LABELS) for eps in (1e-9, 0.25, 1.5, 99))
    assert none == few == one < good
    assert np.isfinite(none)


def test_held_out_rows():
    scores = cross_validate(
        KMeans(4, n_init=3, random_state=0), X, LABELS, scoring=fc.make_scorer("ari")
    )
    assert scores["test_score"].min() == 1


def test_scorers_saved_by_the_first_release():
    plain, with_idle_options = pickle.loads(
        Path(__file__).with_name("scorers-0.1.0.pickle").read_bytes()
    )
    model = KMeans(4, n_init=3, random_state=0).fit(X)
    assert plain(model, X) == fc.silhouette_score(X, model.labels_)
    assert with_idle_options(model, X) == fc.calinski_harabasz_score(X, model.labels_)


@pytest.mark.parametrize("name", ["silhouette", "dunn", "dbcv"])
def test_the_metric_reaches_the_score(name):
    labels = DBSCAN(1.5).fit_predict(X)
    expected = fc.evaluate(X, labels, scores=name, metric="manhattan")
    assert expected["reason"][0] is None
    found = fc.make_scorer(name, metric="manhattan")(DBSCAN(1.5), X)
    assert found != fc.make_scorer(name)(DBSCAN(1.5), X)
    assert found == pytest.approx(expected[name][0], rel=0.02)


@pytest.mark.parametrize("name", ["silhouette", "dunn", "dbcv"])
def test_a_precomputed_estimator_is_scored_on_distances(name):
    scorer = fc.make_scorer(name)
    found = scorer(DBSCAN(1.5, metric="precomputed"), oracles.distances(X))
    assert found == pytest.approx(scorer(DBSCAN(1.5), X))


def test_what_cannot_be_scored_is_refused():
    distances, model = oracles.distances(X), DBSCAN(1.5, metric="precomputed")
    with pytest.raises(ValueError, match="needs points"):
        fc.make_scorer("wk")(model, distances)
    with pytest.raises(ValueError, match="cannot be 'cosine'"):
        fc.make_scorer(metric="cosine")(model, distances)
    with pytest.raises(ValueError, match="similarities"):
        fc.make_scorer()(SpectralClustering(affinity="precomputed"), np.exp(-distances))
    for options in ({"metric": "cosine"}, {"tol": 0.1}, {"n_features": 2}):
        with pytest.raises(fc.InvalidParameterError, match="would be ignored"):
            fc.make_scorer("davies_bouldin", **options)


def test_a_fitted_search_is_scored_in_the_space_of_its_clusterer():
    stretched = X * [1, 1000]
    pipeline = make_pipeline(StandardScaler(), "passthrough", KMeans(n_init=3, random_state=0))
    scorer = fc.make_scorer()
    search = GridSearchCV(pipeline, {"kmeans__n_clusters": [4]}, scoring=scorer, cv=WHOLE)
    assert scorer(search.fit(stretched), stretched) == search.best_score_ > 0.7


def test_several_scorers_with_weights():
    weights = 1 + np.arange(400) % 5
    scoring = {name: fc.make_scorer(name) for name in ("silhouette", "wk", "dunn")}
    model = KMeans(n_init=3, random_state=0)
    search = GridSearchCV(model, {"n_clusters": [4]}, scoring=scoring, refit="wk", cv=WHOLE)
    with pytest.warns(UserWarning, match="dunn.*does not support sample_weight"):
        search.fit(X, sample_weight=weights)
    labels, results = search.best_estimator_.labels_, search.cv_results_
    assert results["mean_test_silhouette"] == fc.silhouette(X, labels, sample_weight=weights).score
    assert -results["mean_test_wk"] == fc.within_cluster_dispersion(
        X, labels, sample_weight=weights
    )


def test_hdbscans_codes_for_nan_and_infinity_are_noise():
    flawed = np.vstack([X, [[np.nan, 0], [np.nan, 1], [np.inf, 0], [np.inf, 1]]])
    model = HDBSCAN(min_cluster_size=20, copy=True)
    assert fc.make_scorer()(model, flawed) == pytest.approx(fc.make_scorer()(model, X) * 400 / 404)
