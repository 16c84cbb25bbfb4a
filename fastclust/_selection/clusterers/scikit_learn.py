"""A scikit-learn clusterer with n_clusters or n_components, or a Pipeline that ends in one."""

from typing import Any

from fastclust._inputs.parameters import check
from fastclust._selection.clusterers.base import Fit, Settings
from fastclust._selection.clusterers.function import Function
from fastclust._selection.estimators import as_clusterer_sees, steps_of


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

    is_mixture = hasattr(steps_of(estimator)[-1], "bic")

    def cluster(X: Any, k: int) -> Fit:
        model = clone(estimator).set_params(**seeds, **{str(count): k})
        labels = model.fit_predict(X)
        if not is_mixture:
            return Fit(labels)
        seen, mixture = as_clusterer_sees(model, X)
        return Fit(labels, bic=float(mixture.bic(seen)))

    return Function(cluster, fits_one=is_mixture)


def _last_step_prefix(estimator: Any) -> str:
    if not hasattr(estimator, "steps"):
        return ""
    name, step = estimator.steps[-1]
    return f"{name}__{_last_step_prefix(step)}"
