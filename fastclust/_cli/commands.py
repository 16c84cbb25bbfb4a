"""What each command does."""

import contextlib
import dataclasses
import itertools
import math
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import fastclust
from fastclust._batch.registry import LABEL_SCORES, LOWER, SCORES, chosen_names, default_names
from fastclust._cli import labels_out, report, rows_out
from fastclust._cli.options import Format, Output
from fastclust._cli.output import (
    BAD_INPUT,
    BELOW_THRESHOLD,
    INPUT_ERRORS,
    Record,
    check_targets,
    complain,
    note,
    print_records,
)
from fastclust._precompile import scores_compiled_aside
from fastclust._readers.data import Data, expanded, label_file
from fastclust._readers.options import Features, Reading

# Three hours of one core: an exact silhouette of about 4 million rows of 50 columns.
_MOST_SECONDS = 10_800.0
# The least end of the range where only --k-min is given.
_K_MAX = 10
_AS_GIVEN = ("cosine", "correlation", "haversine", "precomputed")


@dataclasses.dataclass(frozen=True)
class Scoring:
    labels: list[str]
    truth: str | None
    scores: list[str]
    metric: str
    tol: float | None
    row_tol: float | None
    noise: str
    noise_as: str
    seed: int
    jobs: int | None
    force: bool

    @property
    def options(self) -> dict[str, Any]:
        """Those that `evaluate` and `silhouette` share."""
        return {
            "metric": self.metric,
            "noise": None if self.noise.lower() == "none" else self.noise,
            "tol": self.tol,
            "max_seconds": None if self.force else _MOST_SECONDS,
            "random_state": self.seed,
            "n_jobs": self.jobs,
            "progress": sys.stderr.isatty(),
        }


@dataclasses.dataclass(frozen=True)
class Search:
    k_min: int
    k_max: int | None
    metric: str
    methods: list[str]
    tol: float | None
    seed: int
    jobs: int | None
    force: bool


def score(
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
    inputs = files + _label_files([*scoring.labels, scoring.truth or ""])
    check_targets([output.report, output.rows], inputs)
    labels_out.check_format("--rows-out", output.rows)
    if each and output.rows:
        raise ValueError("--rows-out writes one table, so it cannot go with --each.")
    asked = _words(scoring.scores)
    asked = asked or default_names(scoring.metric, has_rows=True, has_truth=bool(scoring.truth))
    by_row = ["silhouette"] * bool(scoring.row_tol or output.rows)
    names = chosen_names("scores", [*asked, *thresholds, *by_row], SCORES)
    for name in names:
        if name in LABEL_SCORES and not scoring.truth:
            raise ValueError(f"The score {name!r} needs --truth.")

    records = []
    notes = []
    code = 0
    for group in [[name] for name in files] if each else [files]:
        try:
            data = Data(group, reading, note, scoring.jobs)
            found = _scored(data, scoring, names, features, output.rows)
        except INPUT_ERRORS as error:
            if not each:
                raise
            complain(error)  # one bad file must not lose the others
            code = BAD_INPUT
            continue
        records += [{"file": group[0], **record} if each else record for record in found]
        notes += data.notes
    if records:
        print_records(records, output.format)
        if output.report:
            report.write_scores(output.report, records, notes)
    return code or (BELOW_THRESHOLD if _falls_short(records, thresholds) else 0)


def _scored(
    data: Data, scoring: Scoring, scores: list[str], features: Features, rows_path: Path | None
) -> list[Record]:
    names = [data.add_labeling(spec) for spec in data.split(scoring.labels)]
    if scoring.truth:
        data.add_labeling(scoring.truth)
    if any(SCORES[name].needs_rows for name in scores):
        data.choose_features(features)
    rows, found = data.finish()
    rows = data.standardized(rows) if rows and features.standardize else rows
    labelings = dict(zip(names, found, strict=False))
    truth = found[-1] if scoring.truth else None
    if scoring.row_tol is None and rows_path is None:
        return _evaluated(rows, labelings, truth, scoring, scores)

    others = [name for name in scores if name != "silhouette"] or ["n_clusters"]
    taken = {option for name in others for option in SCORES[name].takes}
    tol = (scoring.tol or scoring.row_tol) if "tol" in taken else None
    rest = dataclasses.replace(
        scoring, tol=tol, metric=scoring.metric if "metric" in taken else "l2"
    )
    records = _evaluated(rows, labelings, truth, rest, others)
    assert rows is not None
    by_row = {}
    for record, (name, labeling) in zip(records, labelings.items(), strict=True):
        with _naming_remedies("--row-tol 0.01"):
            result = fastclust.silhouette(
                rows, labeling, row_tol=scoring.row_tol, **scoring.options
            )
        by_row[name] = labeling, result
        record["silhouette"] = result.score
        if scoring.tol or scoring.row_tol:
            record["silhouette_low"], record["silhouette_high"] = result.interval
        record["reason"] = record.pop("reason")  # it stays last
    if rows_path:
        rows_out.write(rows_path, data.kept, by_row)
        note(f"Wrote {rows_path}.")
    return records


def _evaluated(
    rows: Any, labelings: dict[str, Any], truth: Any, scoring: Scoring, scores: list[str]
) -> list[Record]:
    with _naming_remedies():
        result = fastclust.evaluate(
            rows,
            labelings,
            labels_true=truth,
            scores=scores,
            noise_as=scoring.noise_as,
            **scoring.options,
        )
    return _records(result)


def compare(
    patterns: list[str],
    labels: list[str],
    scores: list[str],
    jobs: int | None,
    reading: Reading,
    output: Output,
) -> None:
    files = expanded(patterns)
    check_targets([output.report], files + _label_files(labels))
    data = Data(files, reading, note, jobs)
    names = [data.add_labeling(spec) for spec in data.split(labels)]
    if len(set(names)) < 2:
        raise ValueError("compare needs at least two labelings: repeat --labels.")
    data.say(f"Comparing: {', '.join(names)}. No other column is used.")
    labelings = dict(zip(names, data.finish()[1], strict=True))
    scores = _words(scores) or ["nmi", "ami", "ari"]
    result = fastclust.compare(labelings, scores=scores, n_jobs=jobs, progress=sys.stderr.isatty())
    is_symmetric = all(SCORES[name].symmetric for name in scores)
    pairs = itertools.combinations if is_symmetric else itertools.permutations
    records = [
        {"labeling": result.rows[i], "other": result.rows[j]}
        | {name: float(result[name][i, j]) for name in result.scores}
        for i, j in pairs(range(len(result.rows)), 2)
    ]
    print_records(records, output.format)
    if output.report:
        report.write_comparison(output.report, records, data.notes, result)


def select_k(
    patterns: list[str],
    search: Search,
    reading: Reading,
    features: Features,
    output: Output,
) -> None:
    files = expanded(patterns)
    check_targets([output.report, output.rows], files)
    labels_out.check_format("--labels-out", output.rows)
    k_values = None
    if search.k_max is not None or search.k_min > 1:
        k_values = range(search.k_min, (search.k_max or max(_K_MAX, 2 * search.k_min)) + 1)
    if k_values is not None and not k_values:
        raise ValueError("--k-min is greater than --k-max.")
    data = Data(files, reading, note, search.jobs)
    data.choose_features(features)
    standardize = features.standardize
    if standardize is None:  # shifting the columns would change angles, and spoil distances
        standardize = data.is_table and search.metric not in _AS_GIVEN
    rows = data.finish()[0]
    assert rows is not None
    with _naming_remedies(), scores_compiled_aside(search.jobs):
        result = fastclust.select_k(
            data.standardized(rows) if standardize else rows,
            k_values,
            metric=search.metric,
            methods=_words(search.methods) or None,
            tol=search.tol,
            max_seconds=None if search.force else _MOST_SECONDS,
            random_state=search.seed,
            n_jobs=search.jobs,
            progress=sys.stderr.isatty(),
        )
    records = _records(result.table)
    for record in records:
        record["picked_by"] = " ".join(name for name, k in result.picks.items() if k == record["k"])
        record["recommended"] = record["k"] == result.k
    print_records(records, output.format)
    print(result.summary, file=sys.stdout if output.format is Format.TABLE else sys.stderr)
    if output.rows:
        labels_out.write(output.rows, data, result.labels)
        note(f"Wrote {output.rows}.")
    if output.report:
        report.write_selection(output.report, records, data, rows.whole(), result, standardize)


@contextlib.contextmanager
def _naming_remedies(tolerance: str = "--tol 0.001") -> Iterator[None]:
    try:
        yield
    except fastclust.TooSlowError as error:
        remedy = (
            f"Estimate it with {tolerance}" if "tol" in SCORES[error.score].takes else "Drop it"
        )
        raise ValueError(f"{error} {remedy}, or insist with --force.") from None


def _words(items: Iterable[str]) -> list[str]:
    return [
        word.replace("-", "_") for item in items for word in item.lower().replace(",", " ").split()
    ]


def _label_files(specs: Iterable[str]) -> list[str]:
    parts = (part for spec in specs for part in (spec, *spec.split(",")))
    return [found[0] for found in map(label_file, parts) if found]


def _records(table: fastclust.Table) -> list[Record]:
    columns = [column.tolist() for column in table.values()]
    return [dict(zip(table, row, strict=True)) for row in zip(*columns, strict=True)]


def _threshold(text: str) -> tuple[str, float]:
    name, _, value = text.partition("=")
    name = "".join(_words([name]))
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
