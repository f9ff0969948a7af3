"""How the corpus writes each word, which lower-casing would otherwise lose."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from lmrepl.ids import START, Array, Sentences
from lmrepl.tokens.characters import SPACE
from lmrepl.tokens.counting import count_ids
from lmrepl.tokens.options import TextOptions
from lmrepl.tokens.rules import Rules
from lmrepl.tokens.vocabulary import WordList

# Where a word departs from its usual case: "the lady" but "Lady Lucas"; "the park" but "Rosings Park".
_FLIPS_ALONE, _FLIPS_BESIDE_NAME = 1, 2
_EVIDENCE_TOKENS = 1 << 18  # read in blocks of this many


class Spellings(NamedTuple):
    variants: WordList | None = None  # by id; "" where the token is its own spelling
    flips: Array | None = None  # (words,) uint8
    capitals: bool = False  # whether sentences begin with a capital
    spacing: tuple[str, ...] = ()  # the corpus's habits, as spacing.py names them
    lone_capitals: str = ""  # for a model of characters: the letters that, like "I", are capitals when alone

    def take(self, ids: Sequence[int]) -> Spellings:
        """For a vocabulary of the chosen words, in the order given."""
        if self.variants is None or self.flips is None:
            return self
        variants = WordList(list(map(self.variants.words.__getitem__, ids)))
        return self._replace(variants=variants, flips=self.flips[ids])

    def pack(self) -> tuple[dict[str, Any], dict[str, Array]]:
        spec = {"spacing": list(self.spacing), "capitals": self.capitals, "lone_capitals": self.lone_capitals}
        if self.variants is None or self.flips is None:
            return spec, {}
        return spec, {"spellings": self.variants.to_array(), "case_flips": self.flips}

    @classmethod
    def unpack(cls, spec: Mapping[str, Any], arrays: Mapping[str, Array], words: int) -> Spellings:
        """Raises ValueError if they are damaged."""
        spacing, lone_capitals = tuple(map(str, spec.get("spacing", ()))), str(spec.get("lone_capitals", ""))
        habits = cls(None, None, bool(spec["capitals"]), spacing, lone_capitals)
        if "spellings" not in arrays:
            return habits
        variants = WordList.from_array(arrays["spellings"])
        flips = np.array(arrays.get("case_flips", np.zeros(words, np.uint8)))
        if len(variants) != words or flips.shape != (words,) or flips.dtype != np.uint8:
            raise ValueError("the spellings do not match the vocabulary")
        return habits._replace(variants=variants, flips=flips)

    def in_context(self, ids: Sequence[int], usual: list[str], rules: Rules) -> list[str]:
        """A run of words as it would be written, given the usual spelling of each."""
        if self.flips is None:
            return usual
        variants = list(usual)
        for place, flips in enumerate(self.flips[ids].tolist()):
            if flips:
                beside_name = any(
                    map(_is_name, usual[max(place - 1, 0) : place] + usual[place + 1 : place + 2])
                )
                if flips & (_FLIPS_BESIDE_NAME if beside_name else _FLIPS_ALONE):
                    spelling = usual[place]
                    variants[place] = (
                        capitalise(spelling, rules) if spelling.islower() else rules.lower(spelling)
                    )
        return variants


def capitalise(spelling: str, rules: Rules) -> str:
    if not spelling.islower() or spelling.startswith(("http", "www.")):  # iPhone stays as it is
        return spelling
    first = 1 if spelling[0] in "'’" else 0
    return spelling[:first] + rules.title(spelling[first : first + 1]) + spelling[first + 1 :]


def learn_spellings(
    text: Sentences, variants: list[str], types: Array, words: list[str], options: TextOptions
) -> Spellings:
    """The ids of `text` stand for `variants`, and variant i is a way to write `words[types[i]]`."""
    capitals = options.folds_case and _begins_with_capitals(text, variants)
    if options.unit == "char":
        return Spellings(
            capitals=capitals, lone_capitals=_lone_capitals(text, variants, types, words) if capitals else ""
        )
    evidence = _Evidence(text.ids, variants)
    inside = evidence.count()  # (variants,)
    anywhere = count_ids(text.ids, len(variants))
    order = np.lexsort((-anywhere, evidence.shouted & (inside == 0), -inside, types))
    best = order[np.flatnonzero(np.diff(types[order], prepend=-1))]  # (words,) each one's first spelling
    usual = list(map(variants.__getitem__, best.tolist()))
    if options.folds_case:
        for word in np.flatnonzero((inside[best] == 0) & evidence.capital[best]).tolist():
            usual[word] = _without_opening_capital(usual[word], options.language)

    names = evidence.capital[best]  # (words,)
    names[names] = list(map(_is_name, compress(usual, names.tolist())))
    beside = evidence.count(beside=names[types])
    flips = np.zeros(len(words), np.uint8)
    for flag, counts in ((_FLIPS_ALONE, inside - beside), (_FLIPS_BESIDE_NAME, beside)):
        # (words,) how many more times each has a capital than not
        lead = np.bincount(types, np.where(evidence.capital, counts, -counts))
        flips[np.where(evidence.capital[best], lead < 0, lead > 0)] |= flag
    changed = [spelling if spelling != word else "" for spelling, word in zip(usual, words, strict=True)]
    return Spellings(WordList(changed), flips, capitals)


def _lone_capitals(text: Sentences, variants: list[str], types: Array, words: list[str]) -> str:
    """The letters that are mostly capitals where they stand between two spaces."""
    ids = text.ids[:_EVIDENCE_TOKENS]
    is_space = np.array([variant == SPACE for variant in variants])[ids]
    counts = count_ids(ids[1:-1][is_space[:-2] & is_space[2:]], len(variants))
    lead = np.bincount(types, np.where([variant.isupper() for variant in variants], counts, -counts))
    return "".join(words[word] for word in np.flatnonzero(lead > 0).tolist())


class _Evidence:
    """The places in a text that say how a word is written: those in mid-sentence."""

    def __init__(self, ids: Array, variants: list[str]) -> None:
        small = np.fromiter(map(str.islower, variants), bool, len(variants))  # (variants,)
        others = list(compress(variants, (~small).tolist()))

        def flags(answers: Iterable[bool]) -> Array:
            """(variants,) from the answers for `others`; false for the many variants in small letters."""
            found = np.zeros(len(variants), bool)
            found[~small] = np.fromiter(answers, bool, len(others))
            return found

        self._ids = ids
        self.capital = flags(map(str.__ne__, others, map(str.lower, others)))
        self._is_word = self.capital | small
        self.shouted = flags(len(spelling) > 1 and spelling.isupper() for spelling in others)
        # After a word or a comma, a capital is the word's own; after a stop or a quote, it may not be.
        self._leads_on = self._is_word | flags(
            spelling.isalnum() or spelling in (",", ";", "，") or _is_ordinal(spelling) for spelling in others
        )
        self._leads_on[START] = False

    def count(self, beside: Array | None = None) -> Array:
        """(variants,) such places; with `beside`, only those next to one of the variants that it marks."""
        counts = np.zeros(len(self._is_word), np.int64)
        for start in range(0, len(self._ids), _EVIDENCE_TOKENS):
            block = self._ids[start : start + _EVIDENCE_TOKENS + 2].astype(np.intp)
            shouted = self.shouted[block]
            # A run of capitals, such as a heading, says nothing either.
            telling = self._leads_on[block[:-2]] & ~(shouted[1:-1] & (shouted[:-2] | shouted[2:]))
            if beside is not None:
                marked = beside[block]
                telling &= marked[:-2] | marked[2:]
            counts += np.bincount(block[1:-1][telling], minlength=len(counts))
        counts[~self._is_word] = 0
        return counts


def _is_ordinal(spelling: str) -> bool:
    return spelling[-1] == "." and spelling[0].isdigit()


def _is_name(spelling: str) -> bool:
    return spelling[0].isupper() and spelling != "I" and not spelling.startswith(("I'", "I’"))


def _without_opening_capital(spelling: str, rules: Rules) -> str:
    """For a word seen only where a sentence opens, whose capital is more likely the sentence's."""
    lower = rules.lower(spelling)
    if spelling != capitalise(lower, rules) or lower.endswith(".") or not _is_name(spelling.lstrip("'’")):
        return spelling
    return lower


def _begins_with_capitals(text: Sentences, variants: Sequence[str]) -> bool:
    step = max(len(text) // 2000, 1)
    openings = text.starts[::step] + 1
    # The first word may stand behind a quote or a dash.
    pairs = zip(text.ids[openings].tolist(), text.ids[openings + 1].tolist(), strict=True)
    firsts = ((variants[first].lstrip("'’")[:1], variants[second][0]) for first, second in pairs)
    initials = [first if first.isalnum() else second for first, second in firsts]
    return sum(map(str.isupper, initials)) > sum(map(str.islower, initials))
