"""Whole processes, beside the script that one would write with pandas and scikit-learn."""

import subprocess
import sys
import tempfile
from functools import partial

import numpy as np
import pandas as pd

from bench import data
from bench.case import OURS, Case
from bench.sweep.inputs import GROUP, table

PEER = "pandas and scikit-learn"
_FORMATS = {"csv": "csv", "xlsx": "excel", "parquet": "parquet"}
_LINEAR = "calinski_harabasz,davies_bouldin"
_READ = (
    "import sys, pandas, sklearn.metrics as m; X = pandas.read_{}(sys.argv[1]); "
    "y, z = X.pop('group'), X.pop('label'); "
)
_SEARCH = (
    "from sklearn.cluster import KMeans; X = (X - X.mean()) / X.std(); "
    "[m.silhouette_score(X, KMeans(k).fit_predict(X), sample_size=10_000) for k in range(2, 11)]"
)
_AGREEMENT = (
    "m.normalized_mutual_info_score(y, z), m.adjusted_mutual_info_score(y, z), "
    "m.adjusted_rand_score(y, z)"
)


def _saved(n, d, suffix):
    X, labels = table(n, d, 8)
    frame = pd.DataFrame(X.round(6)).add_prefix("x")
    frame = frame.assign(group=data.as_text(labels), label=np.roll(labels, 1))
    folder = tempfile.TemporaryDirectory()
    path = f"{folder.name}/table.{suffix}"
    getattr(frame, f"to_{_FORMATS[suffix]}")(path, index=False)
    return path, folder  # the folder lasts as long as the arguments


def _python(arguments, path, _folder):
    subprocess.run([sys.executable, *arguments, path], check=True, capture_output=True)


def _case(command, script, n, d, suffix, detail=""):
    calls = {
        OURS: partial(_python, ["-m", "fastclust", *command.split()]),
        PEER: partial(_python, ["-c", _READ.format(_FORMATS[suffix]) + script]),
    }
    name = f"fastclust {command.split()[0]}: {n:,} x {d:,} {suffix}{detail}"
    return Case(GROUP, name, partial(_saved, n, d, suffix), calls, comparable=False)


def cases():
    for *file, scores in [
        (1000, 10, "csv", f"silhouette,{_LINEAR}"),
        (2000, 2000, "csv", f"silhouette,{_LINEAR}"),
        (20_000, 10, "xlsx", f"silhouette,{_LINEAR}"),
        (30_000, 50, "parquet", f"silhouette,{_LINEAR}"),
        (10**6, 8, "csv", _LINEAR),
        (5 * 10**6, 8, "parquet", _LINEAR),
    ]:
        script = f"[getattr(m, s + '_score')(X, y) for s in {scores.split(',')}]"
        detail = ", no silhouette" * (scores == _LINEAR)
        yield _case(f"score --labels group --scores {scores}", script, *file, detail)
    for file in [(1000, 10, "csv"), (300_000, 8, "csv")]:
        yield _case("select-k", _SEARCH, *file)
        yield _case("compare --labels group,label", _AGREEMENT, *file)
