"""The rules of a sentence, each a small class that holds for both proposals.

A constraint may narrow the routes that are planned, and weigh each next token. Both only save tries: its
verdict on the decoded sentence decides.
"""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from lmrepl.ids import Array
from lmrepl.tasks.lexicon import words_in
from lmrepl.tasks.writing.accept import has_phrase, pairs_up
from lmrepl.tasks.writing.material import Material
from lmrepl.tasks.writing.tuning import TUNED
from lmrepl.tokens.marks import is_finished
from lmrepl.tokens.traits import Traits

_FORCED = 1e12  # a factor that no probability withstands
_WORD_MAY_FOLLOW = re.compile(r"""(?:^|\s)["'“‘(]?$|[^\x00-\u2fff]$""")  # with no space of its own


class Candidates(NamedTuple):
    rows: Array  # (m,) sorted: the draft that each would go on
    tokens: Array  # (m,)
    ends: Array  # (m,) bool: it would end the sentence, and be no part of it


@dataclass(frozen=True)
class Drafts:
    """The drafts of one sentence, a row for each."""

    traits: Traits
    typed: str  # what the sentence had before them
    origin: Array  # (n,) which of the first drafts it comes from
    tokens: Array  # (n, steps)
    probs: Array  # (n, steps) the model's
    bits: Array  # (n,) the sum of its tokens' merits
    stopped: Array  # (n,) whether no word has come since a stop

    @classmethod
    def empty(cls, n: int, traits: Traits, typed: str) -> Drafts:
        tokens, probs = np.zeros((n, 0), np.int32), np.zeros((n, 0))
        return cls(traits, typed, np.arange(n), tokens, probs, np.zeros(n), np.zeros(n, bool))

    def extended(self, rows: Array, tokens: Array, probs: Array) -> Drafts:
        return replace(
            self,
            origin=self.origin[rows],
            tokens=np.column_stack([self.tokens[rows], tokens.astype(np.int32)]),
            probs=np.column_stack([self.probs[rows], probs]),
            bits=self.bits[rows],
            stopped=self.traits.stops[tokens] | self.stopped[rows] & ~self.traits.lexical[tokens],
        )

    @property
    def words(self) -> Array:
        """(n,) about how many each has."""
        words: Array = self.traits.words[self.tokens].sum(axis=1)
        return words

    def after(self, earlier: Sequence[int]) -> Array:
        """(n, earlier + steps)"""
        return np.column_stack([np.tile(earlier, (len(self.tokens), 1)), self.tokens])

    def text(self, row: int) -> str:
        """Its words, though not as they will be spaced and capitalised."""
        return b"".join(self.traits.utf8[id] for id in self.tokens[row].tolist()).decode(errors="ignore")


class Constraint:
    """By default it allows everything."""

    def sources(self) -> Array | None:
        """(sentences,) bool: those of the corpus that may give passages."""
        return None

    def endings(self) -> Array | None:
        """(sentences,) bool: those that may give the last passage."""
        return None

    def waypoints(self) -> Array | None:
        """Sorted positions of words in the corpus, one of which a route must pass."""
        return None

    def offers(self) -> Sequence[int]:
        """Tokens that are to be candidates however unlikely they are, so that `weigh` can pull them."""
        return ()

    def weigh(self, drafts: Drafts, candidates: Candidates) -> Array | float:
        """(m,) a factor on each one's weight, which is 0 to forbid it."""
        return 1.0

    def accepts(self, sentence: str) -> bool:
        """`sentence` is decoded, and has all that was typed of it."""
        return True


class Place(NamedTuple):
    """Where a sentence stands, for a caller that has constraints of its own."""

    earlier: list[str]  # the sentences or lines of its paragraph so far
    is_early: bool  # few tries have failed, so a good sentence can still be expected
    relaxed: bool  # many have failed, so whatever can be spared should be


Rules = Callable[[Place], Sequence[Constraint]]


@dataclass
class Length(Constraint):
    """A sentence ends within its room, and with a stop if it must. Late in it, a stop grows likelier."""

    material: Material
    min_tokens: int
    max_tokens: float
    min_words: int
    max_characters: float
    must_stop: bool

    def endings(self) -> Array | None:
        return self.material.sentences_with_stops if self.must_stop else None

    def offers(self) -> Sequence[int]:
        return self.material.closing_tokens

    def weigh(self, drafts: Drafts, candidates: Candidates) -> Array:
        rows, tokens, ends = candidates
        steps, traits = drafts.tokens.shape[1], drafts.traits
        characters = traits.characters[drafts.tokens].sum(axis=1)
        is_long = ((drafts.words >= self.min_words) & (steps >= self.min_tokens))[rows]
        used = np.maximum(steps / self.max_tokens, characters / max(self.max_characters, 1))[rows]
        hurry = np.exp(TUNED.hurry * np.clip(2 * used - 1, 0, 1))
        stops = traits.stops[tokens] & ~drafts.stopped[rows]
        fits = (used < 1) & (characters[rows] + traits.characters[tokens] <= self.max_characters + 1)
        may_end = is_long & (drafts.stopped[rows] | (not self.must_stop))
        # Only an end could follow most stops, so in a short draft they are dead ends.
        factors: Array = np.where(stops, np.where(is_long, hurry, 0.05 if self.must_stop else 1), 1) * fits
        return np.where(ends, may_end * hurry, factors)

    def accepts(self, sentence: str) -> bool:
        return is_finished(sentence) or not self.must_stop


class Boundary(Constraint):
    """The first token does not run into the word or sentence before it."""

    def __init__(self, allowed: Array) -> None:
        self._allowed = allowed  # (V,) bool

    def weigh(self, drafts: Drafts, candidates: Candidates) -> Array | float:
        return 1.0 if drafts.tokens.size else self._allowed[candidates.tokens] | candidates.ends


class Attested(Constraint):
    """A model of n-grams keeps to those that it has really seen, since smoothing allows any word anywhere."""

    def __init__(self, material: Material, read: list[int]) -> None:
        self._known, self._size, self._read = material.ngram_keys, len(material.rarity), read[-2:]

    def weigh(self, drafts: Drafts, candidates: Candidates) -> Array:
        contexts = drafts.after(self._read).astype(np.int64)
        factors, keys = np.ones(len(candidates.rows)), candidates.tokens
        for back, known in enumerate(self._known[: contexts.shape[1]], 1):
            keys = keys + contexts[candidates.rows, -back] * self._size**back
            factors[known.take(known.searchsorted(keys), mode="clip") != keys] *= TUNED.unseen[back - 1]
        return factors


class NoLoops(Constraint):
    """The longer the run of words that a token would say again, the less likely it is."""

    def __init__(self, material: Material, earlier: list[int]) -> None:
        self._tokens_per_word, self._earlier = material.tokens_per_word, [-1, *earlier]
        self._factors = np.array([1, *TUNED.repeats])
        self._is_rare = material.rarity > TUNED.rare

    def weigh(self, drafts: Drafts, candidates: Candidates) -> Array:
        rows, tokens, ends = candidates
        history = drafts.after(self._earlier)
        # At each place: the words of the run that ends with it, if the token there came next again.
        runs, same = np.ones(history.shape, int), np.ones(history.shape, bool)
        for back in range(1, min(2 * len(TUNED.repeats) * self._tokens_per_word, history.shape[1])):
            same[:, back:] &= history[:, :-back] == history[:, -back, None]
            same[:, :back] = False
            if not same.any():
                break
            runs += same & ~drafts.traits.continues_word[history[:, -back, None]]
        words = ((history[rows] == tokens[:, None]) * runs[rows]).max(axis=1).clip(max=len(TUNED.repeats))
        # A word that has been begun may be finished, and a mark may be used again.
        is_free = drafts.traits.continues_word[tokens] | ~drafts.traits.lexical[tokens] & (words < 4)
        # A rare word that its own sentence has had counts as a pair.
        is_again = self._is_rare[tokens] & (drafts.tokens[rows] == tokens[:, None]).any(axis=1)
        words = np.maximum(words, 2 * is_again)
        return np.where(ends | is_free, 1, self._factors[words])


class Quotes(Constraint):
    """No quote closes that is not open, or opens inside its own kind. Only speech runs on past the end."""

    def __init__(self, closers: Callable[[str], str], before: str) -> None:
        """`before` is the paragraph up to the sentence."""
        self._closers, self._before = closers, before

    def accepts(self, sentence: str) -> bool:
        return pairs_up(self._before, sentence, self._closers)


class Wanted(Constraint):
    """The sentence has one of some words or phrases. With `at_end`, nothing but marks comes after it.

    The first token of each grows likelier until it is taken, and the rest then follow.
    """

    def __init__(self, material: Material, phrases: Sequence[str], at_end: bool = False) -> None:
        self._material, self.phrases, self._at_end = material, phrases, at_end
        self._next: dict[tuple[int, ...], list[int]] = defaultdict(list)  # after each beginning of a phrase
        for spelling in (ids for phrase in phrases for ids in material.codec.spellings_of(phrase)):
            for length, token in enumerate(spelling):
                self._next[tuple(spelling[:length])].append(token)
        self._longest = max(map(len, self._next), default=0)

    def endings(self) -> Array | None:
        return np.isin(self._material.last_words, self.phrases) if self._at_end else None

    def waypoints(self) -> Array | None:
        if self._at_end or not (planner := self._material.planner):
            return None
        return np.unique(np.concatenate([planner.occurrences(phrase) for phrase in self.phrases]))

    def offers(self) -> Sequence[int]:
        return [token for tokens in self._next.values() for token in tokens]

    def weigh(self, drafts: Drafts, candidates: Candidates) -> Array:
        factors, traits = np.ones(len(candidates.rows)), drafts.traits
        bounds = candidates.rows.searchsorted(np.arange(len(drafts.tokens) + 1))
        for row, ids in enumerate(drafts.tokens.tolist()):
            own, text = slice(*bounds[row : row + 2]), drafts.text(row)
            tokens, ends = candidates.tokens[own], candidates.ends[own]
            # The words so far; a last word is not pulled before the middle of a line.
            words = len(ids) / self._material.tokens_per_word - self._at_end * self._material.usual[0] / 2
            if self.accepts(text) and words >= 0:
                if not self.accepts(text + "x"):  # a letter more would spoil it: "cat" must not grow
                    factors[own] = ~traits.continues_word[tokens] | ends
                if self._at_end and len(tokens) > 1:
                    factors[own] *= ~traits.lexical[tokens] | ends
                continue
            starts = range(max(len(ids) - self._longest, 0), len(ids) + 1)
            begun = next((start for start in starts if self._begins_at(ids, start, traits)), None)
            pulled = np.isin(tokens, [] if begun is None else self._next[tuple(ids[begun:])])
            pull = TUNED.pull ** min(words, 40) if begun == len(ids) else _FORCED
            if begun == len(ids) and not (self._material.writes_one_word or _WORD_MAY_FOLLOW.search(text)):
                pulled &= ~traits.continues_word[tokens]
            factors[own] = np.where(pulled, max(pull, 1), ~traits.stops[tokens] | (len(tokens) == 1)) * ~ends
        return factors

    def _begins_at(self, ids: list[int], start: int, traits: Traits) -> bool:
        """Whether the ids from `start` on are the beginning of a phrase, and not of the inside of a word."""
        if not (following := self._next.get(tuple(ids[start:]))):
            return False
        first = ids[start] if start < len(ids) else following[0]
        is_inside = start > 0 and traits.ends_in_word[ids[start - 1]] and traits.continues_word[first]
        return self._material.writes_one_word or not is_inside

    def accepts(self, sentence: str) -> bool:
        if self._at_end:
            last = words_in(sentence)
            return any(last[-len(words) :] == words for words in map(words_in, self.phrases))
        return any(has_phrase(sentence, phrase, self._material.writes_one_word) for phrase in self.phrases)


def share(total: float | None, used: int, parts: int) -> float:
    """What is left of a limit for each of the sentences to come; infinite where there is no limit."""
    return math.inf if total is None else (total - used) / parts
