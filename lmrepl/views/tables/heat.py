"""A heat map of words, with each one's number beneath it so that colour is never all there is."""

from collections.abc import Sequence

from rich.text import Text

from lmrepl.views import style
from lmrepl.views.screen import Screen, faint, text


def show_heat(screen: Screen, values: Sequence[tuple[str, float]], hottest: float) -> None:
    words, numbers = Text(), Text()
    for word, value in values:
        above = text(word, f"#000000 on {style.heat_colour(value / hottest)}")
        below = faint(f"{round(value, 1) + 0.0:.1f}")
        above.truncate(screen.width, overflow="ellipsis")
        width = max(above.cell_len, below.cell_len)
        if words.cell_len + width > screen.width:
            screen.lines([words, numbers])
            words, numbers = Text(), Text()
        words.append(above).append(" " * (width + 1 - above.cell_len))
        numbers.append(below).append(" " * (width + 1 - below.cell_len))
    screen.lines([words, numbers])
