"""The shapes and forms of the sweep's inputs."""

import itertools
from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse

from bench import data
from bench.case import Case

GROUP = "Sweep"


def table(n, d, k, form=""):
    """Loose clusters. "giant" puts all but about 2k rows in one."""
    random = np.random.default_rng([n, d, k])
    labels = np.arange(n) % k
    labels[2 * k :] *= form != "giant"
    labels = np.sort(labels) if form == "sorted" else random.permutation(labels)
    X = random.standard_normal((k, d))[labels] / d**0.25 + random.standard_normal((n, d))
    if form == "duplicates":
        X = X[random.integers(n // 20, size=n)]
    if form == "sparse":
        X = sparse.csr_array(X * (random.random(X.shape) < max(0.01, 2 / d)))
    converters = {
        "Fortran": np.asfortranarray,
        "dataframe": pd.DataFrame,
        "float32": np.float32,
        "radians": lambda X: X / 10,
    }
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


def of_table(title, calls, n, d, k, form="", *, slow=False, comparable=True):
    name = f"{title}: {n:,} x {d:,}, k={k:,}" + f", {form}" * bool(form)
    build = partial(table, n, d, k, form)
    return Case(GROUP, name, build, calls, slow=slow or n * d > 10**6, comparable=comparable)


def shapes_of(sizes, widths):
    for n, d in itertools.product(sizes, widths):
        yield from ((n, d, k) for k in (2, int(n**0.5), n // 2))
