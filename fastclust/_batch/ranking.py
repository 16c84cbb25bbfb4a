"""What `evaluate` returns, and which labeling is best."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from fastclust._inputs.parameters import check, check_choice
from fastclust._plot import canvas, sweeps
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
        if (best := self._best_row(score)) is None:
            raise ValueError(f"Every labeling is degenerate: {self.reasons[score][0]}.")
        return self["labeling"][best]

    def _best_row(self, score: str) -> int | None:
        standings = enumerate(self._standings.get(score, ()))
        ranked = {row: standing for row, standing in standings if standing}
        return max(ranked, key=ranked.__getitem__, default=None)

    def plot(self, scores: Any = None, ax: Any = None, *, colors: Any = None) -> Any:
        """Draw each score along the labelings, and mark the best.

        Labelings whose names are numbers, such as k or a resolution, are placed by them.

        Parameters
        ----------
        scores : str or list of str, optional
            By default, every score in this table but a coverage that is always 1.
        ax : matplotlib.axes.Axes or a sequence of them, optional
            Where to draw each score. By default, on a new figure.
        colors : list, dict or str, optional
            A colour for each score, in order or by name, or the name of a colormap.

        Returns
        -------
        matplotlib.axes.Axes, or a list of them if there are several scores
        """
        if scores is None:
            is_idle = "coverage" in self and (self["coverage"] == 1).all() and len(self.reasons) > 1
            scores = [name for name in self.reasons if not (is_idle and name == "coverage")]
        scores = [scores] if isinstance(scores, str) else list(scores)
        for score in scores:
            check_choice("scores", score, self.reasons)
        panels = sweeps.panels(len(scores)) if ax is None else np.ravel(ax).tolist()
        check(len(panels) >= len(scores), "ax", ax, f"Axes for each of {len(scores)} scores")

        names = self["labeling"].tolist()
        colours = canvas.colours(scores, canvas.INK if colors is None else colors)
        for panel, score, colour in zip(panels, scores, colours, strict=False):
            ends = (self[f"{score}_low"], self[f"{score}_high"]) if f"{score}_low" in self else None
            sweeps.draw(panel, names, self[score], score, self._best_row(score), ends, colour)
        return panels[: len(scores)] if len(scores) > 1 else panels[0]
