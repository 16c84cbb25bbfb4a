"""Noise and unlabelled rows in label scores."""

import dask.array as da
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose

import fastclust as fc
from tests import oracles
from tests.properties import LABEL_FUNCTIONS


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("noise_as", ["singletons", "cluster", "drop"])
def test_noise_as(noise_as, seed):
    random = np.random.default_rng(seed)
    truth = random.integers(-1 if seed % 2 else 0, 6, 120)
    labels = np.where(random.random(120) < 0.6, truth, random.integers(-2, 4, 120))
    options = {"noise": {-1, -2}, "noise_as": noise_as, "unlabelled": 5}
    found = fc.evaluate(None, labels, labels_true=truth, scores=LABEL_FUNCTIONS, **options)

    kept = (truth != 5) & ((truth >= 0) & (labels >= 0) | (noise_as != "drop"))
    ids = 100 + np.arange(120) * (noise_as == "singletons")
    both = (np.where(each < 0, ids, each)[kept].tolist() for each in (truth, labels))
    for name, expected in oracles.agreement(*both).items():
        assert_allclose(found[name], expected, 0, 1e-10, err_msg=name)
    assert found["n_unlabelled"] == (truth == 5).sum()


def test_a_deduplication_scores_the_same_with_noise_as_with_ids():
    truth = np.append(np.arange(200) // 2, 100 + np.arange(1800))
    with_ids = np.where(np.arange(2000) < 150, truth, 5000 + np.arange(2000))
    labelings = {
        "ids": with_ids,
        "noise": np.where(with_ids < 5000, with_ids, -1),
        "pairs": np.arange(2000) // 2,
    }
    result = fc.evaluate(None, labelings, labels_true=truth)
    assert result["ari"][0] == result["ari"][1] > 0.85
    del labelings["ids"]
    assert fc.evaluate(None, labelings, labels_true=truth).best("ari") == "noise"


@pytest.mark.parametrize(
    "truth",
    [
        [0, 0, None, 1, 1],
        ["a", "a", np.nan, "b", "b"],
        np.array([0, 0, np.nan, 1, 1]),
        np.ma.masked_equal([0, 0, 7, 1, 1], 7),
        pd.array([0, 0, pd.NA, 1, 1], "Int64"),
        pd.Categorical(["a", "a", None, "b", "b"]),
        pd.Series(["a", "a", None, "b", "b"], index=[9, 8, 7, 6, 5]),
        pl.Series(["a", "a", None, "b", "b"]),
        pl.Series([0, 0, np.nan, 1, 1], strict=False),
        pa.array(["a", "a", None, "b", "b"]).dictionary_encode(),
        da.from_array(np.array([0, 0, np.nan, 1, 1]), 1),
    ],
)
def test_rows_with_no_truth_are_left_out_and_counted(truth):
    result = fc.evaluate(None, [0, 0, 0, 1, 1], labels_true=truth)
    assert (result["ari"], result["n_unlabelled"]) == (1, 1)


def test_dropping_noise_does_not_pay():
    truth = np.arange(100) % 2
    nearly = np.where(np.arange(100) < 2, 1 - truth, truth)
    choosy = np.where(np.arange(100) < 40, -1, truth)
    labelings = {"nearly": nearly, "choosy": choosy, "none": 0 * truth - 1}
    result = fc.evaluate(None, labelings, labels_true=truth, noise_as="drop")
    assert result["ari"][1] == 1
    assert result.best("ari") == "nearly"
    assert result.reasons["ari"] == (None, None, "every row is noise")
    with pytest.raises(ValueError, match="No row has a true label"):
        fc.evaluate(None, truth, labels_true=truth, unlabelled=[0, 1])
