"""For `--unit bpe`: how text is read as pieces, what they do in a sentence, and how they are written.

The first piece after white space begins with SPACE. A corpus holds unmerged words, so that it serves any
vocabulary of pieces; bpe.py learns one.
"""

from __future__ import annotations

import codecs
import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from lmrepl.ids import MARKERS
from lmrepl.tokens.characters import SPACE, is_unspaced
from lmrepl.tokens.codec import HalfTyped, Token
from lmrepl.tokens.detokeniser import Page
from lmrepl.tokens.markers import MARKER_OF, SENTENCE_MARKERS
from lmrepl.tokens.options import TextOptions
from lmrepl.tokens.rules import Rules
from lmrepl.tokens.tokeniser import Chunk, read_words
from lmrepl.tokens.traits import NO_PAIR, Traits, traits_of
from lmrepl.tokens.vocabulary import Vocabulary

# The piece for each byte. Visible ASCII is its own name.
BYTES = [SPACE if byte == 32 else chr(byte) if 32 < byte < 127 else f"<0x{byte:02X}>" for byte in range(256)]
_BYTE_OF = {piece: bytes([byte]) for byte, piece in enumerate(BYTES)}
# Nothing joins a "<" to what follows it, so no piece can take the name of a marker or a byte.
_RUN = re.compile("<|[^<]{1,40}")
_QUOTES = {f'{SPACE}"': "“", '"': "”", f"{SPACE}'": "‘", "'": "’"}


def bytes_of(piece: str) -> bytes:
    return _BYTE_OF.get(piece) or piece.replace(SPACE, " ").encode()


def read_unmerged(rules: Rules, chunk: str) -> Chunk:
    """Words and marks exactly as typed, which no piece runs out of. What cannot be seen is in bytes."""
    read = read_words(rules, False, chunk)
    parts = [[] if MARKER_OF.get(word) in SENTENCE_MARKERS else _runs(word) for word in read.surfaces]
    if first := next(filter(None, parts), None):
        first[:1] = [SPACE, first[0]] if first[0].startswith("<0x") else [SPACE + first[0]]
    return _with_parts(read, parts)


def read_pieces(rules: Rules, ids_of: Callable[[str], list[int]], names: Sequence[str], chunk: str) -> Chunk:
    unmerged = read_unmerged(rules, chunk)
    return _with_parts(
        unmerged, [[names[id] for id in ids_of(word)] if word else [] for word in unmerged.tokens]
    )


def _runs(word: str) -> list[str]:
    if word.isprintable() and SPACE not in word:
        return _RUN.findall(word)
    runs = []
    for is_visible, characters in groupby(word, lambda each: each.isprintable() and each != SPACE):
        run = "".join(characters)
        runs += _runs(run) if is_visible else [BYTES[byte] for byte in run.encode(errors="surrogatepass")]
    return runs


def _with_parts(chunk: Chunk, parts: list[list[str]]) -> Chunk:
    """The chunk with each token replaced by its parts. A character's surface goes with its last byte."""
    tokens: list[str] = []
    surfaces, firsts = [], []
    decoder = codecs.getincrementaldecoder("utf-8")("surrogatepass")
    for own, surface in zip(parts, chunk.surfaces, strict=True):
        firsts.append(len(tokens))
        tokens += own or [""]
        surfaces += [decoder.decode(bytes_of(part)).lstrip(" ") for part in own] or [surface]
    return chunk._replace(tokens=tokens, surfaces=surfaces, starts=[firsts[start] for start in chunk.starts])


def half_typed_piece(
    text: str, context: list[Token], vocabulary: Vocabulary, ends: list[int]
) -> HalfTyped | None:
    """As much of the last word as one piece could finish. After a space: a new word, or an end."""
    if text[-1:].isspace():
        ids = vocabulary.ids_beginning(SPACE)
        may_end = context and context[-1].id not in ends
        return HalfTyped(context, len(text), np.append(ids, ends) if may_end else ids)
    found, letters = None, ""
    if text[-1:].isalnum():
        for place in reversed(range(len(context))):
            letters = context[place].text + letters
            if not letters.removeprefix(SPACE).isalnum():
                break
            if len(ids := vocabulary.ids_beginning(letters)):
                found = HalfTyped(context[:place], context[place].start, ids)
    return found


def traits_of_pieces(pieces: Sequence[str]) -> Traits:
    """Those of the same text as a word. A straight quote opens after a space, and closes elsewhere."""
    texts = [bytes_of(piece).decode(errors="ignore") for piece in pieces]
    names = [_QUOTES.get(piece) or text.strip() or " " for piece, text in zip(pieces, texts, strict=True)]
    distinct = Vocabulary(list(dict.fromkeys(names)))
    as_words = traits_of(distinct.words, TextOptions())
    rows = list(distinct.ids_of(names))
    traits = Traits(
        **{name: column[rows] for name, column in vars(as_words).items() if name != "must_close"},
        must_close=np.arange(NO_PAIR + 1) < NO_PAIR,
    )
    characters = np.array([len(text) for text in texts])
    characters[: len(MARKERS)] = 0
    return replace(traits, words=np.array([text[:1] == " " for text in texts], int), characters=characters)


class PiecePage(Page):
    """Pieces side by side. A control character, or a byte that is part of no character, is dropped."""

    def __init__(self, prefix: str) -> None:
        super().__init__(prefix)
        self._decoder = codecs.getincrementaldecoder("utf-8")("ignore")
        self._opens_sentence = False

    def add(self, token: str, spelling: str) -> None:
        text = self._decoder.decode(bytes_of(token))
        space = not is_unspaced(self._last) if self._opens_sentence else text.startswith(" ")
        self._put("".join(each for each in text.lstrip(" ") if unicodedata.category(each) != "Cc"), space)
        self._opens_sentence = False

    def new_sentence(self) -> None:
        self._opens_sentence = True
