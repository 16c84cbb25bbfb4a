"""The page of select-k: the verdict, the clusters, and last the evidence."""

import functools
import re
from pathlib import Path
from typing import Any, NamedTuple

import fastclust
from fastclust._cli.output import Record, printable
from fastclust._cli.report import clusters
from fastclust._cli.report.page import Section, direction, write_page
from fastclust._readers.data import Data
from fastclust._readers.names import listed
from fastclust._readers.options import Scale
from fastclust._types import Array

_VERDICTS = {
    "clear": "The rows fall into {k} clear clusters.",
    "weak": "The rows fall into about {k} clusters, but that number is in doubt.",
    "none": "The rows form no separate clusters. They were cut into {k} segments anyway.",
}
_CURVES = {
    "elbow": "Spread within clusters. Look for the bend",
    "silhouette": "How much nearer rows are to their own cluster. Higher is better",
    "calinski_harabasz": "Spread between clusters, over that within. Higher is better",
    "davies_bouldin": "How alike neighbouring clusters are. Lower is better",
    "gap": "How much tighter the clusters are than in random data",
    "gap_diff": "The gap's rule picks the first bar at or above 0",
    "bic": "A mixture model's misfit. Lower is better",
}


class Found(NamedTuple):
    selection: fastclust.Selection
    records: list[Record]
    cautions: list[str]
    jaccards: dict[int, float]
    scale: Scale


def write(path: Path, data: Data, X: Array, found: Found) -> None:
    result = found.selection
    has_two_axes = X.shape[1] == len(data.feature_names) <= 2

    def draw_rows(ax: Any) -> None:
        result.plot("clusters", ax)
        unit = f" ({found.scale} scale)" * (found.scale is not Scale.NONE)
        if has_two_axes and ax.get_xlabel().startswith("column"):
            for axis, name in zip((ax.xaxis, ax.yaxis), data.feature_names, strict=False):
                axis.label.set_text(printable(name) + unit)

    caption = "Each dot is a row."
    caption += " The columns are flattened to two, so clusters may overlap here." * (
        not has_two_axes
    )
    sections = [Section("The picture", plots={caption: draw_rows})]
    if result.k > 1:
        sections.append(_profiles(data, X, found))
    lead, method = _verdict(result)
    sections += [Section("How the data was read", points=data.notes + method), _evidence(found)]
    lead += _stability(found.jaccards)
    write_page(path, f"Clusters in {data.title}", lead, sections, found.cautions)


def _verdict(result: fastclust.Selection) -> tuple[list[str], list[str]]:
    """A headline with the summary's findings, and the summary's remarks on the method."""
    _recommended, *sentences = re.split(r"(?<=\.) ", result.summary)
    method = [text for text in sentences if text.startswith(("Ties in", "The search used"))]
    findings = " ".join(text for text in sentences if text not in method)
    headline = _VERDICTS[result.strength] if result.k > 1 else "The rows form one group."
    return [headline.format(k=result.k), findings], method


def _stability(jaccards: dict[int, float]) -> list[str]:
    shaky = [str(cluster) for cluster, jaccard in jaccards.items() if jaccard < clusters.STABLE]
    when = f"when {clusters.N_RESAMPLES} random resamples of the rows are clustered afresh"
    if not shaky:
        return [f"The clusters are stable: each comes back {when}."] * bool(jaccards)
    if len(shaky) == len(jaccards):
        return [f"The clusters are not stable: they all change {when}."]
    which = (
        f"cluster {shaky[0]} changes" if len(shaky) == 1 else f"clusters {listed(shaky, 8)} change"
    )
    return [f"Not every cluster is stable: {which} {when}. The others come back."]


def _profiles(data: Data, X: Array, found: Found) -> Section:
    profiles = clusters.Profiles(data, X, found.selection.labels)
    text = (
        "The columns in which each differs most from all rows, in their own units. Stability runs "
        f"from 0 to 1, and from {clusters.STABLE} a cluster is stable."
    )
    if found.selection.k > clusters.MOST_CARDS:
        text += f" These are the {clusters.MOST_CARDS} largest."
    cards = profiles.cards(found.jaccards)
    return Section(
        "The clusters", [text], cards=cards, table=profiles.table(), fold="Table of means"
    )


def _evidence(found: Found) -> Section:
    result = found.selection
    kinds = result.plot_kinds[1:] if found.records[1:] else []
    plots = {
        _CURVES.get(kind) or direction(kind): functools.partial(result.plot, kind) for kind in kinds
    }
    text = "Each method scores every k that was tried. They often differ; the verdict is above."
    return Section("The methods", [text], plots, table=found.records, fold="Table of scores")
