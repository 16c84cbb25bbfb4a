"""How often the intervals of estimates hold the exact values."""

import itertools
from typing import NamedTuple

import numpy as np

import fastclust as fc

METRICS = ("euclidean", "chebyshev", "hamming")
CASES = list(itertools.product(METRICS, (4, 400), ("mislabelled", "heavy tails")))


class Shares(NamedTuple):
    estimates: float
    score: float
    macro_score: float
    clusters: float


def data(metric, k, flaw, n_rows):
    random = np.random.default_rng(1)
    labels = random.integers(k, size=n_rows)
    is_heavy = flaw == "heavy tails"
    if metric == "hamming":
        odds = 0.03 * random.pareto(1.2, (n_rows, 1)) if is_heavy else 0.05
        words = random.integers(4, size=(k, 16))[labels]
        X = np.where(random.random(words.shape) < odds, random.integers(4, size=words.shape), words)
    else:
        noise = random.standard_t(2, (n_rows, 6)) if is_heavy else random.normal(size=(n_rows, 6))
        X = random.uniform(-10, 10, (k, 6))[labels] + 0.3 * noise
    if flaw == "mislabelled":
        labels[: n_rows // 500] = (labels[: n_rows // 500] + 1) % k
    return X, labels


def coverage(metric, k, flaw, n_rows, n_seeds, tol=0.01):
    X, labels = data(metric, k, flaw, n_rows)
    exact = fc.silhouette(X, labels, metric=metric)
    runs = [
        fc.silhouette(X, labels, metric=metric, tol=tol, random_state=s) for s in range(n_seeds)
    ]
    estimates = [run for run in runs if not run.exact]

    def share(value, all_ends):
        return float(np.mean([(low <= value) & (value <= high) for low, high in all_ends]))

    by_cluster = [(run.per_cluster["low"], run.per_cluster["high"]) for run in estimates]
    return Shares(
        estimates=len(estimates) / n_seeds,
        score=share(exact.score, [run.interval for run in estimates]),
        macro_score=share(exact.macro_score, [run.macro_interval for run in estimates]),
        clusters=share(exact.per_cluster["silhouette"], by_cluster),
    )
