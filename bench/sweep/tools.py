"""The other calls, each beside a library that has it or the few lines that users write."""

from functools import partial

import numpy as np
from sklearn import metrics
from sklearn.neighbors import kneighbors_graph

import fastclust as fc
from bench import peers
from bench.case import OURS, SKLEARN, Case
from bench.sweep.inputs import GROUP, of_table, pair, shapes_of, table

_SCIPY = "SciPy and NumPy"


def _score(name):
    return lambda X, labels: fc.evaluate(X, labels, scores=name)[name][0]


def neighbours():
    forms = ("duplicates", "dataframe", "float32", "sparse")
    shapes = [(n, d, 8) for n in (50, 1000, 6000) for d in (1, 3, 30, 3000)]
    shapes += [(300_000, 2, 8), (50_000, 6, 8), *((4000, 100, 8, form) for form in forms)]
    for shape in shapes:
        calls = {
            OURS: lambda X, _: fc.neighbors(X),
            SKLEARN: lambda X, _: kneighbors_graph(X, 15, mode="distance", n_jobs=-1),
        }
        if "float32" in shape:
            calls["faiss"] = lambda X, _: peers.faiss_search(X, 15)
        yield of_table("neighbors", calls, *shape, comparable=False)

    def with_graph(n, k, count):
        X, labels = table(n, 10, k)
        return fc.neighbors(X, count), labels

    for n, _, k in shapes_of((1000, 30_000), [10]):
        name = f"{n:,} rows, k={k:,}"
        calls = {OURS: fc.modularity_score, "igraph": peers.igraph_modularity}
        yield Case(GROUP, f"modularity: {name}", partial(with_graph, n, k, 15), calls)
        if k < 1000:
            calls = {OURS: partial(fc.lisi, metric="precomputed"), "scib-metrics": peers.scib_lisi}
            yield Case(GROUP, f"lisi: {name}", partial(with_graph, n, k, 89), calls)
    for shape in [(n, d, k) for n in (1000, 6000) for d in (2, 100) for k in (2, 50)]:
        batch = np.arange(shape[0]) % 3
        calls = {
            OURS: partial(fc.batch_silhouette_score, batch=batch),
            SKLEARN: partial(peers.batch_silhouette, batch=batch),
        }
        yield of_table("batch silhouette", calls, *shape)


def pair_indices():
    shapes = [*shapes_of((1000, 4000), (1, 30)), (1000, 3000, 5), (4000, 10, 8, "duplicates")]
    for shape in shapes:
        for name in ("c_index", "mcclain_rao", "point_biserial"):
            calls = {OURS: _score(name), _SCIPY: partial(peers.pair_index, name)}
            yield of_table(name, calls, *shape, slow=shape[0] > 1000)
    for shape in [*shapes_of([1000], (1, 3000)), (10**6, 8, 20)]:
        yield of_table("pbm", {OURS: _score("pbm"), _SCIPY: peers.pbm}, *shape)


def tables_of_labels():
    shapes = [(1000, 2), (1000, 31), (1000, 500), (10**5, 2), (10**5, 3000), (10**7, 100)]
    for shape in [*shapes, (300_000, 30, "text objects"), (300_000, 30, "giant")]:
        for title, ours, peer, theirs in [
            ("B-cubed", fc.bcubed_precision_recall_f1, SKLEARN, peers.bcubed),
            ("pair F1", fc.pair_precision_recall_f1, SKLEARN, metrics.pair_confusion_matrix),
            ("match", fc.match, "SciPy and scikit-learn", peers.match),
            ("cluster_tree", lambda *both: fc.cluster_tree(both), "pandas", peers.flows),
            (
                "compare",
                lambda *both: fc.compare(both, scores=["nmi", "ari"]),
                SKLEARN,
                peers.agreement,
            ),
        ]:
            name = ", ".join([f"{title}: {shape[0]:,} rows, k={shape[1]:,}", *shape[2:]])
            options = {"slow": shape[0] > 1000, "comparable": title == "B-cubed"}
            yield Case(GROUP, name, partial(pair, *shape), {OURS: ours, peer: theirs}, **options)


def searches():
    shapes = [
        (50, 2, 3),
        (1000, 1, 3),
        (1000, 10, 30),
        (1000, 3000, 5),
        (8000, 3, 90),
        (10**6, 2, 5),
    ]
    shapes += [(5000, 100, 8, form) for form in ("giant", "duplicates", "dataframe", "sparse")]
    for shape in shapes:
        calls = {
            OURS: lambda X, _: fc.select_k(X, random_state=0),
            "KMeans and silhouette loop": lambda X, _: peers.silhouette_loop(
                X, metrics.silhouette_score
            ),
        }
        yield of_table("select_k", calls, *shape, slow=shape[0] > 1000, comparable=False)
    for n, d, k in [(1000, 2, 3), (1000, 1000, 3), (20_000, 10, 30)]:
        calls = {
            OURS: lambda X, _, k=k: fc.stability(X, k, n_resamples=5, random_state=0),
            SKLEARN: lambda X, _, k=k: peers.bootstrap(X, k, 5),
        }
        yield of_table("stability", calls, n, d, k, slow=True, comparable=False)
