"""Other libraries' versions of each call. Optional ones are imported when they run."""

import importlib
import math

import numpy as np


def naive_silhouette(X, labels):
    rows, widths = list(zip(X.tolist(), labels.tolist(), strict=True)), []
    for i, (x, own) in enumerate(rows):
        groups = {}
        for y, label in rows[:i] + rows[i + 1 :]:
            groups.setdefault(label, []).append(math.dist(x, y))
        means = {label: sum(group) / len(group) for label, group in groups.items()}
        a, b = means.pop(own, None), min(means.values())
        widths.append(0 if a is None else (b - a) / max(a, b))
    return np.array(widths)


def naive_nmi(a, b):
    def entropy(values):
        return -sum(p * math.log(p) for p in (values.count(v) / len(values) for v in set(values)))

    a, b = a.tolist(), b.tolist()
    return 2 - 2 * entropy(list(zip(a, b, strict=True))) / (entropy(a) + entropy(b))


def numpy_wk(X, labels):
    codes = np.unique(labels, return_inverse=True)[1]
    X = np.asarray(X, np.float64)
    means = np.zeros((codes.max() + 1, X.shape[1]))
    np.add.at(means, codes, X)
    return ((X - (means / np.bincount(codes)[:, None])[codes]) ** 2).sum()


def genie_silhouette(X, labels):
    return importlib.import_module("genieclust").cluster_validity.silhouette_index(X, labels)


def genie_dunn(X, labels):
    validity = importlib.import_module("genieclust").cluster_validity
    return validity.generalised_dunn_index(X, labels, lowercase_d=1, uppercase_d=1)


def genie_ari(a, b):
    return importlib.import_module("genieclust").compare_partitions.adjusted_rand_score(a, b)


def hdbscan_dbcv(X, labels):
    return importlib.import_module("hdbscan.validity").validity_index(X, labels)


def gap_loop(package, X, n_refs, n_init):
    """The gap for k = 1..10 over box references, with one start at k = 1, as in fastclust."""
    kmeans = importlib.import_module(f"{package}.cluster").KMeans
    random = np.random.default_rng(0)

    def log_wks(data):
        fits = (kmeans(k, n_init=n_init if k > 1 else 1, random_state=0) for k in range(1, 11))
        return np.log([fit.fit(data).inertia_ for fit in fits])

    low, high = X.min(axis=0), X.max(axis=0)
    return np.mean(
        [log_wks(random.uniform(low, high, X.shape)) for _ in range(n_refs)], 0
    ) - log_wks(X)


def silhouette_loop(X, silhouette_score):
    """The usual recipe: the k-means labels, for k from 2 to 10, with the best silhouette."""
    from sklearn.cluster import KMeans

    def silhouette(labels):
        if labels.min() == labels.max():
            return -1
        return silhouette_score(X, labels, sample_size=10_000, random_state=0)

    fits = (KMeans(k, n_init=1, random_state=0).fit_predict(X) for k in range(2, 11))
    return max(fits, key=silhouette)


def gower_silhouette(table, labels):
    """SciPy has no missing values, so they are filled: it does less than Gower's distance asks."""
    from scipy.spatial.distance import pdist, squareform
    from sklearn.metrics import silhouette_score

    numbers = table.select_dtypes("number").fillna(0).to_numpy()
    others = table.select_dtypes(exclude="number")
    codes = np.column_stack([others[name].factorize()[0] for name in others])
    distances = pdist(numbers / np.ptp(numbers, axis=0), "cityblock")
    distances += codes.shape[1] * pdist(codes, "hamming")
    return silhouette_score(squareform(distances), labels, metric="precomputed")
