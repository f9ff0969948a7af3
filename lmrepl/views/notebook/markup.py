"""Pieces of HTML in which people's text stays text, and which can be read on light and on dark.

Text takes the page's own colour, and every other colour is translucent or a mid-tone. Styles are inline,
since a style sheet would act on the whole notebook.
"""

import html
import re
from collections.abc import Iterable, Sequence

from lmrepl.views import style
from lmrepl.views.safe import printable, token_label

_HEAT = (255, 110, 0)
_STRONGEST_TINT = 0.6


class Html(str):
    """Markup. Any other string is text, and is escaped when it is put in an element."""


def join(parts: Iterable[str], inline: str = "span") -> Html:
    """`inline` is the element for a run of text: "span" in HTML, and "tspan" in SVG."""
    return Html("".join(part if isinstance(part, Html) else _escaped(part, inline) for part in parts))


def _escaped(text: str, inline: str) -> str:
    # MathJax finds $ and \( even where they are written as entities, but never across elements.
    shown = "\n".join(map(printable, text.split("\n")))
    return re.sub(r"[$\\]", rf"<{inline}>\g<0></{inline}>", html.escape(shown))


def element(name: str, *content: str, **attributes: object) -> Html:
    written = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{html.escape(printable(str(value)))}"'
        for key, value in attributes.items()
        if value != ""
    )
    return Html(f"<{name}{written}>{join(content, 'tspan' if name == 'text' else 'span')}</{name}>")


def whole(*content: str) -> Html:
    """The outermost element. Its classes keep versions 2 and 3 of MathJax out."""
    return element("div", *content, class_="tex2jax_ignore mathjax_ignore", style="margin-bottom:0.8em")


def line(*content: str) -> Html:
    return element("div", *content, style="margin:0.3em 0;white-space:pre-wrap;overflow-wrap:anywhere")


def bold(*content: str) -> Html:
    return element("b", *content)


def faint(*content: str) -> Html:
    return element("span", *content, style="opacity:0.7")


def tinted(content: str, colour: str, tip: str = "") -> Html:
    return element("span", content, style=f"background:{colour}55;border-radius:3px", title=tip)


def bar(share: float, colour: str = style.ACCENT) -> Html:
    width = max(min(share, 1) * 160, 1) if share > 0 else 0
    return element("div", style=f"width:{width:.0f}px;height:0.8em;background:{colour}")


def heat_map(values: Iterable[tuple[str, float, str]], hottest: float) -> Html:
    """Each word, its value, and that value in writing, so that colour is never all there is."""
    cells = []
    for word, value, written in values:
        strength = _STRONGEST_TINT * max(min(value / hottest, 1), 0)
        colour = "rgba({},{},{},{:.2f})".format(*_HEAT, strength)
        above = element(
            "div", token_label(word), style=f"background:{colour};border-radius:3px;padding:1px 4px"
        )
        below = element("div", faint(written), style="font-size:0.85em")
        look = "display:inline-block;text-align:center;white-space:pre;margin:2px 1px"
        cells.append(element("div", above, below, style=look))
    return element("div", *cells)


def table(headings: Sequence[str], rows: Iterable[Sequence[str]], text_columns: Sequence[int] = (0,)) -> Html:
    """Columns hold numbers, which go to the right, but for `text_columns`."""

    def row_of(cell: str, contents: Sequence[str]) -> Html:
        sides = ("left" if column in text_columns else "right" for column in range(len(contents)))
        looks = (f"text-align:{side};padding:0.2em 0.6em;white-space:pre-wrap" for side in sides)
        cells = (element(cell, each, style=look) for each, look in zip(contents, looks, strict=True))
        return element("tr", *cells)

    head = element("thead", row_of("th", headings))
    body = element("tbody", *(row_of("td", row) for row in rows))
    return element("table", head, body, style="margin:0.3em 0;border-collapse:collapse;color:inherit")
