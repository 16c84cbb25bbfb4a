"""Long runs: python -m tests.stress random COUNT | threads COUNT | estimates SEEDS | huge."""

import gc
import sys
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
from numpy.testing import assert_allclose

import fastclust as fc
from tests import cases, intervals, properties


def random(count):
    """Seeded inputs, good and bad, against the oracles."""
    failures = 0
    for index in range(count):
        seed, which = divmod(index, len(properties.ALL))
        try:
            properties.ALL[which](1000 + seed)
        except Exception as error:  # noqa: BLE001 - every failure is listed, then the run fails
            failures += 1
            print(f"{properties.ALL[which].__name__}({1000 + seed}): {error!r:.400}", flush=True)
    assert not failures, f"{failures} of {count} inputs failed"
    return f"{count:,} inputs matched their oracles"


def threads(count):
    """Calls from eight threads give the same values, and neither memory nor threads grow."""
    X, labels = cases.clustering("blobs", 2500, 6, 9)
    calls = [
        *(lambda f=f: f(X, labels) for f in properties.ROW_FUNCTIONS.values()),
        lambda: fc.adjusted_mutual_info_score(labels, labels[::-1]),
        lambda: fc.silhouette_score(X, labels, metric="gower"),
        lambda: fc.neighbors(X).sum(),
        lambda: fc.lisi(X[:300], labels[:300]).sum(),
        lambda: fc.evaluate(X[:500], labels[:500], scores="c_index")["c_index"][0],
        lambda: fc.stability(X[:200], 3, n_resamples=3, random_state=0).score,
        lambda: fc.gap_statistic(X[:100], [1, 2, 3], n_refs=3, random_state=0).gap.sum(),
    ]
    expected, sizes = [call() for call in calls], []
    with ThreadPoolExecutor(8) as pool:
        for size in (max(200, count // 5), count):  # the first round fills pools and caches
            same = pool.map(
                lambda i: calls[i % len(calls)]() == expected[i % len(calls)], range(size)
            )
            assert all(same)
            gc.collect()
            sizes.append(psutil.Process().memory_info().rss / 2**20)
    own = [thread for thread in threading.enumerate() if thread.name.startswith("fastclust")]
    assert len(own) <= 4 * psutil.cpu_count()
    assert sizes[1] - sizes[0] < 30
    return f"{count:,} calls: {sizes[1] - sizes[0]:+.1f} MiB, {len(own)} kept threads"


def estimates(n_seeds):
    """At least 92% of each kind of interval hold, and most runs are estimates."""
    for case in intervals.CASES:
        shares = intervals.coverage(*case, n_rows=20_000, n_seeds=n_seeds)
        print(case, shares, flush=True)
        assert shares.estimates > 0.5
        assert min(shares.score, shares.macro_score, shares.clusters) >= 0.92
    return f"the intervals held over {n_seeds} seeds"


def huge():
    """More than 2**31 elements in a label array, then in X. Needs about 12 GB."""
    a = np.tile(np.array([0, 0, 1, 2], np.int8), 2**29 + 1)
    b = a.copy()
    b[-1] = 0
    quarter = len(a) // 4
    table = [[2 * quarter, 0, 0], [0, quarter, 0], [1, 0, quarter - 1]]
    assert fc.contingency_matrix(a, b).tolist() == table
    assert 1 - 1e-8 < fc.adjusted_rand_score(a, b) < 1
    assert_allclose(fc.within_cluster_dispersion(a[:, None], b), 4, 1e-6)
    del a, b

    # Repeating rows is the same as weighting them, and the last row differs from its twins.
    rows, labels = cases.clustering("blobs", 64, 2048, 16, dtype=np.float32)
    repeats = 2**14 + 1
    X, all_labels = np.tile(rows, (repeats, 1)), np.tile(labels, repeats)
    X[-1] += 1000
    small = np.vstack([rows, X[-1]]), np.append(labels, labels[-1])
    weights = np.append(np.full(63, repeats), [repeats - 1, 1])
    wk = fc.within_cluster_dispersion(*small, sample_weight=weights)
    assert_allclose(fc.within_cluster_dispersion(X, all_labels), wk, 1e-9)
    for metric, tol in (("cosine", None), ("euclidean", 0.01)):
        expected = fc.silhouette(*small, sample_weight=weights, metric=metric).score
        found = fc.silhouette(X, all_labels, metric=metric, tol=tol, random_state=0).score
        assert_allclose(found, expected, 0, tol or 1e-9)
    return f"{4 * quarter:,} labels and {X.size:,} values of X gave the right scores"


if __name__ == "__main__":
    warnings.simplefilter("error")
    run = {"random": random, "threads": threads, "estimates": estimates, "huge": huge}[sys.argv[1]]
    print(run(*map(int, sys.argv[2:])))
