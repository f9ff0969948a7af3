"""A book as a pretrained model can use it: passages to read first, and n-grams of the model's own tokens."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import chain, pairwise
from typing import TYPE_CHECKING

import numpy as np

from lmrepl.ids import END, MARKERS, START, Array, Sentences
from lmrepl.models.base import Model
from lmrepl.tasks.copies import CopyFinder
from lmrepl.tasks.writing.material import Material
from lmrepl.tokens.edges import Edge

if TYPE_CHECKING:
    from lmrepl.corpus.corpus import Corpus
    from lmrepl.tokens.subword_codec import SubwordCodec

Count = Callable[[Sentences, int, int], Model]  # a text, its vocabulary's size and an order, to n-grams

_ORDER = 4
_LEAD_TOKENS = 100
_BYTES, _RANK_OF_A_BYTE = 256, 100
_SHIFT = len(MARKERS)  # an n-gram model's first ids are its markers
# Markup, code, and the single quote that opens speech, which nothing could tell from an apostrophe to close.
_NOT_PROSE = re.compile(rb"[][{}<>*_#@|\\^~`=/\x00-\x1f]|\xc2\xa0|  |http|www|[ \"]'")
# The models have read mostly straight quotes, and spell a curly one in two or three tokens.
_STRAIGHT = str.maketrans("“”‘’", "\"\"''")


class Voice(Material):
    """With no book, the model writes in its own voice."""

    def __init__(self, codec: SubwordCodec, model: Model, book: Corpus | None, count: Count) -> None:
        super().__init__(codec, model, None, book.codec.genre if book else "prose")
        self.subwords, self.has_memory, self.has_book = codec.subwords, True, book is not None
        self._line_end: list[int] = self.subwords.encode("\n").tolist()
        self._count, self._book, self._paragraphs = count, book, _paragraphs(book) if book else []
        if book:
            self._rows = self.subwords.encode_lines(self._paragraphs, codec.start_id)
            self.copies = CopyFinder(self._rows, self.traits)
            self._copied_words = CopyFinder(book.sentences, book.codec.traits)

    @cached_property
    def is_prose(self) -> Array:
        """(V,) whether a token can be part of a story, and is not markup, code or a run of spaces."""
        fits = np.array([not _NOT_PROSE.search(content) for content in self.subwords.token_bytes])
        is_prose: Array = fits & ~self.traits.special
        return is_prose

    @cached_property
    def first_bytes(self) -> Array:
        """(V,) each token's first byte."""
        return np.array([content[:1] for content in self.subwords.token_bytes])

    def end_of(self, separator: str) -> list[int]:
        """No token marks a sentence's end, and each line end is one of its own."""
        return self._line_end * len(separator)

    def lead(self, rng: np.random.Generator, words: Sequence[str]) -> list[int]:
        """A passage, from which the model takes people and things. If it can, it ends on a wanted word."""
        if not self._paragraphs:
            return []
        numbers = range(len(self._paragraphs))
        fitting = [n for n in numbers if words and words[0].lower() in self._paragraphs[n].lower()] or numbers
        last = fitting[rng.integers(len(fitting))]
        paragraphs = (self._tokens_of(number) for number in range(max(last - _LEAD_TOKENS, 0), last + 1))
        return [*chain(*paragraphs)][-_LEAD_TOKENS:]

    def _tokens_of(self, paragraph: int) -> list[int]:
        end = self.end_of("\n" if self.genre == "list" else "\n\n")
        return [*self._rows.row(paragraph)[1:].tolist(), *end]

    @cached_property
    def _ngrams(self) -> Model:
        tokens = np.fromiter(chain(*map(self._tokens_of, range(len(self._rows)))), np.int32) + _SHIFT
        text = Sentences.from_rows([[START, *tokens.tolist(), END]])
        return self._count(text, self.subwords.size + _SHIFT, _ORDER)

    def preferences(self, ids: list[int]) -> Array:
        """(V,) how much likelier the book makes each next token than it is in any text.

        The book's plain probabilities would favour the commonest words twice over, and the text be bland.
        """
        context = np.array(ids[1 - _ORDER :], np.int32) + _SHIFT
        probs = self._ngrams.predict(self._ngrams.read(self._ngrams.start(1), context))[0, _SHIFT:]
        preferences: Array = probs * self._rarities
        return preferences

    @cached_property
    def _rarities(self) -> Array:
        """(V,) by Zipf's law: after the single bytes, tokens are numbered from common to rare."""
        ranks = np.arange(self.subwords.size) - _BYTES
        return np.where(ranks < 0, _RANK_OF_A_BYTE, ranks + 10) ** 0.9

    def copies_words(self, text: str, sentence: str) -> bool:
        """Whether the text has a copied run, or the sentence is the book's, counting as the book was read."""
        if self._book is None:
            return False
        text_ids, sentence_ids = (
            [token.id for token in chain(*self._book.codec.align(each, raw=True))]
            for each in (text, sentence)
        )
        return self._copied_words.has_run(text_ids) or self._copied_words.is_sentence(sentence_ids)


def _paragraphs(book: Corpus) -> list[str]:
    """The book's text again, with the lines of verse kept. Each item of a list is a paragraph."""
    codec, ids = book.codec, book.sentences.ids.tolist()
    sentences = [ids[first + 1 : stop - 1] for first, stop in pairwise(book.sentences.bounds.tolist())]
    edge = Edge.PARAGRAPH if codec.genre == "verse" else Edge.LINE
    firsts = [0, *(np.flatnonzero(book.edges[1:] >= edge) + 1).tolist(), len(sentences)]
    line_ends = dict.fromkeys(range(1, len(sentences)), "\n") if codec.genre == "verse" else None
    return [
        codec.write(sentences[first:stop], separators=line_ends).text.translate(_STRAIGHT)
        for first, stop in pairwise(firsts)
    ]
