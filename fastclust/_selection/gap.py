"""The gap statistic."""

import dataclasses
import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from fastclust._batch.evaluate import evaluate
from fastclust._execution.threads import running
from fastclust._inputs import parameters
from fastclust._plot import curves
from fastclust._selection import gap_rules
from fastclust._selection.clusterers import N_INIT, Clusterer, clusterer_for
from fastclust._selection.dataset import Dataset
from fastclust._types import Array

N_REFS = 20


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Gap:
    """The gap curve, with an entry for each of `k_values`, and the k that each rule picks.

    `gap_diff` is gap(k) - gap(next k) + se(next k); the last k has none, so its entry is NaN.
    """

    k: int
    k_values: Array
    gap: Array
    standard_error: Array
    log_wk: Array
    gap_diff: Array
    picks: Mapping[str, int]

    def __repr__(self) -> str:
        return f"Gap(k={self.k}, picks={dict(self.picks)})"

    def plot(self, kind: str = "gap", ax: Any = None) -> Any:
        """Draw "gap", with error bars, or "gap_diff", as bars. Returns the Axes."""
        parameters.check_choice("kind", kind, ("gap", "gap_diff"))
        if kind == "gap_diff":
            return curves.bars(ax, self.k_values, self.gap_diff, self.picks["tibshirani"], kind)
        return curves.line(ax, self.k_values, self.gap, self.k, "gap", self.standard_error)


def gap_statistic(
    X: Any,
    k_values: Iterable[int] = range(1, 11),
    *,
    n_refs: int = N_REFS,
    reference: str = "pca",
    rule: str = "auto",
    estimator: Any = None,
    n_init: int = N_INIT,
    random_state: Any = None,
    n_jobs: int | None = None,
    progress: bool = False,
) -> Gap:
    """How far log Wk falls below that of uniform data (Tibshirani, Walther and Hastie, 2001).

    References fill the bounding box along the principal axes ("pca") or the columns ("box"). The
    rule "auto" answers 1 unless the gap rises clearly above gap(1), and else as "global_se" does.
    `estimator` replaces k-means: a scikit-learn clusterer, or a function (X, k) -> labels.

    >>> from sklearn.datasets import make_blobs
    >>> gap_statistic(make_blobs(300, centers=3, random_state=1)[0], random_state=0).k
    3
    """
    parameters.check_count("n_refs", n_refs, least=2)
    parameters.check_choice("reference", reference, ("pca", "box"))
    parameters.check_choice("rule", rule, ("auto", *gap_rules.RULES))
    clusterer = clusterer_for(estimator, n_init, parameters.draw_seed(random_state))
    with running(parameters.check_jobs(n_jobs), progress):
        data = Dataset(X)
        ks = data.feasible(k_values)
        labelings = dict(zip(ks, clusterer.labelings(data, ks), strict=True))
        wks = evaluate(data.unit, labelings, scores="wk", noise=None)["wk"]
        return gap_of(data, clusterer, ks, wks, n_refs, reference, rule)


def gap_of(
    data: Dataset,
    clusterer: Clusterer,
    ks: list[int],
    wks: Array,
    n_refs: int = N_REFS,
    reference: str = "pca",
    rule: str = "auto",
) -> Gap:
    """`wks` is in the units of `data.unit`."""
    box = data.box(reference)
    with np.errstate(divide="ignore"):
        logs = np.log(wks)
    if box.sides.any():
        reference_logs = np.log(clusterer.reference_wks(box, ks, n_refs))
        gap = reference_logs.mean(axis=0) - logs
    else:  # all rows are equal, and so are those of any reference
        reference_logs, gap = np.zeros((n_refs, 1)), np.zeros(1)
    errors = gap_rules.standard_errors(reference_logs)
    picks = {name: ks[pick(gap, errors)] for name, pick in gap_rules.RULES.items()}
    n_dimensions = max(1, int((box.sides > 1e-6 * box.sides.max()).sum()))
    is_plain = ks[0] == 1 and not gap_rules.has_clusters(gap, reference_logs, n_dimensions)
    picks = {"auto": 1 if is_plain else picks["global_se"], **picks}
    diffs = np.append(gap_rules.gap_diff(gap, errors), np.nan)
    return Gap(picks[rule], np.array(ks), gap, errors, logs + 2 * math.log(data.size), diffs, picks)
