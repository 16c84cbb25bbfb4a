"""How often the default calls find k: python -m bench.choose_k [FOLDER].

The folder holds NAME.data.gz and NAME.labelsN.gz for each set, where the label 0 is noise, as in
Gagolewski's clustering benchmarks. Any of a set's labelings is right. Other sets are generated.
"""

import sys
import warnings
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree
from sklearn import cluster, preprocessing
from sklearn.exceptions import ConvergenceWarning

import fastclust as fc
from bench import generated, peers
from bench.report import markdown_table

# Their columns are in different units.
STANDARDIZED = {"ecoli", "glass", "ionosphere", "sonar", "statlog", "wdbc", "wine", "yeast"}
# The thresholds were set on seeds 0 to 2.
FRESH_SEED = 10
LARGE = ((20_000, 2), (20_000, 50), (100_000, 1), (100_000, 8), (5000, 400))


def labelled_sets(folder):
    for path in sorted(Path(folder).glob("*.data.gz")):
        name = path.name.removesuffix(".data.gz")
        X = np.loadtxt(path, ndmin=2)
        if name in STANDARDIZED:
            X = preprocessing.scale(X)
        files = sorted(path.parent.glob(f"{name}.labels*.gz"))
        yield name, X, [np.loadtxt(file, int) - 1 for file in files]


def generated_sets():
    return [(name, X, [labels]) for name, X, labels in generated.clustered(FRESH_SEED)]


def clusterless_sets(sizes=generated.SIZES):
    sets = generated.clusterless(FRESH_SEED, sizes)
    return ((f"{kind} {X.shape}", X, [np.zeros(len(X), int)]) for kind, X in sets)


def hdbscan(X):
    """Noise goes to the nearest cluster, which raises its ARI."""
    size = max(10, len(X) // 100)
    labels = cluster.HDBSCAN(min_cluster_size=size, min_samples=10, copy=True).fit_predict(X)
    is_kept = labels >= 0
    return labels[is_kept][KDTree(X[is_kept]).query(X)[1]] if is_kept.any() else 0 * labels


METHODS = {
    "select_k": lambda X: fc.select_k(X, random_state=0).labels,
    "HDBSCAN": hdbscan,
    "silhouette loop": lambda X: peers.silhouette_loop(X, fc.silhouette_score),
}


def judged(labels, truths):
    """Whether k is right, and the best ARI. Stray rows count as one more cluster in that."""
    counts = [len(set(truth.tolist()) - {-1}) for truth in truths]
    aris = [fc.adjusted_rand_score(truth[truth >= 0], labels[truth >= 0]) for truth in truths]
    return len(set(labels.tolist()) - {-1}) in counts, max(aris)


def record(title, sets, methods=METHODS):
    results = {name: [] for name in METHODS}
    for _, X, truths in sets:
        for name in methods:
            results[name].append(judged(METHODS[name](X), truths))
    cells = {"sets": f"{title} ({len(results['select_k'])})"}
    for name, found in results.items():
        n_right, ari = np.sum(found, axis=0) if found else (0, 0)
        shown = f"{n_right:.0f}" + f", ARI {ari / max(1, len(found)):.2f}" * ("no" not in title)
        cells[name] = shown if found else ""
    return cells


def steadiness(sets):
    """For each strength: how often k is right, and how often ten seeds agree on it."""
    found = {"clear": [], "weak": [], "none": []}
    for _, X, truths in sets:
        results = [fc.select_k(X, random_state=seed) for seed in range(10)]
        is_steady = len({result.k for result in results}) == 1
        found[results[0].strength].append((judged(results[0].labels, truths)[0], is_steady))
    return [
        {"strength": name, "sets": len(rows)}
        | dict(zip(("right k", "ten seeds agree"), map(sum, zip(*rows, strict=True)), strict=True))
        for name, rows in found.items()
        if rows
    ]


def main(folder=None):
    # The loop asks for more clusters than some sets have distinct rows.
    warnings.simplefilter("ignore", ConvergenceWarning)
    labelled = list(labelled_sets(folder)) if folder else []
    records = [record("labelled", labelled)] if labelled else []
    records += [
        record("generated", generated_sets()),
        record("no clusters", clusterless_sets()),
        record("large, no clusters", clusterless_sets(LARGE), ["select_k"]),
    ]
    print(markdown_table(records), end="\n\n", flush=True)
    print(markdown_table(steadiness(labelled or generated_sets())))


if __name__ == "__main__":
    main(*sys.argv[1:])
