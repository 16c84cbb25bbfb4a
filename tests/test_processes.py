"""Threads, forks, cold caches, other CPUs and Ctrl-C."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import joblib
import pytest
from numpy.testing import assert_array_equal

import fastclust as fc
from tests import cases

SMALL = "import fastclust as fc; print(fc.rand_score([0, 0, 1, 1], [0, 1, 1, 1]))"


def start(code, **environment):
    return subprocess.Popen(
        [sys.executable, "-c", code],
        cwd=Path(__file__).parents[1],
        env=os.environ | {name: str(value) for name, value in environment.items()},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def output(process):
    text = process.communicate(timeout=240)[0]
    assert process.returncode == 0, text
    return text.strip()


@pytest.mark.parametrize("shape", ["blobs", "random_labels"])
@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine"])
def test_thread_count_changes_no_bit(shape, metric):
    X, labels = cases.clustering(shape, 9000, 20, 12)
    first, *rest = (fc.silhouette_samples(X, labels, metric=metric, n_jobs=n) for n in (1, 2, 5))
    for samples in rest:
        assert_array_equal(samples, first)


def test_joblib_workers():
    X, labels = cases.clustering("blobs", 5000, 4, 5)
    found = joblib.Parallel(2)(joblib.delayed(fc.silhouette_score)(X, labels) for _ in range(3))
    assert found == [fc.silhouette_score(X, labels)] * 3


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_after_fork():
    code = """
import multiprocessing, warnings, fastclust as fc
from tests import cases
warnings.simplefilter("ignore", DeprecationWarning)
data = cases.clustering("blobs", 5000, 4, 5)
expected = fc.silhouette_score(*data)
multiprocessing.set_start_method("fork")
with multiprocessing.Pool(2) as pool:
    print(pool.starmap(fc.silhouette_score, [data] * 2) == [expected] * 2)
"""
    assert output(start(code)) == "True"


def test_import_is_light():
    code = "import sys, fastclust._cli.app; print({'numba', 'sklearn', 'scipy'} & set(sys.modules))"
    assert output(start(code)) == "set()"


def test_cold_processes_then_a_damaged_cache(tmp_path):
    racing = [start(SMALL, NUMBA_CACHE_DIR=tmp_path) for _ in range(4)]
    assert [output(process) for process in racing] == ["0.5"] * 4
    for pattern in ("*.nbc", "*.nbi"):
        files = list(tmp_path.rglob(pattern))
        assert files
        for file in files:
            file.write_bytes(file.read_bytes()[:40])
        assert output(start(SMALL, NUMBA_CACHE_DIR=tmp_path)) == "0.5"


@pytest.mark.parametrize(
    "fault",
    [
        "caching._CacheLocator.ensure_cache_path = refuse",
        "caching.IndexDataCacheFile._open_for_write = refuse",
    ],
)
def test_an_unwritable_cache(tmp_path, fault):
    # File modes do not stop root, so the refusal is injected.
    code = (
        f"from numba.core import caching\ndef refuse(*_): raise PermissionError\n{fault}\n{SMALL}"
    )
    assert output(start(code, NUMBA_CACHE_DIR=tmp_path)) == "0.5"
    assert not list(tmp_path.rglob("*.nbc"))


def test_a_cpu_with_no_extensions(tmp_path):
    code = """
import fastclust as fc
from fastclust._kernels import tile
from tests import cases, oracles, properties
X, labels = cases.clustering("blobs", 4000, 9, 20, dtype="f4")
error = abs(fc.silhouette_samples(X, labels) - oracles.silhouette(oracles.distances(X), labels)[0])
properties.dbcv(0)
X = cases.three_gaussians()[0]
print(tile.ROW_BYTES, error.max() < 1e-5, fc.select_k(X, methods="elbow", random_state=0).k)
"""
    assert output(start(code, NUMBA_CPU_NAME="generic", NUMBA_CACHE_DIR=tmp_path)) == "32 True 3"


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGINT")
@pytest.mark.parametrize("call", ["fc.silhouette_score(X, labels)", "fc.gap_statistic(X, [40])"])
def test_ctrl_c_stops_a_long_call(call):
    code = f"""
import signal, fastclust as fc
from tests import cases
signal.signal(signal.SIGINT, signal.default_int_handler)
for n in (3000, 400_000):
    X, labels = cases.clustering("random_labels", n, 20, 5)
    print(flush=True)
    try:
        {call}
    except KeyboardInterrupt:
        print("stopped")
"""
    with start(code) as process:
        process.stdout.readline(), process.stdout.readline()
        time.sleep(1)
        process.send_signal(signal.SIGINT)
        # The whole call takes minutes; `make bench` measures how promptly it stops.
        assert process.communicate(timeout=15)[0].strip() == "stopped"


def test_dask_without_a_cluster():
    code = """
import dask.array as da, fastclust as fc
from tests.cases import B, B_LABELS
print(round(fc.silhouette_score(da.from_array(B, 4), B_LABELS), 6))
"""
    assert output(start(code)) == "0.799687"
