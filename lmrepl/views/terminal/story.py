"""Turns of a story."""

from collections.abc import Sequence

from rich.text import Text

from lmrepl.views import style
from lmrepl.views.screen import Screen, text


def show_story(screen: Screen, turns: Sequence[tuple[str, str]], label: str = "") -> None:
    """Each turn is what was typed, which is faint, and what the model wrote."""
    lines = [Text()]
    for typed, written in turns:
        for part, look in ((typed, style.FAINT), (written, "")):
            first, *rest = (text(line, look) for line in part.split("\n"))
            lines[-1] += first
            lines += rest
    while lines and not lines[0].plain.strip():
        del lines[0]
    for number, line in enumerate(lines):
        if number == 0:
            screen.line(text(label, "bold"), line[len(line) - len(line.plain.lstrip()) :])
        elif line.plain:
            screen.line(line)
        else:
            screen.blank()
