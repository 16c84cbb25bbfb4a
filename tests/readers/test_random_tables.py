"""Random tables, from each common writer, give the clean score and survive --labels-out."""

import csv
import io

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose

import fastclust as fc

NAMES = ["x", "net sales", "länge", "año 2", "price (€)", "Q1", "a,b", "height; cm", "o'clock"]
TEXTS = [
    ["a", "b", "c"],
    ["Store 412", "Store 87", "Store 9"],
    ["Ä", "Ö", "Ü"],
    ["New York City", "São Paulo", "Rome"],
    ["Smith, J.", "Doe, A.", "Roe, R."],
    ["a;b", "c|d", 'the "best"'],
    ["2n Cycle", "PhD", "3 or more"],
    ["one\ntwo", "it's", "x"],
]
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"]
OUTPUTS = ["csv", "tsv", "csv.gz", "zst", "csv.bz2", "lz4", "parquet", "xlsx"]
AMBIGUITIES = ("--decimal", "could be separated by")


def random_table(random):
    """The table, with blanks, and the names of its features."""
    n_rows = random.choice([12, 40, 300])
    codes = np.arange(n_rows) % 3
    features = random.choice(NAMES, random.integers(1, 5), replace=False).tolist()
    columns = {"group": np.array(TEXTS[random.integers(len(TEXTS))], object)[codes]}
    for name in features:
        values = (8 * codes + random.normal(size=n_rows)) * random.choice([1, 40, 3000])
        columns[name] = values.round(random.choice([0, 1, 2, 3, 12]))
    if random.random() < 0.5:
        columns["note"] = random.choice(
            np.array(TEXTS[random.integers(len(TEXTS))], object), n_rows
        )
    table = pd.DataFrame(columns)[random.permutation(list(columns))]
    if random.random() < 0.5:
        table = table.mask(random.random(table.shape) < 0.04)
    return table, features


def by_pandas(table, sep, quoting, decimal, random):
    return table.to_csv(sep=sep, quoting=quoting, decimal=decimal, index=random.random() < 0.3)


def by_polars(table, sep, quoting, decimal, _):
    style = ["necessary", "always", "non_numeric"][quoting]
    frame = pl.DataFrame(cells_of(table).to_dict("list"))
    return frame.write_csv(separator=sep, quote_style=style)


def by_csv(table, sep, quoting, decimal, _):
    file = io.StringIO()
    rows = [table.columns, *cells_of(table).itertuples(index=False)]
    csv.writer(file, delimiter=sep, quoting=quoting).writerows(rows)
    return file.getvalue()


def cells_of(table):
    return table.astype(object).where(table.notna(), None)


def saved(table, random):
    writer = random.choice([by_pandas, by_polars, by_csv])
    sep, quoting = random.choice(list(",;\t| ")), int(random.integers(3))
    text = writer(table, str(sep), quoting, ".,"[random.random() < 0.3], random)
    return text.encode(random.choice(ENCODINGS))


def check_seed(cli, seed):
    """Returns whether the file was read, rather than called ambiguous."""
    random = np.random.default_rng(seed)
    table, features = random_table(random)
    cli.write("in.txt", saved(table, random))
    clean = table.dropna(subset=[*features, "group"])
    expected = fc.within_cluster_dispersion(clean[features], clean["group"])
    run = cli("score in.txt --labels group --scores wk")
    if run.code and any(remedy in run.err for remedy in AMBIGUITIES):
        return False
    target = f"out.{random.choice(OUTPUTS)}"
    assert cli(f"select-k in.txt --k 1 --labels-out {target}").code == 0, seed
    for name in ("in.txt", target):
        (found,) = cli.json(f"score {name} --labels group --scores wk,n_clusters")
        assert_allclose(found["wk"], expected, 1e-9, err_msg=f"seed {seed}, {name}")
        assert found["n_clusters"] == clean["group"].nunique()
    assert cli.json(f"score {target} --labels cluster --scores n_clusters")[0]["n_clusters"] == 1
    return True


@pytest.mark.parametrize("start", range(0, 120, 40))
def test_random_tables(cli, start):
    assert sum(check_seed(cli, seed) for seed in range(start, start + 40)) >= 38
