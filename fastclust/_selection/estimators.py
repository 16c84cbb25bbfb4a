"""Look inside a scikit-learn estimator, for its clusterer and what that takes X to be."""

from typing import Any

from fastclust._inputs.parameters import InvalidParameterError


def steps_of(estimator: Any) -> list[Any]:
    """The transformers and then the clusterer, out of any Pipelines and fitted searches."""
    if hasattr(estimator, "best_estimator_"):
        return steps_of(estimator.best_estimator_)
    if not hasattr(estimator, "steps"):
        return [estimator]
    *earlier, last = (step for _, step in estimator.steps)
    transformers = [step for step in earlier if step is not None and not isinstance(step, str)]
    return [*transformers, *steps_of(last)]


def as_clusterer_sees(fitted: Any, X: Any) -> tuple[Any, Any]:
    """X after every step before the clusterer, and the clusterer."""
    *transformers, clusterer = steps_of(fitted)
    for transformer in transformers:
        X = transformer.transform(X)
    return X, clusterer


def metric_for(clusterer: Any, metric: Any) -> Any:
    """The metric to score its input with: "precomputed" if it takes distances."""
    affinity = getattr(clusterer, "affinity", None)
    if affinity == "precomputed":
        raise ValueError(
            f"{type(clusterer).__name__} takes X as similarities, which are neither points nor "
            "distances. Cluster first, then score the labels on the points or their distances."
        )
    takes_distances = getattr(clusterer, "metric", None) == "precomputed"
    if not takes_distances and affinity != "precomputed_nearest_neighbors":
        return metric
    if metric not in ("euclidean", "precomputed"):
        raise InvalidParameterError(
            f"The estimator takes X as precomputed distances, so the metric cannot be {metric!r}."
        )
    return "precomputed"
