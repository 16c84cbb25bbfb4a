"""The pages of score and compare."""

import dataclasses
import functools
from pathlib import Path

import numpy as np

import fastclust
from fastclust._batch.registry import SCORES
from fastclust._cli import remarks
from fastclust._cli.output import Record, printable, records_of
from fastclust._cli.report.clusters import percent
from fastclust._cli.report.page import Section, direction, write_page
from fastclust._plot import bars
from fastclust._readers.data import Data
from fastclust._readers.names import listed

_MOST_ROWS = 200
# More labelings than these are read more easily in the table.
_MOST_IN_WORDS = 5
_SILHOUETTE = (
    "A row's silhouette is near 1 if it lies well inside its cluster, near 0 between two clusters, "
    "and below 0 if another cluster is nearer."
)


@dataclasses.dataclass
class Scored:
    """What was found in all the files."""

    records: list[Record] = dataclasses.field(default_factory=list)
    verdicts: list[str] = dataclasses.field(default_factory=list)
    cautions: list[str] = dataclasses.field(default_factory=list)
    notes: list[str] = dataclasses.field(default_factory=list)
    titles: list[str] = dataclasses.field(default_factory=list)
    # Each row's width, for a report of one labeling.
    silhouette: fastclust.Silhouette | None = None

    @property
    def lead(self) -> list[str]:
        if len(self.records) <= _MOST_IN_WORDS:
            return self.verdicts
        return remarks.on_best(self.records)


def write_scores(path: Path, scored: Scored) -> None:
    records = scored.records
    ranked = [
        name for name in records[0] if name in SCORES and name not in ("n_clusters", "coverage")
    ]
    sections = [_by_cluster(scored.silhouette)] if scored.silhouette else []
    if records[1:]:
        names = [printable(remarks.title_of(record)) for record in records]
        plots = {
            f"{score}. {direction(score)}": functools.partial(
                bars.draw, names, [record[score] for record in records], score
            )
            for score in ranked
        }
        sections += [Section("Scores", table=records), Section("Side by side", plots=plots)]
    else:
        table = [
            {"score": name, "value": value, "reading": direction(name) * (name in ranked)}
            for name, value in records[0].items()
            if name not in ("labeling", "file") and value is not None
        ]
        sections.append(Section("Scores", table=table))
    sections.append(Section("How the data was read", points=scored.notes))
    title = f"Clustering scores of {listed(scored.titles, 3)}"
    write_page(path, title, scored.lead, sections, scored.cautions)


def _by_cluster(result: fastclust.Silhouette) -> Section:
    clusters = records_of(result.per_cluster)
    total = sum(cluster["size"] for cluster in clusters)
    is_known = not np.isnan(result.per_cluster["silhouette"]).any()
    table = [
        {
            "cluster": str(cluster["cluster"]),
            "rows": cluster["size"],
            "share": percent(cluster["size"] / total),
            "silhouette": cluster["silhouette"],
            "reading": remarks.structure(cluster["silhouette"]) if is_known else None,
        }
        for cluster in sorted(clusters, key=lambda cluster: -cluster["size"])[:_MOST_ROWS]
    ]
    text = [_SILHOUETTE] + [f"The table has the {_MOST_ROWS} largest."] * (
        len(clusters) > _MOST_ROWS
    )
    is_drawn = is_known and len(clusters) <= _MOST_ROWS
    plots = {"Each band is a cluster, with its best-placed rows on top": result.plot}
    return Section("Silhouettes by cluster", text, plots if is_drawn else {}, table=table)


def write_comparison(
    path: Path,
    data: Data,
    lead: list[str],
    records: list[Record],
    result: fastclust.Comparison,
    matched: fastclust.Match | None,
    partners: list[Record],
) -> None:
    if matched:
        plots = {f"Rows of {result.rows[0]} (class) by {result.rows[1]} (cluster)": matched.plot}
        first = Section("Which cluster is which", plots=plots, table=partners)
    else:
        each = {
            f"{name}. {direction(name)}": functools.partial(result.plot, name)
            for name in result.scores
        }
        first = Section("Every pair", plots=each)
    sections = [first, Section("Scores", table=records)]
    sections.append(Section("How the data was read", points=data.notes))
    write_page(path, f"Agreement between labelings in {data.title}", lead, sections)
