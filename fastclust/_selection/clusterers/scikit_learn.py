"""A scikit-learn clusterer with n_clusters or n_components, or a Pipeline that ends in one."""

from typing import Any

from fastclust._inputs.parameters import check
from fastclust._selection.clusterers.base import Settings
from fastclust._selection.clusterers.function import Function


def adapt(estimator: Any, settings: Settings) -> Function | None:
    if not hasattr(estimator, "get_params") or isinstance(estimator, type):
        return None
    from sklearn.base import clone

    parameters = estimator.get_params()
    prefix = _last_step_prefix(estimator)
    counts = [prefix + name for name in ("n_clusters", "n_components")]
    count = next((name for name in counts if name in parameters), None)
    is_clusterer = count and hasattr(estimator, "fit_predict")
    check(is_clusterer, "estimator", estimator, "a clusterer with n_clusters or n_components")
    seeds = {
        name: settings.seed % 2**32
        for name, value in parameters.items()
        if name.endswith("random_state") and value is None
    }

    def cluster(X: Any, k: int) -> Any:
        return clone(estimator).set_params(**seeds, **{str(count): k}).fit_predict(X)

    return Function(cluster)


def _last_step_prefix(estimator: Any) -> str:
    if not hasattr(estimator, "steps"):
        return ""
    name, step = estimator.steps[-1]
    return f"{name}__{_last_step_prefix(step)}"
