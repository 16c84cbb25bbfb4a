"""What scores are made of. Each part is computed on first use, for all labelings at once."""

import functools
from collections.abc import Mapping
from typing import Any, NamedTuple

from fastclust._agreement.contingency import Contingency
from fastclust._agreement.noise import Truth
from fastclust._distances import metrics
from fastclust._distances.points import Points
from fastclust._execution.rows import Rows
from fastclust._geometry.moments import Moments, moments_of
from fastclust._geometry.pairs.sums import PairSums, pair_sums
from fastclust._geometry.silhouette.plan import Request
from fastclust._geometry.silhouette.planner import silhouettes
from fastclust._geometry.silhouette.widths import Widths
from fastclust._graphs.graph import N_NEIGHBORS, Graph
from fastclust._inputs.encoding import as_labeling, as_partial_labeling
from fastclust._inputs.labeling import DegenerateError, Labeling
from fastclust._inputs.matrix import as_rows
from fastclust._inputs.pairing import paired
from fastclust._inputs.parameters import check_same_length
from fastclust._inputs.values import finite_where_kept, usable_rows


class Options(NamedTuple):
    """The checked options of a call. `request` has the metric."""

    request: Request
    noise: list[Any]
    noise_as: str = "singletons"
    unlabelled: list[Any] = []  # noqa: RUF012 - it is never changed
    n_features: int | None = None
    graph: Graph | None = None


class Batch:
    """One X, and the labelings of it that a call scores."""

    def __init__(
        self,
        X: Any,
        labelings: Mapping[Any, Any],
        labels_true: Any,
        options: Options,
        sample_weight: Any = None,
    ) -> None:
        self.options = options
        self.names = list(labelings)
        X, labels_true, weights, *given = paired(
            [X, labels_true, sample_weight, *labelings.values()]
        )
        self._rows = None if X is None else as_rows(X, options.request.metric)
        self.with_noise = [
            as_labeling(labels, f"labeling {name!r}")
            for name, labels in zip(labelings, given, strict=True)
        ]
        truth = None if labels_true is None else as_partial_labeling(labels_true, "labels_true")

        lengths = [] if self._rows is None else [self._rows.shape[0]]
        lengths += [
            len(each) for each in (*self.with_noise, truth, options.graph) if each is not None
        ]
        check_same_length(*lengths)
        self.labelings = [each.weighted(weights).without(options.noise) for each in self.with_noise]
        self.truth = None
        if truth is not None:
            self.truth = Truth(truth, options.unlabelled, options.noise, options.noise_as)

    @property
    def shape(self) -> tuple[int, int]:
        assert self._rows is not None
        return self._rows.shape

    @functools.cached_property
    def rows(self) -> Rows:
        assert self._rows is not None
        return finite_where_kept(self._rows, self.labelings, self.options.request.metric)

    @functools.cached_property
    def moments(self) -> dict[Labeling, Moments]:
        occupied = [labeling for labeling in self.labelings if labeling.n_clusters]
        return dict(zip(occupied, moments_of(self.rows, occupied), strict=True))

    @functools.cached_property
    def widths(self) -> dict[Labeling, Widths]:
        sound = list(dict.fromkeys(each for each in self.labelings if not each.degeneracy))
        return dict(zip(sound, silhouettes(self.rows, sound, self.options.request), strict=True))

    @functools.cached_property
    def points(self) -> Points:
        return Points(self.rows, self.options.request.metric, self.labelings[0])

    @functools.cached_property
    def graph(self) -> Graph:
        if self.options.graph is not None:
            return self.options.graph
        assert self._rows is not None
        among = usable_rows(self._rows, self.labelings)
        return Graph.found(self.rows, self.options.request.metric, N_NEIGHBORS, among)


class Context:
    """One labeling of a batch. A score is a function of this."""

    def __init__(self, batch: Batch, index: int) -> None:
        self._batch = batch
        self._index = index
        self.options = batch.options
        # It leaves out the noise.
        self.labeling = batch.labelings[index]
        self.truth = batch.truth

    @property
    def moments(self) -> Moments:
        if not self.labeling.n_clusters:
            raise DegenerateError(self.labeling.degeneracy)
        return self._batch.moments[self.labeling]

    @property
    def moments_as_one(self) -> Moments:
        return moments_of(self._batch.rows, [self.labeling.merged()])[0]

    @property
    def graph(self) -> Graph:
        if self.labeling.n_kept < 2:
            self.labeling.require_clusters()
        return self._batch.graph

    @functools.cached_property
    def pair_sums(self) -> PairSums:
        return pair_sums(self.points, self.labeling)

    @property
    def widths(self) -> Widths:
        self.labeling.require_clusters()
        return self._batch.widths[self.labeling]

    @functools.cached_property
    def points(self) -> Points:
        self.labeling.require_clusters()
        metric = self.options.request.metric
        if metric in metrics.FITTED:
            return Points(self._batch.rows, metric, self.labeling)
        return self._batch.points

    @functools.cached_property
    def contingency(self) -> Contingency:
        assert self.truth is not None
        return self.truth.contingency(self._batch.with_noise[self._index])
