"""How a text is laid out in lines, and so which spans of it hold whole sentences."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise

from lmrepl.reading.wrapping import join_lines
from lmrepl.tokens.characters import is_han, is_unspaced
from lmrepl.tokens.marks import CLOSERS, ELLIPSIS, PAIRS, STOPS, any_of, is_finished

_SAMPLE_RUNS, _RUN_CHARACTERS = 12, 6000
_SAMPLE_RECORDS = 200
_BLOCK_CHARACTERS = 1 << 21
# Nobody wraps text narrower or wider than this.
_WRAP_WIDTHS = range(24, 141)
_CLOSER, _OPENER = any_of([*CLOSERS, *"\"'_"]), any_of([*PAIRS, *"\"'_"])
# Only the stops of ASCII also end initials and titles. Three small letters before one rule most of those out.
_INNER_STOP = re.compile(
    rf"{any_of(filter(str.isascii, STOPS))}(?<=[^\W\dA-Z]{{3}}.){_CLOSER}*\s+{_OPENER}*\w"
    rf"|{any_of(stop for stop in STOPS if not stop.isascii() and stop != ELLIPSIS)}{_CLOSER}*\s*\w"
)
_BULLET = r"[ \t]{0,20}(?:[•◦▪‣●][ \t]?|[*~+-][ \t]|\d\d?[.)][ \t])(?![ \t]*[*~+-])"


def sample(text: str) -> list[str]:
    """Runs of lines from all through a text, stripped, with a blank line between runs."""
    if len(text) <= _SAMPLE_RUNS * _RUN_CHARACTERS:
        return list(map(str.strip, text.split("\n")))
    lines = []
    for start in range(0, len(text), len(text) // _SAMPLE_RUNS + 1):
        run = text[start : start + _RUN_CHARACTERS].split("\n")
        lines += [*map(str.strip, run[1:-1] or run), ""]
    return lines


def blocks(text: str, gap: str) -> Iterator[list[str]]:
    """A text's lines, a few megabytes at a time. Each block but the last ends at a `gap`."""
    size = len(text) // (len(text) // _BLOCK_CHARACTERS + 1)
    start = 0
    while (end := text.find(gap, start + size)) >= 0:
        yield text[start:end].split("\n")
        start = end + len(gap)
    yield text[start:].split("\n")


def is_wrapped(lines: list[str]) -> bool:
    """Whether sampled lines end where the page does, rather than where the sense does."""
    filled = [line for line in lines if line]
    width = _page_width(filled)
    pairs = [(line, after) for line, after in pairwise(lines) if line and after]
    if width not in _WRAP_WIDTHS or not pairs or len(pairs) < len(filled) / 6:
        return False
    # Verse begins each line with a capital, and a list of sentences ends each with a stop.
    run_on = sum(
        _width(line) >= 0.7 * width and not is_finished(line) and not after[0].isupper()
        for line, after in pairs
    )
    if run_on < 0.35 * len(pairs):
        return False
    # Search queries and lyrics run on too, but have hardly any stops.
    stops = sum(bool(is_finished(line) or _INNER_STOP.search(line)) for line in filled)
    return stops >= len(filled) / 8


def has_long_lines(lines: list[str]) -> bool:
    """Whether sampled lines are too long to have been wrapped."""
    return _page_width([line for line in lines if line]) > _WRAP_WIDTHS[-1]


def has_paragraph_lines(lines: list[str]) -> bool:
    """Whether sampled lines commonly hold several sentences."""
    filled = [line for line in lines if line]
    return sum(len(_INNER_STOP.findall(line)) for line in filled) > 0.3 * len(filled)


def have_paragraphs(records: list[str]) -> bool:
    """Whether most records have several lines, each of whole sentences, as reviews and posts do."""
    sampled = [list(filter(str.strip, record.split("\n"))) for record in records[:_SAMPLE_RECORDS]]
    return sum(len(lines) > 1 and all(map(is_finished, lines)) for lines in sampled) > len(sampled) / 2


def is_tokenized(lines: list[str]) -> bool:
    """Whether sampled lines have their punctuation or clitics set off by spaces."""
    filled = [line for line in lines if line]
    spaced = sum(
        " , " in line or " 's " in line or " <unk> " in line.lower() or line[-2:] == " ." for line in filled
    )
    return spaced > max(0.4 * len(filled), 20)


def genre_of(text: str, split: str) -> str:
    """Whether the sequences that `split` cuts from a text are prose, verse or the items of a list."""
    if split != "lines":
        return "prose" if split == "prose" else "list"
    lines = sample(text)
    filled = [line for line in lines if line]
    words = sum(len(line.split()) for line in filled) / max(len(filled), 1)
    stops = sum(map(is_finished, filled))
    if stops >= 0.9 * len(filled):
        return "prose"
    # Verse comes in stanzas, or else runs on past many of its line ends.
    stanzas = [len(list(run)) for is_filled, run in groupby(lines, bool) if is_filled]
    in_stanzas = len(stanzas) > 1 and 2 <= len(filled) / len(stanzas) <= 20
    pauses = sum(line[-1] in ",;:，" for line in filled)
    return "verse" if (in_stanzas and 3 <= words <= 12) or pauses >= 0.2 * len(filled) else "list"


def paragraphs(lines: list[str]) -> list[str]:
    """Each run of lines between blank lines, as one line."""
    return [join_lines(list(run)) for filled, run in groupby(map(str.strip, lines), bool) if filled]


def with_items_apart(text: str) -> str:
    """With a blank line before each item of a list. A lone dash or number may be due to wrapping."""
    item = re.compile(rf"\n(?={_BULLET})")
    if not item.search(text):
        return text
    return "\n\n".join(
        item.sub("\n\n", block) if "•" in block or len(item.findall(f"\n{block}")) > 1 else block
        for block in text.split("\n\n")
    )


def mend_breaks(texts: list[str]) -> list[str]:
    """Join each paragraph that stops in mid-sentence, as before a letter or a verse, to the next."""
    mended: list[str] = []
    unfinished: list[str] = []
    for text in texts:
        if text[-1] in ",，" or (is_han(text[-1]) and "，" in text):
            unfinished.append(text)
        else:
            mended.append(join_lines([*unfinished, text]) if unfinished else text)
            unfinished = []
    return [*mended, join_lines(unfinished)] if unfinished else mended


def _page_width(lines: list[str]) -> int:
    return sorted(map(_width, lines))[len(lines) * 9 // 10] if lines else 0


def _width(line: str) -> int:
    """Roughly, in columns."""
    return len(line) * (2 if is_unspaced(line[len(line) // 2]) else 1)
