"""What the tokeniser knows of a language. A saved model depends on its rules, so a version never changes."""

import re
from collections.abc import Callable
from typing import NamedTuple


class Rules(NamedTuple):
    # Abbreviations keep their full stop. A name or a number follows a title, so it ends no sentence.
    titles: frozenset[str]
    final_abbreviations: frozenset[str]  # these end a sentence when a capital follows
    elisions: str  # a pattern for the words that keep an apostrophe before them: 'tis
    takes_apostrophe: Callable[[str], bool]  # whether a word in lower case keeps one after it
    lower: Callable[[str], str]
    title: Callable[[str], str] = str.title  # a letter as it begins a sentence
    own_tokens: str = "(?!)"  # a verbose pattern, tried before the general ones
    # Short forms and ordinals keep their full stop too. A name or a noun may follow them ("г. Казань",
    # "3. Mai"), so they end a sentence only before an opener with a capital ("1990 г. Он").
    short_forms: frozenset[str] = frozenset()
    ordinal: re.Pattern[str] | None = None  # matches the number before the stop
    openers: frozenset[str] = frozenset()  # common first words of a sentence, in lower case
    quotes_by_place: str = ""  # those that open or close by where they stand, whichever way they point
    dash_runs_on: bool = False  # whether a lone dash after "!" or "?" brings in the speaker
    keeps_typography: bool = False  # whether quotes and spaces are written as the corpus has them
    names: tuple[str, ...] = ()  # Chinese names, learnt from a corpus, which stay whole


def _takes_english_apostrophe(word: str) -> bool:
    """As in "the girls' room" or "o' the"."""
    never_possessive = ("yes", "this", "is", "was", "has", "his", "us", "as")
    return word in ("o", "th", "i") or (word[-1] == "s" and word not in never_possessive)


VERSION_1 = Rules(
    titles=frozenset(
        "mr. mrs. ms. dr. prof. st. mt. rev. hon. capt. col. gen. lt. sgt. gov. sen. messrs. mme. mlle. mm. "  # noqa: SIM905
        "vs. cf. viz. vol. pp. approx. jan. feb. aug. sept. oct. nov. dec.".split()
    ),
    final_abbreviations=frozenset(
        ("etc.", "inc.", "ltd.", "co.", "corp.", "jr.", "sr.", "esq.", "ph.d.", "a.m.", "p.m.")
    ),
    elisions="tis|twas|twere|twill|twould|em|til|twixt|tween|gainst|mongst|(?:s|t|d|m|re|ve|ll)$|[0-9]0s",
    takes_apostrophe=_takes_english_apostrophe,
    lower=str.lower,
)
