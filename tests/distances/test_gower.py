"""Gower's distance on mixed tables, in every container."""

import datetime

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose

import fastclust as fc
from fastclust._geometry.silhouette import planner
from fastclust._geometry.silhouette.strategies import STRATEGIES
from tests import oracles

NUMBERS, CATEGORIES = ("income", "age", "constant"), ("town", "member")


def table(n, k, missing=0.0, seed=0):
    random = np.random.default_rng(seed)
    labels = np.arange(n) % k
    columns = {
        "income": random.lognormal(labels % 3, 1).tolist(),
        "age": (random.integers(18, 40, n) + 9 * labels).tolist(),
        "town": [f"town {i}" for i in labels + random.integers(3, size=n)],
        "member": (random.random(n) < 0.3).tolist(),
    }
    for name, column in columns.items():
        columns[name] = [None if random.random() < missing else value for value in column]
    return columns | {"constant": [7.0] * n}, labels


def matrix_of(columns, kept=slice(None)):
    def chosen(names):
        return [np.array(columns[name], object)[kept].tolist() for name in names]

    return oracles.gower(chosen(NUMBERS), chosen(CATEGORIES))


CONTAINERS = {
    "pandas": pd.DataFrame,
    "nullable": lambda columns: pd.DataFrame(columns).convert_dtypes(),
    "objects": lambda columns: pd.DataFrame(columns, dtype=object),
    "categoricals": lambda columns: pd.DataFrame(columns).astype({"town": "category"}),
    "polars": pl.DataFrame,
    "arrow": pa.table,
    "lists": lambda columns: list(zip(*columns.values(), strict=True)),
    "dask": lambda columns: dd.from_pandas(pd.DataFrame(columns).convert_dtypes(), npartitions=3),
}


@pytest.mark.parametrize("missing", [0, 0.2])
@pytest.mark.parametrize("container", CONTAINERS)
def test_containers(container, missing):
    columns, labels = table(150, 4, missing)
    found = fc.silhouette_samples(CONTAINERS[container](columns), labels, metric="gower")
    assert_allclose(found, oracles.silhouette(matrix_of(columns), labels)[0], 0, 1e-12)


@pytest.mark.parametrize(("strategy", "missing"), [("columns", 0), ("sweep", 0), ("sweep", 0.1)])
def test_noise_sets_no_range_and_weights_count(monkeypatch, strategy, missing):
    monkeypatch.setattr(planner, "STRATEGIES", {strategy: STRATEGIES[strategy]})
    columns, labels = table(600, 20, missing)
    weights = np.random.default_rng(0).uniform(0.2, 3, len(labels))
    labels[:2] = -1
    columns["income"][:2] = np.inf, None
    result = fc.silhouette(pd.DataFrame(columns), labels, metric="gower", sample_weight=weights)
    expected, _ = oracles.silhouette(matrix_of(columns, slice(2, None)), labels[2:], weights[2:])
    assert_allclose(result.samples[2:], expected, 0, 1e-12)


def test_the_value_of_daisy():
    """From R's cluster 2.1.4, with type=list(symm="member")."""
    sizes = pd.Categorical(list("SSXMXX"), list("SMLX"), ordered=True)
    frame = pd.DataFrame(
        {
            "income": [1.5, 2, None, 9, 7.25, 8],
            "size": sizes,
            "town": ["a", "a", "b", None, "c", "c"],
            "member": [False, False, True, False, True, True],
        }
    )
    found = fc.silhouette_samples(frame, [0, 0, 0, 1, 1, 1], metric="gower")
    daisy = [0.3518299882, 0.3361547763, -0.5000000000, -0.0810810811, 0.5511363636, 0.5833333333]
    assert_allclose(found, daisy, 0, 1e-9)


def test_dates_and_long_integers_are_numbers():
    steps, labels = np.array([0, 1, 3, 9, 10, 14]), [0, 0, 0, 1, 1, 1]
    expected = fc.silhouette_score(steps[:, None], labels)
    days = [datetime.date(2020, 1, 1 + step) for step in steps]
    zoned = pd.to_datetime(days).tz_localize("Europe/Oslo")
    for column in (days, zoned, steps + 2**62, pd.to_timedelta(steps, "h")):
        found = fc.silhouette_score(pd.DataFrame({"when": column}), labels, metric="gower")
        assert found == pytest.approx(expected, abs=1e-12)
    found = fc.silhouette_score(pl.DataFrame({"day": days}), labels, metric="gower")
    assert found == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("function", [fc.silhouette_score, fc.dunn_score])
def test_rows_with_nothing_in_common_are_named(function):
    X = np.random.default_rng(0).random((300, 2))
    X[17, 0] = X[230, 1] = np.nan
    with pytest.raises(ValueError, match=r"row 17 and row 230: no column has a value in both"):
        function(X, np.arange(300) % 3, metric="gower")


def test_other_calls_take_it():
    columns, labels = table(200, 3, 0.05)
    frame, matrix = pd.DataFrame(columns), matrix_of(columns)
    scores = ["silhouette", "dunn"]
    found = fc.evaluate(frame, labels, metric="gower", scores=scores)
    expected = fc.evaluate(matrix, labels, metric="precomputed", scores=scores)
    assert_allclose([found[name] for name in scores], [expected[name] for name in scores], 1e-10)
    assert "wk" not in fc.evaluate(frame, labels, metric="gower")
    with pytest.raises(ValueError, match="needs points, not gower distances"):
        fc.evaluate(frame, labels, metric="gower", scores="wk")

    drawn = np.sort(np.random.RandomState(0).permutation(200)[:50])
    sampled = fc.silhouette_score(frame, labels, metric="gower", sample_size=50, random_state=0)
    assert sampled == fc.silhouette_score(frame.iloc[drawn], labels[drawn], metric="gower")


def test_select_k_finds_groups_in_a_mixed_table():
    random = np.random.default_rng(0)
    groups = np.arange(450) % 3
    frame = pd.DataFrame(
        {
            "spend": random.normal(10 * groups),
            "visits": random.normal(8 * (groups == 1)),
            "plan": np.array(["basic", "plus", "family"])[groups],
        }
    )
    frame.loc[::40, "visits"] = None
    result = fc.select_k(frame, metric="gower", random_state=0)
    assert result.k == 3
    assert fc.adjusted_rand_score(groups, result.labels) > 0.95


@pytest.mark.parametrize("n", [60, 3000])
def test_tight_clusters_beside_a_far_one_keep_their_digits(n):
    labels = np.arange(n) % 3
    X = np.random.default_rng(0).normal(np.array([[0, 0], [3, 1], [-7e11, 3e11]])[labels])
    expected = oracles.silhouette(oracles.gower(X.T.tolist(), []), labels)[0]
    assert_allclose(fc.silhouette_samples(X, labels, metric="gower"), expected, 0, 1e-10)
