"""The usual inputs, each with the ratio that fastclust aims for."""

import itertools
from functools import partial

import numpy as np
import pandas as pd
from sklearn import metrics

import fastclust as fc
from bench import data, peers
from bench.case import OURS, SKLEARN, Case

F32, F64 = np.float32, np.float64


def both(function, **options):
    return {
        OURS: partial(getattr(fc, function), **options),
        SKLEARN: partial(getattr(metrics, function), **options),
    }


def described(kind, n, d, k, dtype=F64):
    name = f"{kind.__name__.replace('_', ' ')}, {n:,} x {d} {dtype.__name__}, k={k}"
    return name, partial(kind, n, d, k, dtype)


def euclidean():
    group, calls = "Euclidean silhouette", both("silhouette_samples")
    naive = {"naive loops": peers.naive_silhouette}
    yield Case(group, *described(data.blobs, 150, 4, 3), calls | naive, {SKLEARN: 5})
    for kind, d, k, *targets in [
        (data.blobs, 2, 10, 80, 200),
        (data.blobs, 16, 10, 35, 100),
        (data.overlapping, 50, 30, 35, 90),
        (data.overlapping, 768, 100, 20, 45),
        (data.random_labels, 50, 10, 10, 22),
        (data.random_labels, 768, 10, 2.2, 5),
    ]:
        for dtype, target in zip((F64, F32), targets, strict=True):
            yield Case(
                group,
                *described(kind, 20_000, d, k, dtype),
                calls,
                {SKLEARN: target},
                slow=True,
                full_only=d > 50,
            )
    wide = described(data.random_labels, 6000, 3000, 10)
    yield Case(group, *wide, calls, {SKLEARN: 1.8}, slow=True, full_only=True)
    tenth = {SKLEARN: lambda X, labels: metrics.silhouette_samples(X[:20_000], labels[:20_000])}
    large = described(data.overlapping, 200_000, 50, 30, F32)
    yield Case(
        group, *large, calls | tenth, {SKLEARN: 150}, {SKLEARN: 100}, slow=True, comparable=False
    )

    rivals = {
        "scikit-learn, 8 MB blocks": partial(metrics.silhouette_score, working_memory=8),
        "genieclust": peers.genie_silhouette,
    }
    for n, d in itertools.product((1000, 5000), (2, 50)):
        for k in (2, n // 10):
            calls = both("silhouette_score") | rivals
            yield Case(
                group,
                *described(data.blobs, n, d, k),
                calls,
                dict.fromkeys(rivals, 2),
                slow=n > 1000,
            )


def other_metrics():
    name, build = described(data.overlapping, 20_000, 50, 10)
    for metric, target in {
        "cosine": 500,
        "sqeuclidean": 500,
        "correlation": 500,
        "manhattan": 150,
    }.items():
        calls = both("silhouette_samples", metric=metric)
        yield Case(
            "Other silhouettes", f"{metric}: {name}", build, calls, {SKLEARN: target}, slow=True
        )
    yield Case(
        "Other silhouettes",
        "cosine: sparse 20,000 x 30,000, 100 entries a row, k=10",
        partial(data.sparse_rows, 20_000, 30_000, 100, 10),
        both("silhouette_samples", metric="cosine"),
        {SKLEARN: 100},
        slow=True,
    )


def linear_time():
    def scaled_up(function, n, **options):
        return lambda X, labels: function(X[:n], labels[:n], **options)

    peer = {SKLEARN: scaled_up(metrics.silhouette_samples, 20_000)}
    for kind, d, k, dtype, target in [
        (data.overlapping, 2, 10, F64, 4000),
        (data.overlapping, 2, 10, F32, 4000),
        (data.overlapping, 2, 2, F64, 1500),
        (data.random_labels, 2, 10, F64, 1500),
        (data.overlapping, 3, 10, F32, None),
    ]:
        yield Case(
            "Silhouettes in linear time",
            *described(kind, 10**6, d, k, dtype),
            {OURS: fc.silhouette_samples} | peer,
            {SKLEARN: target} if target else {},
            {SKLEARN: 2500},
            slow=True,
            full_only=d > 2,
            comparable=False,
        )
    exact = "our exact widths"
    for kind, k in [(data.overlapping, 30), (data.random_labels, 10)]:
        name, build = described(kind, 10**6, 50, k, F32)
        calls = {
            OURS: partial(fc.silhouette, row_tol=0.01, random_state=0),
            exact: scaled_up(fc.silhouette, 200_000),
        }
        yield Case(
            "Silhouettes in linear time",
            f"row_tol=0.01: {name}",
            build,
            calls,
            {exact: 20},
            {exact: 25},
            slow=True,
            full_only=True,
            comparable=False,
        )


def other_distances():
    peer = "SciPy and scikit-learn"
    calls = {OURS: partial(fc.silhouette_score, metric="gower"), peer: peers.gower_silhouette}
    for missing, target in [(0, 200), (0.1, 10)]:
        name = f"gower: 20,000 x 10, {missing:.0%} blank in three columns, k=8"
        build = partial(data.mixed_table, 20_000, missing)
        options = {"slow": True, "comparable": not missing, "full_only": True}
        yield Case("Other silhouettes", name, build, calls, {peer: target}, **options)
    for metric, shape, build, target in [
        ("haversine", "20,000 x 2", partial(data.places, 20_000, 10), 30),
        ("canberra", "20,000 x 20", partial(data.counts, 20_000, 20, 10), 8),
        ("braycurtis", "20,000 x 20", partial(data.counts, 20_000, 20, 10), 8),
    ]:
        calls = both("silhouette_samples", metric=metric)
        name = f"{metric}: {shape}, k=10"
        options = {"slow": True, "full_only": True}
        yield Case("Other silhouettes", name, build, calls, {SKLEARN: target}, **options)


def labels():
    def case(function, n, k, targets, extra=None, form=None):
        def build():
            return tuple(map(forms[form], data.label_pair(n, k)))

        name = f"{function}: {n:,} rows, {k:,} labels" + f" as {form}" * bool(form)
        slow = n > 10**6 or form or function == "adjusted_mutual_info_score"
        return Case(
            "Label scores", name, build, both(function) | (extra or {}), targets, slow=bool(slow)
        )

    forms = {
        None: np.asarray,
        "strings": data.as_text,
        "categoricals": lambda y: pd.Series(data.as_text(y), dtype="category"),
    }
    nmi = "normalized_mutual_info_score"
    yield case(nmi, 100, 10, {SKLEARN: 50}, {"naive loops": peers.naive_nmi})
    for n, k, target in [(10**6, 10, 100), (10**6, 1000, 30), (10**7, 100, 200)]:
        yield case(nmi, n, k, {SKLEARN: target})
    yield case(nmi, 10**6, 10, {SKLEARN: 10}, form="strings")
    yield case(nmi, 10**6, 10, {SKLEARN: 100}, form="categoricals")
    yield case("adjusted_mutual_info_score", 10**5, 1000, {SKLEARN: 500})
    yield case(
        "adjusted_rand_score",
        10**6,
        10,
        {SKLEARN: 70, "genieclust": 3},
        {"genieclust": peers.genie_ari},
    )
    for name in (
        "mutual_info",
        "rand",
        "fowlkes_mallows",
        "homogeneity",
        "completeness",
        "v_measure",
    ):
        yield case(f"{name}_score", 10**6, 10, {SKLEARN: 70})
    yield Case(
        "Label scores",
        "adjusted_mutual_info_score: x % 8000 against x % 7000, 1,000,000 rows",
        lambda: (np.arange(10**6) % 8000, np.arange(10**6) % 7000),
        {OURS: fc.adjusted_mutual_info_score, "our NMI": fc.normalized_mutual_info_score},
        {"our NMI": 1 / 3},
        comparable=False,
    )


def geometry():
    group, (name, build) = "Other scores of X", described(data.blobs, 10**6, 32, 20)
    calls = {OURS: fc.within_cluster_dispersion, "X.sum()": lambda X, _: X.sum()}
    yield Case(group, f"Wk: {name}", build, calls, {"X.sum()": 1 / 3}, comparable=False)
    for function, target in {"calinski_harabasz_score": 10, "davies_bouldin_score": 8}.items():
        yield Case(group, f"{function}: {name}", build, both(function), {SKLEARN: target})

    name, build = described(data.overlapping, 20_000, 16, 10)
    calls = {OURS: fc.dunn_score, "genieclust": peers.genie_dunn}
    yield Case(group, f"Dunn: {name}", build, calls, {"genieclust": 10}, slow=True)
    calls = {OURS: fc.dbcv_score, "hdbscan": peers.hdbscan_dbcv}
    yield Case(group, f"DBCV: {name}", build, calls, {"hdbscan": 10}, slow=True, comparable=False)
    weights = np.random.default_rng(0).uniform(0.5, 3, 20_000)
    for function in (fc.silhouette, fc.within_cluster_dispersion):
        calls = {OURS: partial(function, sample_weight=weights), "no weights": function}
        yield Case(
            group,
            f"weighted {function.__name__}: {name}",
            build,
            calls,
            {"no weights": 1 / 1.2},
            comparable=False,
        )


def batches():
    def labelings(n):
        X = data.mixture(n, 50, 10, F32)
        return X, [data.kmeans_labels(X, k) for k in range(2, 22)]

    def loop(module):
        return lambda X, labelings: [module.silhouette_score(X, y) for y in labelings]

    def every_pair(labelings):
        scores = (
            metrics.normalized_mutual_info_score,
            metrics.adjusted_mutual_info_score,
            metrics.adjusted_rand_score,
        )
        return [score(*pair) for pair in itertools.pairwise(labelings[:6]) for score in scores]

    for n in (12_000, 20_000):
        yield Case(
            "Batches",
            f"silhouettes of 20 k-means labelings, {n:,} x 50 float32",
            partial(labelings, n),
            {
                OURS: lambda X, labelings: fc.evaluate(X, labelings, scores="silhouette")[
                    "silhouette"
                ],
                "our loop": loop(fc),
                SKLEARN: loop(metrics),
            },
            {SKLEARN: 200, "our loop": 2},
            slow=True,
            full_only=True,
        )
    yield Case(
        "Batches",
        "compare 20 labelings, 1,000,000 rows, 10 labels",
        lambda: ([data.label_pair(10**6, 10, seed)[1] for seed in range(20)],),
        {OURS: fc.compare, SKLEARN: every_pair},
        {SKLEARN: 200},
        {SKLEARN: 190 / 5},
        slow=True,
        comparable=False,
    )
    name, build = described(data.overlapping, 10**7, 50, 30, F32)
    sampled = "scikit-learn, sample_size=30,000"
    calls = {
        OURS: lambda *both: fc.silhouette(*both, tol=2e-4, random_state=0).score,
        sampled: partial(metrics.silhouette_score, sample_size=30_000, random_state=0),
    }
    yield Case(
        "Batches", f"tol=2e-4: {name}", build, calls, {sampled: 1}, slow=True, full_only=True
    )


def gaps():
    for n, d, n_refs, n_init, target in [(3000, 2, 20, 10, 20), (50_000, 16, 4, 3, 8)]:
        options = {"n_refs": n_refs, "n_init": n_init}
        calls = {
            OURS: lambda X, o=options: (
                fc.gap_statistic(X, reference="box", random_state=0, **o).gap
            ),
            SKLEARN: partial(peers.gap_loop, "sklearn", **options),
            "scikit-learn-intelex": partial(peers.gap_loop, "sklearnex", **options),
        }
        yield Case(
            "Gap statistic",
            f"blobs, {n:,} x {d}, k=1..10, {n_refs} references, {n_init} starts",
            lambda n=n, d=d: data.blobs(n, d, 5)[:1],
            calls,
            {SKLEARN: target, "scikit-learn-intelex": 3},
            slow=True,
            comparable=False,
        )


def choosing_k():
    loop = "KMeans and silhouette loop"
    calls = {
        OURS: lambda X, _: fc.select_k(X, random_state=0).k,
        loop: lambda X, _: peers.silhouette_loop(X, metrics.silhouette_score),
    }
    for n, d, k, target in [
        (20_000, 50, 10, 5),
        (5000, 384, 8, 5),
        (100_000, 8, 10, 5),
        (10**6, 50, 40, 1),
        (200_000, 384, 150, 1),
    ]:
        name, build = described(data.blobs, n, d, k)
        options = {"slow": True, "comparable": False, "full_only": target == 1}
        yield Case("select_k", name, build, calls, {loop: target}, **options)


def scaling():
    """Overlapping float32 data, with one of n, d and k changed at a time."""
    sizes = {
        "n": (100, 300, 1000, 3000, 10_000),
        "d": (1, 4, 16, 64, 256, 1024),
        "k": (2, 10, 50, 250, 1000),
    }
    for axis, values in sizes.items():
        for value in values:
            build = partial(
                data.overlapping, **{"n": 4000, "d": 16, "k": 10, axis: value}, dtype=F32
            )
            yield Case(
                f"against {axis}", str(value), build, both("silhouette_score"), slow=value > 3000
            )


def cases():
    makers = (
        euclidean,
        linear_time,
        other_metrics,
        other_distances,
        labels,
        geometry,
        batches,
        gaps,
        choosing_k,
        scaling,
    )
    return [case for maker in makers for case in maker()]
