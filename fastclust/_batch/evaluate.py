"""Any scores for any number of labelings, sharing distances, moments and tables."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from fastclust._agreement.counting import map_tables
from fastclust._batch.evaluation import Evaluation
from fastclust._batch.registry import SCORES, Source, chosen_names
from fastclust._execution import dask
from fastclust._execution.rows import Rows
from fastclust._execution.threads import running
from fastclust._geometry.moments import moments_of
from fastclust._geometry.silhouette.api import checked_request
from fastclust._geometry.silhouette.planning import Request, silhouettes
from fastclust._inputs.columns import named_labelings
from fastclust._inputs.labeling import DegenerateError, Labeling, as_labeling
from fastclust._inputs.matrix import as_rows, near_origin
from fastclust._inputs.parameters import check_jobs, check_same_length

_COUNTS = ("n_clusters", "coverage")
_OF_ROWS = ("silhouette", "wk", "calinski_harabasz", "davies_bouldin")
_OF_TRUTH = ("nmi", "ami", "ari")


def evaluate(
    X: Any,
    labelings: Any,
    *,
    labels_true: Any = None,
    scores: str | Iterable[str] | None = None,
    metric: Any = "euclidean",
    noise: Any = -1,
    tol: float | None = None,
    random_state: Any = None,
    n_jobs: int | None = None,
    progress: bool = False,
) -> Evaluation:
    """Score one labeling, or a dict, dataframe or 2-D array of them (a column each).

    Rows labelled `noise` are left out of the scores that look at X, which may be None if none
    does. `metric` and `tol` are the silhouette's. A degenerate labeling gets NaN and a reason.

    >>> X = [[0], [1], [10], [11]]
    >>> result = evaluate(X, {"good": [0, 0, 1, 1], "poor": [0, 1, 0, 1], "one": [0, 0, 0, 0]})
    >>> result["silhouette"].round(2).tolist(), result.best("silhouette")
    ([0.9, -0.45, nan], 'good')
    """
    names = score_names(scores, metric, has_rows=X is not None, has_truth=labels_true is not None)
    request, given = checked_request(metric, tol, random_state), named_labelings(labelings)
    with running(check_jobs(n_jobs), progress):
        rows = None if X is None else as_rows(X)
        encoded = [as_labeling(labels, f"labeling {name!r}") for name, labels in given.items()]
        lengths = [len(labeling.codes) for labeling in encoded]
        check_same_length(*(rows.shape[:1] if rows else ()), *lengths)
        batch = _Batch(names, [labeling.without(noise) for labeling in encoded])
        batch.score(Source.LABELING, [(labeling,) for labeling in batch.labelings])
        if rows and any(SCORES[name].needs_rows for name in names):
            batch.score_rows(rows, request)
        if batch.needs(Source.TABLE):
            both = zip(given.values(), encoded, strict=True)
            columns = [labels_true, *(raw if dask.is_dask(raw) else own for raw, own in both)]
            pairs = [(0, index) for index in range(1, len(columns))]
            batch.score(Source.TABLE, map_tables(lambda table: (table,), columns, pairs))
    coverages = [labeling.coverage for labeling in batch.labelings]
    return Evaluation(list(given), batch.columns, batch.reasons, coverages)


def score_names(scores: Any, metric: Any, *, has_rows: bool, has_truth: bool) -> list[str]:
    has_points = metric != "precomputed"
    if scores is None:
        of_rows = _OF_ROWS if has_points else _OF_ROWS[:1]
        return [*_COUNTS, *of_rows * has_rows, *_OF_TRUTH * has_truth]
    names = chosen_names("scores", scores, SCORES)
    for name in names:
        if SCORES[name].needs_rows and not has_rows:
            raise ValueError(f"The score {name!r} needs X.")
        if SCORES[name].source in (Source.MOMENTS, Source.ROWS) and not has_points:
            raise ValueError(f"The score {name!r} needs points, not precomputed distances.")
        if SCORES[name].source is Source.TABLE and not has_truth:
            raise ValueError(f"The score {name!r} needs the true labels, labels_true.")
    return names


class _Batch:
    """The columns of the result, as they are filled."""

    def __init__(self, names: list[str], labelings: list[Labeling]) -> None:
        self._names, self.labelings = names, labelings
        self.columns: dict[str, list[float]] = {name: [math.nan] * len(labelings) for name in names}
        self.reasons: list[str | None] = [None] * len(labelings)

    def needs(self, source: Source) -> list[str]:
        return [name for name in self._names if SCORES[name].source is source]

    def score(
        self, source: Source, arguments: Iterable[Sequence[Any]], where: Sequence[int] | None = None
    ) -> None:
        for index, args in zip(where or range(len(self.labelings)), arguments, strict=True):
            for name in self.needs(source):
                try:
                    self.columns[name][index] = SCORES[name].function(*args)
                except DegenerateError as error:
                    self.reasons[index] = self.reasons[index] or str(error)

    def score_rows(self, rows: Rows, request: Request) -> None:
        self.reasons = [_degeneracy(labeling) for labeling in self.labelings]
        sound = [index for index, reason in enumerate(self.reasons) if not reason]
        occupied = [index for index, labeling in enumerate(self.labelings) if labeling.n_clusters]
        if self.needs(Source.MOMENTS) and occupied:
            moments = moments_of(near_origin(rows), [self.labelings[index] for index in occupied])
            self.score(Source.MOMENTS, zip(moments), occupied)
        labelings = [self.labelings[index] for index in sound]
        intervals = np.full((len(self.labelings), 2), np.nan)
        if self.needs(Source.WIDTHS) and sound:
            found = list(zip(silhouettes(rows, labelings, request), labelings, strict=True))
            self.score(Source.WIDTHS, found, sound)
            intervals[sound] = [widths.interval(labeling) for widths, labeling in found]
        if self.needs(Source.WIDTHS) and request.tol is not None:
            self.columns["silhouette_low"], self.columns["silhouette_high"] = intervals.T.tolist()
        if sound:
            self.score(Source.ROWS, [(rows, labeling) for labeling in labelings], sound)


def _degeneracy(labeling: Labeling) -> str | None:
    if labeling.n_clusters < 2:
        return "there is only one cluster" if labeling.n_clusters else "every row is noise"
    return "every row is its own cluster" if labeling.n_clusters == labeling.n_kept else None
