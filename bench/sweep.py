"""Inputs that nobody tuned for. Each call is set beside every peer that can take it."""

import itertools
import re
import subprocess
import sys
import tempfile
from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn import metrics

import fastclust as fc
from bench import data, peers
from bench.case import OURS, SKLEARN, Case
from bench.targets import both

GROUP = "Sweep"
_FORMATS = {"csv": "csv", "xlsx": "excel", "parquet": "parquet"}
# What holds a case under 2x, by a pattern in its name.
LIMITS = {
    re.compile(r"^command line"): "imports and parsing text take nearly all of both times",
    re.compile(r": (50|100) "): "under 1,000 rows: the fixed cost of a Python call",
    re.compile(r"silhouette: .* x (500|1,000|3,000),"): (
        "no pair can be skipped, so 2x needs about the matrix-product rate below, or more"
    ),
    re.compile(r"(adjusted_rand_score|contingency_matrix): 1,000 |Wk: 1,000 x 1,"): (
        "the fixed cost of a Python call, as at 50 rows"
    ),
}
LABEL_SCORES = ("normalized_mutual_info_score", "adjusted_mutual_info_score", "adjusted_rand_score")
OTHER_LABEL_SCORES = (
    *(f"{name}_score" for name in ("mutual_info", "rand", "fowlkes_mallows", "v_measure")),
    "homogeneity_completeness_v_measure",
    "pair_confusion_matrix",
)


def table(n, d, k, form=""):
    """Loose clusters. "giant" puts all but about 2k rows in one."""
    random = np.random.default_rng([n, d, k])
    labels = np.arange(n) % k
    labels[2 * k :] *= form != "giant"
    labels = np.sort(labels) if form == "sorted" else random.permutation(labels)
    X = random.standard_normal((k, d))[labels] / d**0.25 + random.standard_normal((n, d))
    if form == "sparse":
        X = sparse.csr_array(X * (random.random(X.shape) < max(0.01, 2 / d)))
    converters = {"Fortran": np.asfortranarray, "dataframe": pd.DataFrame, "float32": np.float32}
    return converters.get(form, lambda X: X)(X), data.as_text(labels) if form == "text" else labels


def pair(n, k, form=""):
    converters = {
        "sorted": np.sort,
        "giant": lambda y: np.where(np.arange(n) % 10, 0, y),
        "text": data.as_text,
        "text objects": lambda y: pd.Series(data.as_text(y), dtype=object),
        "list": np.ndarray.tolist,
        "floats": np.float64,
        "spread": lambda y: y * 2**40,
    }
    return tuple(map(converters.get(form, np.asarray), data.label_pair(n, k)))


def _of_table(title, calls, n, d, k, form="", *, slow=False, comparable=True):
    name = f"{title}: {n:,} x {d:,}, k={k:,}" + f", {form}" * bool(form)
    build = partial(table, n, d, k, form)
    return Case(GROUP, name, build, calls, slow=slow or n * d > 10**6, comparable=comparable)


def _shapes(sizes, widths):
    for n, d in itertools.product(sizes, widths):
        yield from ((n, d, k) for k in (2, int(n**0.5), n // 2))


def silhouettes():
    forms = ("giant", "sorted", "Fortran", "dataframe", "float32", "text", "sparse")
    shapes = [*_shapes((50, 1000, 6000), (1, 3, 100, 3000))]
    for shape in [
        *shapes,
        *((n, d, 30, form) for n, d in ((1000, 10), (4000, 500)) for form in forms),
    ]:
        calls = both("silhouette_score")
        if shape[0] > 1000 and shape[1] <= 100:
            calls["scikit-learn, 8 MB blocks"] = partial(metrics.silhouette_score, working_memory=8)
        if shape[1] <= 3:
            calls["genieclust"] = peers.genie_silhouette
        yield _of_table("silhouette", calls, *shape, slow=shape[0] > 1000)
    compiled = (
        "cosine",
        "correlation",
        "sqeuclidean",
        "manhattan",
        "chebyshev",
        "hamming",
        "jaccard",
    )
    variants = {metric: {"metric": metric} for metric in (*compiled, "seuclidean", "mahalanobis")}
    variants |= {f"minkowski, p={p}": {"metric": "minkowski", "p": p} for p in (3, 1.5)}
    for title, options in variants.items():
        wide = 100 if title.startswith(("mink", "maha")) else 1000
        for shape in [(100, 10, 3), *_shapes([1000], (3, wide))]:
            yield _of_table(
                f"{title} silhouette",
                both("silhouette_score", **options),
                *shape,
                slow=shape[1] > 10,
            )
    for metric, k in itertools.product(("cosine", "manhattan"), (5, 1000)):
        yield _of_table(
            f"{metric} silhouette", both("silhouette_score", metric=metric), 2000, 2000, k, "sparse"
        )

    def distances(n, k):
        X, labels = table(n, 3, k)
        return metrics.pairwise_distances(X), labels

    for n, _, k in _shapes((100, 1000, 5000), [0]):
        calls = both("silhouette_score", metric="precomputed")
        yield Case(
            GROUP, f"precomputed silhouette: {n:,} rows, k={k:,}", partial(distances, n, k), calls
        )


def dispersions():
    shapes = [
        *_shapes((50, 1000), (1, 30, 3000)),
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
            yield _of_table(function, both(function), *shape)
        yield _of_table("Wk", {OURS: fc.within_cluster_dispersion, "NumPy": peers.numpy_wk}, *shape)
    for shape in _shapes((1000, 5000), (2, 100)):
        yield _of_table(
            "Dunn",
            {OURS: fc.dunn_score, "genieclust": peers.genie_dunn},
            *shape,
            slow=shape[0] > 1000,
        )
        if shape[2] < 100:
            calls = {OURS: fc.dbcv_score, "hdbscan": peers.hdbscan_dbcv}
            yield _of_table("DBCV", calls, *shape, slow=True, comparable=False)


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
        yield _of_table("gap", calls, n, d, 4, slow=True, comparable=False)


def commands():
    """Whole processes, beside the script that one would write with pandas and scikit-learn."""

    def saved(n, d, suffix):
        X, labels = table(n, d, 8)
        frame = pd.DataFrame(X.round(6)).add_prefix("x").assign(group=data.as_text(labels))
        folder = tempfile.TemporaryDirectory()
        getattr(frame, f"to_{_FORMATS[suffix]}")(
            path := f"{folder.name}/table.{suffix}", index=False
        )
        return path, folder  # the folder lasts as long as the arguments

    def python(*arguments):
        subprocess.run([sys.executable, *arguments], check=True, capture_output=True)

    linear = "calinski_harabasz,davies_bouldin"
    for n, d, suffix, scores in [
        (1000, 10, "csv", f"silhouette,{linear}"),
        (2000, 2000, "csv", f"silhouette,{linear}"),
        (20_000, 10, "xlsx", f"silhouette,{linear}"),
        (30_000, 50, "parquet", f"silhouette,{linear}"),
        (10**6, 8, "csv", linear),
        (5 * 10**6, 8, "parquet", linear),
    ]:
        script = (
            "import sys, pandas, sklearn.metrics as m; "
            f"X = pandas.read_{_FORMATS[suffix]}(sys.argv[1]); "
            f"y = X.pop('group'); [getattr(m, s + '_score')(X, y) for s in {scores.split(',')}]"
        )
        command = ("-m", "fastclust", "score", "--labels", "group", "--scores", scores)
        calls = {
            OURS: lambda path, _, command=command: python(*command, path),
            "pandas and scikit-learn": lambda path, _, script=script: python("-c", script, path),
        }
        name = f"command line: {n:,} x {d:,} {suffix}, {scores.replace(',', ', ')}"
        yield Case(GROUP, name, partial(saved, n, d, suffix), calls, slow=True, comparable=False)


def cases():
    return [
        case for maker in (silhouettes, dispersions, labels, gaps, commands) for case in maker()
    ]
