"""One self-contained HTML page for each command."""

import base64
import functools
import io
import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

import fastclust
from fastclust._batch.registry import LOWER, SCORES
from fastclust._cli.output import Record, for_reading, note, printable, replacing
from fastclust._extras import require
from fastclust._plot import bars
from fastclust._readers.data import Data
from fastclust._types import Array

Draw = Callable[..., Any]
_MOST_PROFILED = 200
_CAPTIONS = {
    "clusters": "The clusters and their centres",
    "elbow": "Wk: look for the elbow",
    "gap_diff": "Tibshirani's rule: the first bar at or above 0",
}


def write_scores(path: Path, records: list[Record], notes: list[str]) -> None:
    names = [
        printable(" ".join(filter(None, [Path(r.get("file", "")).name, r["labeling"]])))
        for r in records
    ]
    plots = {
        _caption(score): functools.partial(bars.draw, names, [r[score] for r in records], score)
        for score in records[0]
        if score in SCORES and score not in ("n_clusters", "coverage")
    }
    write_page(path, "Clustering scores", "", {"Scores": records}, plots, notes)


def write_comparison(
    path: Path, records: list[Record], notes: list[str], result: fastclust.Comparison
) -> None:
    plots = {_caption(score): functools.partial(result.plot, score) for score in result.scores}
    write_page(path, "Agreement between labelings", "", {"Scores": records}, plots, notes)


def write_selection(
    path: Path,
    records: list[Record],
    data: Data,
    X: Array,
    result: fastclust.Selection,
    standardized: bool,
) -> None:
    def draw(kind: str, ax: Any) -> None:
        result.plot(kind, ax)
        if kind == "clusters" and len(data.feature_names) <= 2:
            for axis, name in zip((ax.xaxis, ax.yaxis), data.feature_names, strict=False):
                axis.label.set_text(printable(name) + " (standardized)" * standardized)

    plots = {_caption(kind): functools.partial(draw, kind) for kind in result.plot_kinds}
    tables = {
        "Scores by k": records,
        "Cluster means, in original units": _profiles(data, X, result.labels),
    }
    write_page(path, "How many clusters?", result.summary, tables, plots, data.notes)


def _profiles(data: Data, X: Array, labels: Array) -> list[Record]:
    clusters, sizes = np.unique(labels[labels >= 0], return_counts=True)
    by_cluster = [X[labels == cluster].mean(axis=0, dtype=np.float64) for cluster in clusters]
    means = np.column_stack([*by_cluster, X.mean(axis=0, dtype=np.float64)]).tolist()
    titles = ["", *(f"cluster {cluster}" for cluster in clusters), "all rows"]
    lines = [["rows", *sizes.tolist(), len(X)]]
    lines += [[name, *values] for name, values in zip(data.feature_names, means, strict=True)]
    if len(lines) > _MOST_PROFILED + 1:
        lines[_MOST_PROFILED + 1 :] = [
            [f"and {len(means) - _MOST_PROFILED:,} more", *[None] * len(means[0])]
        ]
    return [dict(zip(titles, line, strict=True)) for line in lines]


def _caption(name: str) -> str:
    is_lower = name in SCORES and SCORES[name].better == LOWER
    return _CAPTIONS.get(name, f"{name}: {'lower' if is_lower else 'higher'} is better")


def png(draw: Draw) -> bytes:
    figure = require("matplotlib.figure", "cli").Figure((5.2, 3.6), layout="constrained")
    draw(ax=figure.subplots())
    with warnings.catch_warnings(action="ignore"), io.BytesIO() as file:  # fonts lack some scripts
        figure.savefig(file, format="png", dpi=130, metadata={"Software": None})
        return file.getvalue()


def write_page(
    path: Path,
    title: str,
    lead: str,
    tables: dict[str, list[Record]],
    plots: Mapping[str, Draw],
    notes: Sequence[str],
    notes_title: str = "How the data was read",
) -> None:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("fastclust._cli", "."), autoescape=True
    )
    page = templates.get_template("report.html").render(
        title=title,
        lead=lead,
        tables={name: for_reading(records) for name, records in tables.items()},
        images={caption: base64.b64encode(png(draw)).decode() for caption, draw in plots.items()},
        notes=notes,
        notes_title=notes_title,
        version=fastclust.__version__,
    )
    with replacing(path) as draft:
        draft.write_text(page, "utf-8", "backslashreplace")
    note(f"Wrote {path}.")
