"""What `evaluate` returns."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from fastclust._batch.registry import MOST_NOISE, RANKED_SCORES, SCORES
from fastclust._inputs.parameters import check_choice
from fastclust._table import Table


class Evaluation(Table):
    """A row for each labeling: its name, a column for each score, and why any score is NaN."""

    def __init__(
        self,
        names: Sequence[Any],
        scores: Mapping[str, Sequence[float]],
        reasons: Sequence[str | None],
        coverages: Sequence[float],
    ) -> None:
        columns = {name: np.array(values) for name, values in scores.items()}
        labels, why = (np.fromiter(items, object, len(names)) for items in (names, reasons))
        super().__init__({"labeling": labels, **columns, "reason": why})
        self._coverages = tuple(coverages)

    def best(self, score: str = "silhouette") -> Any:
        """The name of the best labeling that is not degenerate.

        Scores are marked down by the share of rows left out as noise, and a labeling that is
        mostly noise wins only if all are.
        """
        ranks = standings(self, score)
        if not ranks:
            raise ValueError(f"Every labeling is degenerate: {self['reason'][0]}.")
        return self["labeling"][max(ranks, key=ranks.__getitem__)]


def standings(result: Evaluation, score: str) -> dict[int, tuple[bool, float]]:
    """For each row that is not degenerate: whether it kept enough rows, and its merit."""
    check_choice("score", score, [name for name in RANKED_SCORES if name in result])
    rows = zip(result[score].tolist(), result["reason"], result._coverages, strict=True)
    return {
        index: (coverage >= 1 - MOST_NOISE, SCORES[score].merit(value, coverage))
        for index, (value, reason, coverage) in enumerate(rows)
        if not reason and not math.isnan(value)
    }
