"""Scorers for model search.

Searches saved with 0.1.0 name this module and the first five fields of `Scorer`, so those stay.
"""

import dataclasses
from typing import Any

from fastclust._batch.context import Batch, Context, Options
from fastclust._batch.evaluate import check_inputs, outcome_of, refuse_unused
from fastclust._batch.registry import LABEL_SCORES, RANKED_SCORES, SCORES
from fastclust._docstrings import documented
from fastclust._geometry.dbcv.score import check_n_features
from fastclust._geometry.silhouette.api import checked_request
from fastclust._inputs import parameters
from fastclust._inputs.noise import as_label_list
from fastclust._selection.estimators import as_clusterer_sees, metric_for
from fastclust._types import LabelOrLabels, LabelsLike, MatrixLike, MetricLike, RandomStateLike

# Searches average scores and square them, which infinity would turn into NaN.
_LARGEST = 1e100
# scikit-learn's HDBSCAN gives these labels to rows with infinity and with NaN.
_HDBSCAN_NOISE = [-2, -3]


@dataclasses.dataclass(frozen=True)
class Scorer:
    """What `make_scorer` returns. Call it as ``scorer(estimator, X, y=None)``.

    Attributes
    ----------
    name, metric, noise, tol, random_state, n_features
        As they were given to `make_scorer`.
    """

    name: str
    metric: MetricLike
    noise: LabelOrLabels
    tol: float | None
    random_state: RandomStateLike
    n_features: int | None = None

    @documented
    def __call__(
        self,
        estimator: Any,
        X: MatrixLike,
        y: LabelsLike | None = None,
        *,
        sample_weight: Any = None,
    ) -> float:
        """Cluster X with the estimator, and score the result.

        Parameters
        ----------
        estimator : estimator
            A fitted clusterer, or a Pipeline or search that ends in one. One with no `predict`
            is fitted again, on X.
        $X
        y : array-like of shape (n_rows,), optional
            The true labels, for a label score.
        $sample_weight
            Only the silhouettes and wk take it.

        Returns
        -------
        float
            Greater is better.
        """
        score = SCORES[self.name]
        if not self._accept_sample_weight():
            given = sample_weight is not None
            parameters.refuse_unused(f"{self.name} has no weighted form", sample_weight=given)
        X, clusterer = as_clusterer_sees(estimator, X)
        metric = metric_for(clusterer, self.metric) if score.needs_rows else "euclidean"
        check_inputs([self.name], metric, has_rows=True, has_truth=y is not None)
        noise = as_label_list(self.noise, "noise")
        if -1 in noise and any(kind.__name__ == "HDBSCAN" for kind in type(clusterer).__mro__):
            noise = noise + _HDBSCAN_NOISE

        request = checked_request(metric, self.tol, self.random_state)
        batch = Batch(
            X if score.needs_rows else None,
            {"labels": _labels(clusterer, X, sample_weight)},
            y if self.name in LABEL_SCORES else None,
            Options(request, noise, n_features=self.n_features),
            sample_weight,
        )
        is_sound, merit = outcome_of(score, Context(batch, 0)).standing or (False, 0.0)
        if not is_sound:
            merit = score.better * score.worst
        return float(max(-_LARGEST, min(merit, _LARGEST)))

    def _accept_sample_weight(self) -> bool:
        """scikit-learn's searches ask this, and warn where a weighted fit is scored unweighted."""
        return "sample_weight" in SCORES[self.name].takes


def _labels(clusterer: Any, X: Any, sample_weight: Any) -> Any:
    from sklearn.base import clone
    from sklearn.utils.validation import has_fit_parameter

    if hasattr(clusterer, "predict"):
        return clusterer.predict(X)
    is_weighted = sample_weight is not None and has_fit_parameter(clusterer, "sample_weight")
    weights = {"sample_weight": sample_weight} if is_weighted else {}
    return clone(clusterer).fit_predict(X, **weights)  # its stored labels may be of other rows


@documented
def make_scorer(
    name: str = "silhouette",
    *,
    metric: MetricLike = "euclidean",
    noise: LabelOrLabels = -1,
    n_features: int | None = None,
    tol: float | None = None,
    random_state: RandomStateLike = None,
) -> Scorer:
    """A scorer for GridSearchCV, cross_validate or Optuna. Greater is always better.

    X is scored as the clusterer sees it: after the other steps of a Pipeline, and as distances if
    its metric is "precomputed". Scores of X are marked down by the share of noise, and a
    clustering that is degenerate or mostly noise gets the worst score.

    Parameters
    ----------
    name : str, default="silhouette"
        The short name of a score. Those where lower is better are negated.
    $metric
        The scores made of means are always Euclidean.
    $noise
        In a label score, each is a cluster of its own.
    $n_features
    $tol
    $random_state

    Returns
    -------
    Scorer

    Examples
    --------
    >>> from sklearn.cluster import DBSCAN
    >>> round(make_scorer("silhouette")(DBSCAN(eps=2, min_samples=2), [[0], [1], [10], [11]]), 2)
    0.9
    """
    parameters.check_choice("name", name, RANKED_SCORES)
    parameters.check_random_state(random_state)
    checked_request(metric, tol, 0)
    check_n_features(n_features)
    as_label_list(noise, "noise")
    refuse_unused([name], metric, tol, n_features)
    return Scorer(name, metric, noise, tol, random_state, n_features)
