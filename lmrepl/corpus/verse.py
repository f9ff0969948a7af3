"""How a corpus of verse rhymes: the scheme of its stanzas, and the rhymes that it shows."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from string import ascii_uppercase
from typing import Any

from lmrepl.corpus.rhyme import ending, is_echo, last_consonant, sound
from lmrepl.ids import Array

_USUAL_LINES, _MOST_LINES = 4, 14
# Spelling shows only about half of all rhymes ("day" and "say", but not "grey"), and 1 in 50 by chance.
_SHARE_THAT_LOOK_ALIKE = 0.3
_FEWEST_STANZAS = 3

Stanza = Sequence[str]  # the last word of each line


@dataclass(frozen=True)
class Verse:
    scheme: str = ""  # such as "ABCB"; empty if the stanzas do not rhyme
    # What the corpus rhymes against spelling, as sorted pairs of words or of sounds.
    links: frozenset[tuple[str, str]] = frozenset()
    endings: tuple[str, ...] = ()  # the words that end its lines, sorted

    @classmethod
    def from_stanzas(cls, stanzas: Sequence[Stanza]) -> Verse:
        endings = tuple(sorted({word for stanza in stanzas for word in stanza if word}))
        stanzas = _of_one_length(stanzas)
        scheme = _usual_scheme(stanzas)
        found = (pair for stanza in stanzas for pair in _rhyming_pairs(stanza, scheme))
        pairs = {_sorted(one, other) for one, other in found if sound(one) != sound(other)}
        # One pair may be an exception, as "quay" and "sea" are. Two show that their sounds rhyme.
        sounds = Counter(_sorted(*map(sound, pair)) for pair in pairs)
        links = frozenset(pairs | {pair for pair, count in sounds.items() if count > 1})
        return cls(scheme, links, endings)

    def rhymes(self, one: str, other: str) -> bool:
        """For two words in small letters."""
        is_linked = _sorted(one, other) in self.links or _sorted(sound(one), sound(other)) in self.links
        return (is_linked or sound(one) == sound(other)) and not is_echo(one, other)

    def renumbered(self, new_ids: Array) -> Verse:
        """It holds no ids, so it fits any vocabulary."""
        return self

    def pack(self, private: bool) -> tuple[dict[str, Any], dict[str, Array]]:
        return {
            "kind": "verse",
            "scheme": self.scheme,
            "links": sorted(self.links),
            "endings": self.endings,
        }, {}

    @classmethod
    def unpack(cls, spec: Mapping[str, Any], arrays: Mapping[str, Array], size: int) -> Verse:
        links = frozenset((str(one), str(other)) for one, other in spec["links"])
        return cls(str(spec["scheme"]), links, tuple(map(str, spec["endings"])))


def _sorted(one: str, other: str) -> tuple[str, str]:
    return min(one, other), max(one, other)


def _look_alike(one: str, other: str) -> bool:
    return one != other and ending(one) == ending(other)


def _of_one_length(stanzas: Sequence[Stanza]) -> list[Stanza]:
    """Those of the usual length. Where there is none, as in a long poem of couplets, fours are cut."""
    lengths = Counter(len(stanza) for stanza in stanzas if len(stanza) > 1)  # a title is one line
    for length, count in lengths.most_common(1):
        if length <= _MOST_LINES and count >= lengths.total() / 2:
            return [stanza for stanza in stanzas if len(stanza) == length]
    return [
        stanza[stop - _USUAL_LINES : stop]
        for stanza in stanzas
        for stop in range(_USUAL_LINES, len(stanza) + 1, _USUAL_LINES)
    ]


def _usual_scheme(stanzas: list[Stanza]) -> str:
    """The two lines that rhyme most often, and whichever others rhyme in the same stanzas."""
    if len(stanzas) < _FEWEST_STANZAS:
        return ""
    lines = range(len(stanzas[0]))
    alike = {
        (first, second): {n for n, stanza in enumerate(stanzas) if _look_alike(stanza[first], stanza[second])}
        for first, second in combinations(lines, 2)
    }
    typical = max(alike.values(), key=len)
    # Where most words end alike, as the names in a program may, any two lines seem to rhyme.
    endings = Counter(ending(word) for stanza in stanzas for word in stanza)
    by_chance = sum((count / endings.total()) ** 2 for count in endings.values())
    if len(typical) < max(max(_SHARE_THAT_LOOK_ALIKE, 2 * by_chance) * len(stanzas), 2):
        return ""
    scheme = ""
    for line in lines:
        shares = [len(alike[earlier, line] & typical) / len(typical) for earlier in range(line)]
        rhymes = max(shares, default=0) >= _SHARE_THAT_LOOK_ALIKE
        scheme += scheme[shares.index(max(shares))] if rhymes else ascii_uppercase[len(set(scheme))]
    return scheme


def _rhyming_pairs(stanza: Stanza, scheme: str) -> Iterator[tuple[str, str]]:
    """The words that the scheme pairs, unless spelling suggests that this stanza departs from it."""
    for letter in set(scheme):
        group = [word for word, own in zip(stanza, scheme, strict=True) if own == letter]
        others = [word for word, own in zip(stanza, scheme, strict=True) if own != letter]
        for pair in combinations(group, 2):
            rhymes_elsewhere = any(_look_alike(word, other) for word in pair for other in others)
            if all(pair) and len(set(map(last_consonant, pair))) == 1 and not rhymes_elsewhere:
                yield pair
