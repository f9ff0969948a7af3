"""From the lines of printed pages to paragraphs, without running heads and page numbers."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from lmrepl.reading.document import Document
from lmrepl.reading.formats.hyphenation import Hyphenation
from lmrepl.reading.wrapping import ends_sentence

_WIDE_GAP = 1.25  # times the usual distance between baselines
_OTHER_SIZE = 1.12  # times the size of the type
_MAX_MARGIN_LINES = 3
_MAX_HEADING_LINES = 3
_NEARBY_LINES = 5  # on either side, which show how wide the column is

_ROMAN = r"(?=[ivxl])(?:xl|l?x{0,3})(?:ix|iv|v?i{0,3})"
_PAGE_NUMBER = re.compile(
    rf"(?i)[-–—\[( ]*(?:(?:page|p\.|seite|página|стр\.) ?)?(?:\d{{1,5}}|{_ROMAN})"
    r"(?: ?(?:/|of|von|de|sur|из) ?\d{1,5})?[-–—\]) ]*"
)
_CONTENTS_LINE = re.compile(rf"(?:\. ?){{4}} ?(?:\d+|{_ROMAN})\Z")
_BULLET = re.compile(r"[•◦▪‣●■\uf0b7] ?")


class Line(NamedTuple):
    """Lengths are in points, and a page's lines are in reading order."""

    text: str
    left: float
    right: float
    baseline: float  # from the foot of the page
    size: float


def add_paragraphs(pages: list[list[Line]], document: Document) -> None:
    sizes: Counter[float] = Counter()
    for page in pages:
        for line in page:
            sizes[round(line.size, 1)] += len(line.text)
    if not sizes:
        return
    body_size = sizes.most_common(1)[0][0]
    spacing = _usual_spacing(pages, body_size)
    furniture = _furniture(pages, spacing)
    lines = []
    for number, page in enumerate(pages):
        for line in page:
            if (number, line) in furniture:
                document.leave_out("page number" if _PAGE_NUMBER.fullmatch(line.text) else "running head")
            elif _CONTENTS_LINE.search(line.text[-20:]):
                document.leave_out("contents line")
            else:
                lines.append(line)
    hyphenation = Hyphenation([line.text for line in lines])
    for paragraph in _paragraphs(lines, spacing, body_size):
        is_large = paragraph[0].size > _OTHER_SIZE * body_size
        if is_large and len(paragraph) <= _MAX_HEADING_LINES and not ends_sentence(paragraph[-1].text):
            document.leave_out("heading")
        else:
            document.add(_BULLET.sub("", hyphenation.rejoin([line.text for line in paragraph])))


def _usual_spacing(pages: list[list[Line]], body_size: float) -> float:
    """Between the baselines of a paragraph: so, where a sentence runs on, if one ever does."""
    steps = Counter(
        round(line.baseline - after.baseline)
        for page in pages
        for line, after in pairwise(page)
        if body_size / 2 < line.baseline - after.baseline < 3 * body_size and not ends_sentence(line.text)
    )
    return steps.most_common(1)[0][0] if steps else 1.5 * body_size


def _furniture(pages: list[list[Line]], spacing: float) -> set[tuple[int, Line]]:
    """Running heads and page numbers, each with the index of its page.

    A height on the page belongs to them if most of the margins' lines at that height recur there. That also
    takes the head of a chapter of one page.
    """
    found = set()
    by_height = defaultdict(list)
    for number, page in enumerate(pages):
        from_top = sorted(page, key=lambda line: -line.baseline)
        for line in {*_margin(from_top, spacing), *_margin(from_top[::-1], spacing)}:
            by_height[round(line.baseline)].append((number, line))
            if _PAGE_NUMBER.fullmatch(line.text):
                found.add((number, line))
    for entries in by_height.values():
        marks = [_marks(line.text, number) for number, line in entries]
        counts = Counter(mark for line_marks in marks for mark in line_marks)
        recurring = sum(any(counts[mark] > 1 for mark in line_marks) for line_marks in marks)
        if recurring > 0.6 * len(entries) and recurring >= min(len(pages) / 4, 4):
            found.update(entries)
    return found


def _margin(lines: list[Line], spacing: float) -> list[Line]:
    """Of a page's lines from one edge inwards, those that may lie outside its body."""
    for count, (line, inner) in enumerate(pairwise(lines[: _MAX_MARGIN_LINES + 1]), 1):
        if abs(line.baseline - inner.baseline) > _WIDE_GAP * spacing:
            # Where every paragraph is one line, the gaps alone tell nothing.
            is_all_spaced = count == 1 and ends_sentence(line.text) and _is_evenly_spaced(lines[:3])
            return [] if is_all_spaced else lines[:count]
    return [line for line in lines[:1] if not ends_sentence(line.text)]


def _is_evenly_spaced(lines: list[Line]) -> bool:
    return len({round(line.baseline - after.baseline) for line, after in pairwise(lines)}) == 1


def _marks(text: str, page_index: int) -> set[str | int]:
    """What a running head shares with others: its words, or how far its number is from its page's index."""
    words = text.split()
    numbers = [int(word) for word in (words[0], words[-1]) if word.isdecimal() and len(word) <= 5]
    return {re.sub(r"\d+", "0", text), *(number - page_index for number in numbers)}


def _paragraphs(lines: list[Line], spacing: float, body_size: float) -> Iterator[list[Line]]:
    start = 0
    for index in range(1, len(lines)):
        if _starts_paragraph(lines, index, spacing * max(lines[index].size / (body_size or 1), 1)):
            yield lines[start:index]
            start = index
    if lines:
        yield lines[start:]


def _starts_paragraph(lines: list[Line], index: int, spacing: float) -> bool:
    before, line = lines[index - 1], lines[index]
    if max(before.size, line.size) > _OTHER_SIZE * min(before.size, line.size) or _BULLET.match(line.text):
        return True
    is_finished = ends_sentence(before.text) or before.text.endswith(":")
    if line.text[0].islower() and not is_finished:
        return False
    if before.baseline - line.baseline > _WIDE_GAP * spacing:
        return True
    if is_finished and _is_indented(lines, index):
        return True
    # The line before was ended early if this line's first word would have fitted on it with ease.
    nearby = lines[max(index - 1 - _NEARBY_LINES, 0) : index + _NEARBY_LINES]
    same_column = [before, *(other for other in nearby if other.left <= before.right)]
    width = max(other.right - other.left for other in same_column)
    word = line.text.split()[0] if " " in line.text else line.text[:4]
    word_width = (line.right - line.left) * (len(word) + 1) / len(line.text)
    room = width - (before.right - before.left)
    return room > word_width + (2 if is_finished else 6) * line.size


def _is_indented(lines: list[Line], index: int) -> bool:
    """Against the line above, or at the top of a page or column, against the line below."""
    line = lines[index]
    is_at_top = lines[index - 1].baseline <= line.baseline
    neighbour = lines[min(index + 1, len(lines) - 1)] if is_at_top else lines[index - 1]
    return line.left - neighbour.left > 0.7 * line.size
