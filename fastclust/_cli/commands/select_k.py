"""`fastclust select-k`."""

from typing import Any

import fastclust
from fastclust._cli import labels_out, remarks, table_files
from fastclust._cli.commands.shared import Effort, naming_remedies, words
from fastclust._cli.options import Format, Output
from fastclust._cli.output import (
    Record,
    check_targets,
    note,
    print_results,
    print_words,
    records_of,
)
from fastclust._cli.report import clusters, selection
from fastclust._precompile import scores_compiled_aside
from fastclust._readers.data import Data
from fastclust._readers.names import expanded
from fastclust._readers.options import Features, Reading, Scale
from fastclust._readers.scaling import scaled

# The least end of the range where only --k-min is given.
_K_MAX = 10
# Shifting the columns would change angles, or spoil distances.
_AS_GIVEN = ("cosine", "correlation", "haversine", "precomputed", "gower")
_MOST_K_SHOWN = 12


def k_values_of(k: int | None, k_min: int, k_max: int | None) -> range | None:
    if k_max is None and k_min == 1:
        return range(k, k + 1) if k else None
    if k:
        raise ValueError("--k fixes the number of clusters, so it cannot go with a range.")
    if k_max is not None and k_min > k_max:
        raise ValueError("--k-min is greater than --k-max.")
    return range(k_min, (k_max or max(_K_MAX, 2 * k_min)) + 1)


def run(
    patterns: list[str],
    k_values: range | None,
    methods: list[str],
    effort: Effort,
    reading: Reading,
    features: Features,
    output: Output,
) -> None:
    files = expanded(patterns)
    check_targets([output.report, output.rows], files)
    table_files.check_format("--labels-out", output.rows)
    data = Data(files, reading, note, effort.jobs)
    table_files.check_length(output.rows, data.n_rows)
    data.choose_features(features)
    is_scaled = data.is_table and effort.metric not in _AS_GIVEN
    scale = features.scale or (Scale.STANDARD if is_scaled else Scale.NONE)
    given = data.finish()[0]
    assert given is not None
    rows = scaled(given, scale, data)
    options: dict[str, Any] = effort.options | {"methods": words(methods) or None}
    with naming_remedies(), scores_compiled_aside(effort.jobs):
        result = fastclust.select_k(rows, k_values, **options)

    records = records_of(result.table)
    for record in records:
        record["picked_by"] = " ".join(name for name, k in result.picks.items() if k == record["k"])
        record["recommended"] = record["k"] == result.k
    cautions = remarks.on_dominant_column(data, scale, effort.metric)
    cautions += remarks.on_tiny_clusters("The answer", remarks.sizes_of(result.labels))
    if output.format is Format.TABLE:
        print_results([result.summary, *cautions], _nearest(records, result), output.format)
        print_words(_footnotes(result, len(records)))
    else:
        print_results([result.summary, *cautions], records, output.format)
    if output.rows:
        labels_out.write(output.rows, data, result.labels)
    if output.report:
        stable = clusters.stability_of(data, rows, result, k_values, options)
        found = selection.Found(result, records, cautions, stable, scale)
        selection.write(output.report, data, given.whole(), found)


def _nearest(records: list[Record], result: fastclust.Selection) -> list[Record]:
    """The answer, its rivals and its neighbours: few enough to leave the answer on the screen."""
    rivals = {result.k, *result.runners_up, *result.picks.values()}
    ranked = sorted(records, key=lambda r: (r["k"] not in rivals, abs(r["k"] - result.k)))
    shown = sorted(ranked[:_MOST_K_SHOWN], key=lambda record: record["k"])
    return [record | {"picked_by": None} for record in shown]


def _footnotes(result: fastclust.Selection, n_tried: int) -> list[str]:
    picks = ", ".join(f"{name} {k}" for name, k in result.picks.items() if k)
    notes = ["", f"Each method alone picks: {picks}."] if picks and n_tried > 1 else []
    if n_tried > _MOST_K_SHOWN:
        notes.append(f"These are {_MOST_K_SHOWN} of the {n_tried} k tried. --format csv has all.")
    return notes
