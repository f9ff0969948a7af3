"""For `--unit bpe`: how text is read as pieces, what they do in a sentence, and how they are written.

The first piece after white space begins with SPACE. A corpus holds unmerged words, so that it serves any
vocabulary of pieces; bpe.py learns one.
"""

from __future__ import annotations

import codecs
import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from itertools import groupby

import numpy as np

from lmrepl.ids import MARKERS, Sentences
from lmrepl.tokens.bpe import BYTES, in_pieces, subwords_of
from lmrepl.tokens.characters import SPACE, is_unspaced
from lmrepl.tokens.detokeniser import Page
from lmrepl.tokens.edges import PARAGRAPH_END
from lmrepl.tokens.indentation import SPACE_MARK, TAB_MARK
from lmrepl.tokens.markers import MARKER_OF, SENTENCE_MARKERS
from lmrepl.tokens.marks import STOPS
from lmrepl.tokens.rules import Rules
from lmrepl.tokens.subwords import Subwords, continue_words, ends_in_words
from lmrepl.tokens.token import HalfTyped, Token
from lmrepl.tokens.tokeniser import Chunk, ChunkReader, read_words
from lmrepl.tokens.traits import Traits
from lmrepl.tokens.units.base import Unit
from lmrepl.tokens.units.subword import SubwordUnit
from lmrepl.tokens.units.words import ContextOf, Words
from lmrepl.tokens.vocabulary import Vocabulary

_BYTE_OF = {piece: bytes([byte]) for byte, piece in enumerate(BYTES)}
# Nothing joins a "<" to what follows it, so no piece can take the name of a marker or a byte.
_RUN = re.compile("<|[^<]{1,40}")
_INDENT = re.compile(f"{TAB_MARK}|{SPACE_MARK}{{1,40}}")


class UnmergedWords(Words):
    """The tokens of a corpus that is to be cut into pieces."""

    def corpus_reader(self, raw: bool = False) -> ChunkReader:
        return partial(read_unmerged, self.options.language)

    def find_traits(self) -> Traits:
        return traits_of_pieces(self.vocabulary.words)

    def page(self, prefix: str, typed: list[Token]) -> Page:
        return PiecePage(prefix, self.options.keeps_indentation)


class Pieces(SubwordUnit, UnmergedWords):
    @cached_property
    def subwords(self) -> Subwords:  # type: ignore[override]
        return subwords_of(self.vocabulary)

    def reader(self, raw: bool = False) -> ChunkReader:
        return partial(read_pieces, self.options.language, self._pieces_of, self.vocabulary.words)

    def mixes_with(self, other: Unit) -> bool:
        """Other pieces would cut a word elsewhere."""
        return isinstance(other, Pieces) and other.vocabulary == self.vocabulary

    def from_corpus(self, text: Sentences, words: Vocabulary) -> Sentences:
        return in_pieces(text, list(map(self._pieces_of, words.words)))

    def spell(self, id: int) -> str:
        return self.vocabulary.word(id).removeprefix(SPACE) or SPACE

    def half_typed(
        self, text: str, context_of: ContextOf, raw: bool, ends: Sequence[int]
    ) -> HalfTyped | None:
        return half_typed_piece(text, context_of(text), self.vocabulary, ends)

    def _pieces_of(self, word: str) -> list[int]:
        if word in self.vocabulary:
            return [self.vocabulary.id_of(word)]
        ids: list[int] = self.subwords.encode(word).tolist()
        return ids


def bytes_of(piece: str) -> bytes:
    return _BYTE_OF.get(piece) or piece.replace(SPACE, " ").encode()


def read_unmerged(rules: Rules, chunk: str) -> Chunk:
    """Words and marks exactly as typed, which no piece runs out of. What cannot be seen is in bytes."""
    if (text := chunk.lstrip(SPACE_MARK + TAB_MARK)) and text != chunk:
        return _indented(chunk[: -len(text)], read_unmerged(rules, text))
    read = read_words(rules, False, chunk)
    parts = [[] if MARKER_OF.get(word) in SENTENCE_MARKERS else _runs(word) for word in read.surfaces]
    if first := next(filter(None, parts), None):
        first[:1] = [SPACE, first[0]] if first[0].startswith("<0x") else [SPACE + first[0]]
    return _with_parts(read, parts)


def _indented(marks: str, rest: Chunk) -> Chunk:
    """A run of spaces is a word, so that pieces are learnt for the usual depths."""
    runs = _INDENT.findall(marks)
    tokens = [BYTES[ord("\t")] if run == TAB_MARK else SPACE * len(run) for run in runs]
    starts = [start + len(runs) for start in rest.starts]
    return rest._replace(tokens=[*tokens, *rest.tokens], surfaces=[*runs, *rest.surfaces], starts=starts)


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
        texts = [decoder.decode(bytes_of(part)) for part in own]
        is_indentation = surface.startswith(SPACE_MARK)
        surfaces += [text if is_indentation else text.lstrip(" ") for text in texts] or [surface]
    return chunk._replace(tokens=tokens, surfaces=surfaces, starts=[firsts[start] for start in chunk.starts])


def half_typed_piece(
    text: str, context: list[Token], vocabulary: Vocabulary, ends: Sequence[int]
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
    texts = [bytes_of(piece).decode(errors="ignore") for piece in pieces]
    special = np.arange(len(pieces)) < len(MARKERS)
    utf8 = [b"" if piece in (*MARKERS, PARAGRAPH_END) else bytes_of(piece) for piece in pieces]
    return Traits(
        special=special,
        lexical=np.array([any(map(str.isalnum, text)) for text in texts]) & ~special,
        utf8=utf8,
        ends_in_word=ends_in_words(utf8),
        continues_word=continue_words(utf8),
        opens_line=np.ones(len(pieces), bool),
        stops=np.array([text.strip() in STOPS for text in texts]),
        words=np.array([text[:1] == " " and (text == " " or not text.isspace()) for text in texts], int),
        characters=np.where(special, 0, [len(text) for text in texts]),
    )


class PiecePage(Page):
    """Pieces side by side. A control character, or a byte that is part of no character, is dropped."""

    def __init__(self, prefix: str, indents: bool) -> None:
        super().__init__(prefix)
        self._decoder = codecs.getincrementaldecoder("utf-8")("ignore")
        self._opens_sentence, self._indents = False, indents
        self._blanks = ""  # those with which the line has begun

    def add(self, token: str, spelling: str) -> None:
        text = self._decoder.decode(bytes_of(token))
        if self._indents and self._last in ("", "\n"):
            text = self._blanks + text
            word = text.lstrip(" \t")
            self._blanks = "" if word else text
            if word:  # its own space is no part of the indentation
                self._append(text[: -len(word)].removesuffix(" "))
            text = word
        space = not is_unspaced(self._last) if self._opens_sentence else text.startswith(" ")
        self._put("".join(each for each in text.lstrip(" ") if unicodedata.category(each) != "Cc"), space)
        self._opens_sentence = False

    def new_sentence(self) -> None:
        self._opens_sentence = True
