"""Seeded inputs for the benchmarks."""

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs


def blobs(n, d, k, dtype=np.float64):
    X, labels = make_blobs(n, d, centers=k, random_state=0)
    return X.astype(dtype), labels


def mixture(n, d, k, dtype=np.float64):
    """Overlapping Gaussians of uneven size, whose columns shrink as j ** -0.6."""
    random = np.random.default_rng(0)
    scales = (np.arange(1, d + 1) ** -0.6).astype(dtype)
    centres = (1.2 * random.standard_normal((k, d))).astype(dtype)
    components = random.choice(k, n, p=random.dirichlet(np.full(k, 2.0)))
    X = random.standard_normal((n, d), dtype)
    for start in range(0, n, 2**16):
        X[start : start + 2**16] += centres[components[start : start + 2**16]]
    X *= scales
    return X


def kmeans_labels(X, k):
    return KMeans(k, n_init=1, max_iter=30, random_state=0).fit(X[:20_000]).predict(X)


def overlapping(n, d, k, dtype=np.float64):
    X = mixture(n, d, k, dtype)
    return X, kmeans_labels(X, k)


def random_labels(n, d, k, dtype=np.float64):
    return mixture(n, d, k, dtype), np.random.default_rng(1).integers(k, size=n)


def label_pair(n, k, seed=0):
    """Uniform labels, and a copy that is redrawn on 30% of the rows."""
    random = np.random.default_rng(seed)
    a = random.integers(k, size=n)
    return a, np.where(random.random(n) < 0.7, a, random.integers(k, size=n))


def sparse_rows(n, d, per_row, k):
    random = np.random.default_rng(0)
    cells = (np.repeat(np.arange(n), per_row), random.integers(d, size=n * per_row))
    return sparse.csr_array((random.random(n * per_row), cells), (n, d)), random.integers(k, size=n)


def as_text(labels):
    return np.char.add("cluster ", labels.astype(str))


def places(n, k):
    """Latitudes and longitudes about k towns, in radians."""
    return make_blobs(n, 2, centers=k, cluster_std=0.05, center_box=(-1, 1), random_state=0)


def counts(n, d, k):
    random = np.random.default_rng(0)
    labels = random.integers(k, size=n)
    return random.poisson(random.lognormal(1, 1, (k, d))[labels]).astype(np.float64), labels


def mixed_table(n, missing=0.0):
    """Six numbers, three texts and a boolean. Three columns have that share of blanks."""
    random = np.random.default_rng(0)
    labels = random.integers(8, size=n)
    columns = {f"number {j}": random.normal(labels % (j + 2)) for j in range(6)}
    for j in range(3):
        columns[f"text {j}"] = as_text((labels + random.integers(3, size=n)) % (j + 3))
    table = pd.DataFrame(columns).assign(flag=random.random(n) < 0.3)
    for name in ("number 0", "number 1", "text 0"):
        table[name] = table[name].mask(random.random(n) < missing)
    return table, labels
