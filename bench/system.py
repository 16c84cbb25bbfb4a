"""The machine, its limits, and what happens around a call: start-up and Ctrl-C."""

import contextlib
import os
import platform
import signal
import subprocess
import sys
import tempfile
import time
import timeit
from concurrent.futures import ThreadPoolExecutor
from importlib import metadata

import joblib
import numpy as np
from llvmlite import binding
from sklearn.datasets import load_wine

import fastclust as fc
from bench import data
from bench.goals import at_most

PACKAGES = "fastclust numba numpy scipy scikit-learn scikit-learn-intelex genieclust hdbscan dask"
PACKAGES += " faiss-cpu scib-metrics igraph pandas pyarrow"
SCRIPT = """
import numpy as np
from {} import silhouette_score
random, labels = np.random.default_rng(0), np.arange(10_000) % 6
silhouette_score(random.normal(3 * random.normal(size=(6, 12))[labels]), labels)
"""


def best_seconds(call, repeats=3):
    time.sleep(0.2)  # lets other libraries' threads stop spinning
    return min(timeit.repeat(call, number=1, repeat=repeats))


def machine():
    versions = []
    for package in PACKAGES.split():
        with contextlib.suppress(metadata.PackageNotFoundError):
            versions.append(f"{package} {metadata.version(package)}")
    return [
        f"{platform.system()} {platform.machine()}, CPU {binding.get_host_cpu_name()}, "
        f"{joblib.cpu_count()} cores, Python {platform.python_version()}.",
        f"{', '.join(versions)}.",
    ]


def _process_seconds(arguments, cache):
    environment = os.environ | {"NUMBA_CACHE_DIR": cache, "PYTHONDONTWRITEBYTECODE": ""}
    options = {"env": environment, "check": True, "capture_output": True}
    return best_seconds(lambda: subprocess.run([sys.executable, *arguments], **options), 1)


def _first_and_later(arguments):
    with tempfile.TemporaryDirectory() as cache:
        first, *later = (_process_seconds(arguments, cache) for _ in range(4))
    return first, min(later)


def start_up():
    _, theirs = _first_and_later(["-c", SCRIPT.format("sklearn.metrics")])
    first, later = _first_and_later(["-c", SCRIPT.format("fastclust")])
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/wine.csv"
        np.savetxt(path, load_wine().data, delimiter=",")
        first_search, later_search = _first_and_later(["-m", "fastclust", "select-k", path])
    rows = [
        ("silhouette of 10,000 x 12, first ever", first, "scikit-learn", theirs, 1.3),
        ("silhouette of 10,000 x 12, kernels cached", later, "scikit-learn", theirs, 0.5),
        ("select-k on 178 x 13, first ever", first_search, "a later run", later_search, 4),
    ]
    return [
        at_most(f"{name}, in {ours:.2g} s: time over that of {other}", ours / its, goal, "{:.2g}x")
        for name, ours, other, its, goal in rows
    ]


def interruption():
    X, labels = data.random_labels(300_000, 50, 5, np.float32)
    calls = {
        "silhouette": lambda n: fc.silhouette_score(X[:n], labels[:n]),
        "gap statistic": lambda n: fc.gap_statistic(X[:n], [30]),
        "DBCV": lambda n: fc.dbcv_score(X[:n], labels[:n]),
    }
    previous, rows = signal.signal(signal.SIGALRM, signal.default_int_handler), []
    for name, call in calls.items():
        call(3000)
        start = time.perf_counter()
        signal.alarm(2)
        with contextlib.suppress(KeyboardInterrupt):
            call(len(X))
        check = f"{name} of 300,000 x 50: time to stop after Ctrl-C"
        rows.append(at_most(check, time.perf_counter() - start - 2, 1, "{:.2g} s"))
    signal.signal(signal.SIGALRM, previous)
    return rows


def limits():
    """Each kernel's rate as a share of the matrix-product rate, or of the memory bandwidth."""
    rows = []

    def add(kernel, unit, work, call, limit):
        call()
        rate = work / best_seconds(call) / 1e9
        rows.append(
            {
                "kernel": kernel,
                "unit": unit,
                "rate": rate,
                "limit": limit,
                "share": f"{rate / limit:.0%}",
            }
        )

    for dtype in (np.float32, np.float64):
        square = np.ones((3000, 3000), dtype)
        limit = 2 * 3000**3 / best_seconds(lambda a=square: a @ a) / 1e9
        for d in (50, 768):
            X, labels = data.random_labels(8000, d, 2, dtype)
            name = f"Euclidean sweep, d={d}, {dtype.__name__}"
            add(
                name, "GFLOP/s", 8000**2 * d, lambda X=X, y=labels: fc.silhouette_score(X, y), limit
            )

    X, labels = data.blobs(2 * 10**6, 32, 20)
    with ThreadPoolExecutor(joblib.cpu_count()) as pool:
        parts = np.array_split(X, joblib.cpu_count())
        limit = X.nbytes / best_seconds(lambda: list(pool.map(np.max, parts))) / 1e9
    add("cluster moments", "GB/s", X.nbytes, lambda: fc.within_cluster_dispersion(X, labels), limit)
    a, b = data.label_pair(3 * 10**7, 10)
    add("counting labels", "GB/s", 2 * a.nbytes, lambda: fc.rand_score(a, b), limit)
    return rows
