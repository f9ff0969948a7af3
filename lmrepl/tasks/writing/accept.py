"""The promises of `write`, checked on decoded text, so that they hold whatever the tokens are."""

import re
from collections.abc import Callable

from lmrepl.tasks.copies import COPY_LENGTH, CopyFinder
from lmrepl.tasks.lexicon import words_in
from lmrepl.tokens.characters import is_unspaced
from lmrepl.tokens.marks import CLOSERS, PAIRS, SPEECH
from lmrepl.tokens.token import Written

_BRACKETS = {closer for opener, closer in PAIRS.items() if opener not in SPEECH}
_CLOSING = re.compile("|".join([*map(re.escape, sorted(CLOSERS - {"’"})), r'(?<=[^\s(—-])"(?!\w)']))
_CHARACTERS_OF_A_RUN = 40 * COPY_LENGTH


def is_new(copies: CopyFinder, text: str, added: int, sentence: str | None) -> bool:
    """Whether what `text` has from `added` on ends no copied run, and the sentence is not the corpus's."""
    first = max(added - _CHARACTERS_OF_A_RUN, 0)
    return not copies.runs(text[first:], added - first) and not (sentence and copies.is_sentence(sentence))


def has_phrase(text: str, phrase: str, inside_words: bool = False) -> bool:
    """In any letter case, and as whole words unless `inside_words`."""
    if inside_words or not (wanted := words_in(phrase)):
        return phrase.strip().casefold() in text.casefold()
    return f" {' '.join(wanted)} " in f" {' '.join(words_in(text))} "


def pairs_up(before: str, sentence: str, closers: Callable[[str], str]) -> bool:
    """Whether each closing mark has its opening one, no quote is open twice, and no bracket is left open."""
    for mark in _CLOSING.finditer(sentence):
        if not closers(before + sentence[: mark.start()]):
            return False
    awaited, typed = closers(before + sentence), closers(before)
    return awaited == typed or (len(set(awaited)) == len(awaited) and _BRACKETS.isdisjoint(awaited))


def count_words(written: Written) -> int:
    """Those between spaces. Chinese has no spaces, so there each token counts."""
    text = written.text
    unspaced = sum(text[start:end].isalnum() and is_unspaced(text[start]) for start, end in written.spans)
    return max(len(text.split()), unspaced)
