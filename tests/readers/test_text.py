"""A table, however it was saved, gives the clean file's result or names what is unclear."""

import bz2
import gzip
import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose

import fastclust as fc
from tests import cases

X, LABELS = cases.clustering("blobs", 60, 3, 3)
TABLES = {
    "measures": pd.DataFrame(X.round(2), columns=["länge", "b", "c"]).assign(
        group=np.array(["café", "New York", "Zürich"])[LABELS]
    ),
    "counts": pd.DataFrame((X[:, :2] * 40).astype(int), columns=["a", "b"]).assign(group=LABELS),
    "narrow": pd.DataFrame({"a": X[:, 0] * 1e4}).round(3).assign(group=LABELS - 1),
}


def plain(table, **options):
    return table.to_csv(**{"index": False, "lineterminator": "\n", **options})


def spaced(table):
    return plain(table, sep=" ")


def comment(table):
    """It has as many cells as a row."""
    return " ".join(["#", "made", "by", "hand"][: table.shape[1]]) + "\n"


def grouped(table, marks):
    text = plain(table, sep=";", float_format="{:,.4f}".format)
    return text.translate(str.maketrans(",.", marks))


WAYS = {
    "tabs": lambda t: plain(t, sep="\t"),
    "some double tabs": lambda t: plain(t, sep="\t").replace("\t", "\t\t", 7),
    "tabs and store names": lambda t: plain(
        t.assign(store=[f"Store {i}" for i in t.index]), sep="\t"
    ),
    "tabs and surnames": lambda t: plain(t.assign(**{"name, initial": "Smith, J."}), sep="\t"),
    "sentences": lambda t: plain(t.assign(note="it is 5 to 6; or so | we hear")),
    "inches": lambda t: plain(t.assign(note="5 INCH pipe")).replace(" INCH", '"'),
    "cells of two lines": lambda t: plain(t.assign(**{"a\nnote": "one,\ntwo"})),
    "spreadsheet errors": lambda t: plain(t) + "#DIV/0!," * (t.shape[1] - 1) + "0\n",
    "earlier labels": lambda t: plain(
        t.assign(leiden=t.index % 4, cluster_2=t.index % 5, **{"Sample Number": t.index % 25})
    ),
    "decomposed accents": lambda t: plain(t).replace("é", "e\u0301", 5),
    **{
        codec: lambda t, codec=codec: pa.compress(plain(t).encode(), codec, asbytes=True)
        for codec in ("zstd", "lz4")
    },
    "bz2": lambda t: bz2.compress(plain(t).encode()),
    "bars": lambda t: plain(t, sep="|"),
    "spaces": lambda t: plain(t, sep="\t").replace("New York", '"New York"').replace("\t", "   "),
    "spaces and a title": lambda t: "Survey of our stores in spring\n" + spaced(t),
    "spaces and a footer": lambda t: spaced(t) + "Source: a survey of our stores\n",
    "spaces and comments": lambda t: spaced(t).replace("\n", f"\n{comment(t)}", 5),
    "spaces below a comment": lambda t: comment(t) + spaced(t),
    "aligned": lambda t: t.replace("New York", "NY").to_string(index=False).replace("\n", " \r\n"),
    "padded": lambda t: plain(t).replace(",", " , "),
    "decimal commas": lambda t: plain(t, sep=";", decimal=","),
    "tabs and decimal commas": lambda t: plain(t, sep="\t", decimal=","),
    "quoted decimal commas": lambda t: plain(t, decimal=","),
    "thousands": lambda t: grouped(t, ",."),
    "german thousands": lambda t: grouped(t, ".,"),
    "french thousands": lambda t: grouped(t, "\u00a0,"),
    "minus signs": lambda t: plain(t).replace("-", "\u2212"),
    "brackets": lambda t: re.sub(r"-([\d.]+)", r"(\1)", plain(t)),
    "trailing minus": lambda t: re.sub(r"-([\d.]+)", r"\1-", plain(t)),
    "hard spaces": lambda t: plain(t).replace(" ", "\u00a0", 1),
    "all quoted": lambda t: plain(t, quoting=1),
    "crlf": lambda t: plain(t, lineterminator="\r\n"),
    "cr": lambda t: plain(t, lineterminator="\r"),
    **{
        name: lambda t, name=name: plain(t).encode(name)
        for name in ("utf-8-sig", "utf-16", "cp1252")
    },
    "gzip": lambda t: gzip.compress(plain(t).encode()),
    "capitals": lambda t: plain(t.rename(columns=str.upper)),
    "title": lambda t: "Survey of 2024\n\n" + plain(t),
    "title and spaces in cells": lambda t: (
        "Results\n" + plain(t.assign(note=np.resize(["PhD", "in 3 years", "in 4 years"], len(t))))
    ),
    "title with commas": lambda t: "Survey, spring 2024\n" + plain(t),
    "padded titles": lambda t: (
        "".join(f"{line}{',' * (t.shape[1] - 1)}\n" for line in ("Survey", "2024-05-01", ""))
        + plain(t)
    ),
    "units": lambda t: plain(t).replace("\n", "\n" + "cm," * (t.shape[1] - 1) + "\n", 1),
    "some units": lambda t: plain(t).replace("\n", "\ncm" + ",-" * (t.shape[1] - 1) + "\n", 1),
    "units under a year": lambda t: WAYS["units"](t.rename(columns={"b": "2019"})),
    "footer": lambda t: plain(t) + "\nSource: our survey\n",
    "padded footer": lambda t: plain(t) + "Source: our survey" + "," * (t.shape[1] - 1) + "\n",
    "dollars": lambda t: plain(t, float_format="${}".format),
    "missing label": lambda t: plain(t) + "1," * (t.shape[1] - 1) + "NA\n",
    "sep line": lambda t: "sep=;\n" + plain(t, sep=";"),
    "comments": lambda t: "# made by hand\n# " + plain(t) + "# the end\n",
    "empty rows": lambda t: plain(t).replace("\n", "\n\n" + "," * (t.shape[1] - 1) + "\n \n", 9),
    "trailing separators": lambda t: plain(t).replace("\n", ",\n"),
    "trailing separators below": lambda t: plain(t).replace("\n", ",\n").replace(",\n", "\n", 1),
    "pandas index": lambda t: plain(t.sample(frac=1, random_state=0), index=True),
    "r index": lambda t: plain(t, index=True, index_label=False),
    "ids and dates": lambda t: plain(
        t.assign(customer_id=t.index * 7, n=t.index + 1, day="2024-05-01", note="hi, there")
    ),
    "blank cells": lambda t: (
        plain(t) + "NA," * (t.shape[1] - 1) + "0\n" + "1," * (t.shape[1] - 1) + "\n"
    ),
}


def assert_scored(record, table):
    expected = fc.evaluate(table.iloc[:, :-1], table["group"])
    for name in ("n_clusters", "coverage", "wk", "silhouette"):
        assert_allclose(record[name], expected[name][0], 1e-12)


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
@pytest.mark.parametrize("way", WAYS)
def test_ways_to_save_text(cli, table, way):
    cli.write("t.csv", WAYS[way](table))
    assert_scored(cli.json("score t.csv --labels group")[0], table)


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
@pytest.mark.parametrize("options", [{}, {"sep": "\t"}, {"sep": ";", "decimal": ","}])
def test_no_header(cli, table, options):
    cli.write("t.txt", plain(table, header=False, **options))
    assert_scored(cli.json(f"score t.txt --labels {table.shape[1] - 1}")[0], table)


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
def test_workbooks_and_parquet(cli, table):
    with pd.ExcelWriter("t.xlsx", engine="openpyxl") as book:
        pd.DataFrame().to_excel(book, sheet_name="empty")
        table.to_excel(book, sheet_name="data", startrow=3, startcol=1, index=False)
        book.sheets["data"]["A1"] = "Survey"
    table.set_index(table.index * 3 % 61).to_parquet("t.parquet")
    for name in ("t.xlsx", "t.parquet"):
        assert_scored(cli.json(f"score {name} --labels group")[0], table)


@pytest.mark.parametrize("index", [False, True])
@pytest.mark.parametrize("names", [[0, 1], [2023, 2024]])
def test_numbers_as_a_header(cli, names, index):
    pd.DataFrame(X[:, :2], columns=names).to_csv("t.csv", index=index)
    assert re.search(r"Read 60 rows.*\nUsing 2 features", cli("select-k t.csv --methods elbow").err)


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (pd.DataFrame({"x": X[:, 0]}), {"index": True}),
        (pd.DataFrame({"group": TABLES["measures"]["group"], "2019": X[:, 0]}), {}),
        (pd.DataFrame({"a,b": X[:, 0]}), {"sep": "\t"}),
    ],
    ids=["a series", "one year", "a comma in the name"],
)
def test_the_header_of_one_measure(cli, table, options):
    cli.write("t.csv", plain(table, **options))
    assert cli("select-k t.csv --k 1 --labels-out out.csv").code == 0
    for name in ("t.csv", "out.csv"):
        command = f"select-k {name} --k-max 1 --no-standardize"
        assert cli.json(command)[0]["wk"] == pytest.approx(len(X) * X[:, 0].var())
        assert table.columns[-1] in cli(command).err


@pytest.mark.parametrize("first", [",,,café", "NA,NA,NA,café"])
def test_blanks_in_the_first_row_make_no_header(cli, first):
    table = TABLES["measures"]
    cli.write("t.csv", f"{first}\n{plain(table, header=False)}")
    assert "Read 61 rows" in cli("score t.csv --labels 3").err
    assert_scored(cli.json("score t.csv --labels 3")[0], table)


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
@pytest.mark.parametrize("way", ["padded footer", "padded titles", "units", "spaces and a footer"])
def test_labels_out_keeps_notes_readable(cli, table, way):
    cli.write("t.csv", WAYS[way](table))
    assert cli("select-k t.csv --k 1 --labels-out out.csv").code == 0
    assert_scored(cli.json("score out.csv --labels group")[0], table)


def test_a_late_fraction_is_not_rounded(cli):
    values = np.append(np.arange(30_000) % 7, 1.5)
    cli.write("t.csv", "x,group\n" + "".join(f"{value:g},{value > 3}\n" for value in values))
    found = cli.json("score t.csv --labels group --scores wk")[0]["wk"]
    assert_allclose(found, fc.within_cluster_dispersion(values[:, None], values > 3), 1e-12)


def test_one_column_with_decimal_commas(cli):
    cli.write("t.csv", "height\n1,5\n1,75\n9\n9,25\n9,5\n")
    assert cli.json("select-k t.csv --k-max 1 --no-standardize")[0]["wk"] == pytest.approx(69.925)


@pytest.mark.parametrize(
    ("text", "cause", "remedy"),
    [
        (
            "Title\n\nx,y\n1.5,2\n\n2.5,3\n1.2.3,4\n5,1\n",
            "line 7: '1.2.3' in column 'x'",
            "--exclude x",
        ),
        ("x,y\n1.5,2\n2.5,3,4\n3,3\n4,1\n5,2\n", "line 3 has 3 cells", None),
        ("x,y\n1.5,2\n2.5,inf\n3,4\n", "line 3: column 'y' holds infinity", "--exclude y"),
        ("0,1\n5,2\n7,7\n1,9\n", "--header or --no-header", "--header"),
        ("x\ty\n1,234\t5\n2,500\t1\n7,125\t3\n", "--decimal", "--decimal ,"),
        ("name,city\nann,Oslo\nbob,Rome\n", "is a feature", None),
        ("x,y\n", "no rows", None),
        ('[{"x": 1, "y": 2},\n{"x": 3, "y": 4}]', "no format that can be read", None),
        ("town,x,y\nOslo,1,2\nRome,5\nBern,3,1\nOslo,7,4\n", "line 3 has 2 cells", None),
        ("x,y\n0.3,1.5,2\n6.3,0.6,7\n0.1,0.7,1\n", "header has 2 cells and its rows have 3", None),
        ("x,y,z\n1,5,\n2,,3\n,4,1\n7,2,\n9,,8\n", "blank, in: y (2), z (2), x (1)", None),
        ("%PDF-1.7\n" + "\x00\x01\x02é" * 50, "no format that can be read", None),
        ('x,y\n1,a\n7,b\n2,"a\n9,b\n3,a\n', "line 4 may have an unclosed quote", None),
    ],
)
def test_unclear_files(cli, text, cause, remedy):
    cli.write("t.csv", text)
    run = cli("select-k t.csv")
    assert run.code == 1
    assert cause in run.err
    assert remedy is None or cli(f"select-k t.csv {remedy}").code == 0


@pytest.mark.parametrize(
    ("name", "encoding", "option"),
    [
        *((name, code, "") for name in ("µg/m³", "año", "€") for code in ("utf-8", "cp1252")),
        *((name, "utf-8", "") for name in ("группа", "長さ", "½", "≥", "😀")),
        ("länge", "utf-16-le", ""),
        ("группа", "cp1251", "--encoding cp1251"),
    ],
)
def test_names_in_any_script(cli, name, encoding, option):
    cli.write("t.csv", plain(TABLES["counts"].rename(columns={"group": name})), encoding)
    assert_scored(cli.json(f"score t.csv --labels {name} {option}")[0], TABLES["counts"])


@pytest.mark.parametrize(
    ("names", "encoding"),
    [("šťáva Łódź Řím", "cp1250"), ("Москва Тверь Ђак", "cp1251"), ("東京 京都 大阪、", "cp932")],
)
def test_labels_in_other_code_pages(cli, names, encoding):
    table = TABLES["counts"].assign(group=np.array(names.split())[LABELS])
    cli.write("t.csv", plain(table), encoding)
    assert_scored(cli.json("score t.csv --labels group")[0], table)
