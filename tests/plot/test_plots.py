import io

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
