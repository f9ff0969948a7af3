"""The `Codec` for subwords. A line is one sequence, read as typed, so `raw` and `whole` change nothing."""

from __future__ import annotations

import codecs
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from lmrepl.ids import MARKERS, Array, Sentences
from lmrepl.tokens.codec import Codec, HalfTyped, Token, Written
from lmrepl.tokens.options import TextOptions
from lmrepl.tokens.subwords import Subwords
from lmrepl.tokens.text_codec import TextCodec
from lmrepl.tokens.units.pretrained import PretrainedSubwords
from lmrepl.tokens.vocabulary import Vocabulary

_TOKENS_JUDGED = 8  # enough for a last word and its marks, which show whether a sentence ends
_LONGEST_HALF_TYPED = 60  # characters
_OPEN_WORD = re.compile(r" ?\w[\w'’-]*\Z")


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


class SubwordCodec(Codec):
    """Any of `end_ids` ends a text, and nothing marks the end of a sentence."""

    unknown_id: int | None = None
    appends_end = False
    vocabulary: SubwordNames
    unit: PretrainedSubwords

    def __init__(
        self, subwords: Subwords, start_id: int, end_ids: Sequence[int], genre: str = "prose"
    ) -> None:
        self._subwords, self.vocabulary = subwords, SubwordNames(subwords)
        self.ends = list(end_ids or [start_id])
        self.start_id, self.end_id = start_id, self.ends[0]
        self.special_ids = sorted({start_id, *self.ends, *subwords.special_ids})
        self.options, self.genre = SubwordOptions(), genre
        self.unit = PretrainedSubwords(subwords, self.special_ids)

    @property
    def sentence_codec(self) -> SubwordCodec:
        return self

    @cached_property
    def line_ends(self) -> list[int]:
        return [*self.ends, *sorted(self._subwords.line_ends)]

    @cached_property
    def unwritten_ids(self) -> Array:
        """Those that only pad the vocabulary."""
        return np.arange(self._subwords.known, self._subwords.size)

    def end_for(self, separator: str) -> list[int]:
        """The separator's tokens before a word. At the end of a text, GPT-2 has another for a blank line."""
        tokens = self._tokens(f"a{separator}a") if separator else []
        return [token.id for token in tokens if 1 < token.end <= 1 + len(separator)]

    def carried(self, ids: Sequence[int]) -> list[int]:
        ends_paragraph = len(ids) > 0 and self._subwords.bytes_of(ids[-1]) == b"\n\n"
        return [*ids[:-1], *self.end_for("\n\n")] if ends_paragraph else list(ids)

    def ends_sentence_before(self, text: str, ids: Sequence[int], id: int) -> bool:
        """Where the token breaks the line, or begins a new sentence of prose."""
        first = max(len(ids) - _TOKENS_JUDGED, 0)
        written = self.write([ids[first:]], "" if first else text.rstrip(" "))
        if id in self.ends or not ids or not written.text[written.spans[0][0] :].strip():
            return False
        return _sentence_ends_between(written.text, self._subwords.show(id))

    def encode_lines(
        self, lines: Sequence[str], *, raw: bool = False, whole: bool = False
    ) -> tuple[Sentences, Array]:
        filled = [bool(line.strip()) for line in lines]
        texts = [line for line, has_text in zip(lines, filled, strict=True) if has_text]
        return self._subwords.encode_lines(texts, self.start_id), np.cumsum([0, *filled])

    def align(self, line: str, *, raw: bool = False, whole: bool = False) -> list[list[Token]]:
        return [self._tokens(line)] if line.strip() else []

    def _tokens(self, text: str) -> list[Token]:
        ids, spans = self._subwords.align(text)
        return [
            Token(id, self._subwords.show(id), start, end)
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
            space = " " if not place and self._subwords.marks_first_word and text[0] != " " else ""
            if len(ids := self.ids_beginning(space + text[token.start :])):
                return HalfTyped(tokens[:place], token.start, ids)
        return None

    def ids_beginning(self, letters: str) -> Array:
        return self._subwords.ids_beginning(letters)

    def count_words(self, sequences: Sentences) -> Array:
        """The runs of text between white space."""
        distinct, places = np.unique(sequences.ids, return_inverse=True)
        texts = [" " if id in self.special_ids else self._subwords.show(id) for id in distinct.tolist()]
        words = np.array([len(text.split()) for text in texts], np.int64)[places]
        opens_in_word = np.array([not text[0].isspace() for text in texts], bool)[places]
        ends_in_word = np.array([not text[-1].isspace() for text in texts], bool)[places]
        words[1:][opens_in_word[1:] & ends_in_word[:-1]] -= 1
        return np.diff(np.append(0, words.cumsum())[sequences.bounds])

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
            opens = not text or (number > 0 and text.endswith("\n"))
            for id in ids:
                piece = "" if id in self.special_ids else decoder.decode(self._subwords.bytes_of(id))
                if opens and piece and self._subwords.marks_first_word:
                    piece, opens = piece.removeprefix(" "), False
                spans.append((len(text), len(text) + len(piece)))
                text += piece
        return Written(text, spans)


def _sentence_ends_between(text: str, piece: str) -> bool:
    if piece.lstrip(" \r").startswith("\n") or text.endswith("\n"):
        return True
    last_word = text[len(text.rstrip().rpartition(" ")[0]) :]
    # A space that is a token of its own tells nothing of what follows, so take that to be a capital.
    sentences = _prose().align(last_word + (f"{piece}A" if piece.isspace() else piece))
    return len(sentences) > 1 and sentences[-1][0].start >= len(last_word)


@cache
def _prose() -> TextCodec:
    return TextCodec(TextOptions(split="prose"), Vocabulary(MARKERS))
