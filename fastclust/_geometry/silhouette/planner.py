"""Ask every strategy for a plan, and run the cheapest."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from fastclust._distances import metrics
from fastclust._distances.space import Kind, Space, check_defined, space_of
from fastclust._execution import costs
from fastclust._execution.rows import Rows
from fastclust._execution.threads import as_task
from fastclust._geometry.silhouette.plan import Plan, Request, Strategy
from fastclust._geometry.silhouette.strategies import STRATEGIES
from fastclust._geometry.silhouette.widths import Widths
from fastclust._inputs.labeling import Labeling
from fastclust._inputs.values import magnitude, underflows


class Choice(NamedTuple):
    """A strategy's plan for the labelings at some positions."""

    strategy: str
    plan: Plan
    positions: Sequence[int]


def silhouettes(rows: Rows, labelings: Sequence[Labeling], request: Request) -> list[Widths]:
    """Raises TooSlowError if no plan beats `request.seconds_to_beat`."""
    for labeling in labelings:
        if labeling.degeneracy:
            if request.metric != "gower":
                magnitude(rows)  # a fault in X is reported first
            labeling.require_clusters()
    if request.metric in metrics.FITTED and len(labelings) > 1:
        return [silhouettes(rows, [labeling], request)[0] for labeling in labelings]

    space = space_of(rows, request.metric, request.options, labelings[0])
    for labeling in labelings:
        check_defined(space, request.metric, labeling)
    if callable(request.metric):  # it holds the GIL, and may not be safe on threads
        return as_task(_run, space, labelings, request, STRATEGIES)
    found = _run(space, labelings, request, STRATEGIES)
    if _needs_float64(space, min(widths.least for widths in found)):
        return silhouettes(rows.as_float64(), labelings, request)
    return found


def choose(
    space: Space,
    labelings: Sequence[Labeling],
    request: Request,
    strategies: Mapping[str, Strategy] = STRATEGIES,
) -> list[Choice]:
    """One plan for all the labelings or a plan for each, whichever is cheaper, or none."""
    together = _cheapest(space, labelings, range(len(labelings)), request, strategies)
    if len(labelings) == 1:
        return together
    seconds_left = together[0].plan.seconds if together else request.seconds_to_beat
    apart: list[Choice] = []
    # Those with few clusters cost most, so they show soonest that this will not pay.
    for position in sorted(range(len(labelings)), key=lambda i: labelings[i].n_clusters):
        within_budget = request._replace(seconds_to_beat=seconds_left)
        found = _cheapest(space, [labelings[position]], [position], within_budget, strategies)
        if not found:
            return together
        apart += found
        seconds_left -= found[0].plan.seconds
    return apart


def _cheapest(
    space: Space,
    labelings: Sequence[Labeling],
    positions: Sequence[int],
    request: Request,
    strategies: Mapping[str, Strategy],
) -> list[Choice]:
    best = []
    for name, strategy in strategies.items():
        plan = strategy(space, labelings, request)
        if plan is None or plan.seconds >= request.seconds_to_beat:
            continue
        best = [Choice(name, plan, positions)]
        if plan.seconds < costs.NOT_WORTH_PLANNING:
            break
        request = request._replace(seconds_to_beat=plan.seconds)
    return best


def _run(
    space: Space,
    labelings: Sequence[Labeling],
    request: Request,
    strategies: Mapping[str, Strategy],
) -> list[Widths]:
    choices = choose(space, labelings, request, strategies)
    if not choices:
        raise costs.TooSlowError("silhouette", space.rows.shape, request.seconds_to_beat)
    found: dict[int, Widths] = {}
    gave_up = set()
    for choice in choices:
        for position, widths in zip(choice.positions, choice.plan.run(), strict=True):
            if widths is None:
                gave_up.add(choice.strategy)
            else:
                found[position] = widths
    if gave_up:
        rest = [position for position in range(len(labelings)) if position not in found]
        others = {name: strategies[name] for name in strategies if name not in gave_up}
        redone = _run(space, [labelings[position] for position in rest], request, others)
        found.update(zip(rest, redone, strict=True))
    return [found[position] for position in range(len(labelings))]


def _needs_float64(space: Space, least: float) -> bool:
    """Whether squares of the smallest distances underflowed."""
    if space.kind not in (Kind.EUCLIDEAN, Kind.SQUARED) or space.zero_rows is not None:
        return False
    return underflows(space.rows, space.scale, least**0.5 if space.kind is Kind.SQUARED else least)
