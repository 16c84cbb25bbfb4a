"""Results in words, and what may mislead."""

import math

import numpy as np

import fastclust
from fastclust._cli.output import Record, records_of
from fastclust._readers.data import Data
from fastclust._readers.options import Scale
from fastclust._selection.summary import rows_in_words
from fastclust._types import Array

# Kaufman and Rousseeuw's reading of a mean silhouette, by its lower limit.
_STRUCTURE = {0.7: "strong", 0.5: "reasonable", 0.25: "weak", -math.inf: "no substantial"}
# The metrics under which a column with large units decides the distances.
_BY_UNITS = (
    "euclidean",
    "l2",
    "sqeuclidean",
    "manhattan",
    "l1",
    "cityblock",
    "chebyshev",
    "cosine",
)


def structure(silhouette: float) -> str:
    return next(f"{word} structure" for least, word in _STRUCTURE.items() if silhouette > least)


def sizes_of(labels: Array) -> Array:
    return np.unique(labels[labels >= 0], return_counts=True)[1]


def title_of(record: Record) -> str:
    return record["labeling"] + (f" in {record['file']}" if "file" in record else "")


def on_labeling(title: str, record: Record, sizes: Array, n_noise: float) -> str:
    silhouette = record.get("silhouette", math.nan)
    parts = []
    if not math.isnan(silhouette):
        parts.append(f"silhouette {silhouette:.2f}, {structure(silhouette)}")
    if len(sizes):
        parts.append(f"{len(sizes):,} cluster{'s' * (len(sizes) > 1)} of {rows_in_words(sizes)}")
    if n_noise:
        parts.append(f"{n_noise:,.0f} row{'s' * (n_noise > 1)} of noise")
    if record["reason"]:
        parts.append(f"some scores have no value, as {record['reason'].rstrip('.')}")
    return f"{title}: {'; '.join(parts)}."


def on_best(records: list[Record]) -> list[str]:
    """Leaving rows out raises a silhouette, so only labelings of every row compete."""
    rivals = [r for r in records if r.get("coverage") == 1 and r.get("silhouette", -2) >= -1]
    if not rivals:
        return []
    best = max(rivals, key=lambda record: record["silhouette"])
    return [
        f"Of the {len(rivals)} labelings that have clusters and no noise, {title_of(best)} has "
        f"the highest silhouette: {best['silhouette']:.2f}, {structure(best['silhouette'])}."
    ]


def on_match(matched: fastclust.Match, first: str, second: str) -> str:
    share = matched["shared"].sum() / matched["class_size"].sum()
    percent = math.floor(1000 * share) / 10  # 100% must mean every row
    return f"With their clusters paired, {first} and {second} agree on {percent:g}% of the rows."


def partners(matched: fastclust.Match, first: str, second: str) -> list[Record]:
    names = [first, second, "in the first", "in the second", "in both"]
    columns = [
        matched[name] for name in ("class", "cluster", "class_size", "cluster_size", "shared")
    ]
    return records_of(dict(zip(names, columns, strict=True)))


def on_tiny_clusters(title: str, sizes: Array) -> list[str]:
    count = np.count_nonzero(sizes <= 2)
    clusters = "a cluster" if count == 1 else f"{count:,} clusters"
    text = f"Caution: {title} has {clusters} of one or two rows. Outliers or typos make such."
    return [text] * bool(count)


def on_dominant_column(data: Data, scale: Scale, metric: str) -> list[str]:
    """A column that outweighs all the others together, and a usual one tenfold."""
    is_at_risk = scale is Scale.NONE and metric in _BY_UNITS and data.is_table
    if not is_at_risk or len(data.feature_names) < 2 or len(sample := data.sample) < 2:
        return []
    variances = (sample / (abs(sample).max() or 1)).var(axis=0)
    widest = int(variances.argmax())
    others = np.delete(variances, widest)
    if not variances[widest] > max(others.sum(), 10 * np.median(others)) or not others.any():
        return []
    share = min(float(variances[widest] / variances.sum()), 0.99)
    return [
        f"Caution: {data.feature_names[widest]} holds {'over ' * (share == 0.99)}{share:.0%} of "
        f"the variance in {data.title}, so the other columns hardly count. Try --scale standard."
    ]
