"""The scores of single-cell analysis and of statistics, beside the packages that those fields use.

    python -m bench.fields               times them
    python -m bench.fields FILE.csv ...  compares values. Columns of floats are X, the rest labels

It needs the `peers` group, and `Rscript` with fpc and clusterCrit. RSCRIPTS may list several.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import fastclust as fc
from bench import data
from bench.goals import at_least
from bench.peers import faiss_search, scib_neighbors
from bench.report import markdown_table
from bench.system import best_seconds

RSCRIPTS = os.environ.get("RSCRIPTS", "Rscript").split(os.pathsep)
R_NAMES = {
    "c_index": "C_index",
    "mcclain_rao": "McClain_Rao",
    "point_biserial": "Point_Biserial",
    "pbm": "PBM",
}
BOOTSTRAP = (
    "clusterboot(X, B=50, clustermethod=kmeansCBI, krange={k}, runs=10, count=FALSE, seed=1)"
)


def in_r(package, X, labels, expression):
    """The numbers that an expression of X and y gives, and the seconds that it takes."""
    with tempfile.TemporaryDirectory() as folder:
        np.column_stack([pd.factorize(labels)[0] + 1, X]).astype(float).tofile(f"{folder}/rows")
        code = f"""
            suppressMessages(library({package}))
            X <- t(matrix(readBin("rows", "double", 1e8), {X.shape[1] + 1}))
            y <- as.integer(X[, 1]); X <- X[, -1]
            seconds <- system.time(found <- unlist({expression}))[["elapsed"]]
            cat(sprintf("%.17g", c(found, seconds)))"""
        for program in RSCRIPTS:
            run = subprocess.run([program, "-e", code], cwd=folder, capture_output=True, text=True)
            if not run.returncode:
                *found, seconds = map(float, run.stdout.split())
                return np.array(found), seconds
    raise RuntimeError(run.stderr)


def timed(name, ours, peer, theirs, goal):
    ours()
    seconds = best_seconds(ours)
    theirs = best_seconds(theirs, 2) if callable(theirs) else theirs
    return at_least(
        f"{name}, in {seconds:.2g} s, against {peer}", theirs / seconds, goal, "{:.3g}x"
    )


def neighbor_times():
    for n, d, goal in [(50_000, 30, 3), (20_000, 384, 2)]:
        X = data.mixture(n, d, 10, np.float32)
        name = f"15 neighbours, {n:,} x {d} float32"
        yield timed(
            name, partial(fc.neighbors, X), "faiss, exact", partial(faiss_search, X, 15), goal
        )


def single_cell_times():
    import scib_metrics as scib
    from scib_metrics.nearest_neighbors import pynndescent

    X, labels = data.overlapping(50_000, 30, 10, np.float32)
    batch = np.arange(len(X)) % 4
    graph = fc.neighbors(X, 89)
    for name, ours, theirs in [
        (
            "LISI from X",
            partial(fc.lisi, X, batch),
            lambda: scib.lisi_knn(pynndescent(X, 90, n_jobs=-1), batch),
        ),
        (
            "LISI from a graph",
            partial(fc.lisi, graph, batch, metric="precomputed"),
            partial(scib.lisi_knn, scib_neighbors(graph), batch),
        ),
        (
            "batch silhouette",
            partial(fc.batch_silhouette_score, X, labels, batch),
            partial(scib.silhouette_batch, X, labels, batch),
        ),
    ]:
        yield timed(f"{name}, 50,000 x 30 float32", ours, "scib-metrics", theirs, 10)


def statistics_times():
    X, labels = data.overlapping(5000, 10, 6)
    _, seconds = in_r("fpc", X, labels, BOOTSTRAP.format(k=6) + "$bootmean")
    ours = partial(fc.stability, X, 6, random_state=0)
    yield timed("stability, 5,000 x 10, k=6, 50 resamples, 10 starts", ours, "fpc", seconds, 5)
    for name in ("c_index", "mcclain_rao", "point_biserial"):
        _, seconds = in_r("clusterCrit", X, labels, f'intCriteria(X, y, "{R_NAMES[name]}")')
        ours = partial(fc.evaluate, X, labels, scores=name)
        yield timed(f"{name}, 5,000 x 10, k=6", ours, "clusterCrit", seconds, 30)
    for k in (10, 500_000):
        pair = data.label_pair(10**6, k)
        ours, nmi = (
            partial(f, *pair)
            for f in (fc.bcubed_precision_recall_f1, fc.normalized_mutual_info_score)
        )
        yield timed(f"B-cubed, 1,000,000 rows, {k:,} labels", ours, "our NMI", nmi, 0.5)


def values(path):
    """A name, our value, the peer and its value. The first labels are taken as batches."""
    import igraph
    import scib_metrics as scib

    frame = pd.read_csv(path)
    X = np.ascontiguousarray(frame.select_dtypes("float"))
    others = frame.select_dtypes(exclude="float")
    batch, labels = (others.iloc[:, j].factorize()[0] for j in (0, -1))
    ours = fc.evaluate(
        X, labels, scores=[*R_NAMES, "macro_silhouette", "graph_connectivity", "modularity"]
    )
    graph = fc.neighbors(X)

    squares, _ = faiss_search(X.astype(np.float32), 15)
    yield "neighbors", graph.data, "faiss", np.sqrt(squares[:, 1:]).ravel()
    yield (
        "lisi",
        fc.lisi(X, batch),
        "scib-metrics",
        scib.lisi_knn(scib_neighbors(fc.neighbors(X, 89)), batch),
    )
    yield (
        "batch silhouette",
        fc.batch_silhouette_score(X, labels, batch),
        "scib-metrics",
        scib.silhouette_batch(X, labels, batch),
    )
    yield (
        "graph_connectivity",
        ours["graph_connectivity"],
        "scib-metrics",
        scib.graph_connectivity(scib_neighbors(graph), labels),
    )
    links = igraph.Graph(len(X), np.column_stack(graph.tocoo().coords)).simplify()
    yield "modularity", ours["modularity"], "igraph", links.modularity(labels)
    for name in ("c_index", "mcclain_rao", "pbm"):
        yield (
            name,
            ours[name],
            "clusterCrit",
            in_r("clusterCrit", X, labels, f'intCriteria(X, y, "{R_NAMES[name]}")')[0],
        )
    rescaled = '-intCriteria(X, y, "Point_Biserial")[[1]] / sqrt(mean(dist(X)^2) - mean(dist(X))^2)'
    yield (
        "point_biserial",
        ours["point_biserial"],
        "clusterCrit, rescaled",
        in_r("clusterCrit", X, labels, rescaled)[0],
    )
    for name, field in {
        "point_biserial": "pearsongamma",
        "macro_silhouette": "clus.avg.silwidths",
    }.items():
        yield (
            name,
            ours[name],
            "fpc",
            in_r("fpc", X, labels, f"mean(cluster.stats(dist(X), y)${field})")[0],
        )
    jaccards = np.sort(fc.stability(X, 4, random_state=0).per_cluster["jaccard"])
    yield (
        "stability, k=4, other draws",
        jaccards,
        "fpc",
        in_r("fpc", X, labels, f"sort({BOOTSTRAP.format(k=4)}$bootmean)")[0],
    )


def times():
    beside_r = statistics_times() if shutil.which(RSCRIPTS[0]) else []
    return [*neighbor_times(), *single_cell_times(), *beside_r]


def differences(paths):
    return [
        {
            "file": Path(path).name,
            "score": name,
            "peer": peer,
            "largest relative difference": float(
                np.max(abs(ours - theirs) / np.maximum(abs(ours), 1e-300))
            ),
        }
        for path in paths
        for name, ours, peer, theirs in values(path)
    ]


if __name__ == "__main__":
    print(markdown_table(differences(sys.argv[1:]) if sys.argv[1:] else times()))
