"""Which row goes with which, and which way round a container of labelings is."""

import dask.array as da
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import fastclust as fc
from tests import cases

X, LABELS = cases.clustering("blobs", 200, 2, 3)
FRAME, SERIES = pd.DataFrame(X), pd.Series(LABELS)
SHUFFLED = SERIES.sample(frac=1, random_state=0)


@pytest.mark.parametrize(
    "call",
    [
        lambda: fc.silhouette(FRAME, SHUFFLED),
        lambda: fc.silhouette(X, SERIES, sample_weight=SHUFFLED + 1),
        lambda: fc.evaluate(FRAME, SHUFFLED.to_frame()),
        lambda: fc.evaluate(None, SERIES, labels_true=SHUFFLED),
        lambda: fc.compare({"a": SERIES, "b": SHUFFLED}),
        lambda: fc.compare(SERIES, SHUFFLED),
    ],
)
def test_rich_calls_refuse_the_same_keys_in_another_order(call):
    with pytest.raises(ValueError, match=r"reindex.*to_numpy"):
        call()


def test_other_indexes_pair_by_position():
    expected = fc.silhouette_score(X, LABELS)
    assert fc.silhouette(FRAME.set_axis(range(7, 207)), SERIES).score == expected
    assert fc.silhouette(FRAME, SHUFFLED.reindex(FRAME.index)).score == expected
    assert fc.silhouette_score(FRAME, SHUFFLED) == fc.silhouette_score(X, SHUFFLED.to_numpy())


def test_a_list_has_an_item_for_each_labeling_and_an_array_a_column():
    runs = np.random.default_rng(0).integers(3, size=(50, 30))
    expected = fc.compare(dict(enumerate(runs)))["ari"]
    for given in (list(runs), runs.tolist(), tuple(map(tuple, runs)), runs.T, pd.DataFrame(runs.T)):
        assert (fc.compare(given)["ari"] == expected).all()
    with pytest.raises(ValueError, match="transpose"):
        fc.compare(np.zeros((3, 5000), int))


@pytest.mark.parametrize("form", [np.asarray, pd.DataFrame, da.from_array, np.ndarray.tolist])
@pytest.mark.parametrize("call", [fc.compare, lambda given: fc.evaluate(X, given)])
def test_memberships_are_not_labelings(call, form):
    with pytest.raises(ValueError, match=r"fractions.*argmax"):
        call(form(0.1 + 0.7 * np.eye(3)[LABELS]))
    with pytest.raises(ValueError, match=r"one-hot.*argmax"):
        call(form(np.eye(3)[LABELS]))


def test_binary_labelings_are_not_one_hot():
    columns = np.zeros((200, 2), int)
    columns[:150, 0] = columns[180:, 1] = 1
    assert len(fc.evaluate(X, columns)["wk"]) == 2
    with pytest.raises(ValueError, match="sparse"):
        fc.evaluate(X, sparse.csr_array(columns))
