"""The options of each command, and the exit codes."""

from pathlib import Path
from typing import Annotated, Any

import typer

from fastclust import __version__
from fastclust._batch.registry import LABEL_SCORES, SCORES
from fastclust._cli.options import Format, Output
from fastclust._cli.output import BAD_INPUT, BAD_USAGE, INPUT_ERRORS, complain
from fastclust._extras import require
from fastclust._readers.options import Features, Reading, Scale
from fastclust._selection.vote import METHODS

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


def _option(text: str, metavar: str | None = None, *names: str, **limits: Any) -> Any:
    return typer.Option(*names, help=text, metavar=metavar, **limits)


# Choosing one of these asks for the columns of two values.
_METRICS_OF_FLAGS = ("gower", "hamming", "jaccard", "dice", "precomputed")
_INPUTS = "CSV, TSV, text, Parquet, .xlsx, ARFF, .h5ad or .npy; - is stdin."
Files = Annotated[list[str], typer.Argument(help=f"Files or globs: {_INPUTS}")]
Labels = Annotated[
    list[str], _option("A labeling: COLUMN, FILE or FILE:COLUMN. Repeatable.", "COL")
]
Columns = Annotated[list[str] | None, _option("Use only these features.", "A,B")]
Exclude = Annotated[list[str] | None, _option("Do not use these features.", "A,B")]
Metric = Annotated[str, _option("The distance, such as cosine. gower also uses text columns.")]
Scaling = Annotated[
    Scale | None, _option("How to scale each feature.", None, "--scale", case_sensitive=False)
]
Standardize = Annotated[
    bool | None, _option("--scale standard, or none.", None, "--standardize/--no-standardize")
]
Tol = Annotated[float | None, _option("Estimate the silhouette to within this, at 95%.")]
Force = Annotated[bool, _option("Compute exact scores however long they take.", None, "--force")]
Seed = Annotated[int, _option("The seed of every random choice.", min=0, max=2**32 - 1)]
Jobs = Annotated[int | None, _option("Threads to use. By default, every allowed core.", min=1)]
Style = Annotated[
    Format, _option("How results are printed.", None, "--format", case_sensitive=False)
]
Report = Annotated[Path | None, _option("Write a self-contained HTML page.", "FILE.html")]
Sep = Annotated[str | None, _option("The separator: a character, 'tab' or 'space'.")]
Decimal = Annotated[str | None, _option("The decimal mark: '.' or ','.")]
Encoding = Annotated[str | None, _option("The text encoding, such as utf-8 or cp1252.")]
SkipRows = Annotated[int | None, _option("Lines above the table.", min=0)]
Header = Annotated[
    bool | None, _option("Whether the first row names the columns.", None, "--header/--no-header")
]
Sheet = Annotated[str | None, _option("The sheet of a workbook. By default, the first table.")]


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"fastclust {__version__}")
        raise typer.Exit


@app.callback()
def _about(
    version: Annotated[
        bool, _option("Show the version.", None, "--version", callback=_show_version, is_eager=True)
    ] = False,
) -> None:
    """Score clusterings, and find how many clusters your data has."""


def _command(name: str) -> Any:
    """Commands load on use, so that --help is quick."""
    return require(f"fastclust._cli.commands.{name}", "cli")


def _scale(scale: Scale | None, standardize: bool | None, metric: str) -> Scale | None:
    by_flag = None if standardize is None else Scale.STANDARD if standardize else Scale.NONE
    if scale and by_flag and scale is not by_flag:
        raise ValueError(f"--scale {scale} contradicts --{'no-' * (not standardize)}standardize.")
    if metric == "gower" and (scale or by_flag) not in (None, Scale.NONE):
        raise ValueError("The gower metric scales each column itself, so it takes no other scale.")
    return scale or by_flag


@app.command()
def score(
    files: Files,
    labels: Labels,
    truth: Annotated[str | None, _option("The true labels, given like --labels.", "COL")] = None,
    scores: Annotated[list[str] | None, _option(f"Any of: {', '.join(SCORES)}.", "A,B")] = None,
    metric: Metric = "euclidean",
    tol: Tol = None,
    row_tol: Annotated[
        float | None, _option("Estimate the width of at least 99% of rows to within this.")
    ] = None,
    rows_out: Annotated[
        Path | None, _option("Write each row's silhouette width and neighbour.", "FILE")
    ] = None,
    noise: Annotated[str, _option("The label of noise rows, or 'none'.", "LABEL")] = "-1",
    noise_as: Annotated[
        str, _option("Noise rows in a label score: singletons, cluster or drop.", "WAY")
    ] = "singletons",
    scale: Scaling = None,
    standardize: Standardize = None,
    each: Annotated[bool, _option("Score the files one by one.", None, "--each")] = False,
    fail_under: Annotated[
        list[str] | None, _option("Exit with 3 if a labeling scores lower.", "SCORE=VALUE")
    ] = None,
    columns: Columns = None,
    exclude: Exclude = None,
    style: Style = Format.TABLE,
    report: Report = None,
    force: Force = False,
    seed: Seed = 0,
    jobs: Jobs = None,
    sep: Sep = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
    skip_rows: SkipRows = None,
    header: Header = None,
    sheet: Sheet = None,
) -> None:
    """Score one or more labelings of a table."""
    command, metric = _command("score"), metric.lower()
    effort = command.Effort(metric, tol, seed, jobs, force)
    noises = [] if noise.lower() == "none" else [noise]
    scoring = command.Scoring(
        labels, truth, scores or [], row_tol, noises, noise_as.lower(), effort
    )
    reading = Reading(sep, decimal, encoding, skip_rows, header, sheet)
    scale = _scale(scale, standardize, metric)
    features = Features(columns or [], exclude or [], scale, metric == "gower", skips_flags=False)
    output = Output(style, report, rows_out)
    code = command.run(files, scoring, fail_under or [], reading, features, output, each=each)
    raise typer.Exit(code)


@app.command()
def compare(
    files: Files,
    labels: Labels,
    scores: Annotated[
        list[str] | None, _option(f"Any of: {', '.join(LABEL_SCORES)}.", "A,B")
    ] = None,
    style: Style = Format.TABLE,
    report: Report = None,
    jobs: Jobs = None,
    sep: Sep = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
    skip_rows: SkipRows = None,
    header: Header = None,
    sheet: Sheet = None,
) -> None:
    """Score how well labelings agree with each other."""
    reading = Reading(sep, decimal, encoding, skip_rows, header, sheet)
    _command("compare").run(files, labels, scores or [], jobs, reading, Output(style, report))


@app.command("select-k")
def select_k(
    files: Files,
    k: Annotated[
        int | None, _option("Make exactly this many clusters.", None, "--k", min=1, max=10_000)
    ] = None,
    k_min: Annotated[int, _option("The least k to try.", min=1)] = 1,
    k_max: Annotated[
        int | None,
        _option("The greatest k to try. By default, as the data needs.", min=1, max=10_000),
    ] = None,
    metric: Metric = "euclidean",
    methods: Annotated[
        list[str] | None, _option(f"Let these vote: {', '.join(METHODS)}.", "A,B")
    ] = None,
    scale: Scaling = None,
    standardize: Standardize = None,
    labels_out: Annotated[Path | None, _option("Write every row with its cluster.", "FILE")] = None,
    tol: Tol = None,
    columns: Columns = None,
    exclude: Exclude = None,
    style: Style = Format.TABLE,
    report: Report = None,
    force: Force = False,
    seed: Seed = 0,
    jobs: Jobs = None,
    sep: Sep = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
    skip_rows: SkipRows = None,
    header: Header = None,
    sheet: Sheet = None,
) -> None:
    """Recommend a number of clusters. A table's columns are standardized by default."""
    command, metric = _command("select_k"), metric.lower()
    k_values = command.k_values_of(k, k_min, k_max)
    effort = command.Effort(metric, tol, seed, jobs, force)
    reading = Reading(sep, decimal, encoding, skip_rows, header, sheet)
    scale = _scale(scale, standardize, metric)
    skips_flags = metric not in _METRICS_OF_FLAGS
    features = Features(columns or [], exclude or [], scale, metric == "gower", skips_flags)
    output = Output(style, report, labels_out)
    command.run(files, k_values, methods or [], effort, reading, features, output)


def run(arguments: list[str]) -> int:
    """Run a command, and return its exit code."""
    try:
        return app(arguments or ["--help"], prog_name="fastclust", standalone_mode=False) or 0
    except INPUT_ERRORS as error:
        complain(error)
        return BAD_INPUT
    except Exception as error:
        # Typer's usage errors have no public base class that all its versions share.
        if not hasattr(error, "format_message"):
            raise
        complain(f"{error.format_message()} See --help.")
        return BAD_USAGE
