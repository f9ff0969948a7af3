"""Tokens that are whole words and marks."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from lmrepl.ids import UNKNOWN, UNLISTED, Sentences
from lmrepl.tokens.detokeniser import Page, WordPage
from lmrepl.tokens.languages import ELIDED
from lmrepl.tokens.matching import read_matching
from lmrepl.tokens.options import TextOptions
from lmrepl.tokens.spelling import Spellings
from lmrepl.tokens.token import HalfTyped, Token
from lmrepl.tokens.tokeniser import ChunkReader, read_words
from lmrepl.tokens.units.base import Unit
from lmrepl.tokens.vocabulary import Vocabulary

if TYPE_CHECKING:
    from lmrepl.tokens.traits import Traits

ContextOf: TypeAlias = Callable[[str], list[Token]]


class Words(Unit):
    """The other units of a `TextCodec` build on this one, since all of them first cut a chunk into words."""

    space: str | None = None  # the token that stands between two chunks, if there is one

    def __init__(self, options: TextOptions, vocabulary: Vocabulary, spellings: Spellings) -> None:
        self.options, self.vocabulary, self.spellings = options, vocabulary, spellings

    def corpus_reader(self, raw: bool = False) -> ChunkReader | None:
        """The tokeniser of a corpus; None where a chunk is a token already."""
        return partial(read_words, self.options.language, self.options.folds_case)

    def mixes_with(self, other: Unit) -> bool:
        return isinstance(other, Words) and other.options.unit == self.options.unit

    def reader(self, raw: bool = False) -> ChunkReader | None:
        """The same for a model's queries."""
        return self.corpus_reader(raw)

    def from_corpus(self, text: Sentences, words: Vocabulary) -> Sentences:
        """A corpus's text, whose ids stand for `words`, in this unit's ids or UNLISTED."""
        if words == self.vocabulary:
            return text
        own_ids = np.fromiter(self.vocabulary.ids_of(words.words), np.int32, len(words))
        own_ids[own_ids == UNKNOWN] = UNLISTED
        own_ids[UNKNOWN] = UNKNOWN
        return Sentences(own_ids[text.ids], text.bounds)

    def find_traits(self) -> Traits:
        from lmrepl.tokens.traits import traits_of

        return traits_of(self.vocabulary.words, self.options, self.spellings.spacing)

    def spell(self, id: int) -> str:
        variants = self.spellings.variants
        return (variants is not None and variants.word(id)) or self.vocabulary.word(id)

    def page(self, prefix: str, typed: list[Token]) -> Page:
        """A page that goes on from the prefix, whose tokens are `typed`."""
        surfaces = [(token.text, prefix[token.start : token.end]) for token in typed]
        # In prose, a "?" inside a sentence is there because a small letter followed it.
        stops = (".",) if self.options.split == "prose" else (".", "?", "!")
        return WordPage(prefix, surfaces, self.spellings, stops, self.options.language)

    def half_typed(
        self, text: str, context_of: ContextOf, raw: bool, ends: Sequence[int]
    ) -> HalfTyped | None:
        if text[-1:].isspace() or not (tokens := context_of(text)):
            return None
        if text[-1] in "'’-":  # in "don'" and "well-", a letter more shows that the word is still open
            *before, last = context_of(text + "x")
            if last.start < len(text) and len(ids := self.vocabulary.ids_beginning(last.text[:-1])):
                return HalfTyped(before, last.start, ids)
        *before, last = tokens
        # Chinese has no space to close a word, so there a known word counts as finished.
        closed = last.id != UNKNOWN and "\u2e80" <= last.text[-1] <= "\u9fff"
        closed = closed or (self.options.rules.language == "french" and last.text.lower() in ELIDED)
        if last.end < len(text) or not last.text[0].isalnum() or closed:
            return None
        for letters in (last.text, last.text.lower(), last.text.upper()) if raw else (last.text,):
            if len(ids := self.vocabulary.ids_beginning(letters)):
                return HalfTyped(before, last.start, ids)
        return None


class SpacedWords(Words):
    """For pretokenized text, where the tokens are what stands between spaces."""

    def corpus_reader(self, raw: bool = False) -> ChunkReader | None:
        return partial(read_matching, vocabulary=self.vocabulary) if raw else None

    def page(self, prefix: str, typed: list[Token]) -> Page:
        return Page(prefix)
