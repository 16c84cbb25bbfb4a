"""`fastclust score`."""

import dataclasses
import math
from typing import Any

import fastclust
from fastclust._batch.registry import LABEL_SCORES, LOWER, SCORES, chosen_names, default_names
from fastclust._cli import remarks, rows_out, table_files
from fastclust._cli.commands.shared import Effort, label_files, naming_remedies, words
from fastclust._cli.options import Output
from fastclust._cli.output import (
    BAD_INPUT,
    BELOW_THRESHOLD,
    INPUT_ERRORS,
    Record,
    check_targets,
    complain,
    note,
    print_results,
    records_of,
)
from fastclust._cli.report.scores import Scored, write_scores
from fastclust._readers.data import Data
from fastclust._readers.names import expanded
from fastclust._readers.options import Features, Reading, Scale
from fastclust._readers.scaling import scaled


@dataclasses.dataclass(frozen=True)
class Scoring:
    labels: list[str]
    truth: str | None
    scores: list[str]
    row_tol: float | None
    noise: list[str]
    noise_as: str
    effort: Effort

    @property
    def options(self) -> dict[str, Any]:
        return self.effort.options | {"noise": self.noise}


def run(
    patterns: list[str],
    scoring: Scoring,
    fail_under: list[str],
    reading: Reading,
    features: Features,
    output: Output,
    *,
    each: bool,
) -> int:
    files = expanded(patterns)
    thresholds = dict(map(_threshold, fail_under))
    inputs = files + label_files([*scoring.labels, scoring.truth or ""])
    check_targets([output.report, output.rows], inputs)
    table_files.check_format("--rows-out", output.rows)
    if each and output.rows:
        raise ValueError("--rows-out writes one table, so it cannot go with --each.")
    usual = default_names(scoring.effort.metric, has_rows=True, has_truth=bool(scoring.truth))
    by_row = ["silhouette"] * bool(scoring.row_tol or output.rows)
    names = chosen_names(
        "scores", [*(words(scoring.scores) or usual), *thresholds, *by_row], SCORES
    )
    for name in names:
        if name in LABEL_SCORES and not scoring.truth:
            raise ValueError(f"The score {name!r} needs --truth.")
    scoring = dataclasses.replace(scoring, scores=names)

    scored, code = Scored(), 0
    for group in [[name] for name in files] if each else [files]:
        try:
            data = Data(group, reading, note, scoring.effort.jobs)
            _score(data, scoring, features, output, {"file": group[0]} if each else {}, scored)
        except INPUT_ERRORS as error:
            if not each:
                raise
            complain(error)  # one bad file must not lose the others
            code = BAD_INPUT
    if scored.records:
        print_results(scored.lead + scored.cautions, scored.records, output.format)
        if output.report:
            write_scores(output.report, scored)
    return code or (BELOW_THRESHOLD if _falls_short(scored.records, thresholds) else 0)


def _score(
    data: Data, scoring: Scoring, features: Features, output: Output, origin: Record, into: Scored
) -> None:
    table_files.check_length(output.rows, data.n_rows)
    names = data.add_labelings(scoring.labels)
    if scoring.truth:
        data.add_labeling(scoring.truth)
    if any(SCORES[name].needs_rows for name in scoring.scores):
        data.choose_features(features)
    rows, found = data.finish()
    scale = features.scale or Scale.NONE
    rows = rows and scaled(rows, scale, data)
    labelings = dict(zip(names, found, strict=False))
    truth = found[-1] if scoring.truth else None
    clusters = [labeling.without(scoring.noise) for labeling in labelings.values()]

    is_drawn = output.report and not origin and len(clusters) == 1 and not clusters[0].degeneracy
    if scoring.row_tol or output.rows or (is_drawn and "silhouette" in scoring.scores):
        records, widths = _with_widths(rows, labelings, truth, scoring)
        into.silhouette = widths[0] if is_drawn else None
        if output.rows:
            rows_out.write(output.rows, data.kept, labelings, widths)
    else:
        records = _evaluated(rows, labelings, truth, scoring.scores, scoring.options, scoring)

    for record, labeling in zip(records, clusters, strict=True):
        into.records.append(origin | record)
        title = remarks.title_of(into.records[-1])
        into.verdicts.append(remarks.on_labeling(title, record, labeling.counts, labeling.left_out))
        into.cautions += remarks.on_tiny_clusters(title, labeling.counts)
    into.cautions += remarks.on_dominant_column(data, scale, scoring.effort.metric)
    into.notes += data.notes
    into.titles.append(data.title)


def _with_widths(
    rows: Any, labelings: dict[str, Any], truth: Any, scoring: Scoring
) -> tuple[list[Record], list[fastclust.Silhouette]]:
    """`silhouette` gives each row's width, and `evaluate` the other scores."""
    others = [name for name in scoring.scores if name != "silhouette"]
    taken = {option for name in others for option in SCORES[name].takes}
    tol = scoring.effort.tol or scoring.row_tol
    options = scoring.options | {"tol": tol if "tol" in taken else None}
    options["metric"] = scoring.effort.metric if "metric" in taken else "euclidean"
    found = _evaluated(rows, labelings, truth, others or ["n_clusters"], options, scoring)
    records, widths = [], []
    for record, labeling in zip(found, labelings.values(), strict=True):
        with naming_remedies("--row-tol 0.01"):
            result = fastclust.silhouette(
                rows, labeling, row_tol=scoring.row_tol, **scoring.options
            )
        record["silhouette"] = result.score
        if tol:
            record["silhouette_low"], record["silhouette_high"] = result.interval
        record["reason"] = record.pop("reason")  # it stays last
        records.append({name: record[name] for name in ("labeling", *scoring.scores)} | record)
        widths.append(result)
    return records, widths


def _evaluated(
    rows: Any,
    labelings: dict[str, Any],
    truth: Any,
    scores: list[str],
    options: dict[str, Any],
    scoring: Scoring,
) -> list[Record]:
    with naming_remedies():
        return records_of(
            fastclust.evaluate(
                rows,
                labelings,
                labels_true=truth,
                scores=scores,
                noise_as=scoring.noise_as,
                **options,
            )
        )


def _threshold(text: str) -> tuple[str, float]:
    name, _, value = text.partition("=")
    name = "".join(words([name]))
    try:
        least = float(value)
    except ValueError:
        least = math.nan
    if math.isnan(least):
        raise ValueError(f"--fail-under takes SCORE=VALUE, such as silhouette=0.4, not {text!r}.")
    if name in SCORES and SCORES[name].better == LOWER:
        raise ValueError(f"--fail-under needs a score where higher is better, and {name} is not.")
    return name, least


def _falls_short(records: list[Record], thresholds: dict[str, float]) -> bool:
    failures = [
        f"{record['labeling']}{' in ' + record['file'] if 'file' in record else ''} fails: "
        f"{name} is {record[name]}, and must be at least {least}."
        for record in records
        for name, least in thresholds.items()
        if not record[name] >= least
    ]
    for failure in failures:
        note(failure)
    return bool(failures)
