"""The container never changes a result, and bad input names its cause."""

import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import fastclust as fc
from tests import cases, oracles
from tests.cases import B_LABELS, B
from tests.properties import DISPERSION_FUNCTIONS, LABEL_FUNCTIONS, ROW_FUNCTIONS


def words(labels):
    return [f"c{label}" for label in labels]


LABEL_FORMS = {
    "list": lambda y: y.tolist(),
    "tuple of text": lambda y: tuple(words(y)),
    "floats": lambda y: y * 1.0,
    "huge floats": lambda y: y * 1e300,
    "big-endian": lambda y: y.astype(">i4"),
    "strided": lambda y: y.repeat(2)[::2],
    "spread": lambda y: (y - 2) * 2**61,
    "unsigned": lambda y: y.astype(np.uint64) + np.uint64(2**63),
    "text": lambda y: np.array(words(y)),
    "bytes": lambda y: np.array(words(y), "S"),
    "variable text": lambda y: np.array(words(y), np.dtypes.StringDType()),
    "objects": lambda y: np.array([10**30 + int(label) for label in y], object),
    "dates": lambda y: y.astype("M8[D]"),
    "unmasked": np.ma.masked_array,
    "pandas": lambda y: pd.Series(y, index=np.arange(len(y))[::-1]),
    "pandas nullable": lambda y: pd.Series(y, dtype="Int64"),
    "pandas text": lambda y: pd.Series(words(y), dtype="string"),
    "pandas categorical": lambda y: pd.Categorical(words(y), words(range(9))[::-1]),
    "polars": pl.Series,
    "polars text": lambda y: pl.Series(words(y)),
    "polars categorical": lambda y: pl.Series(words(y), dtype=pl.Categorical),
    "arrow": pa.array,
    "arrow chunks": lambda y: pa.chunked_array([words(y[:7]), words(y[7:])]),
    "arrow dictionary": lambda y: pa.array(words(y)).dictionary_encode(),
}


@pytest.mark.parametrize("n", [40, 2000])
@pytest.mark.parametrize("form", LABEL_FORMS)
def test_label_containers(form, n):
    X, labels = cases.clustering("random_labels", n, 2, 5)
    given, other = LABEL_FORMS[form](labels), np.arange(n) % 3
    assert fc.silhouette_score(X, given) == fc.silhouette_score(X, labels)
    assert (fc.contingency_matrix(given, other) == fc.contingency_matrix(labels, other)).all()
    for function in LABEL_FUNCTIONS.values():
        assert_allclose(function(given, other), function(labels, other), 0, 1e-15)


def read_only(X):
    frozen = X.copy()
    frozen.flags.writeable = False
    return frozen


MATRIX_FORMS = {
    "list": lambda X: X.tolist(),
    "fortran": np.asfortranarray,
    "strided": lambda X: X.repeat(2, axis=1)[:, ::2],
    "read-only": read_only,
    "unaligned": lambda X: np.frombuffer(b"0" + X.tobytes(), offset=1).reshape(X.shape),
    **{code: lambda X, code=code: X.astype(code) for code in (">f8", "f2", "g", "i1", "O")},
    "pandas": pd.DataFrame,
    "pandas nullable": lambda X: pd.DataFrame(X).astype("Int64"),
    "polars": lambda X: pl.DataFrame(X, orient="row"),
    "arrow": lambda X: pa.table(list(X.T), names=list("abc")),
}


@pytest.mark.parametrize("form", MATRIX_FORMS)
def test_matrix_containers(form):
    X, labels = cases.clustering("grid", 2500, 3, 6)
    before = X.copy(), labels.copy()
    for function in ROW_FUNCTIONS.values():
        assert_allclose(function(MATRIX_FORMS[form](X), labels), function(X, labels), 1e-12)
    assert (before[0] == X).all()
    assert (before[1] == labels).all()


def peak_bytes(call):
    call()
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("metric", ["euclidean", "sqeuclidean", "cosine", "manhattan"])
def test_sparse_rows_stay_sparse(metric):
    X, labels = cases.clustering("blobs", 600, 8, 4)
    X[abs(X) < 2] = 0
    narrow = sparse.coo_array(X)
    wide = sparse.coo_array(
        (narrow.data, (narrow.row, narrow.col * np.int64(10**9))), (600, 10**10)
    )
    for function in (
        *DISPERSION_FUNCTIONS.values(),
        lambda *a: fc.silhouette_score(*a, metric=metric),
    ):
        assert_allclose(function(wide, labels), function(X, labels), 1e-12)


def test_mapped_arrays_are_not_copied(tmp_path):
    X, labels = cases.clustering("blobs", 100_000, 200, 5, dtype=np.float32)
    np.save(tmp_path / "X.npy", np.asfortranarray(X))
    mapped = np.load(tmp_path / "X.npy", "r")
    for options in ({"metric": "cosine"}, {"tol": 0.01, "random_state": 0}):
        options |= {"n_jobs": 2}
        assert peak_bytes(lambda o=options: fc.evaluate(mapped, labels, **o)) < X.nbytes / 3
        found, expected = (
            fc.evaluate(data, labels, **options)["silhouette"] for data in (mapped, X)
        )
        assert_allclose(found, expected, 1e-6)


def test_memory_does_not_grow_with_rows_times_clusters():
    X, labels = cases.clustering("blobs", 30_000, 4, 3000)
    assert peak_bytes(lambda: fc.silhouette_score(X, labels, n_jobs=2)) < 30_000 * 3000 * 8 / 10


def test_a_million_labels_take_linear_memory():
    a = np.random.default_rng(0).permutation(10**6) * 2**43
    b = np.roll(a, 1)
    b[0] = b[1]
    assert peak_bytes(lambda: fc.adjusted_mutual_info_score(a, b)) < 200 * 10**6
    assert fc.clustering_accuracy_score(a, b) == 1 - 1e-6
    with pytest.raises(ValueError, match="sparse=True"):
        fc.contingency_matrix(a, b)


@pytest.mark.parametrize(
    "labels",
    [
        [0, None, 1],
        ["a", np.nan, "b"],
        np.array([0, np.nan, 1]),
        np.array(["2020", "NaT", "2021"], "M8[Y]"),
        np.ma.masked_equal([0, 1, 2], 1),
        pd.array([0, pd.NA, 1], "Int64"),
        pd.Series(["a", pd.NA, "b"], dtype=object),
        pd.Categorical(["a", None, "b"]),
        pl.Series(["a", None, "b"]),
        pa.array([0, None, 1]),
    ],
)
def test_missing_labels(labels):
    for call in (fc.rand_score, fc.contingency_matrix, fc.silhouette_score):
        with pytest.raises(ValueError, match="contains NaN"):
            call(B[:3] if call is fc.silhouette_score else [0, 0, 1], labels)


def test_a_number_and_its_text_are_two_labels():
    assert fc.contingency_matrix([1, "1", 1], [0, 1, 0]).tolist() == [[2, 0], [0, 1]]


@pytest.mark.parametrize(
    ("X", "labels", "cause"),
    [
        (B, [0] * 9, "Number of labels is 1"),
        (B, range(9), "Number of labels is 9"),
        (B[:0], [], "at least one row"),
        (B[:, :0], B_LABELS, "at least one row and one column"),
        (B * 1j, B_LABELS, "Complex"),
        ([["a", "b"]] * 9, B_LABELS, "table of numbers"),
        (np.ma.masked_greater(B, 9), B_LABELS, "contains NaN"),
        (np.where(B == 11, np.inf, B), B_LABELS, "infinity, first in row 7"),
        (sparse.csr_array(np.where(B == 11, np.nan, B)), B_LABELS, "NaN, first in row 7"),
    ],
)
def test_bad_input(X, labels, cause):
    for function in (fc.silhouette_score, fc.calinski_harabasz_score, fc.davies_bouldin_score):
        with pytest.raises(ValueError, match=cause):
            function(X, labels)


@pytest.mark.parametrize("metric", ["euclidean", "sqeuclidean", "manhattan"])
@pytest.mark.parametrize("shape", ["far", "scattered", "duplicates", "blobs"])
def test_wide_sparse_rows_keep_their_digits(shape, metric):
    dense, labels = cases.clustering(shape, 1200, 3, 9)
    own_columns = sparse.eye_array(1200) * (shape != "duplicates")
    X = sparse.hstack([sparse.csr_array(dense), own_columns], "csr")
    expected = oracles.silhouette(
        oracles.distances(X.toarray(), metric.replace("manhattan", "cityblock")), labels
    )[0]
    assert_allclose(fc.silhouette_samples(X, labels, metric=metric), expected, 0, 1e-10)
    for function in DISPERSION_FUNCTIONS.values():
        assert_allclose(function(X, labels), function(X.toarray(), labels), 1e-11)
