"""After `precompile`, usual calls find all their kernels."""

from tests import processes

CALLS = """
import numpy as np
import fastclust as fc
from fastclust._kernels.compiling import Kernel
from tests import cases

fc.precompile()
missing, compile_ = [], Kernel._compile
Kernel._compile = lambda self, args: missing.append(self._function) or compile_(self, args)
for dtype in (np.float32, np.float64):
    for n, d, k in [(150, 4, 3), (10_000, 12, 6), (30_000, 2, 5), (5000, 30, 300)]:
        X, labels = cases.clustering("blobs", n, d, k, dtype=dtype)
        for metric in ("euclidean", "cosine", "manhattan"):
            fc.silhouette(X, labels, metric=metric)
        fc.silhouette(X, labels, row_tol=0.05)
        fc.evaluate(X, [labels, labels // 2], labels_true=labels.astype(str), tol=0.01)
        fc.adjusted_mutual_info_score(labels, labels.astype(np.int32) // 2)
    fc.select_k(X[:700])
print(missing)
"""


def test_usual_calls_compile_nothing_more():
    assert processes.output(processes.start(CALLS)) == "[]"
