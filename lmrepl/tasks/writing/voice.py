"""A book as a pretrained model can use it: passages to read first, and n-grams of the model's own tokens."""

from __future__ import annotations

import re
import zlib
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import chain, pairwise
from typing import TYPE_CHECKING

import numpy as np

from lmrepl.ids import Array
from lmrepl.models.base import Model
from lmrepl.tasks.copies import CopyFinder
from lmrepl.tasks.lexicon import lexicon_of
from lmrepl.tasks.writing.material import Material
from lmrepl.tasks.writing.tuning import TUNED
from lmrepl.tokens.codec import Codec
from lmrepl.tokens.edges import Edge

if TYPE_CHECKING:
    from lmrepl.corpus.corpus import Corpus

# From a text's tokens and the vocabulary's size, to n-grams' (n, V) table after (n, tokens) contexts.
Count = Callable[[list[int], int], Callable[[Array], Array]]

_BYTES, _RANK_OF_A_BYTE = 256, 100
# Markup, code, and the single quote that opens speech, which nothing could tell from an apostrophe to close.
_NOT_PROSE = re.compile(rb"[][{}<>*_#@|\\^~`=/\x00-\x1f]|\xc2\xa0|  |http|www|[ \"]'")
# The models have read mostly straight quotes, and spell a curly one in two or three tokens.
_STRAIGHT = str.maketrans("“”‘’", "\"\"''")


class Voice(Material):
    """With no book, the model writes in its own voice."""

    # Such a model is fluent by itself, and slow, but steps eight rows in little more than the time of two.
    drafts, texts_at_once, is_slow, has_own_text = 1, 8, True, False

    def __init__(
        self, codec: Codec, model: Model, book: Corpus | None, count: Count, learnt: bool = False
    ) -> None:
        """`learnt` is for a model that was fine-tuned on the book, and so has its manner already."""
        super().__init__(codec, model, None, book.codec.genre if book else codec.genre)
        self._count, self._paragraphs = count, _paragraphs(book) if book else []
        self.has_voice, self.has_own_text = book is not None and not learnt, learnt
        if not learnt:
            self._paragraphs = [paragraph.translate(_STRAIGHT) for paragraph in self._paragraphs]
        if book:
            self.copies = CopyFinder(lexicon_of(book.sentences, book.codec.traits))

    @cached_property
    def _is_writable(self) -> Array:
        """(V,) whether a token can be part of a story, and is not markup, code or a run of spaces."""
        fits = np.array([not _NOT_PROSE.search(content) for content in self.traits.utf8])
        is_writable: Array = fits & ~self.traits.special | self.is_end
        return is_writable

    def lead(self, rng: np.random.Generator, prefix: str, words: Sequence[str]) -> list[int]:
        """A passage, from which the model takes people and things. If it can, it ends on a wanted word."""
        if not self._paragraphs:
            return []
        if prefix:  # the same passage for each turn of a story, so that the model need not read it all again
            rng = np.random.default_rng(zlib.crc32(prefix[:20].encode(errors="replace")))
        numbers = range(len(self._paragraphs))
        fitting = [n for n in numbers if words and words[0].lower() in self._paragraphs[n].lower()] or numbers
        last = fitting[rng.integers(len(fitting))]
        return self._tokens_of(self._paragraphs[max(last - TUNED.lead // 3, 0) : last + 1])[-TUNED.lead :]

    def _tokens_of(self, paragraphs: list[str]) -> list[int]:
        rows, end = self.codec.encode_lines(paragraphs)[0], "\n" if self.genre == "list" else "\n\n"
        ending = self.codec.end_for(end)
        return [*chain.from_iterable(rows.row(row)[1:].tolist() + ending for row in range(len(rows)))]

    @cached_property
    def _book_table(self) -> Callable[[Array], Array]:
        return self._count(self._tokens_of(self._paragraphs), self._model.size)

    def preferences(self, contexts: Array, strength: float) -> Array:
        """How much likelier the book makes each next token than it is in any text, to that power.

        The book's plain probabilities would favour the commonest words twice over, and the text be bland.
        """
        if not self.has_voice:
            return self._is_writable
        preferences: Array = (self._book_table(contexts) * self._rarities) ** strength
        return preferences * self._is_writable

    @cached_property
    def _rarities(self) -> Array:
        """(V,) by Zipf's law: after the single bytes, tokens are numbered from common to rare."""
        ranks = np.arange(self._model.size) - _BYTES
        return np.where(ranks < 0, _RANK_OF_A_BYTE, ranks + 10).astype(np.float32) ** 0.9


def _paragraphs(book: Corpus) -> list[str]:
    """The book's text again, with the lines of verse kept. Each item of a list is a paragraph."""
    codec, ids = book.codec, book.sentences.ids.tolist()
    sentences = [ids[first + 1 : stop - 1] for first, stop in pairwise(book.sentences.bounds.tolist())]
    edge = Edge.PARAGRAPH if codec.genre == "verse" else Edge.LINE
    firsts = [0, *(np.flatnonzero(book.edges[1:] >= edge) + 1).tolist(), len(sentences)]
    line_ends = dict.fromkeys(range(1, len(sentences)), "\n") if codec.genre == "verse" else None
    return [codec.write(sentences[first:stop], separators=line_ends).text for first, stop in pairwise(firsts)]
