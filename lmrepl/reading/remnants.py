"""The traces of HTML in text that was taken from the web, such as a review or a tweet."""

import html
import re
from html.entities import html5

_BREAK = re.compile(r"(?i)<br ?/?>|</?p>")
_ENTITY = re.compile(r"&(#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|\w{2,30});")


def without_html(text: str) -> str:
    """With a line break for each <br /> or <p>, and the character for each entity such as &amp;."""
    if "<" in text:
        text = _BREAK.sub("\n", text)
    return _ENTITY.sub(_character, text) if "&" in text else text


def _character(entity: re.Match[str]) -> str:
    """Alone, `html.unescape` would take the start of "&notes;" for the sign ¬."""
    name = entity[1]
    return html.unescape(entity[0]) if name.startswith("#") else html5.get(f"{name};", entity[0])
