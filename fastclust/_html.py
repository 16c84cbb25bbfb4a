"""How results look in a notebook. Users' text is escaped here."""

import html
from collections.abc import Iterable, Sequence

# Notebooks typeset text between dollar signs unless these classes forbid it.
_PLAIN = 'class="tex2jax_ignore mathjax_ignore"'


def paragraph(text: str) -> str:
    return f"<p {_PLAIN}>{html.escape(text)}</p>"


def table(names: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    body = "".join(_row("td", row) for row in rows)
    return f"<table {_PLAIN}><thead>{_row('th', names)}</thead><tbody>{body}</tbody></table>"


def _row(tag: str, cells: Sequence[str]) -> str:
    return "<tr>" + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in cells) + "</tr>"
