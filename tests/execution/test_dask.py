"""Dask collections, on a real cluster of worker processes."""

import os
import threading
import time

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose

import fastclust as fc
from tests import cases
from tests.execution.test_shuffles import assert_one_answer
from tests.properties import DISPERSION_FUNCTIONS, LABEL_FUNCTIONS

# Dask leaves sockets to the garbage collector when a worker dies.
pytestmark = pytest.mark.filterwarnings(
    "ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning"
)

X, LABELS = cases.clustering("blobs", 9000, 6, 12)
OTHER = np.where(np.arange(9000) < 4000, LABELS // 2, -1)


@pytest.fixture(scope="module")
def client():
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        yield client


def assert_same(found, expected):
    for name in list(expected)[1:-1]:
        assert_allclose(found[name], expected[name], 1e-9, 1e-12, err_msg=name)


@pytest.mark.parametrize("options", [{}, {"metric": "cosine"}, {"metric": "l1"}, {"tol": 0.01}])
def test_unaligned_chunks(client, options):
    options = {"random_state": 0, **options}
    labelings = {"a": da.from_array(LABELS, 1700), "b": OTHER}
    found = fc.evaluate(
        da.from_array(X, (2500, 4)), labelings, labels_true=da.from_array(OTHER, 4000), **options
    )
    assert_same(found, fc.evaluate(X, {"a": LABELS, "b": OTHER}, labels_true=OTHER, **options))


def test_dataframes_and_unknown_chunks(client):
    frame = pd.DataFrame(X).rename(columns=str).assign(a=LABELS.astype(str), b=OTHER)
    lazy, local = (f[f.b >= 0] for f in (dd.from_pandas(frame, 5), frame))  # leaves empty chunks
    features = list(frame.columns[:6])
    assert_same(*(fc.evaluate(f[features], f[["a", "b"]], labels_true=f.a) for f in (lazy, local)))
    assert_allclose(*(fc.compare(f[["a", "b"]])["ami"] for f in (lazy, local)), 1e-9)
    found = fc.silhouette(lazy[features].to_dask_array(), lazy.a)
    expected = fc.silhouette(local[features], local.a)
    assert_allclose(found.samples, expected.samples, 0, 1e-9)
    assert (found.neighbors == expected.neighbors).all()


@pytest.mark.parametrize("layout", ["merged", "shuffled", "shuffled array"])
def test_shuffles_on_a_cluster(client, layout):
    assert_one_answer(layout, 0)


def test_plain_functions_gather_nothing(monkeypatch):
    for method in ("compute", "__array__"):
        monkeypatch.setattr(da.Array, method, None)
    points, a, b = da.from_array(X, 2000), da.from_array(LABELS, 3000), da.from_array(OTHER, 700)
    for function in (*DISPERSION_FUNCTIONS.values(), fc.silhouette_score):
        assert_allclose(function(points, a), function(X, LABELS), 1e-9)
    for function in LABEL_FUNCTIONS.values():
        assert_allclose(function(a, b), function(LABELS, OTHER), 1e-9)


@pytest.mark.filterwarnings("ignore:Sending large graph")  # from_array puts X in the graph
def test_a_worker_dies_mid_run(client):
    points, labels = cases.clustering("random_labels", 50_000, 30, 5)
    victim = next(iter(client.run(os.getpid).values()))
    killed = []

    def kill_once_busy():
        scheduler = client.cluster.scheduler
        while not any("_run_job" in str(key) for key in list(scheduler.tasks)):
            time.sleep(0.005)
        os.kill(victim, 9)
        killed.append(victim)

    threading.Thread(target=kill_once_busy, daemon=True).start()
    found = fc.silhouette_samples(da.from_array(points, 10_000), labels)
    assert killed
    assert_allclose(found, fc.silhouette_samples(points, labels), 0, 1e-9)
