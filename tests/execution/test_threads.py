import threading
import time

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from threadpoolctl import threadpool_limits

import fastclust as fc
from fastclust._execution import blas, limits, threads
from tests import cases
from tests.processes import output, start


@pytest.mark.parametrize("n_jobs", [1, 2, 5])
def test_results_keep_their_order_and_few_run_ahead(n_jobs):
    begun = []

    def work(item):
        begun.append(item)
        time.sleep(0.002 * (item % 3))
        return item

    with threads.running(n_jobs):
        for expected, found in enumerate(threads.ordered_map(work, range(40), 40)):
            assert found == expected
            assert len(begun) <= expected + 2 * n_jobs + 1
    assert sorted(begun) == list(range(40))


def test_threads_share_the_work():
    both_running = threading.Barrier(2, timeout=20)
    with threads.running(2):
        assert sorted(threads.ordered_map(lambda _: both_running.wait(), range(2), 2)) == [0, 1]


def test_an_error_stops_the_other_tasks():
    flags = []

    def work(item, stop):
        flags.append(stop)
        return 1 / item

    with pytest.raises(ZeroDivisionError):
        threads.map_long_tasks(work, range(50), "Test")
    assert flags[0][0]


@pytest.mark.parametrize(("count", "size"), [(0, 3), (1, 5), (10, 3), (10, 0.2), (96, 96)])
def test_spans_cover_the_range_evenly(count, size):
    parts = [range(count)[span] for span in threads.spans(count, size)]
    assert [item for part in parts for item in part] == list(range(count))
    assert all(0 < len(part) <= max(size, 1) for part in parts)


@pytest.mark.parametrize("n_jobs", [None, 1, 2, -1])
def test_a_rich_call_inside_a_task_ends(n_jobs):
    code = f"""
import faulthandler, fastclust as fc
from fastclust._execution import threads
from tests import cases
faulthandler.dump_traceback_later(200, exit=True)
X, labels = cases.clustering("blobs", 3000, 4, 5)
def work(*_):
    fc.gap_statistic(X[:200], [1, 2], n_refs=2, n_jobs={n_jobs})
    return fc.evaluate(X, labels, scores=["silhouette", "dbcv"], n_jobs={n_jobs})["dbcv"][0]
with threads.running({n_jobs}):
    found = threads.map_long_tasks(work, range(4), "")
    found += list(threads.ordered_map(work, range(4), 4))
print(set(found) == {{work()}})
"""
    assert output(start(code)) == "True"


def test_scores_after_the_main_thread_ends():
    code = """
import atexit, threading, fastclust as fc
from tests import cases
X, labels = cases.clustering("blobs", 5000, 5, 3)
def scores():
    return fc.silhouette_score(X, labels, n_jobs=2), fc.dbcv_score(X, labels)
def late():
    threading.main_thread().join()
    found.append(scores())
found = []
threading.Thread(target=late).start()
atexit.register(lambda: print(found == [scores()]))
"""
    assert output(start(code)) == "True"


@pytest.fixture
def eight_cores(monkeypatch):
    monkeypatch.setattr(limits, "cores", lambda: 8)
    for name in ("OMP_NUM_THREADS", "NUMBA_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        monkeypatch.delenv(name, raising=False)
    with threadpool_limits(8):
        yield


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("OMP_NUM_THREADS", "3", 3),
        ("OMP_NUM_THREADS", "1,1", 1),
        ("OMP_NUM_THREADS", "", 8),
        ("OMP_NUM_THREADS", "64", 8),
        ("NUMBA_NUM_THREADS", "1", 1),
    ],
)
def test_limits_in_the_environment(eight_cores, monkeypatch, name, value, expected):
    monkeypatch.setenv(name, value)
    assert threads.thread_count() == expected
    with threads.running(5):
        assert threads.thread_count() == 5


def test_threadpoolctl_limits_hold(eight_cores):
    with threadpool_limits(1):
        assert threads.thread_count() == 1


def test_blas_is_left_as_it_was():
    def multiply(_):
        with blas.one_thread():
            time.sleep(0.001)
            return max(blas.thread_limits("blas"))

    before = blas.thread_limits("blas")
    if max(before) == 1:
        pytest.skip("BLAS has one thread already")
    with threads.running(8):
        assert set(threads.ordered_map(multiply, range(50), 50)) == {1}
    assert blas.thread_limits("blas") == before


@pytest.mark.parametrize("shape", ["blobs", "random_labels"])
@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine"])
def test_thread_count_changes_no_bit(shape, metric):
    X, labels = cases.clustering(shape, 9000, 20, 12)
    first, *rest = (fc.silhouette_samples(X, labels, metric=metric, n_jobs=n) for n in (1, 2, 5))
    for samples in rest:
        assert_array_equal(samples, first)


def test_blas_threads_change_no_bit():
    X, labels = cases.clustering("blobs", 1500, 400, 4)
    found = []
    for count in (1, 2, 3):
        with threadpool_limits(count):
            widths = fc.silhouette_samples(X, labels, metric="mahalanobis")
            gap = fc.gap_statistic(X, [1, 2], n_refs=2, n_init=1, random_state=0).gap
            found.append(np.append(widths, gap))
    assert_array_equal(found[0], found[1])
    assert_array_equal(found[0], found[2])
