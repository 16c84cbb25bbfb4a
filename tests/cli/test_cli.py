"""The commands: their output, exit codes and files."""

import csv
import io
import json
import os
import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose
from pyarrow import parquet
from sklearn.datasets import make_blobs

import fastclust as fc
from fastclust._cli import output
from fastclust._cli.commands import shared
from fastclust._geometry.silhouette.strategies import STRATEGIES
from fastclust._readers import data

X, LABELS = make_blobs(300, centers=9 * np.eye(3), random_state=0)
FRAME = pd.DataFrame(X, columns=["a", "b", "c"]).assign(k3=LABELS, k2=LABELS % 2)
SCORE = "score t.csv --labels k3 --exclude k2"
HOSTILE = '=<b id="x">[/red]$\\x$\x1b[2J\'; --'


@pytest.fixture(autouse=True)
def table(cli):
    FRAME.to_csv("t.csv", index=False)


def test_formats_hold_the_same_numbers(cli):
    command = "score t.csv --labels K3 --labels k2 --truth k3"
    expected = fc.evaluate(X, FRAME[["k3", "k2"]], labels_true=LABELS)
    records, rows = (
        cli.json(command),
        list(csv.DictReader(io.StringIO(cli(f"{command} --format csv").out))),
    )
    for name in list(expected)[1:-1]:
        assert (
            [record[name] for record in records]
            == [float(r[name]) for r in rows]
            == [*expected[name]]
        )
    run = cli(command)
    assert f"{expected['silhouette'][0]:.4g}" in run.out
    assert "Read 300 rows" in run.err
    assert "k3, k2 (labels)" in run.err


def test_options_reach_the_scores(cli):
    Z, kept = (X - X.mean(axis=0)) / X.std(axis=0), LABELS != 2
    found = cli.json(f"{SCORE} --standardize --metric cosine --noise 2 --scores wk,silhouette")[0]
    assert_allclose(found["wk"], fc.within_cluster_dispersion(Z[kept], LABELS[kept]))
    assert_allclose(
        found["silhouette"], fc.silhouette_score(Z[kept], LABELS[kept], metric="cosine")
    )
    assert_allclose(
        cli.json(f"{SCORE} --columns B")[0]["wk"], fc.within_cluster_dispersion(X[:, 1:2], LABELS)
    )


def test_several_files_together_and_one_by_one(cli):
    FRAME[:100].to_csv("part1.csv", index=False, sep=";")
    FRAME[100:].iloc[:, ::-1].rename(columns=str.upper).to_parquet("part2.parquet")
    assert cli.json("score part* --labels k3 --exclude k2") == cli.json(SCORE)
    run = cli("score part* t.csv --each --labels k3 --format json")
    assert [record["file"] for record in json.loads(run.out)] == [
        "part1.csv",
        "part2.parquet",
        "t.csv",
    ]
    cli.write("part3.csv", "")
    run = cli("score part* --each --labels k3 --format json")
    assert (run.code, len(json.loads(run.out))) == (1, 2)


@pytest.mark.parametrize("labels", ["y.npy", "y.txt", "y.csv", "t.csv:k3"])
def test_labels_from_another_file(cli, labels):
    np.save("X.npy", X)
    np.save("y.npy", LABELS)
    np.savetxt("y.txt", LABELS)
    pd.Series(LABELS).to_csv("y.csv", index=False)
    assert cli.json(f"score X.npy --labels {labels}")[0]["silhouette"] == fc.silhouette_score(
        X, LABELS
    )


@pytest.mark.parametrize("kept_values", [0, 2**24])
def test_parquet_embeddings_with_blanks(cli, monkeypatch, kept_values):
    monkeypatch.setattr(data, "_KEPT_VALUES", kept_values)
    monkeypatch.setattr("fastclust._readers.parquet._BATCH_VALUES", 100)
    lists, names = [None, *X[1:].tolist()], [f"c{label}" for label in LABELS[:-1]] + [None]
    parquet.write_table(pa.table({"id": range(300), "vector": lists, "name": names}), "e.parquet")
    found, expected = (
        cli.json("score e.parquet --labels name")[0],
        fc.evaluate(X[1:-1], LABELS[1:-1]),
    )
    for name in ("silhouette", "wk", "davies_bouldin"):
        assert_allclose(found[name], expected[name][0], 1e-12)
    assert "2 rows with a blank" in cli("score e.parquet --labels name").err


def test_stdin_and_python_m(cli):
    command = SCORE.replace("t.csv", "-")
    printed = cli.in_own_process(f"{command} --format=json", stdin=FRAME.to_csv())
    assert json.loads(printed) == cli.json(SCORE)


def test_fail_under(cli):
    assert cli(f"{SCORE} --fail-under silhouette=0.1").code == 0
    run = cli(f"{SCORE} --scores wk --fail-under silhouette=0.99")
    assert (run.code, "silhouette" in run.out) == (3, True)


def test_compare(cli):
    (record,) = cli.json("compare t.csv --labels k3,k2")
    assert record["ari"] == fc.adjusted_rand_score(LABELS, LABELS % 2)
    assert len(cli.json("compare t.csv --labels k3,k2 --scores purity")) == 2


def test_select_k_writes_every_row_back_unchanged(cli):
    lines = [
        "Título;;",
        "x;y;note",
        *(f'{a:.3f};{b:.3f};"0;\n{i}"'.replace(".", ",") for i, (a, b, _) in enumerate(X)),
    ]
    lines[5:5] = ["", ";1,5;blank"]
    cli.write("in.csv", "\r\n".join(lines), "utf-16")
    run = cli("select-k in.csv --labels-out out.csv")
    assert "Recommended k: 3" in run.out
    assert "Standardized" in run.err
    written = cli.read("out.csv").decode("utf-16").split("\r\n")
    assert [written[i] for i in (0, 1, 5, 6)] == ["Título;;", "x;y;note;cluster", "", ";1,5;blank;"]
    rows = [line.rpartition(";") for line in written[2:5] + written[7:]]
    assert [row[0] for row in rows] == lines[2:5] + lines[7:]
    assert fc.adjusted_rand_score(LABELS, [row[2] for row in rows]) > 0.9


@pytest.mark.parametrize("target", ["out.parquet", "out.csv.gz"])
def test_labels_out_from_parquet(cli, target):
    FRAME.to_parquet("t.parquet")
    assert cli(f"select-k t.parquet --columns a,b,c --labels-out {target}").code == 0
    written = pd.read_parquet(target) if "parquet" in target else pd.read_csv(target)
    pd.testing.assert_frame_equal(written.drop(columns="cluster"), FRAME)
    assert written["cluster"].nunique() == 3


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("score none.csv --labels k3", "no file none.csv"),
        ("score . --labels k3", "directory"),
        ("score t.csv --labels k9", "no column 'k9'"),
        (f"{SCORE} --scores ari", "--truth"),
        (f"{SCORE} --scores fame", "'silhouette'"),
        (f"{SCORE} --metric near", "'euclidean'"),
        (f"{SCORE} --tol -1", "positive"),
        (f"{SCORE} --encoding klingon", "--encoding"),
        (f"{SCORE} --fail-under wk=1", "higher is better"),
        (f"{SCORE} --report ./t.csv", "is an input"),
        (f"{SCORE} --report no/folder.html", "existing folder"),
        ("select-k t.csv --labels-out t.csv", "is an input"),
        ("select-k t.csv --labels-out t.ods", ".xlsx"),
        ("select-k t.csv --k 3 --k-max 5", "range"),
        (f"{SCORE} --scale log --standardize", "contradicts"),
        (f"{SCORE} --scale log --metric gower", "no other scale"),
        ("compare t.csv --labels k3", "two labelings"),
    ],
)
def test_bad_input_is_one_line(cli, command, cause):
    before, run = cli.read("t.csv"), cli(command)
    assert run.code == 1
    assert not run.out
    assert run.err.splitlines()[-1].startswith("error: ")
    assert cause in run.err.splitlines()[-1]
    assert cli.read("t.csv") == before


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("score t.csv", "--labels"),
        (f"{SCORE} --colour red", "--colour"),
        (f"{SCORE} --seed many", "--seed"),
        ("cluster t.csv", "cluster"),
    ],
)
def test_bad_usage_has_its_own_exit_code(cli, command, cause):
    run = cli(command)
    assert (run.code, run.out) == (2, "")
    assert cause in run.err


def test_long_integers_keep_their_digits(cli):
    times = LABELS * 300 + np.arange(300) % 100
    FRAME.assign(a=times + 17 * 10**17).to_parquet("t.parquet")
    found = cli.json("score t.parquet --labels k3 --columns a,b --scores wk")[0]["wk"]
    assert_allclose(found, fc.within_cluster_dispersion(np.c_[times, X[:, 1]], LABELS))


@pytest.mark.parametrize(
    "start", [b"PAR1\x15\x04", b"\x93NUMPY", b"PK\x03\x04", b"\x1f\x8b\x08", b"\x00\xff"]
)
def test_damaged_files(cli, start):
    cli.write("bad", start + np.random.default_rng(0).bytes(3000))
    run = cli("select-k bad")
    assert (run.code, run.err.count("\n"), run.err[:11]) == (1, 1, "error: bad:")


def test_too_much_work_is_refused(cli, monkeypatch):
    pd.concat([FRAME] * 60).to_csv("t.csv", index=False)
    monkeypatch.setattr(shared, "_MOST_SECONDS", 0.03)
    assert re.search(r"--tol.*--force", cli(SCORE).err)
    assert re.search(r"dunn.*Drop it.*--force", cli(f"{SCORE} --scores dunn").err)
    for way in ("--force", "--tol 0.1", "--metric cosine"):
        assert cli(f"{SCORE} {way}").code == 0


def test_a_failed_write_keeps_the_old_file(cli, tmp_path):
    def write_half():
        with output.replacing(tmp_path / "t.csv") as draft:
            draft.write_text("half")
            raise KeyboardInterrupt

    before = cli.read("t.csv")
    with pytest.raises(KeyboardInterrupt):
        write_half()
    assert cli.read("t.csv") == before
    assert [path.name for path in tmp_path.iterdir()] == ["t.csv"]


def test_names_stay_text(cli):
    FRAME.rename(columns={"k3": HOSTILE}).to_csv("t.csv", index=False)
    command = ["score", "t.csv", "--labels", HOSTILE]
    run = cli([*command, "--report", "r.html"])
    assert "[/red]" in run.out
    assert "\x1b" not in run.out + run.err
    assert b"<b id" not in cli.read("r.html")
    assert (
        list(csv.reader(io.StringIO(cli([*command, "--format", "csv"]).out)))[1][0] == f"'{HOSTILE}"
    )


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
@pytest.mark.parametrize(
    ("command", "n_plots", "text"),
    [
        ("select-k t.csv --exclude k3", 7, "The rows fall into 3 clear clusters."),
        ("score t.csv --labels k3", 1, "Silhouettes by cluster"),
        ("score t.csv --labels k3,k2", 4, "Side by side"),
        ("compare t.csv --labels k3,k2", 1, "Which cluster is which"),
    ],
)
def test_the_report_loads_in_chromium(cli, tmp_path, command, n_plots, text):
    FRAME.rename(columns={"a": HOSTILE}).to_csv("t.csv", index=False)
    assert cli(f"{command} --report r.html").code == 0
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync dump-dom" + " no-sandbox" * (os.getuid() == 0)
    page = subprocess.run(
        [
            "chromium",
            *(f"--{flag}" for flag in flags.split()),
            f"--user-data-dir={tmp_path}/profile",
            (tmp_path / "r.html").as_uri(),
        ],
        capture_output=True,
        text=True,
        timeout=120,
    ).stdout
    assert text in page
    assert page.count('src="data:image/png') == page.count("src=") == n_plots
    assert "<b id" not in page
    assert not re.search(r"\bnan\b", re.sub('src=".*?"', "", page))


def test_streamed_manhattan_sorts_columns(cli, monkeypatch):
    monkeypatch.setattr(data, "_KEPT_VALUES", 0)
    monkeypatch.delitem(STRATEGIES, "sweep")
    pd.concat([FRAME] * 20).to_parquet("t.parquet", index=False)
    found = cli.json("score t.parquet --labels k3 --exclude k2 --metric manhattan")[0]["silhouette"]
    assert_allclose(
        found, fc.silhouette_score(np.tile(X, (20, 1)), np.tile(LABELS, 20), metric="l1")
    )
