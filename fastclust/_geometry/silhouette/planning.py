"""Pick the cheapest exact strategy, or an estimate where one was asked for.

Costs are fixed formulas of the input, so the same input always takes the same path.
"""

import dataclasses
from collections.abc import Sequence
from typing import Any

import numpy as np

from fastclust._execution.dask import DaskRows
from fastclust._execution.rows import ArrayRows, Rows
from fastclust._execution.threads import alone
from fastclust._geometry.silhouette import (
    closed_form,
    columns,
    estimate,
    precomputed,
    pruned,
    sweep,
)
from fastclust._geometry.silhouette.shared import SharedSweep
from fastclust._geometry.silhouette.spaces import FITTED, Kind, Space, space_of
from fastclust._geometry.silhouette.widths import Widths
from fastclust._inputs.labeling import DegenerateError, Labeling
from fastclust._inputs.matrix import magnitude, underflows

_NOT_WORTH_PLANNING = 1e-4


@dataclasses.dataclass(frozen=True)
class Request:
    metric: Any = "euclidean"
    options: dict[str, Any] = dataclasses.field(default_factory=dict)
    # Whether each row's width is wanted.
    keep: bool = False
    tol: float | None = None
    seed: int = 0


def silhouettes(rows: Rows, labelings: Sequence[Labeling], request: Request) -> list[Widths]:
    try:
        for labeling in labelings:
            labeling.require_clusters()
    except DegenerateError:
        magnitude(rows)  # a fault in X is reported first
        raise
    if request.metric == "precomputed":
        return precomputed.widths(rows, labelings, request.keep)
    if request.metric in FITTED and len(labelings) > 1:
        return [silhouettes(rows, [labeling], request)[0] for labeling in labelings]

    space = space_of(rows, request.metric, request.options, labelings[0])
    if request.metric == "correlation" and space.zero_rows is not None:
        _refuse_constant_rows(space.zero_rows, labelings)
    if callable(request.metric):  # it holds the GIL, and may not be safe on threads
        return alone(_in_space, space, labelings, request)
    found = _in_space(space, labelings, request)
    least = min(widths.least for widths in found)
    if space.kind is Kind.SQUARED:
        least = least**0.5
    has_squares = space.kind in (Kind.EUCLIDEAN, Kind.SQUARED) and space.zero_rows is None
    if has_squares and underflows(space.rows, space.scale, least):
        return silhouettes(rows.as_float64(), labelings, request)
    return found


def _refuse_constant_rows(constant: Any, labelings: Sequence[Labeling]) -> None:
    for labeling in labelings if constant.any() else ():
        if len(found := np.flatnonzero(constant & (labeling.codes >= 0))):
            raise ValueError(f"X is constant in row {found[0]}, so its correlation has no value.")


def _in_space(space: Space, labelings: Sequence[Labeling], request: Request) -> list[Widths]:
    if space.kind is Kind.SQUARED:
        return _squared(space, labelings, request.keep)
    estimates = [_estimated(space, labeling, request) for labeling in labelings]
    rest = [labeling for labeling, found in zip(labelings, estimates, strict=True) if not found]
    exact = iter(_exact(space, rest, request.keep) if rest else ())
    return [found or next(exact) for found in estimates]


def _squared(space: Space, labelings: Sequence[Labeling], keep: bool) -> list[Widths]:
    """With nearly as many clusters as rows, the sweep beats the closed form."""
    labeling, zero_rows = labelings[0], space.zero_rows
    can_sweep = len(labelings) == 1 and (zero_rows is None or not zero_rows.any())
    is_crowded = labeling.n_clusters > 64 and isinstance(space.rows, ArrayRows)
    if (
        can_sweep
        and is_crowded
        and sweep.seconds(space, labeling) < closed_form.seconds(space, labeling)
    ):
        found = sweep.widths(space, labeling, keep)
        if zero_rows is None or found.least > 2**40 * closed_form.PARALLEL:
            return [found]
    return closed_form.widths(space, labelings, keep)


def _estimated(space: Space, labeling: Labeling, request: Request) -> Widths | None:
    if request.tol is None or labeling.n_kept < estimate.FEWEST_ROWS:
        return None
    sample_seconds = estimate.FEWEST_ROWS * labeling.n_kept * space.summer.pair_seconds
    if _column_seconds(space, labeling) < sample_seconds:
        return None
    return estimate.widths(space, labeling, request.tol, request.seed)


def _column_seconds(space: Space, labeling: Labeling) -> float:
    can_sort = not isinstance(space.rows, DaskRows)  # sorting needs whole columns
    return columns.seconds(space, labeling) if space.kind is Kind.MANHATTAN and can_sort else np.inf


def _exact(space: Space, labelings: Sequence[Labeling], keep: bool) -> list[Widths]:
    is_euclidean = space.kind is Kind.EUCLIDEAN
    if len(labelings) == 1 and sweep.seconds(space, labelings[0]) < _NOT_WORTH_PLANNING:
        return [sweep.widths(space, labelings[0], keep)]
    space = dataclasses.replace(space, rows=space.rows.for_jobs())
    costs = [min(sweep.seconds(space, each), _column_seconds(space, each)) for each in labelings]
    shared = SharedSweep(space, labelings) if len(labelings) > 1 else None
    hopes = costs.copy()
    if is_euclidean:
        hopes = [
            min(c, pruned.least_seconds(space, x)) for c, x in zip(costs, labelings, strict=True)
        ]

    plans: list[pruned.Plan | None] = []
    for index, labeling in enumerate(labelings):
        if shared and shared.seconds < sum(hopes):
            return shared.widths(keep)
        plans.append(plan := pruned.plan(space, labeling, costs[index]) if is_euclidean else None)
        hopes[index] = plan.seconds if plan else costs[index]
    if shared and shared.seconds < sum(hopes):
        return shared.widths(keep)
    return [_one(space, x, plan, keep) for x, plan in zip(labelings, plans, strict=True)]


def _one(space: Space, labeling: Labeling, plan: pruned.Plan | None, keep: bool) -> Widths:
    if plan:
        return pruned.widths(space, labeling, plan, keep)
    is_sortable = _column_seconds(space, labeling) < sweep.seconds(space, labeling)
    if is_sortable and isinstance(space.rows, ArrayRows):
        return columns.widths(space, space.rows, labeling, keep)
    return sweep.widths(space, labeling, keep)
