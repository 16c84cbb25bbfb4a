"""The container never changes a result, and bad input names its cause."""

import array_api_strict
import dask.array as da
import dask.dataframe as dd
import ml_dtypes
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
from tests.memory import peak_bytes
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


class Tensor:
    """What matters of a PyTorch tensor that tracks gradients, in bfloat16, on a GPU."""

    def __init__(self, values, needs=("detach", "cpu", "float")):
        self._values, self._needs = values, needs

    def __getattr__(self, name):
        if name not in ("detach", "cpu", "float"):
            raise AttributeError(name)
        return lambda: Tensor(self._values, [need for need in self._needs if need != name])

    def is_floating_point(self):
        return True

    def element_size(self):
        return 2

    def __array__(self, dtype=None, copy=None):
        if self._needs:
            raise TypeError(f"Call {self._needs[0]} first.")
        return self._values


def on_another_device(values):
    return array_api_strict.asarray(values, device=array_api_strict.Device("device1"))


EMBEDDING_FORMS = {
    "tensor": Tensor,
    "list of tensors": lambda X: list(map(Tensor, X)),
    "bfloat16": lambda X: X.astype(ml_dtypes.bfloat16),
    "another device": on_another_device,
    "pandas": lambda X: pd.Series(list(X)),
    "pandas lists": lambda X: pd.DataFrame({"a": X[:, 0], "rest": X[:, 1:].tolist()}),
    "pandas with repeated names": lambda X: pd.DataFrame(X, columns=["a", "a", 0]),
    "polars lists": lambda X: pl.Series(X.tolist()),
    "polars arrays": lambda X: pl.DataFrame({"embedding": X}),
    "arrow lists": lambda X: pa.array(X.tolist()),
    "arrow fixed lists": lambda X: pa.table({"e": pa.FixedSizeListArray.from_arrays(X.ravel(), 3)}),
    "arrow batch": lambda X: pa.record_batch(list(X.T), names=list("abc")),
    "dask lists": lambda X: dd.from_pandas(
        pd.Series(X.tolist(), dtype=pd.ArrowDtype(pa.list_(pa.float64()))), 3
    ),
}


@pytest.mark.parametrize("form", EMBEDDING_FORMS)
def test_embedding_containers(form):
    X, labels = cases.clustering("grid", 300, 3, 6)
    found = fc.silhouette(EMBEDDING_FORMS[form](X), labels)
    assert_allclose(found.samples, fc.silhouette_samples(X, labels), 0, 1e-6)


def test_labels_and_weights_on_another_device():
    found = fc.silhouette(B, on_another_device(B_LABELS), sample_weight=Tensor(np.ones(9)))
    assert found.score == fc.silhouette(B, B_LABELS, sample_weight=np.ones(9)).score


def test_bad_embeddings():
    with pytest.raises(ValueError, match="differ in length"):
        fc.silhouette_score(pd.Series([[0, 1], [1], [2, 2]]), [0, 0, 1])
    with pytest.raises(ValueError, match="NaN, first in row 1"):
        fc.silhouette_score(pl.Series([[0, 1], None, [2, 2]]), [0, 0, 1])


@pytest.mark.parametrize(
    "form", [pd.DataFrame, pl.DataFrame, pa.table, lambda d: dd.from_dict(d, 2)]
)
@pytest.mark.parametrize("unit", ["M8[ms]", "m8[ms]"])
def test_dates_are_not_numbers(form, unit):
    table = form({"x": B[:, 0], "when": np.arange(9).astype(unit)})
    with pytest.raises(ValueError, match="column 'when' holds dates"):
        fc.silhouette_score(table, B_LABELS)


LONG_INTEGER_FORMS = {
    "array": lambda t, x: np.c_[t, x],
    "unsigned": lambda t, x: np.c_[t, x].astype(np.uint64),
    "sparse": lambda t, x: sparse.csr_array(np.c_[t, x]),
    "list with floats": lambda t, x: list(zip(t.tolist(), (x * 1.0).tolist(), strict=True)),
    "longer than 64 bits": lambda t, x: [[10**30 + int(a), b] for a, b in zip(t, x, strict=True)],
    "pandas with floats": lambda t, x: pd.DataFrame({"t": t, "x": x * 1.0}),
    "pandas nullable": lambda t, x: pd.DataFrame({"t": t, "x": x}, dtype="Int64"),
    "polars with floats": lambda t, x: pl.DataFrame({"t": t, "x": x * 1.0}),
    "arrow with floats": lambda t, x: pa.table({"t": t, "x": x * 1.0}),
    "dask array": lambda t, x: da.from_array(np.c_[t, x], 100),
    "dask frame": lambda t, x: dd.from_dict({"t": t, "x": x * 1.0}, 3),
}


@pytest.mark.parametrize("form", LONG_INTEGER_FORMS)
def test_long_integers_keep_their_digits(form):
    labels = np.arange(300) % 3
    times, x = labels * 300 + np.random.default_rng(0).integers(100, size=(2, 300))
    given, small = LONG_INTEGER_FORMS[form](times + 17 * 10**17, x), np.c_[times, x]
    for function in (
        *ROW_FUNCTIONS.values(),
        lambda *both: fc.silhouette_score(*both, metric="seuclidean"),
        lambda *both: fc.silhouette_score(*both, sample_size=99, random_state=0),
    ):
        assert_allclose(function(given, labels), function(small, labels), 1e-10)
