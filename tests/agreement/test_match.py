import pandas as pd

import fastclust as fc


def test_names_order_noise_and_missing_classes():
    classes = pd.Categorical([*"zzzzaaam", None], ["z", "unused", "m", "a"])
    table = fc.match(classes, [5, 5, -1, -1, 5, 2, 2, -1, 2])
    assert table["class"].tolist() == ["z", "m", "a"]
    assert table["cluster"].tolist() == [5, None, 2]
    assert table["precision"].tolist() == [2 / 3, 0, 1]
    assert table["recall"].tolist() == [0.5, 0, 2 / 3]
    assert table["f1"].tolist() == [4 / 7, 0, 0.8]
