"""Scorers for model search."""

import dataclasses
from typing import Any

from fastclust._batch.evaluate import evaluate
from fastclust._batch.evaluation import standings
from fastclust._batch.registry import RANKED_SCORES, SCORES, Source
from fastclust._geometry.silhouette.api import checked_request
from fastclust._inputs.parameters import check_choice

# Searches average scores and square them, which infinity would turn into NaN.
_LARGEST = 1e100


@dataclasses.dataclass(frozen=True)
class Scorer:
    """Called as scorer(estimator, X, y=None). See `make_scorer`."""

    name: str
    metric: Any
    noise: Any
    tol: float | None
    random_state: Any

    def __call__(self, estimator: Any, X: Any, y: Any = None) -> float:
        score = SCORES[self.name]
        X, labels = _clustered(estimator, X)
        result = evaluate(
            X if score.needs_rows else None,
            {"labels": labels},
            labels_true=y if score.source is Source.TABLE else None,
            scores=[self.name, "n_clusters"],
            metric=self.metric,
            noise=self.noise,
            tol=self.tol,
            random_state=self.random_state,
        )
        kept_enough, merit = standings(result, self.name).get(0, (False, 0.0))
        if not kept_enough or result["n_clusters"][0] in (1, len(labels)):
            merit = score.direction * score.worst
        return float(max(-_LARGEST, min(merit, _LARGEST)))


def _clustered(estimator: Any, X: Any) -> tuple[Any, Any]:
    """X as the clusterer sees it, and its labels."""
    from sklearn.base import clone

    while hasattr(estimator, "steps"):
        X = estimator[:-1].transform(X) if len(estimator.steps) > 1 else X
        estimator = estimator[-1]
    if hasattr(estimator, "predict"):
        return X, estimator.predict(X)
    # Its stored labels may belong to other rows.
    return X, clone(estimator).fit_predict(X)


def make_scorer(
    name: str = "silhouette",
    *,
    metric: Any = "euclidean",
    noise: Any = -1,
    tol: float | None = None,
    random_state: Any = None,
) -> Scorer:
    """A scorer for GridSearchCV, cross_validate or Optuna. Greater is always better.

    A Pipeline is scored in the space that its last step sees. Scores are marked down by the share
    of noise, and a clustering that is degenerate or mostly noise gets the worst score.

    >>> from sklearn.cluster import DBSCAN
    >>> round(make_scorer("silhouette")(DBSCAN(eps=2, min_samples=2), [[0], [1], [10], [11]]), 2)
    0.9
    """
    check_choice("name", name, RANKED_SCORES)
    checked_request(metric, tol, 0)
    return Scorer(name, metric, noise, tol, random_state)
