"""How often each method finds k: python -m bench.choose_k FOLDER [N_INIT] [SEED].

The folder holds NAME.data.gz and NAME.labels0.gz for each set, where the label 0 is noise, as in
Gagolewski's clustering benchmarks. Sets with no clusters are generated.
"""

import itertools
import math
import sys
from pathlib import Path

import numpy as np

import fastclust as fc
from bench.report import markdown_table
from fastclust._selection.clusterers.kmeans import N_INIT


def labelled_sets(folder):
    for path in sorted(Path(folder).glob("*.data.gz")):
        name, X = path.name.removesuffix(".data.gz"), np.loadtxt(path, ndmin=2)
        labels, deviations = np.loadtxt(path.with_name(f"{name}.labels0.gz")), X.std(axis=0)
        if deviations.max() > 100 * deviations.min() > 0:  # its columns are in different units
            X = X / deviations
        yield name, X, len(set(labels) - {0})


def plain_sets(seed):
    random = np.random.default_rng([seed, 1])
    for n, d, _ in itertools.product((200, 1000, 5000), (2, 3, 5, 10, 20), range(2)):
        yield "uniform", random.random((n, d))
        yield "Gaussian", random.standard_normal((n, d))
        yield "tilted Gaussian", random.standard_normal((n, d)) @ random.standard_normal((d, d))


def picks(X, true_k, **options):
    ks = range(1, max(10, math.ceil(1.5 * true_k)) + 1)
    selection, rules = fc.select_k(X, ks, **options), dict(fc.gap_statistic(X, ks, **options).picks)
    del rules["auto"]  # it is the pick named "gap"
    return {"select_k": selection.k, **selection.picks, **rules}


def main(folder, n_init=N_INIT, seed=0):
    options = {"n_init": int(n_init), "random_state": int(seed)}
    labelled = [(name, k, picks(X, k, **options)) for name, X, k in labelled_sets(folder)]
    plain = [(name, 1, picks(X, 1, **options)) for name, X in plain_sets(int(seed))]
    print(
        markdown_table([{"set": name, "k": k, **found} for name, k, found in labelled]), end="\n\n"
    )
    groups = {"labelled": labelled} | {
        name: [s for s in plain if s[0] == name] for name, *_ in plain
    }
    print(
        markdown_table(
            [
                {"method": method}
                | {
                    f"{name} ({len(sets)})": sum((found[method] or 1) == k for _, k, found in sets)
                    for name, sets in groups.items()
                }
                for method in plain[0][2]
            ]
        )
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
