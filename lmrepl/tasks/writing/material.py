"""What a writer knows of its corpus: from the text if that is at hand, and otherwise from the model."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from lmrepl.ids import Array, Sentences
from lmrepl.models.base import Model
from lmrepl.tasks.copies import COPY_LENGTH, CopyFinder
from lmrepl.tasks.writing.attested import Attested
from lmrepl.tokens.codec import Codec
from lmrepl.tokens.edges import part_sentences
from lmrepl.tokens.traits import Traits

# A sentence's tokens, where there is no text to measure: fairly short, fairly long, and the longest.
_USUAL_LENGTHS = {"prose": (7, 15, 34), "verse": (6, 8, 11), "list": (1, 4, 60)}
_LENGTH_QUANTILES = {"prose": (0.15, 0.5, 0.88), "verse": (0.3, 0.6, 0.9), "list": (0.1, 0.7, 0.99)}
_LONGEST_SENTENCE_WORDS = 120
_CHARACTERS_IN_A_WORD = 5
_THING_BITS = 8  # a commoner word is hardly a topic
_INTEREST_IN_A_NAME = 2


class Material:
    def __init__(self, codec: Codec, model: Model, sequences: Sentences | None, genre: str) -> None:
        """`sequences` is the text as the model read it: a row for each sentence, or for each document."""
        text = part_sentences(sequences, codec.breaks) if sequences and codec.breaks else sequences
        self._codec, self._text, self.genre, self.traits = codec, text, genre, codec.traits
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
        if text is not None and sequences is not None:
            self.copies = CopyFinder(text, self.traits, COPY_LENGTH * self.word_length)
            self.attested = self.attested or Attested.in_corpus(sequences, model.size, order)
            lengths = np.quantile(text.lengths - 2, _LENGTH_QUANTILES[genre], method="nearest")
        if self.attested:
            self.overlap = min(self.overlap, self.attested.trie.order - 1)
        longest = _LONGEST_SENTENCE_WORDS * self.word_length
        lengths = np.minimum(lengths, [longest // 6, longest // 3, longest])
        self.short, self.long, self.longest = lengths.tolist()
        self.ends_lines = _ends_lines(text if genre == "verse" else None, model.size)
        self.moods = Moods(text, self.traits)
        self.rarity = _rarity(text, model.size)
        self.keeps_lines, self.has_memory = codec.options.keep_lines, bool(codec.breaks)
        self.has_stops = genre != "list" and _has_stops(text, self.traits)

    def end_of(self, separator: str) -> list[int]:
        """The ids that end a sentence, where `separator` follows it."""
        codec = self._codec
        if separator != "\n\n":
            return [codec.end_id]
        if codec.options.verbatim:
            return [codec.end_id] * 2
        return [next((id for id, written in codec.breaks.items() if written == separator), codec.end_id)]

    def lead(self, rng: np.random.Generator, words: Sequence[str]) -> list[int]:
        """What a model with a memory reads before a text that is to have those words. It is not shown."""
        return self.end_of("\n\n")  # so the text begins as any paragraph may, not as the book did

    @cached_property
    def is_name(self) -> Array:
        """(V,) whether a word has a capital in mid-sentence too."""
        spellings = map(self._codec.spell, range(len(self.rarity)))
        return np.array([len(word) > 1 and word.istitle() and word.isalpha() for word in spellings])

    @cached_property
    def interest(self) -> Array:
        """(V,) how much a text that has said a word wants to say it again: people most, then things."""
        is_thing = np.zeros(len(self.rarity), bool)
        if self._codec.subwords:  # a piece is part of many words
            return is_thing.astype(np.float32)
        if self._text is not None and not self._codec.by_character and self.genre != "list":
            # The commonest word is an article or the like, and what often follows it is mostly a noun.
            ids, counts = self._text.ids, np.bincount(self._text.ids, minlength=len(is_thing))
            article = np.argmax(counts * self.traits.lexical)
            after_article = np.bincount(ids[1:][ids[:-1] == article], minlength=len(is_thing))
            is_thing = (after_article >= 0.25 * counts) & (self.rarity > _THING_BITS) & self.traits.lexical
        return np.where(self.is_name, _INTEREST_IN_A_NAME, is_thing).astype(np.float32)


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


def _has_stops(text: Sentences | None, traits: Traits) -> bool:
    """Whether a fair share of sentences end in a full stop or the like, as lines of code do not."""
    if text is None:
        return bool(traits.stops.any())
    return bool(traits.stops[text.ids[text.bounds[1:] - 2]].mean() >= 0.1)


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


class Moods:
    def __init__(self, text: Sentences | None, traits: Traits) -> None:
        self._is_stop = traits.stops
        self._columns = np.cumsum(traits.stops) - 1  # (V,) a stop's number among the stops
        counts = np.zeros((len(traits.stops), int(traits.stops.sum())))  # (V, stops)
        if text is not None:
            first_words, stops = _first(traits.lexical, text), _first(traits.stops, text)
            both = (first_words >= 0) & (stops >= 0)
            np.add.at(counts, (first_words[both], self._columns[stops[both]]), 1)
        # One more sentence for each word, shared out as all sentences are.
        counts += (counts.sum(axis=0) + 1) / (counts.sum() + counts.shape[1])
        self._bits = np.log2(counts / counts.max(axis=1, keepdims=True, initial=0))

    def bits(self, first_words: Array, tokens: Array) -> Array:
        """(n,) log2 of how likely each stop is, against the likeliest one; 0 for any other token."""
        bits = np.zeros(len(tokens))
        rows = np.flatnonzero(self._is_stop[tokens])
        bits[rows] = self._bits[first_words[rows], self._columns[tokens[rows]]]
        return bits


def _first(wanted: Array, text: Sentences) -> Array:
    """(sentences,) the first id of each for which `wanted`: (V,) is true, or -1."""
    positions = np.append(np.flatnonzero(wanted[text.ids]), len(text.ids))
    firsts = positions[positions.searchsorted(text.starts)]
    return np.where(firsts < text.bounds[1:], text.ids.take(firsts, mode="clip"), -1)
