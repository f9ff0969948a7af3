"""The `Codec` for subwords. A line is one sequence, read as typed, so `raw` and `whole` change nothing."""

from __future__ import annotations

import codecs
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING

import numpy as np

from lmrepl.ids import Array, Sentences
from lmrepl.tokens.codec import HalfTyped, Token, Written
from lmrepl.tokens.options import TextOptions
from lmrepl.tokens.subwords import Subwords

if TYPE_CHECKING:
    from lmrepl.tokens.traits import Traits

_LONGEST_HALF_TYPED = 60  # characters
_OPEN_WORD = re.compile(r" ?\w[\w'’-]*\Z")
_BLANKS = str.maketrans(" \n\r\t", "␣↵␍⇥")


@dataclass(frozen=True)
class SubwordOptions(TextOptions):
    unit: str = "bpe"
    keep_case: bool = True

    def __post_init__(self) -> None:
        """Nobody chooses these, so there is nothing to check."""


class SubwordNames:
    def __init__(self, subwords: Subwords) -> None:
        self.word, self._size = subwords.show, subwords.size

    def __len__(self) -> int:
        return self._size

    @cached_property
    def words(self) -> list[str]:
        return [self.word(id) for id in range(self._size)]


class SubwordCodec:
    by_character = False
    breaks: Mapping[int, str] = MappingProxyType({})
    unknown_id: int | None = None

    def __init__(
        self,
        subwords: Subwords,
        start_id: int,
        end_id: int,
        *,
        appends_end: bool = False,
        options: TextOptions | None = None,
        genre: str = "prose",
    ) -> None:
        self.subwords, self.vocabulary = subwords, SubwordNames(subwords)
        self.start_id, self.end_id, self.appends_end = start_id, end_id, appends_end
        self.special_ids: Sequence[int] = sorted({start_id, end_id, *subwords.special_ids})
        self.options, self.genre = options or SubwordOptions(), genre

    @property
    def sentence_codec(self) -> SubwordCodec:
        return self

    @cached_property
    def traits(self) -> Traits:
        from lmrepl.tokens.subword_traits import traits_of_subwords

        return traits_of_subwords(self.subwords, self.special_ids)

    def spell(self, id: int) -> str:
        """Without the space that begins a word. Other white space is made visible."""
        text = self.subwords.show(id)
        return (text if text.isspace() else text.removeprefix(" ")).translate(_BLANKS)

    def encode_lines(
        self, lines: Sequence[str], *, raw: bool = False, whole: bool = False
    ) -> tuple[Sentences, Array]:
        filled = [bool(line.strip()) for line in lines]
        texts = [line for line, has_text in zip(lines, filled, strict=True) if has_text]
        end_id = self.end_id if self.appends_end else None
        return self.subwords.encode_lines(texts, self.start_id, end_id), np.cumsum([0, *filled])

    def align(self, line: str, *, raw: bool = False, whole: bool = False) -> list[list[Token]]:
        return [self._tokens(line)] if line.strip() else []

    def _tokens(self, text: str) -> list[Token]:
        ids, spans = self.subwords.align(text)
        return [
            Token(id, self.subwords.show(id), start, end)
            for id, (start, end) in zip(ids.tolist(), spans.tolist(), strict=True)
        ]

    def context(self, text: str, *, raw: bool = False, whole: bool = False) -> list[Token]:
        """Without the spaces at its end: a space belongs to the token that follows it."""
        return self._tokens(text.rstrip(" "))

    def half_typed(self, text: str, *, raw: bool = False, whole: bool = False) -> HalfTyped | None:
        """As much of the last word, with its space, as one token could finish. A last space begins a word."""
        if text.endswith(" "):
            return HalfTyped(self.context(text), len(text) - 1, self.ids_beginning(" "))
        if not (word := _OPEN_WORD.search(text, max(len(text) - _LONGEST_HALF_TYPED, 0))):
            return None
        tokens = self._tokens(text)
        for place, token in enumerate(tokens):
            shares_a_character = place > 0 and tokens[place - 1].end > token.start
            if token.start < word.start() or shares_a_character:
                continue
            if len(ids := self.ids_beginning(text[token.start :])):
                return HalfTyped(tokens[:place], token.start, ids)
        return None

    def ids_beginning(self, letters: str) -> Array:
        return self.subwords.ids_beginning(letters)

    def count_words(self, sequences: Sentences) -> Array:
        """The runs of text between white space."""
        distinct, places = np.unique(sequences.ids, return_inverse=True)
        texts = [" " if id in self.special_ids else self.subwords.show(id) for id in distinct.tolist()]
        words = np.array([len(text.split()) for text in texts], np.int64)[places]
        opens_in_word = np.array([not text[0].isspace() for text in texts], bool)[places]
        ends_in_word = np.array([not text[-1].isspace() for text in texts], bool)[places]
        words[1:][opens_in_word[1:] & ends_in_word[:-1]] -= 1
        return np.diff(np.append(0, words.cumsum())[sequences.bounds])

    def splits_at_spaces(self, raw: bool) -> bool:
        return False

    def write(
        self,
        sentences: Sequence[Sequence[int]],
        prefix: str = "",
        *,
        close: bool = True,
        separators: Mapping[int, str] | None = None,
    ) -> Written:
        """The tokens' own text, and nothing is closed. A sequence after the first begins a line.

        A character belongs to the token that finishes it, and one that is never finished is dropped.
        """
        text, spans = prefix.rstrip(" ") if any(map(len, sentences)) else prefix, []
        for number, ids in enumerate(sentences):
            text += (separators or {}).get(number, "\n" if number else "")
            decoder = codecs.getincrementaldecoder("utf-8")("ignore")
            for id in ids:
                piece = "" if id in self.special_ids else decoder.decode(self.subwords.bytes_of(id))
                spans.append((len(text), len(text) + len(piece)))
                text += piece
        return Written(text, spans)
