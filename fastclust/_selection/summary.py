"""A selection in plain words."""

from collections.abc import Mapping, Sequence

import numpy as np

from fastclust._selection.search.sample import Sample
from fastclust._selection.search.verdict import MOST_CLUSTERS, Verdict
from fastclust._types import Array

_LISTED_SIZES = 8


def opening(k: int, strength: str, shape: str, labels: Array, others: Sequence[int]) -> list[str]:
    """The answer, its strength, the sizes of the clusters and the runners-up."""
    names, counts = np.unique(labels, return_counts=True)
    is_stray = names == -1
    rows = rows_in_words(counts[~is_stray])
    sentences = [f"Recommended k: {k}."]
    if k == 1:
        sentences += ["There are no clusters to be seen."] * (strength == "none")
    elif strength == "none":
        sentences.append(f"There are no clusters to be seen, so these are segments, of {rows}.")
    else:
        sentences.append(f"The evidence is {strength}: {shape} clusters of {rows}.")
    if n_strays := int(counts[is_stray].sum()):
        strays = "1 stray row is" if n_strays == 1 else f"{n_strays:,} stray rows are"
        sentences.append(f"{strays} labelled -1.")
    if others:
        lead = "To cut the data anyway, try" if k == 1 else "Also worth a look:"
        sentences.append(f"{lead} k = {_listed(list(map(str, others)), 'or')}.")
    return sentences


def rows_in_words(counts: Array) -> str:
    sizes = np.sort(counts)[::-1]
    if len(sizes) > 2 and sizes[0] == sizes[-1]:
        return f"{sizes[0]:,} rows each"
    if len(sizes) > _LISTED_SIZES:
        return f"{sizes[-1]:,} to {sizes[0]:,} rows"
    return f"{_listed([f'{size:,}' for size in sizes], 'and')} rows"


def on_search(verdict: Verdict, k: int, ks: Sequence[int]) -> list[str]:
    if verdict.k > ks[-1] and len(ks) > 1:
        return [f"The range is too short: a search of larger k finds {verdict.k} clusters."]
    if verdict.k not in (1, k):
        return [f"With no options, the search finds {verdict.k} clusters."]
    if verdict.split and verdict.k == k:
        return ["One column alone sets them apart, and the others blur them."]
    if verdict.plateau:
        low, high = verdict.plateau
        return [f"The top is a plateau: k from {low} to {high} score almost alike."]
    if k > 0.9 * MOST_CLUSTERS:
        return ["That is near the largest k that is searched. For more, pass k_values and methods."]
    return []


def on_sample(sample: Sample, shape: tuple[int, int]) -> list[str]:
    n_rows, n_components = sample.points.shape
    parts = []
    if sample.is_partial:
        parts.append(f"a sample of {n_rows:,} of the {shape[0]:,} rows")
    if n_components < shape[1]:
        parts.append(f"{n_components} principal components")
    sentences = [f"The search used {' and '.join(parts)}; every row is labelled."] if parts else []
    if sample.n_spread:
        columns = "1 column" if sample.n_spread == 1 else f"{sample.n_spread} columns"
        sentences.append(f"Ties in {columns} were spread within their steps.")
    return sentences


def on_votes(
    picks: Mapping[str, int | None], rising: Sequence[str], k: int, ks: Sequence[int], most: int
) -> list[str]:
    made = {name: pick for name, pick in picks.items() if pick}
    listed = ", ".join(f"{name} {pick}" for name, pick in made.items())
    verb = "disagree" if len(set(made.values())) > 1 else "agree"
    sentences = [f"The methods {verb}: {listed}." if made else "No method picks a k."]
    if most == ks[-1]:
        sentences.append(f"The rows allow no k above {most}.")
    elif k == ks[-1]:
        sentences.append("That is the largest k tried, so a larger one may be better.")
    elif rising and k > 1:
        sentences.append(f"Still improving at the largest k tried: {', '.join(rising)}.")
    return sentences


def _listed(items: Sequence[str], conjunction: str) -> str:
    return f" {conjunction} ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
