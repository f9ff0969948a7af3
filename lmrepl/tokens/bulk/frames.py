"""The bulk way's short cut. Most chunks are one plain word in a frame of marks, such as `“___,`.

A frame reads the same whatever plain word it holds, and a book has few frames.
"""

import re
from functools import cache

from lmrepl.ids import MARKERS, START
from lmrepl.tokens.tokeniser import ABBREVIATIONS, ELISIONS, Chunk, ChunkReader

_GAP = " "  # where the word was; no chunk has one
_STAND_IN = "word"


def take_out_words(chunks: list[str]) -> tuple[list[str], list[str]]:
    """Each chunk's frame, and the words taken out. A chunk that is not plain is its own frame."""
    parts = _plain_word().split("\n".join(["", *chunks, ""]))  # the rest, lead, word, the rest, ...
    words = parts[2::3]
    parts[2::3] = [_GAP] * len(words)
    return "".join(parts).split("\n")[1:-1], words


def plain_tokens(words: list[str], fold_case: bool) -> list[str]:
    text = " ".join(words).replace("’", "'")
    return (text.lower() if fold_case else text).split()


def read_frame(read: ChunkReader, frame: str) -> Chunk:
    """As if the word began with a small letter. In its place is <s>, which no chunk gives otherwise."""
    if _GAP not in frame:
        return read(frame)
    chunk = read(frame.replace(_GAP, _STAND_IN))
    tokens, pieces = (
        [MARKERS[START] if text == _STAND_IN else text for text in texts] for texts in chunk[:2]
    )
    return chunk._replace(tokens=tokens, pieces=pieces)


@cache
def _plain_word() -> re.Pattern[str]:
    """It leaves out the words that may keep a mark beside them: 'tis, girls' and Mr."""
    abbreviations = "|".join(map(re.escape, sorted(ABBREVIATIONS)))
    closing = r"""[],;:.!?)}"”_*\\]"""
    return re.compile(
        rf"""(\n (?: [("“[{{*\\] | _(?!_) | -- ){{0,4}}+ (?: ['‘](?!(?i:{ELISIONS})) )?+ )
             (?! (?=[A-Za-z]++\.) (?i:[a-z]\.|{abbreviations}) )
             ([A-Za-z0-9]++ (?:[-'’][A-Za-z0-9]++)*+)
             (?= \n | (?: {closing} | -- ) (?: {closing} | ['’] ){{0,4}}+ \n )""",
        re.VERBOSE | re.MULTILINE,
    )
