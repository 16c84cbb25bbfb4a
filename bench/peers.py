"""Other libraries' versions of each call. Optional ones are imported when they run."""

import importlib
import math

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import pdist, squareform
from sklearn import metrics
from sklearn.cluster import KMeans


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

    def silhouette(labels):
        if labels.min() == labels.max():
            return -1
        return silhouette_score(X, labels, sample_size=10_000, random_state=0)

    fits = (KMeans(k, n_init=1, random_state=0).fit_predict(X) for k in range(2, 11))
    return max(fits, key=silhouette)


def gower_silhouette(table, labels):
    """SciPy has no missing values, so they are filled: it does less than Gower's distance asks."""
    numbers = table.select_dtypes("number").fillna(0).to_numpy()
    others = table.select_dtypes(exclude="number")
    codes = [others[name].factorize()[0] for name in others]
    distances = pdist(numbers / np.ptp(numbers, axis=0), "cityblock")
    if codes:
        distances += len(codes) * pdist(np.column_stack(codes), "hamming")
    return metrics.silhouette_score(squareform(distances), labels, metric="precomputed")


def faiss_search(X, count):
    import faiss

    index = faiss.IndexFlatL2(X.shape[1])
    index.add(X)
    return index.search(X, count + 1)


def scib_neighbors(graph):
    """Its lists start with the row itself."""
    from scib_metrics.nearest_neighbors import NeighborsResults

    n = graph.shape[0]
    indices = np.column_stack([np.arange(n), graph.indices.reshape(n, -1)])
    return NeighborsResults(indices, np.column_stack([np.zeros(n), graph.data.reshape(n, -1)]))


def scib_lisi(graph, labels):
    return importlib.import_module("scib_metrics").lisi_knn(scib_neighbors(graph), labels)


def igraph_modularity(graph, labels):
    edges = np.column_stack(graph.tocoo().coords)
    return importlib.import_module("igraph").Graph(len(labels), edges).simplify().modularity(labels)


def batch_silhouette(X, labels, batch):
    groups = (labels == label for label in np.unique(labels))
    return np.mean([1 - abs(metrics.silhouette_samples(X[g], batch[g])).mean() for g in groups])


def pair_index(name, X, labels):
    distances, is_within = pdist(X), pdist(labels[:, None]) == 0
    if name == "point_biserial":
        return np.corrcoef(distances, ~is_within)[0, 1]
    within = distances[is_within]
    if name == "mcclain_rao":
        return within.mean() / distances[~is_within].mean()
    distances.sort()
    least, most = distances[: len(within)].sum(), distances[-len(within) :].sum()
    return (within.sum() - least) / (most - least)


def pbm(X, labels):
    means = pd.DataFrame(X).groupby(labels).mean().to_numpy()
    total, within = (np.linalg.norm(X - c, axis=1).sum() for c in (X.mean(axis=0), means[labels]))
    return (total / within * metrics.pairwise_distances(means).max() / len(means)) ** 2


def bcubed(a, b):
    table = metrics.cluster.contingency_matrix(a, b, sparse=True)
    squares = table.multiply(table)
    precision, recall = ((squares.sum(axis) / table.sum(axis)).sum() / len(a) for axis in (0, 1))
    return precision, recall, 2 * precision * recall / (precision + recall)


def match(a, b):
    return linear_sum_assignment(metrics.cluster.contingency_matrix(a, b), maximize=True)


def flows(a, b):
    return pd.DataFrame({"a": a, "b": b}).value_counts()


def agreement(a, b):
    return metrics.normalized_mutual_info_score(a, b), metrics.adjusted_rand_score(a, b)


def bootstrap(X, k, n_resamples):
    """The mean ARI of k-means on resamples."""
    random, kmeans = np.random.default_rng(0), KMeans(k, n_init=10, random_state=0)
    labels = kmeans.fit_predict(X)
    draws = (np.unique(random.integers(len(X), size=len(X))) for _ in range(n_resamples))
    return np.mean(
        [metrics.adjusted_rand_score(labels[r], kmeans.fit_predict(X[r])) for r in draws]
    )
