"""A square table of every word against every word, tinted by its numbers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rich.text import Text

from lmrepl.views import style
from lmrepl.views.drawing import LINE, Drawing, width_of
from lmrepl.views.safe import token_label
from lmrepl.views.screen import Screen, faint, join, text

_WIDEST_LABEL = 16  # characters
_PADDING, _ROW, _NARROWEST, _WIDEST = 8, 32, 42, 90  # pixels


@dataclass(frozen=True)
class Grid:
    words: Sequence[str]
    values: Sequence[Sequence[float | None]]  # None leaves a cell empty
    written: Callable[[float], str]
    share: Callable[[float], float]  # how hot a value is, from 0 to 1

    @property
    def rows(self) -> int:
        return len(self.words)

    def _labels(self) -> list[Text]:
        labels = [text(token_label(word), "bold") for word in self.words]
        for label in labels:
            label.truncate(_WIDEST_LABEL, overflow="ellipsis")
        return labels

    def _number(self, value: float | None) -> Text:
        return Text() if value is None else text(self.written(value), "" if value else style.FAINT)

    def print(self, screen: Screen) -> None:
        """Where the words are too wide to head the columns, their numbers do. The rest goes underneath."""
        labels = headings = self._labels()
        cells = [[self._tinted(value) for value in row] for row in self.values]
        if _widest(labels) + sum(_column_widths(headings, cells)) > screen.width:
            headings = [faint(str(number)) for number in range(1, len(labels) + 1)]
            labels = [
                join([_padded(n, _widest(headings)), " ", label])
                for n, label in zip(headings, labels, strict=True)
            ]
        widths, margin, first = _column_widths(headings, cells), _widest(labels), 0
        while first < len(widths):
            stop = first + 1
            while stop < len(widths) and margin + sum(widths[first : stop + 1]) <= screen.width:
                stop += 1
            screen.lines(
                join(
                    [
                        label,
                        " " * (margin - label.cell_len),
                        *map(_padded, row[first:stop], widths[first:stop]),
                    ]
                )
                for label, row in zip([Text(), *labels], [headings, *cells], strict=True)
                if any(row[first:stop])
            )
            first = stop

    def _tinted(self, value: float | None) -> Text:
        return text(self.written(value), style.heat_look(self.share(value))) if value else self._number(value)

    def drawing(self) -> Drawing:
        drawing, labels = Drawing(), self._labels()
        for_numbers = (
            max(width_of(self._number(value)) for row in self.values for value in row) + 2 * _PADDING
        )
        for_words = max(map(width_of, labels)) + _PADDING
        slanted = for_words > _WIDEST or (for_words > for_numbers and len(labels) > 8)
        width = max(_NARROWEST, for_numbers, 0 if slanted else for_words)
        left, top = for_words, 0.71 * for_words + LINE / 2 if slanted else _ROW
        for place, (label, row) in enumerate(zip(labels, self.values, strict=True)):
            y = top + place * _ROW
            drawing.text(
                label, left + (place + 0.5) * width, top - LINE / 2, "start" if slanted else "middle", slanted
            )
            drawing.text(label, left - _PADDING, y + _ROW / 2, "end")
            for column, value in enumerate(row):
                if value is not None:
                    x = left + column * width
                    drawing.box(x + 1, y + 1, width - 2, _ROW - 2, style.FAINT, 0.07)
                    drawing.tint(x + 1, y + 1, width - 2, _ROW - 2, self.share(value))
                    drawing.text(self._number(value), x + width / 2, y + _ROW / 2, "middle")
        return drawing


def _widest(cells: Sequence[Text]) -> int:
    return max(cell.cell_len for cell in cells)


def _column_widths(headings: Sequence[Text], cells: Sequence[Sequence[Text]]) -> list[int]:
    """Each with the gap before it."""
    return [_widest(column) + 2 for column in zip(headings, *cells, strict=True)]


def _padded(cell: Text, width: int) -> Text:
    return join([" " * (width - cell.cell_len), cell])
