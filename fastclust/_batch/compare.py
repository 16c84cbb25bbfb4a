"""Label scores between every two labelings."""

import dataclasses
import itertools
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from fastclust import _html
from fastclust._agreement.contingency import Contingency
from fastclust._agreement.counting import map_tables
from fastclust._batch.registry import LABEL_SCORES, SCORES, chosen_names
from fastclust._docstrings import documented
from fastclust._execution.threads import running
from fastclust._inputs.columns import named_labelings
from fastclust._inputs.pairing import check_indexes
from fastclust._inputs.parameters import check_jobs
from fastclust._plot import matrices
from fastclust._table import shown
from fastclust._types import Array, LabelingsLike

_MOST_SHOWN = 900


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """Label scores between labelings. ``result[score]`` is a matrix of one score.

    Attributes
    ----------
    rows : tuple
        The name of the labeling that each row of a matrix takes as true.
    columns : tuple
        The name of the labeling that each column takes as predicted.
    scores : tuple of str
        The scores that there are matrices of.
    """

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

    def _repr_html_(self) -> str:
        def table(score: str) -> str:
            rows = zip(self.rows, self[score].tolist(), strict=True)
            cells = ([str(name), *map(shown, values)] for name, values in rows)
            return _html.table([score, *map(str, self.columns)], cells)

        is_small = len(self.rows) * len(self.columns) <= _MOST_SHOWN
        return "".join(map(table, self.scores)) if is_small else _html.paragraph(repr(self))

    @documented
    def plot(self, score: str | None = None, ax: Any = None, *, colors: Any = "Blues") -> Any:
        """Draw a score as a heat map.

        Parameters
        ----------
        score : str, optional
            One of `scores`. By default, the first.
        $ax
        $colormap

        Returns
        -------
        $axes
        """
        score = score or self.scores[0]
        return matrices.draw(ax, self[score], self.rows, self.columns, score, colors)


@documented
def compare(
    labelings: LabelingsLike,
    others: LabelingsLike | None = None,
    *,
    scores: str | Iterable[str] = ("nmi", "ami", "ari"),
    n_jobs: int | None = None,
    progress: bool = False,
) -> Comparison:
    """Score each labeling against each of `others`, or against each other.

    -1 is an ordinary label here.

    Parameters
    ----------
    $labelings
    others : array-like, list, dict or dataframe, optional
        The labelings to take as predicted. By default, `labelings` again.
    scores : str or list of str, default=("nmi", "ami", "ari")
        The short names of any scores of two labelings.
    $n_jobs
    $progress

    Returns
    -------
    Comparison

    Examples
    --------
    >>> compare({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1]})["ari"].tolist()
    [[1.0, -0.5], [-0.5, 1.0]]
    """
    names = chosen_names("scores", scores, LABEL_SCORES)
    rows = named_labelings(labelings)
    extra = {} if others is None else named_labelings(others)
    columns = extra or rows
    check_indexes(
        {f"labeling {name!r}": labels for name, labels in rows.items()}
        | {f"the other labeling {name!r}": labels for name, labels in extra.items()}
    )
    everything = [*rows.values(), *extra.values()]
    first_column = len(everything) - len(columns)
    if extra:
        pairs = list(itertools.product(range(len(rows)), range(first_column, len(everything))))
    else:
        pairs = list(itertools.combinations_with_replacement(range(len(rows)), 2))
    needs_reverse = not extra and not all(SCORES[name].symmetric for name in names)

    def both_ways(table: Contingency) -> tuple[list[float], list[float]]:
        ahead = [LABEL_SCORES[name](table) for name in names]
        if not needs_reverse:
            return ahead, ahead
        turned = table.transposed()
        return ahead, [LABEL_SCORES[name](turned) for name in names]

    values = np.empty((len(names), len(rows), len(columns)))
    with running(check_jobs(n_jobs), progress):
        results = map_tables(both_ways, everything, pairs)
        for (i, j), (ahead, back) in zip(pairs, results, strict=True):
            values[:, i, j - first_column] = ahead
            if not extra:
                values[:, j, i] = back
    values.flags.writeable = False
    return Comparison(tuple(rows), tuple(columns), dict(zip(names, values, strict=True)))
