"""How many clusters there are."""

from collections.abc import Iterable
from typing import Any

from fastclust._batch.registry import chosen_names
from fastclust._distances.metrics import check_metric
from fastclust._docstrings import documented
from fastclust._execution.threads import running
from fastclust._inputs import parameters
from fastclust._selection import automatic, observations, vote
from fastclust._selection.clusterers import clusterer_for
from fastclust._selection.estimators import metric_for, steps_of
from fastclust._selection.picture import picture_of
from fastclust._selection.result import Selection, selection_of
from fastclust._selection.search.survey import Options, survey_of
from fastclust._types import MatrixLike, MetricLike, RandomStateLike


@documented
def select_k(
    X: MatrixLike,
    k_values: Iterable[int] | None = None,
    *,
    metric: MetricLike = "euclidean",
    methods: str | Iterable[str] | None = None,
    estimator: Any = None,
    n_init: int | None = None,
    tol: float | None = None,
    max_seconds: float | None = None,
    random_state: RandomStateLike = None,
    n_jobs: int | None = None,
    progress: bool = False,
) -> Selection:
    """Find how many clusters X has, if any, and label its rows.

    By default it weighs compact clusters, from k-means, against connected ones, from the density
    on a neighbour graph. It searches up to 20,000 rows, on up to 50 principal components. With
    `methods` or `estimator`, each k is fitted to every row instead.

    Parameters
    ----------
    X : array-like, dataframe or sparse matrix of shape (n_rows, n_columns)
        Finite numbers, in memory or mapped. Standardize columns whose units differ. Under
        ``metric="precomputed"``, a square matrix of distances or a condensed vector.
    k_values : iterable of int, optional
        The only answers allowed. By default it searches as far as the data calls for.
    $metric
        Under "cosine" the rows are scaled to unit length. Other metrics are clustered on their
        principal coordinates.
    methods : str or list of str, optional
        Let these vote instead: any of "gap", "elbow", "silhouette", "calinski_harabasz",
        "davies_bouldin" and "bic". The last needs a mixture model, and by default fits
        scikit-learn's GaussianMixture.
    estimator : estimator, callable or ndarray, optional
        What to cluster with: a scikit-learn clusterer, a function ``(X, k) -> labels``, or a
        SciPy linkage matrix of X.
    $n_init
    $tol
    max_seconds : float, optional
        With `methods` or `estimator`: refuse, with TooSlowError, silhouettes that are expected
        to take one core longer. The default search never takes long.
    $random_state
    $n_jobs
    $progress

    Returns
    -------
    Selection

    Examples
    --------
    >>> from sklearn.datasets import make_moons
    >>> result = select_k(make_moons(400, noise=0.05, random_state=0)[0], random_state=0)
    >>> result.k, result.strength, result.shape
    (2, 'clear', 'connected')
    """
    check_metric(metric)
    parameters.check_positive_or_none("tol", tol)
    parameters.check_positive_or_none("max_seconds", max_seconds)
    ks = None if k_values is None else observations.checked_k_values(k_values)
    names = None if methods is None else chosen_names("methods", methods, vote.METHODS)
    if names and "silhouette" not in names:
        parameters.refuse_unused("it serves only the silhouette", tol=tol is not None)
    if names and "bic" in names and estimator is None:
        from sklearn.mixture import GaussianMixture

        estimator = GaussianMixture()
    seed = parameters.draw_seed(random_state)
    clusterer = clusterer_for(estimator, n_init, seed)
    metric = metric_for(steps_of(estimator)[-1], "euclidean" if metric == "l2" else metric)
    options = Options(metric, n_init, tol, max_seconds, seed)

    with running(parameters.check_jobs(n_jobs), progress):
        rows = observations.rows_in_memory(X, metric)
        if names is None and estimator is None:
            survey = survey_of(rows, options, ks[-1] if ks else 1)
            found = automatic.findings_of(survey, ks, seed)
        else:
            survey = survey_of(rows, options._replace(n_init=None))
            found = vote.findings_of(X, survey, ks, names, clusterer, options)
        return selection_of(found, picture_of(X, rows, metric, survey, found))
