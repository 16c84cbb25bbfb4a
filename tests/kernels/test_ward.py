import numpy as np
from scipy.cluster import hierarchy

from fastclust._kernels import ward


def test_weights_merge_as_repeated_points_do():
    random = np.random.default_rng(0)
    points, sizes = random.normal(size=(40, 3)), random.integers(1, 6, 40)
    theirs = hierarchy.ward(points.repeat(sizes, axis=0))
    owners = np.arange(40)
    for step, (kept, absorbed) in enumerate(ward.merges(points, sizes * 1.0)):
        owners[owners == absorbed] = kept
        expected = hierarchy.fcluster(theirs, 39 - step, "maxclust")[sizes.cumsum() - 1]
        assert (np.equal.outer(owners, owners) == np.equal.outer(expected, expected)).all()
