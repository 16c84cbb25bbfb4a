"""Other processes, forks and Ctrl-C."""

import os
import signal
import sys
import time

import joblib
import pytest

import fastclust as fc
from tests import cases
from tests.processes import output, start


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
