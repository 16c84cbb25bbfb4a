"""The scores that scikit-learn has, and their relatives."""

import itertools
from functools import partial

from sklearn import metrics

import fastclust as fc
from bench import peers
from bench.case import OURS, SKLEARN, Case
from bench.sweep.inputs import GROUP, of_table, pair, shapes_of, table
from bench.targets import both

LABEL_SCORES = ("normalized_mutual_info_score", "adjusted_mutual_info_score", "adjusted_rand_score")
OTHER_LABEL_SCORES = (
    *(f"{name}_score" for name in ("mutual_info", "rand", "fowlkes_mallows", "v_measure")),
    "homogeneity_completeness_v_measure",
    "pair_confusion_matrix",
)


def silhouettes():
    forms = ("giant", "sorted", "Fortran", "dataframe", "float32", "text", "sparse", "duplicates")
    shapes = [*shapes_of((50, 1000, 6000), (1, 3, 100, 3000))]
    for shape in [
        *shapes,
        *((n, d, 30, form) for n, d in ((1000, 10), (4000, 500)) for form in forms),
    ]:
        calls = both("silhouette_score")
        if shape[0] > 1000 and shape[1] <= 100:
            calls["scikit-learn, 8 MB blocks"] = partial(metrics.silhouette_score, working_memory=8)
        if shape[1] <= 3:
            calls["genieclust"] = peers.genie_silhouette
        yield of_table("silhouette", calls, *shape, slow=shape[0] > 1000)
    compiled = (
        "cosine",
        "correlation",
        "sqeuclidean",
        "manhattan",
        "chebyshev",
        "hamming",
        "jaccard",
        "canberra",
        "braycurtis",
    )
    variants = {metric: {"metric": metric} for metric in (*compiled, "seuclidean", "mahalanobis")}
    variants |= {f"minkowski, p={p}": {"metric": "minkowski", "p": p} for p in (3, 1.5)}
    for title, options in variants.items():
        wide = 100 if title.startswith(("mink", "maha")) else 1000
        for shape in [(100, 10, 3), *shapes_of([1000], (3, wide))]:
            yield of_table(
                f"{title} silhouette",
                both("silhouette_score", **options),
                *shape,
                slow=shape[1] > 10,
            )
    for metric, k in itertools.product(("cosine", "manhattan"), (5, 1000)):
        yield of_table(
            f"{metric} silhouette", both("silhouette_score", metric=metric), 2000, 2000, k, "sparse"
        )

    for shape in [
        *shapes_of([1000, 20_000], [2]),
        (20_000, 2, 30, "giant"),
        (20_000, 2, 30, "duplicates"),
    ]:
        calls = both("silhouette_score") | {"genieclust": peers.genie_silhouette}
        yield of_table("silhouette in the plane", calls, *shape, slow=shape[0] > 1000)
    for shape in shapes_of([1000, 5000], [2]):
        calls = both("silhouette_score", metric="haversine")
        yield of_table("haversine silhouette", calls, *shape, "radians", slow=shape[0] > 1000)
    for shape in shapes_of([1000, 5000], [3, 300]):
        calls = {
            OURS: lambda X, labels: fc.silhouette_score(X.round(1), labels, metric="gower"),
            "SciPy and scikit-learn": lambda X, labels: peers.gower_silhouette(X.round(1), labels),
        }
        yield of_table("gower silhouette", calls, *shape, "dataframe", slow=shape[0] > 1000)
    for shape in [(1000, 10, 5), *shapes_of([12_000], [5, 300])]:
        calls = {OURS: partial(fc.silhouette, row_tol=0.01), SKLEARN: metrics.silhouette_samples}
        yield of_table("row_tol", calls, *shape, slow=shape[0] > 1000, comparable=False)

    def distances(n, k):
        X, labels = table(n, 3, k)
        return metrics.pairwise_distances(X), labels

    for n, _, k in shapes_of((100, 1000, 5000), [0]):
        calls = both("silhouette_score", metric="precomputed")
        yield Case(
            GROUP, f"precomputed silhouette: {n:,} rows, k={k:,}", partial(distances, n, k), calls
        )


def dispersions():
    shapes = [
        *shapes_of((50, 1000), (1, 30, 3000)),
        (10**7, 1, 5),
        (10**6, 3, 300),
        (20_000, 1000, 5),
        (10_000, 20, 5000),
    ]
    shapes += [
        (200_000, 20, 8, form)
        for form in ("giant", "sorted", "Fortran", "dataframe", "float32", "text")
    ]
    for shape in shapes:
        for function in ("calinski_harabasz_score", "davies_bouldin_score"):
            yield of_table(function, both(function), *shape)
        yield of_table("Wk", {OURS: fc.within_cluster_dispersion, "NumPy": peers.numpy_wk}, *shape)
    for shape in shapes_of((1000, 5000), (2, 100)):
        yield of_table(
            "Dunn",
            {OURS: fc.dunn_score, "genieclust": peers.genie_dunn},
            *shape,
            slow=shape[0] > 1000,
        )
        if shape[2] < 100:
            calls = {OURS: fc.dbcv_score, "hdbscan": peers.hdbscan_dbcv}
            yield of_table("DBCV", calls, *shape, slow=True, comparable=False)


def labels():
    shapes = [(n, k) for n in (50, 1000, 10**5) for k in (2, int(n**0.5), n // 2)] + [
        (10**7, 2),
        (10**7, 5 * 10**6),
    ]
    forms = ("sorted", "giant", "text", "text objects", "list", "floats", "spread")
    shapes += [(n, 30, form) for n in (1000, 300_000) for form in forms]
    for n, k, *form in shapes:
        for function in LABEL_SCORES + OTHER_LABEL_SCORES * (n == 1000 and not form):
            if function == "adjusted_mutual_info_score" and (k > 1000 or n > 10**6):
                continue  # scikit-learn would take hours
            calls = both(function)
            if (
                function == "adjusted_rand_score"
                and k <= 1000
                and form in ([], ["sorted"], ["giant"])
            ):
                calls["genieclust"] = peers.genie_ari
            name = ", ".join([f"{function}: {n:,} rows, k={k:,}", *form])
            yield Case(GROUP, name, partial(pair, n, k, *form), calls, slow=n > 1000)
        if not form and k <= 1000:
            calls = {OURS: fc.contingency_matrix, SKLEARN: metrics.cluster.contingency_matrix}
            yield Case(
                GROUP,
                f"contingency_matrix: {n:,} rows, k={k:,}",
                partial(pair, n, k),
                calls,
                slow=n > 10**5,
            )


def gaps():
    options = {"n_refs": 3, "n_init": 2}
    calls = {
        OURS: lambda X, _: fc.gap_statistic(X, reference="box", random_state=0, **options),
        SKLEARN: lambda X, _: peers.gap_loop("sklearn", X, **options),
        "scikit-learn-intelex": lambda X, _: peers.gap_loop("sklearnex", X, **options),
    }
    for n, d in [(50, 2), (1000, 1), (1000, 3000), (10_000, 200), (200_000, 3)]:
        yield of_table("gap", calls, n, d, 4, slow=True, comparable=False)
