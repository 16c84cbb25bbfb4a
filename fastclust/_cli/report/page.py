"""Lay out a page. The template escapes all text."""

import base64
import dataclasses
import io
import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import fastclust
from fastclust._batch.registry import LOWER, SCORES
from fastclust._cli.output import Record, for_reading, note, replacing
from fastclust._extras import require

Draw = Callable[..., Any]
SMALL, LARGE = (5.2, 3.6), (7.2, 4.8)


class Card(NamedTuple):
    """A cluster. Each fact is the name of a column, and what the cluster holds in it."""

    name: str
    colour: str
    share: float
    caption: str
    facts: list[tuple[str, str]]


@dataclasses.dataclass(frozen=True)
class Section:
    title: str
    text: Sequence[str] = ()
    # By caption. A plot that is alone is drawn large.
    plots: Mapping[str, Draw] = dataclasses.field(default_factory=dict)
    cards: Sequence[Card] = ()
    table: list[Record] | None = None
    # Where there is one, the table is folded away behind it.
    fold: str = ""
    points: Sequence[str] = ()


def direction(score: str) -> str:
    return f"{'Lower' if score in SCORES and SCORES[score].better == LOWER else 'Higher'} is better"


def png(draw: Draw, size: tuple[float, float] = SMALL) -> bytes:
    figure = require("matplotlib.figure", "cli").Figure(size, layout="constrained")
    draw(ax=figure.subplots())
    with warnings.catch_warnings(action="ignore"), io.BytesIO() as file:  # fonts lack some scripts
        figure.savefig(file, format="png", dpi=130, metadata={"Software": None})
        return file.getvalue()


def write_page(
    path: Path,
    title: str,
    lead: Sequence[str],
    sections: Sequence[Section],
    cautions: Sequence[str] = (),
) -> None:
    jinja2 = require("jinja2", "cli")
    templates = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "."), autoescape=True)
    page = templates.get_template("page.html").render(
        title=title,
        lead=lead,
        cautions=cautions,
        sections=sections,
        for_reading=for_reading,
        image=lambda draw, alone: base64.b64encode(png(draw, LARGE if alone else SMALL)).decode(),
        version=fastclust.__version__,
    )
    with replacing(path) as draft:
        draft.write_text(page, "utf-8", "backslashreplace")
    note(f"Wrote {path}.")
