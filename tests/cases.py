"""Seeded inputs that go after bounds, cancellation and ties."""

import numpy as np
from sklearn.datasets import make_blobs

SHAPES = (
    "blobs", "nested", "needles", "heavy_tails", "outliers", "duplicates", "grid", "far",
    "scattered", "random_labels", "giant", "mixed_sizes",
)  # fmt: skip

# One of each kind: Euclidean, its square, an angle, whitened, on the tiles, and scikit-learn's.
METRICS = ("euclidean", "sqeuclidean", "correlation", "mahalanobis", "cityblock", "canberra")

B = 1.1 * np.array(
    [[0, 0], [1, 0.25], [0.5, 1], [4, 4], [5, 4.5], [4.25, 5.5], [9, 0], [10, 1], [9.5, -0.75]]
)
B_LABELS = np.repeat([0, 1, 2], 3)
FOUR = make_blobs(80, centers=[[3, 3], [-3, 3], [3, -3], [-3, -3]], random_state=0)[0]


def clustering(shape, n, d, k, seed=0, dtype=np.float64):
    random = np.random.default_rng(seed)
    shares = np.append(50 * k, np.ones(k - 1)) if shape == "giant" else random.random(k) + 0.1
    labels = random.permutation(
        np.append(np.arange(k), random.choice(k, n - k, p=shares / shares.sum()))
    )
    centres, noise = 3 * random.standard_normal((k, d)), random.standard_normal((n, d))
    if shape == "nested":
        centres *= 0.01
        noise *= (1 + labels % 7)[:, None] / np.linalg.norm(noise, axis=1, keepdims=True)
    elif shape == "needles":
        noise = 0.01 * noise + 4 * noise[:, :1] * random.standard_normal((k, d))[labels]
    elif shape == "heavy_tails":
        noise = random.standard_t(1.5, (n, d))
    elif shape == "outliers":
        noise[random.choice(n, 3)] *= 1e4
    elif shape == "duplicates":
        noise = noise[random.integers(3, size=n)] * (labels % 2)[:, None]
    elif shape == "grid":
        centres, noise = centres.round(), noise.round()
    elif shape == "far":
        centres += 1e3 if dtype == np.float32 else 1e9
    elif shape == "scattered":
        centres += (1e4 if dtype == np.float32 else 1e9) * random.integers(-1, 2, (k, 1))
    elif shape == "mixed_sizes":
        noise *= 10.0 ** random.uniform(-4, 1, (k, 1))[labels]
    X = (centres[labels] + noise).astype(dtype)
    return X, random.permutation(labels) if shape == "random_labels" else labels


def any_clustering(seed, most_rows):
    """Any shape, size and dtype, with k from 2 to n - 1."""
    random = np.random.default_rng([seed, 1])
    n = int(np.exp(random.uniform(np.log(3), np.log(most_rows + 1))))
    k = int(np.exp(random.uniform(np.log(2), np.log(n))))
    d = random.choice(
        [1, 2, 3, 5, 8, 17, 50, 300], p=[0.1, 0.2, 0.15, 0.15, 0.15, 0.15, 0.08, 0.02]
    )
    return clustering(random.choice(SHAPES), n, d, k, seed, random.choice([np.float32, np.float64]))


def label_pair(seed, most_rows=300):
    random = np.random.default_rng(seed)
    n = int(random.integers(2, most_rows))
    a, b = (random.integers(int(np.exp(random.uniform(0, np.log(3 * n)))), size=n) for _ in "ab")
    b = np.where(random.random(n) < random.choice([0, 0.7, 1]), a, b)
    return a * random.choice([1, -3, 2**50]), b - random.choice([0, 1, 2**62])


def three_gaussians():
    random = np.random.RandomState(1234)
    parts = [((0.5, 0.5), (0.3, 0.3)), ((0, 8), (0.3, 0.3)), ((8, 4), (1.5, 1))]
    X = np.vstack([random.multivariate_normal(mean, np.diag(var), 1000) for mean, var in parts])
    return X, np.repeat([0, 1, 2], 1000)


FLAT_SHAPES = ("line", "axis", "lattice", "few_points", "rings", "geometric", "specks")


def flat_clustering(shape, n, d, k, seed=0, dtype=np.float64):
    """Rows in two or three columns whose boxes are thin, empty, tied or very uneven."""
    if shape in SHAPES:
        return clustering(shape, n, d, k, seed, dtype)
    random = np.random.default_rng(seed)
    labels = random.permutation(np.arange(n) % k)
    along = random.random(n) + 0.7 * labels
    X = random.standard_normal((n, d))
    if shape == "line":
        X = along[:, None] * X[0]
    elif shape == "axis":
        X = along[:, None] * np.eye(d)[-1]
    elif shape == "lattice":
        X = random.integers(30, size=(n, d)) + 10.0 * labels[:, None]
    elif shape == "few_points":
        X = X[random.integers(5, size=n) + labels]
    elif shape == "rings":
        X *= (1 + labels)[:, None] / np.linalg.norm(X, axis=1, keepdims=True)
    elif shape == "geometric":
        X *= 2.0 ** -random.integers(40 if dtype == np.float32 else 200, size=(n, 1))
    elif shape == "specks":
        X = X[random.integers(7, size=n)] + X * np.finfo(dtype).eps * 4
    return X.astype(dtype), labels
