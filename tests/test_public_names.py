"""`help()` explains everything, and pickles name only what is public."""

import dataclasses
import doctest
import inspect
import pickle
import pickletools
import re

import pandas as pd
import pytest

import fastclust as fc
from tests.cases import B_LABELS, B

PUBLIC = {name: getattr(fc, name) for name in fc.__all__}
CLASSES = {name: value for name, value in PUBLIC.items() if isinstance(value, type)}
FUNCTIONS = {name: value for name, value in PUBLIC.items() if inspect.isfunction(value)} | {
    f"{name}.{method}": value
    for name, kind in CLASSES.items()
    for method, value in vars(kind).items()
    if inspect.isfunction(value) and not value.__name__.startswith("_")
}


def entries(value):
    names = re.findall(r"(?m)^([*\w, ]+?)(?: : .*)?\n {4}\S", inspect.getdoc(value))
    return {name.strip("* ") for line in names for name in line.split(",")}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_argument_is_explained(name):
    function = FUNCTIONS[name]
    parameters = inspect.signature(function).parameters
    assert set(parameters) - {"self"} <= entries(function)
    assert "$" not in function.__doc__
    assert "." in name or re.search(r"Returns\n.*Examples\n", function.__doc__, re.DOTALL)
    typed = [p.annotation for key, p in parameters.items() if re.match("X|label", key)]
    assert "typing.Any" not in map(str, typed)


@pytest.mark.parametrize("name", CLASSES)
def test_every_field_is_explained(name):
    kind = CLASSES[name]
    fields = [f.name for f in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
    fields += [key for key, value in vars(kind).items() if isinstance(value, property)]
    assert {field for field in fields if not field.startswith("_")} <= entries(kind)
    examples = doctest.DocTestParser().get_doctest(kind.__doc__, PUBLIC.copy(), name, name, 0)
    assert not doctest.DocTestRunner().run(examples).failed


@pytest.mark.parametrize(
    "make",
    [
        lambda: fc.make_scorer("dbcv", metric="cosine"),
        lambda: fc.silhouette(B, B_LABELS),
        lambda: fc.evaluate(B, B_LABELS),
        lambda: fc.compare([B_LABELS, B_LABELS % 2]),
        lambda: fc.gap_statistic(B, [1, 2]),
        lambda: fc.select_k(B),
        lambda: fc.match(B_LABELS, B_LABELS % 2),
        lambda: fc.cluster_tree([B_LABELS // 2, B_LABELS]),
        lambda: fc.stability(B, 3, n_resamples=3),
    ],
)
def test_pickles_name_only_public_things(make):
    original = make()
    saved = pickle.dumps(original)
    texts = {arg for _, arg, _ in pickletools.genops(saved) if isinstance(arg, str)}
    assert {text for text in texts if "fastclust" in text} == {"fastclust"}
    assert repr(pickle.loads(saved)) == repr(original)


def test_a_table_is_a_read_only_dict():
    table = fc.silhouette(B, B_LABELS).per_cluster
    assert pd.DataFrame(table).equals(table.to_pandas())
    assert pd.DataFrame(table)["size"].tolist() == [3, 3, 3]
    with pytest.raises(TypeError, match="read-only"):
        table["size"] = 0
    with pytest.raises(KeyError, match="The columns are: cluster"):
        table["sizes"]
