"""Verse: lines of a proper length, which end as a rhyme scheme says."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lmrepl.corpus.rhyme import last_word, sound
from lmrepl.corpus.verse import Verse
from lmrepl.errors import OptionError
from lmrepl.ids import Array
from lmrepl.tasks.writing.constraints import Candidates, Constraint, Drafts, Place, Wanted
from lmrepl.tasks.writing.material import Material
from lmrepl.tokens.marks import words_of

NO_RHYME = "none"
_LONGEST_SCHEME = 26
_FEWEST_WORDS = 4
_COMMON_TOKENS = 12_000  # of the vocabulary, where the corpus's line ends give no rhyme
_MOST_RHYMES = 40
_UNRHYMED = "The corpus has no rhyme for some line here, so that line is left unrhymed."


def scheme_of(asked: str) -> str:
    """What --rhyme asks for, in capitals; empty for no rhyme."""
    scheme = "" if asked.lower() == NO_RHYME else asked.replace(" ", "").upper()
    is_scheme = scheme.isascii() and scheme.isalpha() and len(set(scheme)) < len(scheme) <= _LONGEST_SCHEME
    if not is_scheme and asked.lower() != NO_RHYME:
        raise OptionError(
            f"--rhyme takes a letter for each line, the same for lines that rhyme, as in ABCB; or {NO_RHYME}."
        )
    return scheme


class Rhymes:
    """Which of some words rhyme with a given one."""

    def __init__(self, verse: Verse, words: Iterable[str]) -> None:
        self._verse, self._found = verse, dict[str, list[str]]()
        self.words = [word for word in dict.fromkeys(words) if word]
        self._by_key: dict[str, list[str]] = defaultdict(list)  # by a word, and by its sound
        for word in self.words:
            for key in {word, sound(word)}:
                self._by_key[key].append(word)
        self._linked: dict[str, list[str]] = defaultdict(list)
        for one, other in sorted(verse.links):
            self._linked[one].append(other)
            self._linked[other].append(one)

    def of(self, word: str) -> list[str]:
        if word not in self._found:
            keys = [sound(word), *self._linked.get(word, ()), *self._linked.get(sound(word), ())]
            alike = dict.fromkeys(each for key in keys for each in self._by_key.get(key, ()))
            self._found[word] = [each for each in alike if self._verse.rhymes(word, each)]
        return self._found[word]


class Poet:
    """What one model can rhyme, and from that the constraints of each line."""

    def __init__(self, material: Material, verse: Verse) -> None:
        self.material, self._verse = material, verse
        self._rhymable: dict[int, Rhymable] = {}

    @cached_property
    def _line_ends(self) -> Rhymes:
        words = Rhymes(self._verse, self.material.last_words or self._verse.endings)
        return words if words.words else self._vocabulary

    @cached_property
    def _vocabulary(self) -> Rhymes:
        tokens = (each.decode(errors="ignore") for each in self.material.traits.utf8[:_COMMON_TOKENS])
        words = (token[1:] for token in tokens if token[:1] == " " and token[1:].isalpha())
        return Rhymes(self._verse, (word for word in words if len(word) > 2 and word.islower()))

    def rules(self, scheme: str) -> Callable[[Place], list[Constraint]]:
        if scheme and not any(map(self._line_ends.of, self._line_ends.words)):
            raise OptionError("This model knows no two words that rhyme; leave out --rhyme.")

        def constraints(place: Place) -> list[Constraint]:
            if place.relaxed:
                if scheme:
                    self.material.say_once(_UNRHYMED)
                return []
            least = min(_FEWEST_WORDS, self.material.usual[0])
            whole = [] if self.material.keeps_lines and not scheme else [WholeLine(least)]
            return [*whole, *(self._rhyme(scheme, place.earlier) if scheme else ())]

        return constraints

    def _rhyme(self, scheme: str, earlier: Sequence[str]) -> list[Constraint]:
        """The scheme begins again after its last line."""
        number = len(earlier) % len(scheme)
        ends = [last_word(line) for line in earlier[len(earlier) - number :]]
        group = [word for word, letter in zip(ends, scheme, strict=False) if letter == scheme[number]]
        if not group:
            to_come = scheme.count(scheme[number]) - 1
            if to_come not in self._rhymable:
                self._rhymable[to_come] = Rhymable(self.material, self._line_ends, to_come)
            return [NewEnding(ends), *([self._rhymable[to_come]] if to_come else [])]
        words = [word for word in self._line_ends.of(group[0]) if word not in ends]
        words = words or [word for word in self._vocabulary.of(group[0]) if word not in ends]
        if not words:
            self.material.say_once(_UNRHYMED)
        return [Wanted(self.material, words[:_MOST_RHYMES], at_end=True)] if words else []


@dataclass
class WholeLine(Constraint):
    """No stub, such as "The snow"."""

    min_words: int

    def weigh(self, drafts: Drafts, candidates: Candidates) -> Array:
        words = drafts.words + len(words_of(drafts.typed))
        factors: Array = ~candidates.ends | (words >= self.min_words - 1)[candidates.rows]
        return factors

    def accepts(self, sentence: str) -> bool:
        return len(words_of(sentence)) >= self.min_words


@dataclass
class NewEnding(Constraint):
    """No two lines of a stanza end in the same word."""

    used: list[str]

    def accepts(self, sentence: str) -> bool:
        return last_word(sentence) not in self.used


@dataclass
class Rhymable(Constraint):
    """The line ends in a word that has enough rhymes for the lines to come."""

    material: Material
    rhymes: Rhymes
    needed: int

    @cached_property
    def _endings(self) -> Array:
        return np.array([len(self.rhymes.of(word)) >= self.needed for word in self.material.last_words], bool)

    def endings(self) -> Array:
        return self._endings

    def weigh(self, drafts: Drafts, candidates: Candidates) -> Array:
        factors = np.ones(len(candidates.rows))
        for each in np.flatnonzero(candidates.ends & (drafts.tokens.size > 0)).tolist():
            factors[each] = self.accepts(drafts.text(candidates.rows[each]))
        return factors

    def accepts(self, sentence: str) -> bool:
        return len(self.rhymes.of(last_word(sentence))) >= self.needed
