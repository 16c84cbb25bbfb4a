"""What `select_k` returns."""

import dataclasses
import math
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from fastclust import _html
from fastclust._docstrings import documented
from fastclust._inputs.parameters import check, check_choice, refuse_unused
from fastclust._plot import clusters, curves
from fastclust._selection import summary
from fastclust._selection.gap import Gap
from fastclust._table import Table
from fastclust._types import Array

_RUNNERS_UP = 3


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Selection:
    """How many clusters there are, how sure that is, and the clusters themselves.

    Attributes
    ----------
    k : int
        The recommended number of clusters. 1 means that there are none.
    strength : {"clear", "weak", "none"}
        Whether every cluster is set apart by a significant gap or valley; or there are clusters,
        but their number is in doubt; or there are none.
    shape : {"compact", "connected"}
        Whether the clusters gather about centres, or are dense regions of any shape.
    labels : ndarray of shape (n_rows,)
        Each row's cluster. -1 marks stray rows, which `k` does not count.
    runners_up : tuple of int
        Other good k, best first. With k = 1, the best ways to cut the data anyway.
    summary : str
        All of that in words, with any reason for doubt and what was sampled.
    picks : dict of str to int or None
        The k that each method would pick by itself.
    table : Table
        A row for each k that was tried: ``k``, ``wk``, each method's score, and for the gap
        statistic ``gap`` and ``gap_se``. Scores that need two clusters are NaN at k = 1.
    plot_kinds : list of str
        What `plot` can draw, given the methods that ran.
    """

    k: int
    strength: str
    shape: str
    labels: Array
    runners_up: tuple[int, ...]
    summary: str
    picks: Mapping[str, int | None]
    table: Table
    _labelings: Mapping[int, Array]
    _gap: Gap | None
    # The arguments of `clusters.draw`.
    _picture: Mapping[str, Any]

    def __repr__(self) -> str:
        return f"Selection({self.summary})"

    def _repr_html_(self) -> str:
        return _html.paragraph(self.summary) + self.table._repr_html_()

    def labels_at(self, k: int) -> Array:
        """The clustering for another k.

        Parameters
        ----------
        k : int
            Any in `table` or `runners_up`.

        Returns
        -------
        ndarray of shape (n_rows,)
            Each row's cluster, or -1 for a stray row.
        """
        tried = ", ".join(map(str, self._labelings))
        check(np.isscalar(k) and k in self._labelings, "k", k, f"one that was tried: {tried}")
        return _widened(self._labelings[k])

    @property
    def plot_kinds(self) -> list[str]:
        scored = [name for name in self.picks if name in self.table]
        return ["clusters", "elbow", *scored, *["gap_diff"] * bool(self._gap)]

    @documented
    def plot(self, kind: str = "elbow", ax: Any = None, *, colors: Any = None) -> Any:
        """Draw the clusters, or a method's curve.

        Parameters
        ----------
        kind : str, default="elbow"
            One of `plot_kinds`. "clusters" shows a sample of the rows, on two principal
            components if X has more columns.
        $ax
        $colors

        Returns
        -------
        $axes
        """
        check_choice("kind", kind, self.plot_kinds)
        if kind == "clusters":
            return clusters.draw(ax, colors=colors, **self._picture)
        refuse_unused("it serves the plot of the clusters", colors=colors is not None)
        if self._gap and kind in ("gap", "gap_diff"):
            return self._gap.plot(kind, ax)
        column = "wk" if kind == "elbow" else kind
        return curves.line(ax, self.table["k"], self.table[column], self.picks.get(kind), column)


class Findings(NamedTuple):
    """What either way of choosing k hands over."""

    k: int
    strength: str
    shape: str
    runners_up: tuple[int, ...]
    picks: Mapping[str, int | None]
    columns: dict[str, Array]
    labelings: Mapping[int, Array]
    gap: Gap | None
    remarks: list[str]
    is_kmeans: bool


def selection_of(found: Findings, picture: Mapping[str, Any]) -> Selection:
    labels = _widened(found.labelings[found.k])
    sentences = summary.opening(found.k, found.strength, found.shape, labels, found.runners_up)
    columns = dict(found.columns)
    if gap := found.gap:
        beyond = np.full(len(columns["k"]) - len(gap.gap), np.nan)
        columns["gap"] = np.append(gap.gap, beyond)
        columns["gap_se"] = np.append(gap.standard_error, beyond)
    return Selection(
        k=found.k,
        strength=found.strength,
        shape=found.shape,
        labels=labels,
        runners_up=found.runners_up,
        summary=" ".join(sentences + found.remarks),
        picks=found.picks,
        table=Table(columns),
        _labelings=found.labelings,
        _gap=gap,
        _picture=picture,
    )


def runners_up(scores: Mapping[int, float], k: int, favoured: Iterable[int]) -> tuple[int, ...]:
    """The favoured k, then the peaks of a score from the highest, then its other best values."""
    ks = [each for each in sorted(scores) if not math.isnan(scores[each])]
    values = np.array([-np.inf, *map(scores.__getitem__, ks), -np.inf])
    is_peak = (values[1:-1] >= values[:-2]) & (values[1:-1] >= values[2:])
    # A peak far down the curve is worth less than the best k's neighbours.
    bonus = 0.1 * np.ptp(values[np.isfinite(values)]) if np.isfinite(values).any() else 0.0
    ranked = np.argsort(-(values[1:-1] + bonus * is_peak), kind="stable")
    candidates = dict.fromkeys([*favoured, *(ks[index] for index in ranked)])
    return tuple(each for each in candidates if each not in (1, k))[:_RUNNERS_UP]


def _widened(labels: Array) -> Array:
    """A copy. Labels are held in narrow integers, which would surprise users' arithmetic."""
    return labels.astype(
        np.promote_types(labels.dtype, np.int32) if labels.dtype.kind == "i" else labels.dtype
    )
