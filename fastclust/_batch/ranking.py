"""What `evaluate` returns, and which labeling is best."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from fastclust._inputs.parameters import check_choice
from fastclust._table import Table
from fastclust._types import Array

# A labeling that calls more of its rows noise than this ranks below all others.
MOST_NOISE = 0.5

# Whether a labeling is sound and keeps enough rows, then its merit. None if it cannot rank.
Standing = tuple[bool, float] | None


class Outcome(NamedTuple):
    """One score of one labeling."""

    value: float
    reason: str | None
    standing: Standing


class Evaluation(Table):
    """A `Table` with a row for each labeling.

    Its columns are ``labeling``, the name; one for each score; ``silhouette_low`` and
    ``silhouette_high`` if `tol` was given; ``n_unlabelled`` if any rows have no true label; and
    ``reason``, which says why any score in the row is NaN or means nothing.

    Attributes
    ----------
    reasons : dict of str to tuple
        For each score, each labeling's reason or None.
    """

    def __init__(
        self,
        columns: Mapping[str, Array],
        reasons: Mapping[str, Sequence[str | None]],
        standings: Mapping[str, Sequence[Standing]],
    ) -> None:
        super().__init__(columns)
        self.reasons = {score: tuple(found) for score, found in reasons.items()}
        self._standings = standings

    def __reduce__(self) -> tuple[Any, ...]:
        return Evaluation, (dict(self), self.reasons, self._standings)

    def best(self, score: str = "silhouette") -> Any:
        """The best labeling by one score, whatever the other scores are.

        A score that leaves noise out is first made worse by the factor ``coverage``, and a
        labeling that is more than half noise wins only if all are.

        Parameters
        ----------
        score : str, default="silhouette"
            A score in this table.

        Returns
        -------
        object
            The name of a labeling, never one with a reason for this score.
        """
        check_choice("score", score, self._standings)
        ranked = {i: standing for i, standing in enumerate(self._standings[score]) if standing}
        if not ranked:
            raise ValueError(f"Every labeling is degenerate: {self.reasons[score][0]}.")
        return self["labeling"][max(ranked, key=ranked.__getitem__)]
