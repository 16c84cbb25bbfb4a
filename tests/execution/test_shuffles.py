"""One data set gives one answer, through every container and Dask layout."""

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xarray
from numpy.testing import assert_allclose
from scipy import sparse

import fastclust as fc
from fastclust._batch.registry import SCORES
from tests import cases

FEATURES = ["u", "v", "w"]


def table(seed):
    random = np.random.default_rng(seed)
    X, truth = cases.clustering(random.choice(["blobs", "heavy_tails", "needles"]), 700, 3, 5, seed)
    labels = np.where(random.random(700) < 0.2, random.integers(-1, 5, 700), truth)
    frame = pd.DataFrame(X, columns=FEATURES)
    return frame.assign(id=random.permutation(700), labels=labels, truth=truth, weight=1.0 + truth)


def columns(frame):
    return frame[FEATURES], frame["labels"], frame["truth"]


def merged(frame, **options):
    left = dd.from_pandas(frame[["id", *FEATURES]], 5)
    right = dd.from_pandas(frame.drop(columns=FEATURES), 3)
    return left.merge(right, on="id", **options)


def shuffled_array(frame):
    array = dd.from_pandas(frame, 4).shuffle("id")[[*FEATURES, "labels", "truth"]].to_dask_array()
    return array[:, :3], array[:, 3], array[:, 4]


def each(make):
    return lambda frame: [make(part.to_numpy()) for part in columns(frame)]


LAYOUTS = {
    "lists": each(np.ndarray.tolist),
    "pandas": columns,
    "polars": lambda frame: columns(pl.from_pandas(frame)),
    "arrow": lambda frame: (
        pa.table(frame[FEATURES]),
        pa.array(frame.labels),
        pa.array(frame.truth),
    ),
    "sparse": lambda frame: (sparse.csr_array(frame[FEATURES]), frame.labels, frame.truth),
    "xarray": each(xarray.DataArray),
    "xarray of dask": each(lambda values: xarray.DataArray(values).chunk(300)),
    "unaligned chunks": each(
        lambda values: da.from_array(values, (100 * values.ndim + 33, 2)[: values.ndim])
    ),
    "partitions": lambda frame: columns(dd.from_pandas(frame, 4)),
    "merged": lambda frame: columns(merged(frame)),
    "merged by tasks": lambda frame: columns(merged(frame, shuffle_method="tasks")),
    "merged and filtered": lambda frame: columns(
        merged(frame).query("id >= 0").repartition(npartitions=2)
    ),
    "shuffled": lambda frame: columns(dd.from_pandas(frame, 4).shuffle("id")),
    "indexed": lambda frame: columns(dd.from_pandas(frame, 4).set_index("truth", drop=False)),
    "deduplicated": lambda frame: columns(dd.from_pandas(frame, 4).drop_duplicates(split_out=3)),
    "shuffled array": shuffled_array,
}


def assert_one_answer(layout, seed):
    frame = table(seed)
    X, labels, truth = LAYOUTS[layout](frame)
    found = fc.evaluate(X, labels, labels_true=truth, scores=SCORES)
    arrays = [part.to_numpy() for part in columns(frame)]
    expected = fc.evaluate(arrays[0], arrays[1], labels_true=arrays[2], scores=SCORES)
    for name in SCORES:
        assert_allclose(found[name], expected[name], 1e-9, err_msg=name)
    assert_allclose(fc.silhouette_score(X, labels), fc.silhouette_score(*arrays[:2]), 1e-9)
    assert_allclose(fc.adjusted_rand_score(labels, truth), fc.adjusted_rand_score(*arrays[1:]))
    assert_allclose(fc.compare([labels, truth])["ami"], fc.compare(arrays[1:])["ami"])


@pytest.mark.parametrize(("seed", "layout"), list(enumerate(LAYOUTS)))
def test_every_layout_gives_one_answer(layout, seed):
    with dask.config.set(scheduler="threads" if seed % 3 else "synchronous"):
        assert_one_answer(layout, seed)


def test_weights_stay_with_their_rows():
    frame = table(0)
    found, expected = (
        fc.silhouette(each[FEATURES], each["labels"], sample_weight=each["weight"]).score
        for each in (merged(frame), frame)
    )
    assert_allclose(found, expected)


def test_sorted_rows_pair_with_labels_in_memory():
    frame = table(0)
    X = dd.from_pandas(frame, 4).sort_values("id")[FEATURES]
    labels = frame.sort_values("id").labels.to_numpy()
    for given in (X, X.to_dask_array()):
        assert_allclose(
            fc.silhouette(given, labels).score, fc.silhouette(*columns(frame)[:2]).score
        )


def test_rows_that_cannot_be_paired_are_refused():
    frame = table(0)
    lazy = merged(frame)
    for X, labels in [
        (lazy[FEATURES], frame.labels),
        (lazy[FEATURES], dd.from_pandas(frame, 5).labels),
        (lazy[FEATURES].to_dask_array(), lazy.labels.to_dask_array()),
    ]:
        with pytest.raises(ValueError, match=r"cannot be paired.*persist"):
            fc.silhouette_score(X, labels)
    kept = lazy.persist()
    found = fc.silhouette_score(kept[FEATURES].to_dask_array(), kept.labels.compute())
    assert_allclose(found, fc.silhouette_score(*columns(frame)[:2]))
