"""Large and statistical checks. Each yields measurements, held against their goals."""

import json
import subprocess
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pyarrow as pa
from distributed import Client, LocalCluster
from pyarrow import parquet
from sklearn.cluster import KMeans

import fastclust as fc
from bench import data
from bench.goals import at_least, at_most
from bench.system import best_seconds


def _traced(call):
    """Seconds, and the peak allocation in bytes."""
    tracemalloc.start()
    start = time.perf_counter()
    call()
    found = time.perf_counter() - start, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return found


def a_million_rows(_):
    X, labels = data.overlapping(10**6, 50, 30, np.float32)
    seconds, peak = _traced(lambda: fc.silhouette_score(X, labels))
    name = f"exact silhouette, 1,000,000 x 50 float32, k=30, in {seconds:.0f} s"
    yield at_most(f"{name}: memory", peak / X.nbytes, 2, "{:.2g} times X")


def linear_growth(_):
    def seconds(n):
        X, labels = data.overlapping(n, 2, 10)
        return best_seconds(lambda: fc.silhouette_score(X, labels), 2)

    name = "exact silhouette in the plane: time for 10,000,000 rows over that for 1,000,000"
    yield at_most(name, seconds(10**7) / seconds(10**6), 15, "{:.3g}x")
    table, labels = data.mixed_table(10**6)
    seconds = best_seconds(lambda: fc.silhouette_score(table, labels, metric="gower"), 2)
    yield at_most("exact Gower silhouette, 1,000,000 x 10", seconds, 10, "{:.2g} s")


def larger_than_memory(folder):
    X, labels = data.overlapping(2 * 10**7, 50, 30, np.float32)
    np.save(folder / "X.npy", X)
    X = np.load(folder / "X.npy", "r")
    for name, options in {
        "cosine silhouette": {"metric": "cosine"},
        "Euclidean, tol=0.001": {"tol": 1e-3},
    }.items():
        seconds, peak = _traced(lambda o=options: fc.evaluate(X, labels, random_state=0, **o))
        check = f"4 GB memory map, dispersion scores and {name}, in {seconds:.0f} s: memory"
        yield at_most(check, peak / 1e9, 1, "{:.2g} GB")


def intervals(_):
    random, n = np.random.default_rng(0), 60_000
    centres = 3 * random.standard_normal((12, 8))
    even, rare = random.integers(12, size=n), np.minimum(random.geometric(0.62, n) - 1, 11)
    for name, labels, noise, tol in [
        ("easy", even, random.standard_normal((n, 8)), 5e-4),
        ("heavy-tailed", even, random.standard_t(1.5, (n, 8)), 2e-3),
        ("very unbalanced", rare, random.standard_normal((n, 8)), 5e-4),
    ]:
        X = (centres[labels] + noise).astype(np.float32)
        exact = fc.silhouette_score(X, labels)
        results = [fc.silhouette(X, labels, tol=tol, random_state=seed) for seed in range(200)]
        held = [r.interval[0] <= exact <= r.interval[1] for r in results if not r.exact]
        check = f"95% intervals that hold, of {len(held)}: {name} data, tol={tol}"
        yield at_least(check, np.mean(held), 0.92, "{:.1%}")


def cluster(_):
    import dask.array as da

    X, labels = data.overlapping(200_000, 50, 30, np.float32)
    local = best_seconds(lambda: fc.silhouette(X, labels, n_jobs=2), 2)
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, **options) as workers, Client(workers) as client:
        parts = zip(client.scatter(np.split(X, 4)), np.split(X, 4), strict=True)
        lazy = da.concatenate(
            [da.from_delayed(part, like.shape, like.dtype) for part, like in parts]
        )
        remote = best_seconds(lambda: fc.silhouette(lazy, labels), 2)
    name = "exact silhouette, 200,000 x 50: time of two Dask workers over two threads"
    yield at_most(name, remote / local, 1.4, "{:.3g}x")


def _scored(path, options):
    """The seconds, peak resident bytes and result of `fastclust score`."""
    command = [sys.executable, "-m", "fastclust", "score", path, *options.split(), "--format=json"]
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        peak = max(peak, process.memory_info().rss)
        time.sleep(0.002)
    return time.perf_counter() - start, peak, json.load(process.stdout)[0]


def csv_file(folder):
    X, labels = data.blobs(10**6, 8, 10)
    frame = pd.DataFrame(X).add_prefix("x").assign(group=data.as_text(labels))
    peaks = []
    for n_rows in (1000, 1000, 10**6):  # the first may compile
        frame[:n_rows].to_csv(folder / "rows.csv", index=False)
        options = "--labels group --scores calinski_harabasz,davies_bouldin"
        peaks.append(_scored(folder / "rows.csv", options)[1])
    name = f"`fastclust score`, 1,000,000 x 8 CSV: memory beyond a fixed {peaks[1] / 1e6:.0f} MB"
    yield at_most(name, (peaks[2] - peaks[1]) / X.nbytes, 3, "{:.2g} times X")


def parquet_file(folder):
    path, (X, labels) = folder / "rows.parquet", data.blobs(10**6, 8, 10)
    table = pa.table(
        {f"x{j}": X[:, j] for j in range(8)} | {"cluster": labels, "truth": labels // 2}
    )
    with parquet.ParquetWriter(path, table.schema) as writer:
        for _ in range(100):
            writer.write_table(table)
    one_pass = best_seconds(
        lambda: sum(map(len, parquet.ParquetFile(path, pre_buffer=False).iter_batches())), 2
    )
    seconds, peak, found = _scored(path, "--labels cluster --truth truth --metric sqeuclidean")
    assert found["n_clusters"] == 10
    name = f"`fastclust score`, 100,000,000 x 8 Parquet, sqeuclidean, in {seconds:.0f} s"
    yield at_most(f"{name}: memory", peak / 1e9, 2, "{:.2g} GB")
    yield at_most(f"{name}: time over six plain reads", seconds / 6 / one_pass, 3, "{:.3g}x")


def kmeans_quality(_):
    ratios = []
    for X in (
        data.blobs(3000, 2, 5)[0],
        data.mixture(5000, 16, 8),
        np.random.default_rng(0).random((3000, 4)),
    ):
        ours = fc.select_k(X, range(2, 11), methods="elbow", random_state=0).table["wk"]
        ratios += [
            wk / KMeans(k, n_init=10, random_state=0).fit(X).inertia_
            for k, wk in enumerate(ours, 2)
        ]
    name = "mean Wk of the built-in k-means against scikit-learn's, 27 fits"
    yield at_most(name, np.mean(ratios) - 1, 0.005, "{:+.2%}")


CHECKS = (
    a_million_rows,
    linear_growth,
    larger_than_memory,
    intervals,
    cluster,
    csv_file,
    parquet_file,
    kmeans_quality,
)


def records(checks=CHECKS):
    for check in checks:
        with tempfile.TemporaryDirectory() as folder:
            yield from check(Path(folder))


if __name__ == "__main__":
    for record in records([c for c in CHECKS if c.__name__ in sys.argv or len(sys.argv) == 1]):
        print(*record.values(), sep=" | ", flush=True)
