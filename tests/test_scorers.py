import pickle

import numpy as np
import pytest
from sklearn.cluster import DBSCAN, KMeans
from sklearn.datasets import make_blobs, make_moons
from sklearn.model_selection import GridSearchCV, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import fastclust as fc
from fastclust._batch.registry import RANKED_SCORES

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
