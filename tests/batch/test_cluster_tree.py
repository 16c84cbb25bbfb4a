import pandas as pd

import fastclust as fc
from tests import cases


def test_edges_are_the_cells_of_successive_tables():
    labels = cases.clustering("blobs", 300, 2, 24)[1]
    frame = pd.DataFrame({0.1: labels % 2, 0.5: labels // 5, 1.0: labels.astype(str)})
    edges = fc.cluster_tree(frame).to_pandas()
    for upper, lower in [(0.1, 0.5), (0.5, 1.0)]:
        found = edges[edges["to_labeling"] == lower].set_index(["from_cluster", "to_cluster"])
        assert found["size"].to_dict() == frame.groupby([upper, lower]).size().to_dict()
        assert (found.groupby("to_cluster")["share"].sum().round(12) == 1).all()
    assert found.loc[1].index.tolist() == ["5", "6", "7", "8", "9"]
