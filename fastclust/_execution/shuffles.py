"""Dask collections whose rows come in another order each time that they are computed.

A merge or a shuffle puts rows in the order in which they happen to arrive. Scores read X several
times, and apart from the labels, so each such step is computed once and kept for the call.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from fastclust._execution import dask
from fastclust._extras import require

# Classes of Dask's dataframe expressions, and the tasks that unrepeatable shuffles leave in arrays.
_SHUFFLES = {"ShuffleBase", "HashJoinP2P", "BroadcastJoin"}
_SORTS = {"BaseSetIndexSortValues"}
_SHUFFLE_TASKS = ("zpartd-", "shuffle-barrier-")
_SORT_TASK = "set_partitions_pre"


def in_one_order(inputs: Sequence[Any]) -> list[Any]:
    """The same inputs, such that row i of each is the same row whenever it is read.

    Raises ValueError where they come from different shuffles, and so cannot be paired.
    """
    kept: dict[str, Any] = {}
    settled = list(inputs)
    orders = [frozenset[str]()] * len(inputs)
    shuffled_arrays = []
    for index, value in enumerate(inputs):
        if dask.is_frame(value):
            settled[index], orders[index] = _settled_frame(value, kept)
        elif dask.is_dask(value):
            tasks = _task_names(value)
            if shuffles := frozenset(name for name in tasks if name.startswith(_SHUFFLE_TASKS)):
                shuffled_arrays.append(index)
                is_sorted = len(shuffles) == 1 and any(_SORT_TASK in name for name in tasks)
                orders[index] = frozenset() if is_sorted else shuffles

    if len(set(orders)) > 1:
        raise ValueError(
            "The rows of the inputs cannot be paired: one comes from a Dask merge or shuffle, "
            "which puts its rows in a new order each time, and another does not come from the "
            "same one. Pass columns of one Dask dataframe, or call .persist() on the dataframe "
            "before taking arrays or labels from it."
        )
    # Fusing would give the shuffle's tasks other names in each call, which a cluster confuses.
    persist = require("dask", "dask").persist
    arrays = persist(*(inputs[index] for index in shuffled_arrays), optimize_graph=False)
    for index, array in zip(shuffled_arrays, arrays, strict=True):
        settled[index] = array
    return settled


def _settled_frame(frame: Any, kept: dict[str, Any]) -> tuple[Any, frozenset[str]]:
    """The frame with its shuffles kept, and the names of those that leave its order to chance."""
    as_collection = require("dask.dataframe.dask_expr", "dask").new_collection
    expression = frame.expr
    steps = list(_last_shuffling_steps(expression))
    for step in steps:
        if step._name not in kept:
            kept[step._name] = as_collection(step).persist().expr
        expression = expression.substitute(step, kept[step._name])
    unsorted = frozenset(step._name for step in steps if not _is_one_of(step, _SORTS))
    return as_collection(expression), unsorted


def _last_shuffling_steps(expression: Any) -> Iterator[Any]:
    pending = [expression]
    seen = set()
    while pending:
        step = pending.pop()
        if step._name in seen or not step.ndim:  # a scalar has no order
            continue
        seen.add(step._name)
        if shuffles := _shuffles_in(step):
            sources = step.dependencies()
            if shuffles.difference(*map(_shuffles_in, sources)):
                yield step
            else:
                pending += sources


def _shuffles_in(expression: Any) -> set[str]:
    steps = expression.lower_completely().walk()
    return {step._name for step in steps if _is_one_of(step, _SHUFFLES)}


def _is_one_of(step: Any, class_names: set[str]) -> bool:
    return any(kind.__name__ in class_names for kind in type(step).__mro__)


def _task_names(array: Any) -> set[str]:
    """Tasks that came from a dataframe lie in materialized layers."""
    graph = array.__dask_graph__()
    layers = graph.layers.values() if hasattr(graph, "layers") else [graph]
    made = [layer for layer in layers if isinstance(layer, dict) or layer.is_materialized()]
    return {str(key[0] if isinstance(key, tuple) else key) for layer in made for key in layer}
