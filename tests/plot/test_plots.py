import io
import itertools

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

import fastclust as fc
from tests import cases


@pytest.fixture
def ax():
    axes = Figure().subplots()
    yield axes
    axes.figure.savefig(io.BytesIO())


@pytest.mark.parametrize("d", [1, 2, 5])
def test_clusters(ax, d):
    result = fc.select_k(cases.clustering("blobs", 200, d, 3)[0], random_state=0)
    assert result.plot("clusters", ax) is ax
    assert [len(layer.get_offsets()) for layer in ax.collections] == [200, result.k]
    assert len(ax.images) == (d == 2)


@pytest.mark.parametrize(("kind", "column"), [("elbow", "wk"), ("silhouette",) * 2, ("gap",) * 2])
def test_curves(ax, kind, column):
    result = fc.select_k(cases.clustering("blobs", 200, 2, 3)[0], random_state=0)
    assert_allclose(result.plot(kind, ax).lines[0].get_ydata().astype(float), result.table[column])


def test_gap_differences(ax):
    result = fc.gap_statistic(cases.clustering("blobs", 200, 2, 3)[0], random_state=0)
    assert_allclose(
        [bar.get_height() for bar in result.plot("gap_diff", ax).patches], result.gap_diff[:-1]
    )


def test_silhouettes_keep_labels_as_text(ax):
    result = fc.silhouette(cases.B, [r"$\bad$"] * 3 + ["b"] * 5 + ["-1"])
    assert [tick.get_text() for tick in result.plot(ax).get_yticklabels()] == [r"$\bad$", "b"]
    assert_allclose(ax.patches[0].get_data().values, sorted(result.samples[:3], reverse=True))


def test_heat_map(ax):
    result = fc.compare({"$x_$": [0, 0, 1, 1], "b": [0, 1, 0, 1]})
    assert_allclose(result.plot("ari", ax).images[0].get_array(), result["ari"])


def texts(ticks):
    return [tick.get_text() for tick in ticks]


def test_a_categoricals_order_and_colours_by_name(ax):
    labels = pd.Categorical.from_codes(cases.B_LABELS, ["small", "medium", "large"])
    fc.silhouette(cases.B, labels).plot(ax, colors={"small": "red", "large": "blue"})
    assert texts(ax.get_yticklabels()) == ["small", "medium", "large"]
    assert [patch.get_facecolor()[:3] for patch in ax.patches[::2]] == [(1, 0, 0), (0, 0, 1)]


def test_each_cluster_is_drawn_beside_its_class(ax):
    fc.match(["c2", "c2", "c2", "c10", "c10", "$_$"], [8, 8, 1, 3, 3, -1]).plot(ax)
    assert texts(ax.get_yticklabels()) == ["$_$", "c2", "c10"]
    assert texts(ax.get_xticklabels()) == ["8", "1", "3", "-1"]
    assert_allclose(ax.images[0].get_array()[1], [2 / 3, 1 / 3, 0, 0])


@pytest.mark.parametrize("k", [2, 150])
@pytest.mark.parametrize("kind", ["silhouette", "match", "stability", "tree"])
def test_ticks_never_overlap(ax, kind, k):
    X, labels = cases.clustering("blobs", 900, 3, k)
    results = {
        "silhouette": lambda: fc.silhouette(X, labels),
        "match": lambda: fc.match(labels, labels + 1000),
        "stability": lambda: fc.stability(X, k, n_resamples=2, n_init=1),
        "tree": lambda: fc.cluster_tree([labels % i for i in (*range(1, k, 9), k)]),
    }
    results[kind]().plot(ax, colors="viridis")
    boxes = [tick.get_window_extent() for tick in ax.get_yticklabels()]
    assert len(boxes) >= min(k, 15)
    assert not any(a.overlaps(b) for a, b in itertools.pairwise(boxes))


def test_a_sweep_is_placed_by_its_numbers(ax):
    labelings = {3: cases.B_LABELS, 1: 0 * cases.B_LABELS, 2: cases.B_LABELS // 2}
    result = fc.evaluate(cases.B, labelings)
    curve, best = result.plot("silhouette", ax).lines
    assert_allclose(
        curve.get_xydata(), np.column_stack([[1, 2, 3], result["silhouette"][[1, 2, 0]]])
    )
    assert best.get_xdata()[0] == 3


def test_notebook_views_escape_text():
    labels = np.array(["<b>&", "x", "y"])[cases.B_LABELS]
    for result in (
        fc.silhouette(cases.B, labels),
        fc.match(labels, labels),
        fc.compare({"<b>&": labels}),
        fc.evaluate(cases.B, {"<b>&": labels}),
        fc.stability(cases.B, lambda rows: labels[: len(rows)], n_resamples=2),
    ):
        assert "&lt;b&gt;&amp;" in result._repr_html_()
        assert "<b>" not in result._repr_html_()
    for result in (fc.select_k(cases.FOUR), fc.gap_statistic(cases.B, [1, 2])):
        assert "<th>gap</th>" in result._repr_html_()
