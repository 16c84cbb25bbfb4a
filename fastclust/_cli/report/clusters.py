"""What sets each cluster apart, and whether it is stable."""

from typing import Any

import numpy as np

import fastclust
from fastclust._cli.output import Record
from fastclust._cli.report.page import Card
from fastclust._plot import canvas
from fastclust._readers.data import Data
from fastclust._readers.features import labeling_of
from fastclust._readers.names import column_of
from fastclust._table import shown
from fastclust._types import Array

N_RESAMPLES = 10
# Hennig's limits on a cluster's mean Jaccard index.
STABLE, DISSOLVED = 0.75, 0.5
MOST_CARDS = 30
_RESAMPLED_ROWS, _ROWS_PER_CLUSTER = 3000, 40
_MOST_COLUMNS, _MOST_CATEGORIES, _MOST_LEVELS, _MOST_PROFILED = 4, 3, 50, 200
# In standard deviations of all rows.
_NOTABLE = 0.3


def stability_of(
    data: Data, rows: Any, result: fastclust.Selection, k_values: Any, options: dict[str, Any]
) -> dict[int, float]:
    """Each cluster's mean Jaccard index with those that the same method finds in resamples."""
    if result.k == 1:
        return {}
    size = max(_RESAMPLED_ROWS, _ROWS_PER_CLUSTER * result.k)
    random = np.random.default_rng(options["random_state"])
    chosen = np.sort(random.permutation(len(result.labels))[:size])
    sample = data.some_of(rows, chosen, options["metric"])
    # Dense regions are found without a k, and clusters about centres with one.
    ks = k_values if result.shape == "connected" else range(result.k, result.k + 1)
    quiet: dict[str, Any] = options | {"progress": False}

    def refit(numbers: Array) -> Array:
        if len(numbers) == len(chosen):
            return result.labels[chosen]
        try:
            resample = data.some_of(sample, numbers, options["metric"])
            return fastclust.select_k(resample, ks, **quiet).labels
        except ValueError:  # it has too few distinct rows, so no cluster comes back
            return np.full(len(numbers), -1)

    settings = {name: options[name] for name in ("random_state", "n_jobs", "progress")}
    found = fastclust.stability(np.arange(len(chosen)), refit, n_resamples=N_RESAMPLES, **settings)
    table = found.per_cluster
    pairs = zip(table["cluster"].tolist(), table["jaccard"].tolist(), strict=True)
    return {cluster: jaccard for cluster, jaccard in pairs if not np.isnan(jaccard)}


class Profiles:
    """The clusters' means, and their mixes of the columns that hold categories."""

    def __init__(self, data: Data, X: Array, labels: Array) -> None:
        self._names, self._labels = data.feature_names, labels
        self._clusters, self._sizes = np.unique(labels[labels >= 0], return_counts=True)
        self._largest = np.sort(np.argsort(-self._sizes, kind="stable")[:MOST_CARDS])
        numbers = X[:, : len(self._names)]
        self._overall = _means(numbers)
        self._means = {i: _means(numbers[labels == self._clusters[i]]) for i in self._largest}
        some = numbers[:: 1 + len(X) // 10_000] - self._overall
        reach = np.fmax(np.fmax.reduce(abs(some)), np.finfo(float).tiny)
        self._deviations = reach * np.sqrt(_means((some / reach) ** 2))
        described = data.choice.descriptive[:_MOST_PROFILED]
        found = {name: labeling_of(column_of(data.sources, name)) for name in described}
        self._categories = {
            name: (labeling.names, labeling.codes[data.kept])
            for name, labeling in found.items()
            if 1 < labeling.n_clusters <= min(_MOST_LEVELS, labeling.n_kept / 2)
        }

    def cards(self, jaccards: dict[int, float]) -> list[Card]:
        colours = canvas.colours(self._clusters.tolist())
        cards = []
        for index in self._largest:
            cluster, size = int(self._clusters[index]), int(self._sizes[index])
            share = size / len(self._labels)
            caption = f"{size:,} rows, {percent(share)} of all."
            if cluster in jaccards:
                caption += f" {_firmness(jaccards[cluster])} ({jaccards[cluster]:.2f})."
            colour = "#" + bytes(round(255 * part) for part in colours[index][:3]).hex()
            facts = self._distinguishing(index) + self._mixes(self._labels == cluster)
            cards.append(Card(f"Cluster {cluster}", colour, share, caption, facts))
        return cards

    def _distinguishing(self, index: int) -> list[tuple[str, str]]:
        means = self._means[index]
        gaps = np.nan_to_num(
            (means - self._overall) / np.fmax(self._deviations, np.finfo(float).tiny)
        )
        widest = np.argsort(-abs(gaps), kind="stable")[:_MOST_COLUMNS]
        facts = [
            (
                f"{'High' if gaps[j] > 0 else 'Low'} {self._names[j]}",
                f"{shown(float(means[j]))} on average, against {shown(float(self._overall[j]))}",
            )
            for j in widest
            if abs(gaps[j]) >= _NOTABLE
        ]
        return facts or [("Near the average", "in every column of numbers")] * bool(self._names)

    def _mixes(self, is_member: Array) -> list[tuple[str, str]]:
        """Those that differ most from the mix of all rows."""
        ranked = []
        for name, (levels, codes) in self._categories.items():
            own, overall = (_shares(some, len(levels)) for some in (codes[is_member], codes))
            commonest = [level for level in np.argsort(-own, kind="stable")[:3] if own[level]]
            parts = (
                f"{levels[level]}: {percent(own[level])} (all rows {percent(overall[level])})"
                for level in commonest
            )
            ranked.append((-abs(own - overall).sum(), name, "\n".join(parts)))
        return [(name, text) for _, name, text in sorted(ranked) if text][:_MOST_CATEGORIES]

    def table(self) -> list[Record]:
        return [
            {"column": name}
            | {f"cluster {self._clusters[i]}": float(means[j]) for i, means in self._means.items()}
            | {"all rows": float(self._overall[j])}
            for j, name in enumerate(self._names[:_MOST_PROFILED])
        ]


def percent(share: float) -> str:
    return "under 1%" if 0 < share < 0.005 else "over 99%" if 0.995 <= share < 1 else f"{share:.0%}"


def _firmness(jaccard: float) -> str:
    return "Stable" if jaccard >= STABLE else "Unstable" if jaccard <= DISSOLVED else "Doubtful"


def _means(values: Array) -> Array:
    """Of the values that are not blank."""
    is_known = ~np.isnan(values)
    with np.errstate(invalid="ignore"):
        return values.sum(axis=0, dtype=np.float64, where=is_known) / is_known.sum(axis=0)


def _shares(codes: Array, n_levels: int) -> Array:
    return np.bincount(codes[codes >= 0], minlength=n_levels) / len(codes)
