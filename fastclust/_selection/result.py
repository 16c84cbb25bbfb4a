"""What `select_k` returns."""

import dataclasses
from collections.abc import Mapping
from typing import Any

from fastclust._geometry.moments import dense
from fastclust._inputs.matrix import rows_and_labeling
from fastclust._inputs.parameters import check_choice
from fastclust._plot import clusters, curves
from fastclust._selection.gap import Gap
from fastclust._selection.observations import principal_axes
from fastclust._table import Table
from fastclust._types import Array


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Selection:
    """The recommended k and its labels, each method's pick or None, and a table by k."""

    k: int
    picks: Mapping[str, int | None]
    labels: Array
    table: Table
    _rising: tuple[str, ...]
    _gap: Gap | None
    _unit: Array
    _most: int
    _is_kmeans: bool

    @property
    def summary(self) -> str:
        """The recommendation in words, with any reason to doubt it."""
        made = {name: k for name, k in self.picks.items() if k}
        listed = ", ".join(f"{name} {k}" for name, k in made.items())
        if self.picks.get("gap") == 1:
            sentences = ["The gap statistic finds no clusters."]
        elif not made:
            sentences = ["No method finds clusters."]
        elif len(set(made.values())) > 1:
            sentences = [f"The methods disagree: {listed}."]
        else:
            sentences = [f"The methods agree: {listed}."]
        if self._most == self.table["k"][-1]:
            sentences.append(f"The rows allow no k above {self._most}.")
        elif self.k == self.table["k"][-1]:
            sentences.append("That is the largest k tried, so a larger one may be better.")
        elif self._rising and self.picks.get("gap") != 1:
            sentences.append(f"Still improving at the largest k tried: {', '.join(self._rising)}.")
        return " ".join([f"Recommended k: {self.k}.", *sentences])

    def __repr__(self) -> str:
        return f"Selection({self.summary})"

    @property
    def plot_kinds(self) -> list[str]:
        """What `plot` can draw, given the methods that ran."""
        scored = [name for name in self.picks if name in self.table]
        return ["clusters", "elbow", *scored, *["gap_diff"] * bool(self._gap)]

    def plot(self, kind: str = "elbow", ax: Any = None) -> Any:
        """Draw one of `plot_kinds`. Returns the Axes."""
        check_choice("kind", kind, self.plot_kinds)
        if kind == "clusters":
            return self._plot_clusters(ax)
        if self._gap and kind in ("gap", "gap_diff"):
            return self._gap.plot(kind, ax)
        column = "wk" if kind == "elbow" else kind
        return curves.line(ax, self.table["k"], self.table[column], self.picks.get(kind), column)

    def _plot_clusters(self, ax: Any) -> Any:
        plane = (self._unit @ principal_axes(self._unit))[:, [0, min(1, self._unit.shape[1] - 1)]]
        names = ["principal component 1", "principal component 2"]
        rows, labeling = rows_and_labeling(plane, self.labels)
        moments = dense.measure(rows, [labeling], 1.0)[0]
        regions = self._is_kmeans and self._unit.shape[1] == 2
        centres = moments.anchors + moments.offsets
        return clusters.draw(ax, plane, labeling.codes, centres, names, regions=regions)
