"""The gap statistic."""

import dataclasses
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from fastclust import _html
from fastclust._docstrings import documented
from fastclust._execution.threads import running
from fastclust._geometry.dispersion import within_cluster_dispersion
from fastclust._inputs import parameters
from fastclust._plot import curves
from fastclust._selection import gap_rules, observations
from fastclust._selection.clusterers import clusterer_for
from fastclust._selection.clusterers.base import Clusterer
from fastclust._selection.estimators import metric_for, steps_of
from fastclust._selection.observations import Observations
from fastclust._selection.references import Box, reference_wks
from fastclust._table import Table
from fastclust._types import Array, MatrixLike, RandomStateLike

N_REFS = 20


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Gap:
    """The gap curve, and the k that each rule reads off it.

    Attributes
    ----------
    k : int
        The pick of the rule that was asked for.
    picks : dict of str to int
        Every rule's pick.
    k_values : ndarray
        The k that were tried. Each of the other arrays has an entry for each.
    gap : ndarray
        The mean log Wk of the references, less that of X.
    standard_error : ndarray
        The references' standard deviation, times sqrt(1 + 1 / n_refs).
    log_wk : ndarray
        The log of X's Wk.
    gap_diff : ndarray
        gap(k) - gap(next k) + se(next k). The last k has none, so its entry is NaN.
    """

    k: int
    picks: Mapping[str, int]
    k_values: Array
    gap: Array
    standard_error: Array
    log_wk: Array
    gap_diff: Array

    def __repr__(self) -> str:
        return f"Gap(k={self.k}, picks={dict(self.picks)})"

    def _repr_html_(self) -> str:
        curve = Table({"k": self.k_values, "gap": self.gap, "gap_se": self.standard_error})
        return _html.paragraph(repr(self)) + curve._repr_html_()

    @documented
    def plot(self, kind: str = "gap", ax: Any = None) -> Any:
        """Draw the curve.

        Parameters
        ----------
        kind : {"gap", "gap_diff"}, default="gap"
            The gap with error bars, or `gap_diff` as bars.
        $ax

        Returns
        -------
        $axes
        """
        parameters.check_choice("kind", kind, ("gap", "gap_diff"))
        if kind == "gap_diff":
            return curves.bars(ax, self.k_values, self.gap_diff, self.picks["tibshirani"], kind)
        return curves.line(ax, self.k_values, self.gap, self.k, "gap", self.standard_error)


@documented
def gap_statistic(
    X: MatrixLike,
    k_values: Iterable[int] = range(1, 11),
    *,
    n_refs: int = N_REFS,
    reference: str = "pca",
    rule: str = "auto",
    estimator: Any = None,
    n_init: int | None = None,
    random_state: RandomStateLike = None,
    n_jobs: int | None = None,
    progress: bool = False,
) -> Gap:
    """How far log Wk falls below that of uniform data (Tibshirani, Walther and Hastie, 2001).

    Parameters
    ----------
    X : array-like or dataframe of shape (n_rows, n_columns)
        Dense, finite numbers that fit in memory.
    k_values : iterable of int, default=range(1, 11)
        The numbers of clusters to try.
    n_refs : int, default=20
        How many uniform references to draw.
    reference : {"pca", "box"}, default="pca"
        Whether they fill the bounding box along the principal axes, or along the columns.
    rule : str, default="auto"
        "tibshirani", "first_max", "global_max", "first_se" or "global_se". "auto" answers 1
        unless the gap rises clearly above gap(1), and otherwise as "global_se" does.
    estimator : estimator or callable, optional
        Replaces k-means: a scikit-learn clusterer, or a function ``(X, k) -> labels``.
    $n_init
        By default, 10.
    $random_state
    $n_jobs
    $progress

    Returns
    -------
    Gap

    Examples
    --------
    >>> from sklearn.datasets import make_blobs
    >>> gap_statistic(make_blobs(300, centers=3, random_state=1)[0], random_state=0).k
    3
    """
    parameters.check_count("n_refs", n_refs, least=2)
    parameters.check_choice("reference", reference, ("pca", "box"))
    parameters.check_choice("rule", rule, ("auto", *gap_rules.RULES))
    ks = observations.checked_k_values(k_values)
    seed = parameters.draw_seed(random_state)
    clusterer = clusterer_for(estimator, n_init, seed)
    parameters.check(clusterer.can_refit, "estimator", estimator, "able to fit the references")
    if metric_for(steps_of(estimator)[-1], "euclidean") == "precomputed":
        raise ValueError("The gap statistic needs points, and the estimator takes distances.")
    with running(parameters.check_jobs(n_jobs), progress):
        data = observations.observations_of(X)
        most = observations.most_clusters(data.unit, ks[-1])
        ks = observations.feasible(ks, most, len(data.unit))
        wks = [within_cluster_dispersion(data.unit, fit.labels) for fit in clusterer.fit(data, ks)]
        return gap_of(data, clusterer, ks, wks, seed, n_refs, reference, rule)


def gap_of(
    data: Observations,
    clusterer: Clusterer,
    ks: Sequence[int],
    wks: Sequence[float],
    seed: int,
    n_refs: int = N_REFS,
    reference: str = "pca",
    rule: str = "auto",
) -> Gap:
    """`wks` is in the units of `data.unit`."""
    box = Box(data, reference)
    with np.errstate(divide="ignore"):
        logs = np.log(wks)
    if box.sides.any():
        reference_logs = np.log(reference_wks(box, clusterer, ks, n_refs, seed))
        gap = reference_logs.mean(axis=0) - logs
    else:  # all rows are equal, and so are those of any reference
        reference_logs = np.zeros((n_refs, 1))
        gap = np.zeros(1)
    errors = gap_rules.standard_errors(reference_logs)
    picks = {name: ks[pick(gap, errors)] for name, pick in gap_rules.RULES.items()}
    n_dimensions = max(1, int((box.sides > 1e-6 * box.sides.max()).sum()))
    is_plain = ks[0] == 1 and not gap_rules.has_clusters(gap, reference_logs, n_dimensions)
    picks = {"auto": 1 if is_plain else picks["global_se"], **picks}
    return Gap(
        k=picks[rule],
        picks=picks,
        k_values=np.array(ks),
        gap=gap,
        standard_error=errors,
        log_wk=logs + 2 * math.log(data.size),
        gap_diff=np.append(gap_rules.gap_diff(gap, errors), np.nan),
    )
