"""A heat map of words, with each one's number beneath it so that colour is never all there is."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rich.text import Text

from lmrepl.views import style
from lmrepl.views.drawing import LINE, WIDTH, Drawing, width_of
from lmrepl.views.safe import token_label
from lmrepl.views.screen import Screen, faint, text

_PADDING, _GAP = 6, 3
_WORDS_IN_A_ROW = 10


@dataclass(frozen=True)
class HeatMap:
    values: Sequence[tuple[str, float]]  # each word, and its number
    hottest: float

    @property
    def rows(self) -> int:
        return len(self.values) // _WORDS_IN_A_ROW

    def _cells(self) -> Iterator[tuple[Text, Text, float]]:
        for word, value in self.values:
            number = f"{round(value, 1) + 0.0:.1f}"  # adding 0.0 turns -0.0 into 0.0
            yield text(token_label(word)), faint(number), value / self.hottest

    def print(self, screen: Screen) -> None:
        words, numbers = Text(), Text()
        for word, number, share in self._cells():
            word.style = style.heat_look(share)
            word.truncate(screen.width, overflow="ellipsis")
            width = max(word.cell_len, number.cell_len)
            if words.cell_len + width > screen.width:
                screen.lines([words, numbers])
                words, numbers = Text(), Text()
            words.append(word).append(" " * (width + 1 - word.cell_len))
            numbers.append(number).append(" " * (width + 1 - number.cell_len))
        screen.lines([words, numbers])

    def drawing(self) -> Drawing:
        drawing, left, top = Drawing(), 0.0, float(_GAP)
        for word, number, share in self._cells():
            width = max(width_of(word), width_of(number)) + 2 * _PADDING
            if left and left + width > WIDTH:
                left, top = 0, drawing.height + _GAP
            drawing.tint(left, top, width, LINE, share)
            drawing.text(word, left + width / 2, top + 0.5 * LINE, "middle")
            drawing.text(number, left + width / 2, top + 1.5 * LINE, "middle")
            left += width + _GAP
        return drawing
