"""Workbooks, Parquet folders, ARFF and AnnData give the scores of the table that they hold."""

import json
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pyarrow import parquet

import fastclust as fc
from tests import cases

X, CODES = cases.clustering("blobs", 60, 3, 3)
LABELS = np.array(["café", "New York", "b"])[CODES]
FRAME = pd.DataFrame(X, columns=["x", "y", "z"]).assign(kind=LABELS)
EXPECTED = pytest.approx(fc.silhouette_score(X, LABELS), 1e-12)


def silhouette(cli, arguments):
    return cli.json(f"score {arguments} --labels kind")[0]["silhouette"]


@pytest.mark.parametrize(
    ("state", "rows"),
    [
        ("hidden", [["x", "kind"], *([i * i, i % 2] for i in range(30))]),
        ("visible", [["About"], ["Year", 2024], ["Version", 1.2], ["Source", "our survey"]]),
        ("visible", [[i, "a note"] for i in range(1, 15)]),
    ],
)
def test_the_first_visible_table(cli, state, rows):
    book = openpyxl.Workbook()
    book.active.sheet_state = state
    for row in rows:
        book.active.append(row)
    book.active = book.create_sheet("data")
    for row in [list(FRAME), *FRAME.to_numpy().tolist()]:
        book.active.append(row)
    book.save("t.xlsx")
    assert silhouette(cli, "t.xlsx") == EXPECTED


@pytest.mark.parametrize("files", ["out", "out/*", "out/**/*.parquet"])
@pytest.mark.parametrize("writer", ["parts", "hive", "polars"])
def test_parquet_folders(cli, writer, files):
    if writer == "hive":
        FRAME.to_parquet("out", partition_cols=["kind"])
    elif writer == "polars":
        pl.from_pandas(FRAME).write_parquet("out", partition_by="kind")
    else:
        Path("out").mkdir()
        for name, part in [("0", FRAME[:0]), ("2", FRAME[:20]), ("10", FRAME[20:])]:
            part.to_parquet(f"out/part.{name}.parquet")
    cli.write("out/_SUCCESS", "")
    assert silhouette(cli, files) == EXPECTED
    part = next(Path("out").rglob("*.parquet"))
    assert "is an input" in cli(["select-k", files, "--labels-out", str(part)]).err


def test_parts_are_in_the_order_of_their_numbers(cli):
    Path("out").mkdir()
    FRAME[:20].iloc[:, :3].to_parquet("out/part.2.parquet")
    FRAME[20:].iloc[:, :3].to_parquet("out/part.10.parquet")
    np.save("y.npy", CODES)
    assert cli.json("score out --labels y.npy")[0]["silhouette"] == EXPECTED


@pytest.mark.parametrize("as_labels", [pa.Array.dictionary_encode, lambda x: x.cast("string_view")])
@pytest.mark.parametrize("embedding", ["tensor", "list_view"])
def test_arrow_types(cli, as_labels, embedding):
    values = np.vstack([X, X[:2]])
    if embedding == "tensor":
        vectors = pa.FixedShapeTensorArray.from_numpy_ndarray(values)
    else:
        vectors = pa.array(values.tolist(), pa.list_view(pa.float64()))
    table = pa.table({"v": vectors, "kind": as_labels(pa.array([*LABELS, "", " "]))})
    parquet.write_table(table, "t.parquet")
    assert silhouette(cli, "t.parquet") == EXPECTED
    for target in ("out.parquet", "out.csv"):
        assert cli(f"select-k t.parquet --labels-out {target}").code == 0
        assert silhouette(cli, target) == EXPECTED


def test_arff(cli):
    head = "% a comment\n\n@RELATION t\n@attribute x real\n@attribute\t'y 2'\tNUMERIC\n"
    head += "@attribute z integer\n@attribute kind {café,'New York',b}\n@data\n"
    body = FRAME.to_csv(header=False, index=False, quotechar="'", quoting=2)
    cli.write("t.arff", head + body + "1,?,2,b\n")
    assert silhouette(cli, "t.arff") == EXPECTED
    cli.write("t.arff", head + "1,2\n")
    assert "cannot be read as ARFF" in cli("select-k t.arff").err


@pytest.mark.filterwarnings("ignore")
def test_anndata(cli):
    anndata = pytest.importorskip("anndata")
    index = pd.Index([f"cell{i}" for i in range(60)], dtype=object)
    kinds = pd.Categorical(LABELS, pd.Index(np.unique(LABELS), dtype=object))
    donors = pd.Categorical(["a", None, "b"] * 20, pd.Index(["a", "b"], dtype=object))
    ages = pd.array([30, None, 50] * 20, "Int64")
    obs = pd.DataFrame(
        {"kind": kinds, "n_genes": X[:, 0] * 99, "donor": donors, "age": ages}, index
    )
    anndata.AnnData(obs=obs, obsm={"X_umap": X[:, :2], "X_pca": X}).write_h5ad("t.h5ad")
    printed = cli.in_own_process("score t.h5ad --labels kind --format json")
    assert json.loads(printed)[0]["silhouette"] == EXPECTED
    assert silhouette(cli, "t.h5ad --columns X_umap") == fc.silhouette_score(X[:, :2], LABELS)


def test_labels_out_keeps_nanoseconds(cli):
    time = "2020-01-01 00:00:00.123456789"
    FRAME.assign(seen=pd.Timestamp(time)).to_parquet("t.parquet")
    cli.in_own_process("select-k t.parquet --labels-out out.csv")
    assert set(pd.read_csv("out.csv")["seen"]) == {time}


def test_a_blank_label_column_is_named(cli):
    FRAME.assign(kind=None).to_csv("t.csv")
    assert "The column 'kind' has no labels" in cli("score t.csv --labels kind").err


@pytest.mark.parametrize("target", ["out.parquet", "out.xlsx"])
def test_labels_out_loses_nothing(cli, target):
    texts = {"part_id": "007", "order_id": "12345678901234567891", "note": "=1+1", "sum": "{=A1}"}
    FRAME.assign(**texts).to_csv("t.csv", index=False)
    assert cli(f"select-k t.csv --labels-out {target}").code == 0
    if target.endswith(".parquet"):
        written = pd.read_parquet(target)
    else:
        written = pd.read_excel(target, dtype=object, engine="openpyxl")
    assert written.loc[0, list(texts)].to_dict() == texts
    assert written["x"].tolist() == pytest.approx(X[:, 0].tolist(), 1e-15)
