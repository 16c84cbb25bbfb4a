"""The manual's examples run, and it names everything."""

import doctest
import re
import shlex
from pathlib import Path

import pytest
from matplotlib import pyplot
from sklearn.datasets import load_wine

import fastclust
from fastclust._batch.registry import SCORES

ROOT = Path(__file__).parents[1]
PAGES = {
    path.name: path.read_text("utf-8") for path in (ROOT / "README.md", *ROOT.glob("docs/*.md"))
}


@pytest.mark.parametrize("name", sorted(name for name, text in PAGES.items() if ">>>" in text))
def test_python_examples(name, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    examples = doctest.DocTestParser().get_doctest(PAGES[name], {}, name, name, 0)
    assert not doctest.DocTestRunner().run(examples).failed
    pyplot.close("all")
    saved = set(re.findall(r'savefig\("(.*?)"', PAGES[name]))
    assert saved == {path.name for path in tmp_path.iterdir()}
    assert all((ROOT / "docs" / picture).exists() for picture in saved)


@pytest.mark.parametrize("name", ["README.md", "command-line.md"])
def test_shell_examples(cli, name):
    Path("build").mkdir()
    load_wine(as_frame=True).frame.to_csv("build/wine.csv")
    commands = re.findall(r"^\$ fastclust (.*)", PAGES[name], re.MULTILINE)
    assert {cli(shlex.split(command)).code for command in commands} == {0}


def test_every_name_is_documented():
    manual = PAGES["api.md"] + PAGES["choosing-k.md"]
    assert [name for name in fastclust.__all__ if f"`{name}" not in manual] == []
    assert [name for name in SCORES if f"`{name}`" not in PAGES["scores.md"]] == []
