"""What a writer knows of its corpus: from the text if that is at hand, and otherwise from the model."""

import logging
from collections.abc import Sequence
from functools import cache, cached_property

import numpy as np

from lmrepl.ids import Array, Sentences
from lmrepl.models.base import Model
from lmrepl.tasks.copies import CopyFinder
from lmrepl.tasks.lexicon import lexicon_of
from lmrepl.tasks.writing.routes import Planner
from lmrepl.tasks.writing.tuning import TUNED
from lmrepl.tokens.codec import Codec
from lmrepl.tokens.marks import SEMICOLONS

# The words of a fairly short sentence, a fairly long one and the longest, by genre: where there is no text,
# as quantiles of the text's own, and at most.
_USUAL = {"prose": (7, 12, 30), "verse": (5, 7, 11), "list": (1, 1, 40)}
_QUANTILES = {"prose": (0.3, 0.6, 0.9), "verse": (0.25, 0.5, 0.95), "list": (0.2, 0.6, 0.99)}
_MOST = (9, 16, 100)


class Material:
    drafts = TUNED.drafts
    texts_at_once = 1
    is_slow = False  # then it has one draft, which is worth watching as it grows
    has_voice = False  # whether --voice applies
    has_own_text = True  # whether it has learnt a corpus that could be checked for copies

    def __init__(self, codec: Codec, model: Model, text: Sentences | None, genre: str) -> None:
        """`text` has a row for each sentence."""
        self.codec, self._model, self._text, self.genre = codec, model, text, genre
        self.traits, self.keeps_lines = codec.traits, codec.options.keep_lines
        self.is_end = np.isin(np.arange(model.size), codec.line_ends)
        self._lexicon = lexicon_of(text, self.traits) if text else None
        self.copies = CopyFinder(self._lexicon) if self._lexicon else None
        self.tokens_per_word, self.usual = codec.unit.tokens_per_word, _USUAL[genre]
        # Ids run from common to rare, so without the text Zipf's law stands in for the counts.
        counts: Array = 1 / np.arange(1, model.size + 1)
        self.has_stops = genre != "list" and bool(self.traits.stops.any())
        self.writes_one_word = genre == "list" and self.tokens_per_word > 1  # as from a list of names
        if text and self._lexicon:
            words, counts = self._lexicon.words, np.bincount(text.ids, minlength=model.size) + 0.5
            is_word = np.array([any(map(str.isalnum, each)) for each in self._lexicon.spellings])
            lengths = np.maximum(np.add.reduceat(is_word[words.ids], words.starts), 1)
            self.usual = np.minimum(np.quantile(lengths, _QUANTILES[genre], method="nearest"), _MOST).tolist()
            self.tokens_per_word = max(round((text.lengths - 2).sum() / (words.lengths - 2).sum()), 1)
            self.has_stops &= self._has_stop(text).mean() >= 0.1  # lines of code have few
            self.writes_one_word = genre == "list" and self.usual[1] == 1 and self.tokens_per_word > 1
        self.rarity = np.log2(counts.sum() / counts)  # (V,) bits under a unigram model
        stops = np.flatnonzero(self.traits.stops)
        self._usual_stop = stops[np.argsort(self.rarity[stops])[:1]].tolist()
        self.closing_tokens = [*codec.ends, *self._usual_stop]
        if text and genre == "prose" and self._usual_stop and not self.keeps_lines:
            self._text = self._cut_at_semicolons(text)
            if len(self._text) > len(text):
                self._lexicon = lexicon_of(self._text, self.traits)
        self.say_once = cache(logging.getLogger("lmrepl").info)

    def _cut_at_semicolons(self, text: Sentences) -> Sentences:
        """Each part could stand alone, so an author of long sentences gives short passages too."""
        is_semicolon = np.array(
            [each.strip().decode(errors="ignore") in SEMICOLONS for each in self.traits.utf8]
        )
        cuts = np.flatnonzero(is_semicolon[text.ids[:-2]] & self.traits.lexical[text.ids[1:-1]])
        ids, markers = text.ids.copy(), [text.ids[-1], text.ids[0]]
        ids[cuts] = self._usual_stop[0]
        ids = np.insert(ids, np.repeat(cuts + 1, 2), np.tile(markers, len(cuts)))
        return Sentences(ids, np.append(np.flatnonzero(ids == ids[0]), len(ids)))

    @cached_property
    def planner(self) -> Planner | None:
        """None where there are no words to join, or the text is not all that the model has learnt."""
        if not (self._text and self._lexicon) or self.writes_one_word:
            return None
        lacking = np.bincount(self._text.ids, minlength=self._model.size) == 0
        if lacking.mean() > 0.1 and lacking[np.unique(self._model.ngrams(2))].sum() > 0.1 * len(lacking):
            return None  # a mixture with only some of its books at hand
        return Planner(self._text, self._lexicon, self.traits, self.codec.unknown_id)

    def _has_stop(self, text: Sentences) -> Array:
        positions = np.arange(len(text.ids))
        last_stop, last_word = (
            np.maximum.reduceat(positions * is_so[text.ids], text.starts)
            for is_so in (self.traits.stops, self.traits.lexical)
        )
        has_stop: Array = last_stop > last_word
        return has_stop

    @cached_property
    def sentences_with_stops(self) -> Array | None:
        """(sentences,) bool; None if so few lack one that a route will hardly meet them."""
        has_stop = self._has_stop(self._text) if self._text else None
        return has_stop if has_stop is not None and has_stop.mean() < 0.9 else None

    @cached_property
    def last_words(self) -> list[str]:
        """Of each sentence of the corpus, in small letters; empty for one that has no word."""
        if not self._lexicon:
            return []
        spellings, words = self._lexicon.spellings, self._lexicon.words
        is_word = np.array([any(map(str.isalnum, each)) for each in spellings])[words.ids]
        lasts = np.maximum.reduceat(np.arange(len(is_word)) * is_word, words.starts)
        return [spellings[word].replace("’", "'").strip("'-") for word in words.ids[lasts].tolist()]

    def openings(self, probs: Array, read: list[int]) -> Array:
        """(sentences,) how well each would open the next one, to which the model gives (V,) `probs`."""
        assert self._text
        ids, starts, special = self._text.ids, self._text.starts, self.traits.special
        firsts = ids[starts + 1]  # sentences that open alike share their token's probability
        chances: Array = (probs[firsts] + np.float64(1e-9)) / np.bincount(firsts)[firsts] * ~special[firsts]
        if self.keeps_lines:  # such as a speech after a name, or a name after a blank line
            before, own = ids[starts - 2], read[-2:][0]
            chances *= np.where(special[before] if special[own] else before == own, 1, TUNED.unseen[0])
        return chances

    def label(self, chances: Array, rng: np.random.Generator) -> list[int]:
        """The tokens of a line that is drawn by those chances, if it is a label; otherwise none."""
        assert self._text
        line = self._text.row(rng.choice(len(chances), p=chances / chances.sum()))[1:-1].tolist()
        return line if self.is_label(self.codec.write([line], close=False).text) else []

    def is_label(self, line: str) -> bool:
        """Whether a kept line is a speaker's name, a lone bracket or the like, which any text may repeat."""
        is_odd = line.rstrip().endswith((":", "]")) or line.isupper() or not any(map(str.isalpha, line))
        return self.keeps_lines and is_odd

    def lead(self, rng: np.random.Generator, prefix: str, words: Sequence[str]) -> list[int]:
        """What a model with a memory reads, unseen, before a text that is to have that prefix and words."""
        # So the text begins as any paragraph may, and not as the book did.
        return [] if prefix else self.codec.carried([*self._usual_stop, *self.codec.end_for("\n\n")])

    @cached_property
    def _is_writable(self) -> Array:
        is_writable: Array = ~self.traits.special | self.is_end
        return is_writable

    def preferences(self, contexts: Array, strength: float) -> Array:
        """(n, V) or (V,) a factor on each token's probability after (n, tokens) contexts."""
        return self._is_writable

    @cached_property
    def ngram_keys(self) -> list[Array]:
        """The model's own pairs and triples, if it holds any, each as a number whose digits are the ids."""
        tables = (self._model.ngrams(order).astype(np.int64) for order in (2, 3))
        return [np.sort(t @ self._model.size ** np.arange(t.shape[1])[::-1]) for t in tables if len(t)]
