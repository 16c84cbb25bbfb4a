"""`score --rows-out` and `--row-tol`."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import fastclust as fc
from tests import cases


@pytest.mark.parametrize("name", ["rows.csv", "rows.tsv.gz", "rows.parquet"])
def test_each_input_row_has_a_line(cli, name):
    X, codes = cases.clustering("blobs", 60, 3, 4)
    labels = np.array(["=1+1", "b, c", "d", "-1"])[codes]
    X[5, 0] = np.nan
    pd.DataFrame(X).add_prefix("x").assign(group=labels).to_csv("t.csv", index=False)
    record = cli.json(f"score t.csv --labels group --metric manhattan --rows-out {name}")[0]

    kept = np.arange(60) != 5
    expected = fc.silhouette(X[kept], labels[kept], metric="manhattan")
    is_parquet = name.endswith("parquet")
    rows = pd.read_parquet(name) if is_parquet else pd.read_csv(name, sep=",\t"["tsv" in name])
    assert record["silhouette"] == pytest.approx(expected.score)
    assert rows["row"].tolist() == list(range(1, 61))
    assert rows.iloc[5, 1:].isna().all()
    assert_allclose(rows["silhouette"][kept], expected.samples, 1e-12)
    assert rows["neighbor"][kept].fillna("").str.lstrip("'").tolist() == [
        neighbor or "" for neighbor in expected.neighbors.tolist()
    ]
    assert ("=1+1" in rows["cluster"].tolist()) == is_parquet


def test_row_tol_and_several_labelings(cli):
    X, labels = cases.clustering("blobs", 20_000, 6, 4)
    pd.DataFrame(X).add_prefix("x").assign(a=labels, b=labels // 2).to_parquet("t.parquet")
    records = cli.json("score t.parquet --labels a,b --row-tol 0.01 --rows-out rows.csv")
    rows = pd.read_csv("rows.csv")
    for record, each in zip(records, (labels, labels // 2), strict=True):
        errors = rows[f"silhouette_{record['labeling']}"] - fc.silhouette_samples(X, each)
        assert 0 < errors.abs().quantile(0.99) <= 0.01
        assert record["silhouette_low"] < record["silhouette"] < record["silhouette_high"]
