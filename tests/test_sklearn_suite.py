"""scikit-learn's own tests, from its installed package, with fastclust's functions swapped in."""

import os
import re
import subprocess
import sys
from pathlib import Path

import sklearn.metrics.cluster

import fastclust


def pytest_configure():
    """Runs in the inner pytest, which loads this module as a plugin."""
    for module in (sklearn.metrics, sklearn.metrics.cluster):
        for name in set(sklearn.metrics.cluster.__all__) - {"entropy", "consensus_score"}:
            if hasattr(module, name):
                setattr(module, name, getattr(fastclust, name))


def test_only_the_known_difference_fails(tmp_path):
    (tmp_path / "pytest.ini").touch()
    run = subprocess.run(
        [
            *(sys.executable, "-m", "pytest", "-q", "-c", "pytest.ini", "-k", "not array_api"),
            *(
                "-p",
                __name__,
                "-p",
                "no:cacheprovider",
                "--pyargs",
                "sklearn.metrics.cluster.tests",
            ),
        ],
        cwd=tmp_path,
        env=os.environ
        | {"PYTHONPATH": os.pathsep.join([str(Path(__file__).parents[1]), *sys.path])},
        capture_output=True,
        text=True,
    )
    failed = re.findall(r"^(?:FAILED|ERROR) \S*::(\S+)", run.stdout, re.MULTILINE)
    # It expects 0 for clusters that share a centre, where the formula gives infinity.
    assert failed == ["test_davies_bouldin_score"], run.stdout
    assert "assert inf == 0.0" in run.stdout
    assert int(re.search(r"(\d+) passed", run.stdout)[1]) > 150
