"""What a writer knows of its corpus: from the text if that is at hand, and otherwise from the model."""

from __future__ import annotations

import numpy as np

from lmrepl.ids import Array, Sentences
from lmrepl.models.base import Model
from lmrepl.tasks.copies import COPY_LENGTH, CopyFinder
from lmrepl.tasks.writing.attested import Attested
from lmrepl.tasks.writing.moods import Moods
from lmrepl.tokens.codec import Codec

# A sentence's tokens, where there is no text to measure: fairly short, fairly long, and the longest.
_USUAL_LENGTHS = {"prose": (7, 15, 34), "verse": (6, 8, 11), "list": (1, 4, 60)}
_LENGTH_QUANTILES = {"prose": (0.15, 0.5, 0.88), "verse": (0.3, 0.6, 0.9), "list": (0.1, 0.7, 0.99)}
_LONGEST_SENTENCE_WORDS = 120
_CHARACTERS_IN_A_WORD = 5


class Material:
    def __init__(self, codec: Codec, model: Model, text: Sentences | None, genre: str) -> None:
        self.genre, self.traits = genre, codec.traits
        # Where characters spell out words between spaces, a limit in words takes that many more tokens.
        self.word_length = _CHARACTERS_IN_A_WORD if _spells_words(codec, text, genre) else 1
        # Passages of the corpus are joined where they share this many tokens, and if possible more.
        self.overlap = 2 if self.word_length == 1 else 10
        order = self.overlap + 3
        self.copies: CopyFinder | None = None
        self.attested: Attested | None = None
        lengths = self.word_length * np.array(_USUAL_LENGTHS[genre])
        if text is None or _lacks_words_of(model, text):
            self.attested = Attested.in_model(model, order)
        if text is not None:
            self.copies = CopyFinder(text, self.traits, COPY_LENGTH * self.word_length)
            self.attested = self.attested or Attested.in_corpus(text, model.size, order)
            lengths = np.quantile(text.lengths - 2, _LENGTH_QUANTILES[genre], method="nearest")
        if self.attested:
            self.overlap = min(self.overlap, self.attested.trie.order - 1)
        longest = _LONGEST_SENTENCE_WORDS * self.word_length
        self.short, self.long, self.longest = np.minimum(
            lengths, [longest // 6, longest // 3, longest]
        ).tolist()
        self.ends_lines = _ends_lines(text if genre == "verse" else None, model.size)
        self.moods = Moods(text, self.traits)
        self.rarity = _rarity(text, model.size)


def _lacks_words_of(model: Model, text: Sentences) -> bool:
    """Whether the model's n-grams have many words that the text has not, as when it is one of a mixture's."""
    lacking = np.bincount(text.ids, minlength=model.size) == 0
    if lacking.mean() < 0.1:
        return False
    return bool(lacking[np.unique(model.ngrams(2))].sum() > 0.1 * model.size)


def _spells_words(codec: Codec, text: Sentences | None, genre: str) -> bool:
    if not codec.by_character:
        return False
    spaces = codec.traits.words
    if text is None:
        return genre != "list" and bool(spaces.any())
    return int(spaces[text.ids].sum()) >= 2 * len(text)


def _ends_lines(verse: Sentences | None, size: int) -> Array:
    """(V,) whether a token may end a line. "The" ends a few, where a play has passages of prose."""
    if verse is None:
        return np.ones(size, bool)
    ending = np.bincount(verse.ids[verse.bounds[1:] - 2], minlength=size)
    ends: Array = ending >= 0.1 * np.bincount(verse.ids, minlength=size)
    return ends


def _rarity(text: Sentences | None, size: int) -> Array:
    """(V,) each token's bits under a unigram model."""
    # Ids run from common to rare, so without the text Zipf's law stands in for the counts.
    zipf = 1 / np.arange(1, size + 1)
    counts = zipf if text is None else np.bincount(text.ids, minlength=size) + 0.5
    bits: Array = np.log2(counts.sum() / counts)
    return bits
