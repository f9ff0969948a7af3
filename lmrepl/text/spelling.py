"""How the corpus writes each word, which lower-casing would otherwise lose."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lmrepl.ids import START, Array, Sentences
from lmrepl.text.boundaries import TITLES
from lmrepl.text.vocabulary import WordList


@dataclass(frozen=True)
class Spellings:
    forms: WordList | None = None  # by id; "" where the token is its own spelling
    capitals: bool = False  # whether sentences begin with a capital

    def take(self, ids: Sequence[int]) -> Spellings:
        """For a vocabulary of the chosen words, in the order given."""
        if self.forms is None:
            return self
        return Spellings(WordList(list(map(self.forms.words.__getitem__, ids))), self.capitals)


def begins_with_capitals(sentences: Sentences, forms: Sequence[str]) -> bool:
    """Whether most sentences do. The ids of `sentences` stand for `forms`, the tokens as written."""
    step = max(len(sentences) // 2000, 1)
    initials = [forms[id][0] for id in sentences.ids[sentences.starts[::step] + 1].tolist()]
    return sum(map(str.isupper, initials)) > sum(map(str.islower, initials))


def usual_forms(sentences: Sentences, forms: Sequence[str], types: Array, words: Sequence[str]) -> WordList:
    """Each word's commonest form in mid-sentence. Form i is a way to write `words[types[i]]`."""
    # After a word or a comma, a capital is the word's own; after a stop or a quote, it may not be.
    leads_on = np.array([form[-1].isalnum() or len(form) > 1 or form in ",;" for form in forms])
    leads_on[START] = False
    leads_on[[id for id, form in enumerate(forms) if form in ("--", "...")]] = False
    # Nor does a run of capitals, such as a heading, say how a word is usually written.
    shouted = np.array([len(form) > 1 and form.isupper() for form in forms])
    before, ids = sentences.ids[:-1], sentences.ids[1:]
    telling = leads_on[before] & ~(shouted[before] & shouted[ids])
    inside = np.bincount(ids[telling], minlength=len(forms))  # (forms,)
    anywhere = np.bincount(ids, minlength=len(forms))

    order = np.lexsort((-anywhere, shouted & (inside == 0), -inside, types))
    best = order[np.flatnonzero(np.diff(types[order], prepend=-1))]  # (words,) the first of each type
    usual = []
    for word, id, seen_inside in zip(words, best.tolist(), inside[best].tolist(), strict=True):
        form = forms[id]
        if not seen_inside and form[1:].islower() and word not in TITLES and not word.startswith("i'"):
            form = form.lower() if word.islower() else form
        elif not seen_inside and form == "A":
            form = word
        usual.append("" if form == word else form)
    return WordList(usual)
