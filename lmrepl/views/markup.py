"""Pieces of HTML and SVG in which people's text stays text."""

import html
import re
from collections.abc import Iterable

from lmrepl.views.safe import printable

_NOT_IN_XML = dict.fromkeys((0xFFFE, 0xFFFF), "\ufffd")


class Markup(str):
    """Any other string is text, and is escaped when it is put in an element."""


def element(name: str, *content: str, **attributes: object) -> Markup:
    """An underscore in an attribute's name is a hyphen, and an empty attribute is left out."""
    written = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{_escaped(_written(value))}"'
        for key, value in attributes.items()
        if value != ""
    )
    inline = "tspan" if name in ("text", "tspan") else "span"
    return Markup(f"<{name}{written}>{_joined(content, inline)}</{name}>")


def _joined(parts: Iterable[str], inline: str) -> str:
    # MathJax finds $ and \( even where they are written as entities, but never across elements.
    apart = rf"<{inline}>\g<0></{inline}>"
    return "".join(
        part if isinstance(part, Markup) else re.sub(r"[$\\]", apart, _escaped(part)) for part in parts
    )


def _escaped(text: str) -> str:
    return html.escape(printable(text).translate(_NOT_IN_XML))


def _written(value: object) -> str:
    return f"{round(value, 2):g}" if isinstance(value, float) else str(value)
