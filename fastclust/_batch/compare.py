"""Label scores between every two labelings."""

import dataclasses
import itertools
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from fastclust._agreement.counting import map_tables
from fastclust._agreement.table import Table
from fastclust._batch.registry import LABEL_SCORES, SCORES, chosen_names
from fastclust._execution.threads import running
from fastclust._inputs.columns import named_labelings
from fastclust._inputs.parameters import check_jobs
from fastclust._plot import matrices
from fastclust._types import Array


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """result[score][i, j] takes labeling `rows[i]` as true and `columns[j]` as predicted."""

    rows: tuple[Any, ...]
    columns: tuple[Any, ...]
    _matrices: Mapping[str, Array]

    @property
    def scores(self) -> tuple[str, ...]:
        return tuple(self._matrices)

    def __getitem__(self, score: str) -> Array:
        if score not in self._matrices:
            raise KeyError(
                f"There is no score {score!r}. The scores are: {', '.join(self.scores)}."
            )
        return self._matrices[score]

    def __repr__(self) -> str:
        return f"Comparison({len(self.rows)} x {len(self.columns)} labelings, scores={self.scores})"

    def plot(self, score: str | None = None, ax: Any = None) -> Any:
        """Draw a score, by default the first, as a heat map. Returns the Axes."""
        score = score or self.scores[0]
        return matrices.draw(ax, self[score], self.rows, self.columns, score)


def compare(
    labelings: Any,
    others: Any = None,
    *,
    scores: str | Iterable[str] = ("nmi", "ami", "ari"),
    n_jobs: int | None = None,
    progress: bool = False,
) -> Comparison:
    """Score each labeling against each of `others`, or against each other. -1 is a label.

    >>> compare({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1]})["ari"].tolist()
    [[1.0, -0.5], [-0.5, 1.0]]
    """
    names = chosen_names("scores", scores, LABEL_SCORES)
    rows = named_labelings(labelings)
    columns = rows if others is None else named_labelings(others)
    if others is None:
        everything, offset = list(rows.values()), 0
        pairs = list(itertools.combinations_with_replacement(range(len(rows)), 2))
    else:
        everything, offset = [*rows.values(), *columns.values()], len(rows)
        pairs = list(itertools.product(range(len(rows)), range(offset, len(everything))))

    def both_ways(table: Table) -> list[list[float]]:
        ahead = [SCORES[name].function(table) for name in names]
        if others is not None or all(SCORES[name].symmetric for name in names):
            return [ahead, ahead]
        turned = table.transposed()
        return [ahead, [SCORES[name].function(turned) for name in names]]

    values = np.empty((len(names), len(rows), len(columns)))
    with running(check_jobs(n_jobs), progress):
        for (i, j), (ahead, back) in zip(
            pairs, map_tables(both_ways, everything, pairs), strict=True
        ):
            values[:, i, j - offset] = ahead
            if others is None:
                values[:, j, i] = back
    values.flags.writeable = False
    return Comparison(tuple(rows), tuple(columns), dict(zip(names, values, strict=True)))
