"""What the commands say: the answer first, what may mislead, and the report's verdict."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs
from sklearn.preprocessing import robust_scale, scale

import fastclust as fc

X, LABELS = make_blobs([70, 50, 30], centers=[[20, 20], [40, 20], [30, 40]], random_state=0)
RANDOM = np.random.default_rng(0)
FRAME = pd.DataFrame(X, columns=["income", "spend"]).assign(
    member=RANDOM.integers(2, size=150), town=np.array(["Oslo", "Rome", "Bern"])[LABELS]
)


@pytest.fixture(autouse=True)
def table(cli):
    FRAME.to_csv("t.csv", index=False)


def test_flags_describe_clusters_and_do_not_make_them(cli):
    run = cli("select-k t.csv")
    assert run.out.startswith("Recommended k: 3. The evidence is clear: compact clusters of 70, 50")
    assert "member (at most two values)" in run.err
    assert "Using 3 features" in cli("select-k t.csv --columns income,spend,member").err
    assert "Using 1 feature: member" in cli("select-k t.csv --exclude income,spend").err


def test_a_fixed_k(cli):
    assert cli("select-k t.csv --k 5 --labels-out out.csv").code == 0
    assert pd.read_csv("out.csv")["cluster"].nunique() == 5


@pytest.mark.parametrize(
    ("name", "function"),
    [
        ("none", lambda X: X),
        ("standard", scale),
        ("robust", robust_scale),
        ("log", lambda X: scale(np.c_[np.log(X[:, :2]), np.log1p(X[:, 2])])),
    ],
)
def test_scales(cli, name, function):
    expected = fc.within_cluster_dispersion(function(FRAME.iloc[:, :3].to_numpy()), LABELS)
    assert cli.json(f"score t.csv --labels town --scale {name}")[0]["wk"] == pytest.approx(expected)


def test_gower_takes_text_and_blanks(cli):
    mixed = FRAME.mask(RANDOM.random(FRAME.shape) < 0.05)
    mixed.assign(kind=LABELS % 2, name=[f"n{i}" for i in range(150)]).to_csv("t.csv")
    found = cli.json("score t.csv --labels kind --metric gower")[0]["silhouette"]
    assert found == pytest.approx(fc.silhouette_score(mixed, LABELS % 2, metric="gower"))
    assert cli("select-k t.csv --metric gower --report r.html").code == 0


def test_cautions(cli):
    assert "Caution" not in cli("score t.csv --labels town").out
    changed = FRAME.assign(income=FRAME["income"] * 5, town=["Olso", *FRAME["town"][1:]])
    changed.loc[3:5, "spend"] = None
    changed.to_csv("t.csv")
    run = cli("score t.csv --labels town")
    variances = changed.dropna().var(numeric_only=True)
    assert f"income holds {variances.max() / variances.sum():.0%} of the variance" in run.out
    assert "town has a cluster of one or two rows" in run.out
    assert "3 rows with a blank, in spend (3)" in run.err
    assert "variance" not in cli("score t.csv --labels town --standardize").out


def test_the_terminal_fits_100_columns(cli):
    FRAME.add_suffix("_in_the_year_before_the_survey_was_taken").assign(a=LABELS).to_csv("t.csv")
    for command in ("select-k t.csv", "score t.csv --labels a --truth a"):
        run = cli(command)
        assert max(map(len, (run.out + run.err).splitlines())) <= 100
        assert "nan" not in run.out
    assert run.out.startswith("a: silhouette 0.90, strong structure; 3 clusters of 70, 50 and 30")


def test_compare_pairs_the_clusters(cli):
    FRAME.assign(guess=np.where(np.arange(150) < 3, 7, 2 - LABELS)).to_csv("t.csv")
    out = cli("compare t.csv --labels town,guess").out
    assert "agree on 98% of the rows" in out
    assert [line.split()[:2] for line in out.splitlines()[-3:]] == [
        ["Bern", "0"],
        ["Oslo", "2"],
        ["Rome", "1"],
    ]


def test_the_report_leads_with_the_verdict(cli):
    assert cli("select-k t.csv --report r.html").code == 0
    page = cli.read("r.html").decode()
    bern = f"{X[LABELS == 2, 1].mean():.4g} on average, against {X[:, 1].mean():.4g}"
    parts = ["Clusters in t.csv", "3 clear clusters", "are stable", "The picture", bern]
    places = [page.index(part) for part in [*parts, "The methods"]]
    assert places == sorted(places)
    assert "Bern: 100% (all rows 20%)" in page


def test_segments_of_one_cloud_are_not_stable(cli):
    np.save("X.npy", RANDOM.normal(size=(300, 6)))
    assert cli("select-k X.npy --k 6 --report r.html").code == 0
    page = cli.read("r.html").decode()
    assert "no separate clusters" in page
    assert "The clusters are not stable" in page
