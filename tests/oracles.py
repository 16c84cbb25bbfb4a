"""Slow, obvious versions of each score. They import nothing from fastclust."""

import itertools
import math
from collections import Counter
from fractions import Fraction

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist


def distances(X, metric="euclidean", **options):
    X = np.asarray(X, np.float64)
    if metric == "haversine":
        halves = np.sin((X[:, None] - X).astype(np.longdouble) / 2) ** 2
        across = np.outer(np.cos(X[:, 0]), np.cos(X[:, 0])) * halves[..., 1]
        return 2 * np.arcsin(np.sqrt((halves[..., 0] + across).clip(0, 1))).astype(np.float64)
    if metric not in ("cosine", "correlation"):
        return cdist(X, X, metric, **options)
    # 1 - cos cancels for near-parallel rows; the chord between unit rows does not.
    X = X.astype(np.longdouble)
    X = X - X.mean(axis=1, keepdims=True) if metric == "correlation" else X
    norms = np.sqrt((X * X).sum(axis=1))
    units = X / np.where(norms, norms, 1)[:, None]
    found = np.array([((units - unit) ** 2).sum(axis=1) / 2 for unit in units], np.float64)
    found[found < 1e-30] = 0
    found[norms == 0] = found[:, norms == 0] = 1
    np.fill_diagonal(found, 0)
    return found


def gower(numbers, categories):
    """Each is a list of columns, in which None is missing."""
    total = shared = 0
    for column in numbers + categories:
        known = np.array([value is not None for value in column])
        if any(column is each for each in numbers):
            values = np.array(column, np.float64)
            spread = np.ptp(values[known]) if known.any() else 0
            gaps = abs(values[:, None] - values) / (spread or 1)
        else:
            gaps = np.not_equal.outer(np.array(column, object), np.array(column, object))
        both = np.outer(known, known)
        total = total + np.where(both, gaps, 0)
        shared = shared + both
    return total / shared


def silhouette(matrix, labels, weights=None):
    """Each row's width, and its mean distance to each other cluster in sorted order."""
    codes = np.unique(labels, return_inverse=True)[1]
    weights = np.ones(len(codes)) if weights is None else np.asarray(weights, np.float64)
    widths, all_means = np.zeros(len(codes)), []
    for i, code in enumerate(codes):
        others = weights.copy()
        others[i] -= min(weights[i], 1)
        sums, sizes = np.bincount(codes, others * matrix[i]), np.bincount(codes, others)
        means = sums / np.where(sizes, sizes, 1)
        a, means[code] = means[code], np.inf
        b = means.min()
        widths[i] = (b - a) / max(a, b) if sizes[code] and max(a, b) else 0
        all_means.append(means)
    return widths, np.array(all_means)


def dispersion(X, labels):
    """Wk, Calinski-Harabasz, Davies-Bouldin and Xie-Beni, in exact fractions up to each root."""
    points = np.array([[Fraction(x) for x in row] for row in np.asarray(X).tolist()], object)
    groups = [points[np.asarray(labels) == name] for name in np.unique(labels)]
    n, k = len(points), len(groups)
    means = [group.sum(axis=0) / len(group) for group in groups]
    squares = [((group - mean) ** 2).sum(axis=1) for group, mean in zip(groups, means, strict=True)]
    within = sum(map(sum, squares))
    between = ((points - points.sum(axis=0) / n) ** 2).sum() - within
    radii = [math.fsum(map(math.sqrt, each)) / len(each) for each in squares]
    gaps = {
        (i, j): ((means[i] - means[j]) ** 2).sum() for i, j in itertools.permutations(range(k), 2)
    }

    def ratio(above, below, if_both_zero):
        return float(above / below) if below else math.inf if above else if_both_zero

    worst = [
        max(ratio(radii[i] + radii[j], math.sqrt(gaps[i, j]), 0) for j in range(k) if j != i)
        for i in range(k)
    ]
    return {
        "wk": float(within),
        "calinski_harabasz": ratio(between * (n - k), within * (k - 1), 1),
        "davies_bouldin": math.fsum(worst) / k,
        "xie_beni": ratio(within / n, min(gaps.values()), math.inf),
    }


def dunn(X, labels, metric="euclidean"):
    matrix, same = distances(X, metric), np.equal.outer(labels, labels)
    separation, diameter = matrix[~same].min(), matrix[same].max()
    return separation / diameter if diameter else math.inf if separation else 0.0


def dbcv(X, labels, metric="euclidean"):
    """By Kruskal's algorithm, with core distances in logarithms."""
    order = np.lexsort(np.asarray(X).T[::-1])
    order = order[np.asarray(labels)[order] != -1]
    n_rows = len(X)
    X, labels = np.asarray(X, np.float64)[order], np.asarray(labels)[order]
    matrix, cores = distances(X, metric), np.zeros(len(X))
    clusters = [np.flatnonzero(labels == name) for name in set(labels.tolist())]
    clusters = [rows for rows in clusters if len(rows) > 1]
    for rows in clusters:
        for i in rows:
            others = matrix[i, rows[matrix[i, rows] > 0]]
            if len(others):
                log_sum = np.logaddexp.reduce(-X.shape[1] * np.log(others / others.min()))
                cores[i] = others.min() * math.exp((math.log(len(rows) - 1) - log_sum) / X.shape[1])
    reach = np.maximum(matrix, np.maximum.outer(cores, cores))

    interiors, sparseness = [], []
    for rows in clusters:
        part, tree = {row: row for row in rows}, []
        for i, j in sorted(
            itertools.combinations(rows, 2), key=lambda e: (reach[e], min(cores[[*e]]), e)
        ):
            if (old := part[i]) != (new := part[j]):
                part = {row: new if owner == old else owner for row, owner in part.items()}
                tree.append((i, j))
        inner = {row for row, degree in Counter(itertools.chain(*tree)).items() if degree > 1}
        interiors.append(sorted(inner) or rows)
        sparseness.append(max(reach[e] for e in [e for e in tree if set(e) <= inner] or tree))
    total = 0.0
    for rows, own, inside in zip(clusters, interiors, sparseness, strict=True):
        apart = min(reach[np.ix_(own, other)].min() for other in interiors if other is not own)
        total += len(rows) * (apart - inside) / (max(apart, inside) or 1)
    return total / n_rows


def expected_information(row_sizes, column_sizes):
    n = sum(row_sizes)
    return math.fsum(
        c
        / n
        * math.log(c * n / (a * b))
        * (math.comb(a, c) * math.comb(n - a, b - c) / math.comb(n, b))
        for a in row_sizes
        for b in column_sizes
        for c in range(max(1, a + b - n), min(a, b) + 1)
    )


def agreement(true, predicted):
    """Every label score by its short name, for labelings with more than one row."""
    n, cells = len(true), Counter(zip(true, predicted, strict=True))
    rows, columns = Counter(true), Counter(predicted)
    same = len(cells) == len(rows) == len(columns)
    of_rows, of_columns, joint = (
        math.fsum(size / n * math.log(n / size) for size in sizes.values())
        for sizes in (rows, columns, cells)
    )
    mi, mean = of_rows + of_columns - joint, (of_rows + of_columns) / 2
    expected = expected_information(list(rows.values()), list(columns.values()))
    both, in_true, in_predicted = (
        sum(math.comb(size, 2) for size in sizes.values()) for sizes in (cells, rows, columns)
    )
    chance = Fraction(in_true * in_predicted, math.comb(n, 2))
    table = np.array([[cells[a, b] for b in columns] for a in rows])
    return {
        "mi": mi,
        "nmi": 1 if same else mi / mean,
        "ami": 1 if same else (mi - expected) / (mean - expected),
        "ari": 1
        if same
        else float((both - chance) / (Fraction(in_true + in_predicted, 2) - chance)),
        "rand": 1 - (in_true + in_predicted - 2 * both) / math.comb(n, 2),
        "fowlkes_mallows": both and both / math.sqrt(in_true * in_predicted),
        "homogeneity": mi / of_rows if of_rows else 1,
        "completeness": mi / of_columns if of_columns else 1,
        "v_measure": 1 if same else mi / mean,
        "variation_of_information": joint - mi,
        "purity": table.max(axis=0).sum() / n,
        "clustering_accuracy": table[linear_sum_assignment(-table)].sum() / n,
        "pair_jaccard": 1 if same else both / (in_true + in_predicted - both),
    }


def records(true, predicted):
    """B-cubed and the pairwise scores, from every pair of rows."""
    same_class, same_cluster = np.equal.outer(true, true), np.equal.outer(predicted, predicted)
    both = same_class & same_cluster
    n_both, n_true, n_predicted = (np.triu(m, 1).sum() for m in (both, same_class, same_cluster))
    found = {
        "bcubed": [(both.sum(1) / whole.sum(1)).mean() for whole in (same_cluster, same_class)],
        "pair": [n_both / whole if whole else 1 for whole in (n_predicted, n_true)],
    }
    return {name: (p, r, 2 * p * r / (p + r or 1)) for name, (p, r) in found.items()}


def pair_indices(matrix, labels):
    upper = np.triu_indices(len(matrix), 1)
    every, is_within = matrix[upper], np.equal.outer(labels, labels)[upper]
    rising, m = np.sort(every), is_within.sum()
    least, greatest = math.fsum(rising[:m]), math.fsum(rising[-m:])
    return {
        "point_biserial": np.corrcoef(every, ~is_within)[0, 1],
        "mcclain_rao": every[is_within].mean() / every[~is_within].mean(),
        "c_index": (math.fsum(every[is_within]) - least) / (greatest - least),
    }


def pbm(X, labels):
    X = np.asarray(X, np.longdouble) - X[0]
    names, codes = np.unique(labels, return_inverse=True)
    means = np.array([X[labels == name].mean(axis=0) for name in names])
    within, total = (np.linalg.norm(X - at, axis=1).sum() for at in (means[codes], X.mean(axis=0)))
    widest = max(np.linalg.norm(means - mean, axis=1).max() for mean in means)
    return float(total / within * widest / len(names)) ** 2


def nearest(matrix, count):
    return np.argsort(matrix + np.diag(np.full(len(matrix), np.inf)), axis=1)[:, :count]


def graph_scores(neighbors, labels):
    """From each row's list of neighbours. Rows labelled -1 are dropped."""
    kept = np.flatnonzero(labels != -1)
    links = np.zeros((len(labels), len(labels)), bool)
    np.put_along_axis(links, neighbors, True, axis=1)
    links, labels = links[np.ix_(kept, kept)], labels[kept]
    same, edges = np.equal.outer(labels, labels), links | links.T
    reach = (edges & same) | np.eye(len(labels), dtype=bool)
    for _ in range(10):
        reach = reach.astype(np.float32) @ reach > 0
    degrees = edges.sum(axis=1)
    has_any = links.any(axis=1)
    return {
        "neighbor_purity": (
            (links & same).sum(axis=1)[has_any] / links.sum(axis=1)[has_any]
        ).mean(),
        "graph_connectivity": np.mean(
            [reach[labels == c].sum(axis=1).max() / (labels == c).sum() for c in set(labels)]
        ),
        "modularity": ((edges - np.outer(degrees, degrees) / edges.sum()) * same).sum()
        / edges.sum(),
    }


def lisi(matrix, labels, perplexity):
    found = []
    for row, others in enumerate(nearest(matrix, min(3 * perplexity, len(matrix)) - 1)):
        gaps = matrix[row, others] - matrix[row, others].min()
        low, high = -50.0, 90.0
        for _ in range(60):
            weights = np.exp(-math.exp((low + high) / 2) * gaps / (gaps.max() or 1))
            weights /= weights.sum()
            entropy = -(weights[weights > 0] * np.log(weights[weights > 0])).sum()
            middle = (low + high) / 2
            low, high = (middle, high) if entropy > math.log(perplexity) else (low, middle)
        found.append(1 / (np.bincount(labels[others], weights) ** 2).sum())
    return np.array(found)


def batch_silhouette(matrix, labels, batches):
    groups = (np.flatnonzero(labels == name) for name in np.unique(labels))
    return np.mean(
        [
            1 - abs(silhouette(matrix[np.ix_(rows, rows)], batches[rows])[0]).mean()
            for rows in groups
            if 1 < len(set(batches[rows])) < len(rows)
        ]
    )
