"""Any scores for any number of labelings."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from fastclust._agreement.noise import NOISE_AS
from fastclust._batch.context import Batch, Context, Options
from fastclust._batch.ranking import MOST_NOISE, Evaluation, Outcome
from fastclust._batch.registry import (
    GRAPH_SCORES,
    LABEL_SCORES,
    SCORES,
    Score,
    chosen_names,
    default_names,
)
from fastclust._distances.metrics import WITHOUT_MEANS
from fastclust._docstrings import documented
from fastclust._execution import costs
from fastclust._execution.threads import running
from fastclust._geometry.dbcv.score import check_n_features
from fastclust._geometry.silhouette.api import checked_request
from fastclust._geometry.silhouette.widths import interval
from fastclust._graphs.graph import Graph
from fastclust._inputs import parameters
from fastclust._inputs.columns import named_labelings
from fastclust._inputs.labeling import DegenerateError
from fastclust._inputs.noise import as_label_list
from fastclust._inputs.pairing import check_indexes
from fastclust._table import objects
from fastclust._types import (
    LabelingsLike,
    LabelOrLabels,
    LabelsLike,
    MatrixLike,
    MetricLike,
    RandomStateLike,
)

# The scores that `tol` estimates, and their fields in `Margins`.
_MARGINS = {"silhouette": "score", "macro_silhouette": "macro_score"}


@documented
def evaluate(
    X: MatrixLike | None,
    labelings: LabelingsLike,
    *,
    labels_true: LabelsLike | None = None,
    scores: str | Iterable[str] | None = None,
    metric: MetricLike = "euclidean",
    noise: LabelOrLabels = -1,
    noise_as: str = "singletons",
    unlabelled: LabelOrLabels = None,
    graph: MatrixLike | None = None,
    n_features: int | None = None,
    tol: float | None = None,
    max_seconds: float | None = None,
    random_state: RandomStateLike = None,
    n_jobs: int | None = None,
    progress: bool = False,
) -> Evaluation:
    """Score any number of labelings, sharing the distances, moments and tables among the scores.

    Parameters
    ----------
    $X_or_distances
        It may be None if no score needs it.
    $labelings
    labels_true : array-like of shape (n_rows,), optional
        Each row's class, for the label scores. Rows where it is missing are left out of those.
    scores : str or list of str, optional
        Short names. By default n_clusters and coverage; with X, silhouette, wk,
        calinski_harabasz and davies_bouldin; and with `labels_true`, nmi, ami and ari.
    $metric
        The scores made of means are always Euclidean.
    $noise
    noise_as : {"singletons", "cluster", "drop"}, default="singletons"
        What noise rows are in a label score, in the truth as in a labeling: each a cluster of
        its own, all one cluster, or left out.
    unlabelled : label, collection of labels or None, optional
        True labels that mean "not known". Such rows are left out of the label scores.
    $graph
        It serves neighbor_purity, graph_connectivity and modularity, which are then scored by
        default. Without it, they share the graph of each row's 15 nearest neighbours.
    $n_features
    $tol
    $max_seconds
    $random_state
    $n_jobs
    $progress

    Returns
    -------
    Evaluation
        A score that a labeling gives no value is NaN, with a reason.

    Examples
    --------
    >>> X = [[0], [1], [10], [11]]
    >>> result = evaluate(X, {"good": [0, 0, 1, 1], "poor": [0, 1, 0, 1], "one": [0, 0, 0, 0]})
    >>> result["silhouette"].round(2).tolist(), result.best("silhouette")
    ([0.9, -0.45, nan], 'good')
    """
    has_rows, has_truth = X is not None, labels_true is not None
    if scores is None:
        names = default_names(metric, has_rows=has_rows, has_truth=has_truth)
        names += GRAPH_SCORES * (graph is not None)
    else:
        names = chosen_names("scores", scores, SCORES)
    others = [name for name in names if graph is None or name not in GRAPH_SCORES]
    if others == names:
        parameters.refuse_unused("no score uses it", graph=graph is not None)
    check_inputs(others, metric, has_rows=has_rows, has_truth=has_truth)
    refuse_unused(others, metric, tol, n_features)
    if not any(name in LABEL_SCORES for name in names):
        given = {"noise_as": noise_as != "singletons", "unlabelled": unlabelled is not None}
        parameters.refuse_unused("no score uses labels_true", **given)
    parameters.check_choice("noise_as", noise_as, NOISE_AS)
    check_n_features(n_features)
    options = Options(
        request=checked_request(metric, tol, random_state, max_seconds),
        noise=as_label_list(noise, "noise"),
        noise_as=noise_as,
        unlabelled=as_label_list(unlabelled, "unlabelled"),
        n_features=n_features,
        graph=None if graph is None else Graph.given(graph),
    )
    named = named_labelings(labelings)
    described = {f"labeling {name!r}": labels for name, labels in named.items()}
    check_indexes({"X": X, "labels_true": labels_true, **described})
    with running(parameters.check_jobs(n_jobs), progress):
        return evaluation_of(Batch(X, named, labels_true, options), names)


def check_inputs(names: Sequence[str], metric: Any, *, has_rows: bool, has_truth: bool) -> None:
    for name in names:
        score = SCORES[name]
        if score.needs_rows and not has_rows:
            raise ValueError(f"The score {name!r} needs X.")
        if score.needs_rows and metric in WITHOUT_MEANS and "metric" not in score.takes:
            raise ValueError(f"The score {name!r} needs points, not {metric} distances.")
        if name in LABEL_SCORES and not has_truth:
            raise ValueError(f"The score {name!r} needs the true labels, labels_true.")


def refuse_unused(names: Sequence[str], metric: Any, tol: Any, n_features: Any) -> None:
    is_given = {
        "metric": metric not in ("euclidean", "l2"),
        "tol": tol is not None,
        "n_features": n_features is not None,
    }
    for option, given in is_given.items():
        takers = [name for name, score in SCORES.items() if option in score.takes]
        if not set(takers) & set(names):
            parameters.refuse_unused(f"it serves only {', '.join(takers)}", **{option: given})


def evaluation_of(batch: Batch, names: Sequence[str]) -> Evaluation:
    _check_time(batch, names)
    outcomes: dict[str, list[Outcome]] = {name: [] for name in names}
    estimated = [name for name in names if name in _MARGINS and batch.options.request.tol]
    intervals = {name: np.full((len(batch.names), 2), np.nan) for name in estimated}
    for index in range(len(batch.names)):
        context = Context(batch, index)
        for name in names:
            outcomes[name].append(outcome_of(SCORES[name], context))
        for name in estimated if not context.labeling.degeneracy else []:
            margin = getattr(context.widths.margins, _MARGINS[name])
            intervals[name][index] = interval(outcomes[name][index].value, margin)

    columns = {"labeling": objects(batch.names)}
    columns |= {name: np.array([each.value for each in outcomes[name]]) for name in names}
    for name, ends in intervals.items():
        columns[f"{name}_low"], columns[f"{name}_high"] = ends.T
    if batch.truth and (batch.truth.n_unlabelled or batch.options.unlabelled):
        columns["n_unlabelled"] = np.full(len(batch.names), batch.truth.n_unlabelled)
    reasons = {name: [each.reason for each in outcomes[name]] for name in names}
    by_labeling = (dict.fromkeys(filter(None, row)) for row in zip(*reasons.values(), strict=True))
    columns["reason"] = objects(["; ".join(distinct) or None for distinct in by_labeling])
    ranked = [name for name in names if SCORES[name].better]
    standings = {name: [each.standing for each in outcomes[name]] for name in ranked}
    return Evaluation(columns, reasons, standings)


def outcome_of(score: Score, context: Context) -> Outcome:
    labeling = context.labeling
    try:
        value = score.function(context)
    except DegenerateError as error:
        return Outcome(math.nan, labeling.degeneracy or str(error), None)
    if score.needs_rows and labeling.degeneracy:
        return Outcome(value, labeling.degeneracy, None)
    drops_noise = score.needs_rows or context.options.noise_as == "drop"
    coverage = labeling.coverage if drops_noise and not score.counts_noise else 1.0
    # Records that match no other are rightly noise, and may well be most of them.
    to_cover = context.truth.grouped_share if score.formula and context.truth else 1.0
    is_sound = labeling.coverage >= (1 - MOST_NOISE) * to_cover and not labeling.degeneracy
    return Outcome(value, None, (is_sound, score.merit(value, coverage)))


def _check_time(batch: Batch, names: Sequence[str]) -> None:
    limit = batch.options.request.seconds_to_beat
    answered = GRAPH_SCORES if batch.options.graph is not None else []
    for name in (name for name in names if SCORES[name].searches_pairs and name not in answered):
        n_rows, n_columns = batch.shape
        is_given = batch.options.request.metric == "precomputed"
        if n_rows**2 / 2 * costs.SEARCH_PAIR(1 if is_given else n_columns) > limit:
            raise costs.TooSlowError(name, batch.shape, limit)
