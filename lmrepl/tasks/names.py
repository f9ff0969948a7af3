"""Names that a person brings to a model. One that it cannot write gets a stand-in: a name of its own."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lmrepl.ids import Array, Sentences
from lmrepl.tasks.predictor import Predictor, likeliest
from lmrepl.tokens.characters import is_unspaced
from lmrepl.tokens.marks import UNSPACED
from lmrepl.tokens.token import Token

_WORD = r"[^\W\d_]+(?:(?:-|['’](?!s\b))[^\W\d_]+)*"  # without the "'s" of an owner
_ENDS_IN_MID_SENTENCE = re.compile(r"(?:[\w,;]|\b(?:Mr|Mrs|Ms|Dr)\.) \Z")
_ENDS_IN_AN_ARTICLE = re.compile(r"(?i)\b(?:the|an?) \Z")
# English words that have a capital and name nobody.
_NEVER_A_NAME = re.compile(r"I['’].*|Mr|Mrs|Ms|Dr|Oh|God|Heaven|(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day")
# Those that often open a sentence, and that a small corpus may well lack.
_OPENER = re.compile(
    r"""(?ix) \w{6,}(?:ing|ed|ly|wards?) | (?:some|any|every|no)(?:where|one|body|thing|times|how|way)
    | \w+['’](?:t|d|ll|re|ve|m) | meanwhile | however | yesterday | today | tonight | tomorrow | later | next
    | maybe | perhaps | although | outside | inside | once | soon | okay | please | thanks | sorry | yes
    | hello | hey | hi | sadly | slowly | quickly | quietly | luckily | happily | finally"""
)
_LEADS_TO_A_PLACE = re.compile(
    r"(?i)\b(?:in|into|near|through|across|(?:came|went|go|moved|drove|flew|arrived) (?:to|at|from)) \Z"
)
# They stand in where the corpus has too few names, or the model has no token for a whole one.
_PRONOUNS = {"she": "(?i:she)(?!['’])", "he": "(?i:he)(?!['’])", "她": "她(?!们)", "他": "(?<!其)他(?!们)"}
_IN_A_WORD = rf"(?:[^\W{UNSPACED}]|-)"  # Chinese words have no edges
_CANDIDATES = 24
_OPENS_OFTEN = 0.0004  # the share of sentences that a chief character opens, at the least
_PART_OF_ONE_NAME = 0.03  # the least probability of "Holmes" after "Sherlock"
_LONGEST_NAME = 3  # words; a longer run of capitals is a heading


class Edit(NamedTuple):
    start: int
    end: int
    text: str  # in place of that span


def edited(text: str, edits: Sequence[Edit]) -> str:
    """The edits are in order, and do not overlap."""
    kept = zip([0, *(edit.end for edit in edits)], [*(edit.start for edit in edits), None], strict=True)
    new = [*(edit.text for edit in edits), ""]
    return "".join(text[start:end] + after for (start, end), after in zip(kept, new, strict=True))


@dataclass(frozen=True)
class Cast:
    """Turns the person's text into the model's, and back."""

    stand_ins: Mapping[str, str] = field(default_factory=dict)  # by each form of a name: whole, or one word
    # Each whole name, after a pattern for its stand-in with all that the corpus puts beside that.
    parts: Sequence[tuple[str, str]] = ()

    def into(self, text: str) -> str:
        if not self.stand_ins:
            return text
        forms = "|".join(map(re.escape, sorted(self.stand_ins, key=len, reverse=True)))
        return re.sub(
            f"(?<!{_IN_A_WORD})(?:{forms})(?!{_IN_A_WORD})", lambda form: self.stand_ins[form[0]], text
        )

    def out_of(self, text: str) -> str:
        return edited(text, self.edits(text))

    def edits(self, text: str, start: int = 0) -> list[Edit]:
        """What puts the names back into the model's text, from `start` on."""
        if not self.parts:
            return []
        pattern = re.compile("|".join(f"(?<!{_IN_A_WORD})({each})(?!{_IN_A_WORD})" for each, _ in self.parts))
        found = pattern.finditer(text, start)
        return [Edit(*each.span(), self.parts[(each.lastindex or 1) - 1][1]) for each in found]


class Names:
    """What one model knows of names."""

    def __init__(self, predictor: Predictor, corpus: Sentences | None = None) -> None:
        """The corpus, in the model's ids, shows which words a model of characters has met."""
        self._predictor, self._codec, self._corpus = predictor, predictor.codec, corpus
        self._parts: dict[str, str] = {}

    def found_in(self, text: str) -> list[str]:
        """The names in a text, in order."""
        return self.whole(self._capitalised_runs(text))

    @staticmethod
    def whole(found: Iterable[str]) -> list[str]:
        """Each once, and none that is part of another."""
        names = list(dict.fromkeys(found))
        shorter = {form for name in names for form in _short_forms(name)}
        return [name for name in names if name not in shorter]

    def is_new(self, phrase: str) -> bool:
        """Whether a phrase is a name, and more than one of the model's words with a capital."""
        tokens = self._tokens(phrase)
        is_known = len(tokens) == 1 and tokens[0].is_listed
        if phrase and all(map(is_unspaced, phrase)):  # no capital tells, so any unknown word may be one
            return not all(token.is_listed for token in tokens)
        return not is_known and self.found_in(f"so {phrase}") == [phrase]

    def cast(self, names: Iterable[str], text: str) -> Cast:
        """For a text that the model is to go on from. No word of that is taken as a stand-in."""
        stand_ins: dict[str, str] = {}
        parts = []
        taken = set(re.findall(_WORD, text.lower()))
        for name in names:
            if not self._is_stranger(name):
                if self._loses_capitals(name):
                    parts += [(f"(?i:{re.escape(form)})", form) for form in (name, *_short_forms(name))]
                continue
            free = (each for each in self._stand_ins if each in _PRONOUNS or each.lower() not in taken)
            if stand_in := next((each for each in free if each not in stand_ins.values()), None):
                stand_ins = dict.fromkeys(_short_forms(name), stand_in) | stand_ins | {name: stand_in}
                parts.append((self._with_other_parts(stand_in), name))
        return Cast(stand_ins, parts)

    def _capitalised_runs(self, text: str) -> Iterator[str]:
        run: list[str] = []
        end = 0
        for word in re.finditer(f"{_WORD}|\\Z", text):
            is_part = self._is_part_of_a_name(word[0], text[max(word.start() - 6, 0) : word.start()])
            if run and not (is_part and text[end : word.start()] == " "):
                start = end - len(" ".join(run))
                if len(run) <= _LONGEST_NAME and not _LEADS_TO_A_PLACE.search(
                    text[max(start - 20, 0) : start]
                ):
                    yield " ".join(run)
                run = []
            run, end = [*run, word[0]] if is_part else run, word.end()

    def _is_part_of_a_name(self, word: str, before: str) -> bool:
        if not word[:1].isupper() or word.isupper() or _NEVER_A_NAME.fullmatch(word):
            return False
        if _ENDS_IN_MID_SENTENCE.search(before) and not _ENDS_IN_AN_ARTICLE.search(before):
            return True
        return not _OPENER.fullmatch(word) and not self._is_common(word.lower())

    def _is_common(self, word: str) -> bool:
        """Whether the model knows it, or its stem, as a word with a small letter."""
        if word in self._spellings or re.sub(r"(?<=...)(?:s|ed|ing|ly)\Z", "", word) in self._spellings:
            return True
        if self._codec.unit.tokens_per_word == 1:
            return False
        return self._has_met(word)

    def _has_met(self, word: str) -> bool:
        letters = np.array(self._ids(word), np.int32).tobytes()
        return self._corpus is not None and letters in self._corpus_bytes

    @cached_property
    def _corpus_bytes(self) -> bytes:
        assert self._corpus is not None
        return self._corpus.ids.astype(np.int32, copy=False).tobytes()

    def _loses_capitals(self, name: str) -> bool:
        return name not in self._codec.write([self._ids(name)], "a ").text

    def _is_stranger(self, name: str) -> bool:
        """Whether the model lacks a word of it, or knows its words only as others' names or as no names."""
        tokens = self._tokens(name)
        if not all(token.is_listed for token in tokens):
            return True
        if not self._writes_whole_words:  # it could spell the name, but no passage of its corpus leads there
            return self._corpus is not None and not self._has_met(name)
        if len(tokens) == 1:
            return name.lower() in self._spellings and bool(self._is_name.any())  # such as "Rose"
        return bool(self._after([tokens[-2].id])[0, tokens[-1].id] < _PART_OF_ONE_NAME)

    def _tokens(self, name: str) -> list[Token]:
        return self._codec.word_tokens(name)

    def _ids(self, name: str) -> list[int]:
        return [token.id for token in self._tokens(name)]

    @cached_property
    def _writes_whole_words(self) -> bool:
        return len(self._tokens("Qzxj")) == 1

    @cached_property
    def _spellings(self) -> dict[str, int]:
        """The ids, by how the model writes each."""
        return {self._codec.spell(id).strip(): id for id in range(len(self._codec.vocabulary.words))}

    @cached_property
    def _is_name(self) -> Array:
        """(V,) whether a token has a capital in mid-sentence too, as a title such as "Mr." has."""
        is_name = np.zeros(self._predictor.model.size, bool)
        for word, id in self._spellings.items():
            is_word = len(word) > 1 and word.rstrip(".").isalpha() and not _OPENER.fullmatch(word)
            is_name[id] = is_word and word.istitle() and word.lower() not in self._spellings
        return is_name

    def _after(self, ids: Sequence[int]) -> Array:
        """(n, V) the next token's probabilities, where a sentence begins with each id."""
        model = self._predictor.model
        return model.predict(model.advance(model.start(len(ids)), np.array(ids, np.int32)))

    @cached_property
    def _stand_ins(self) -> list[str]:
        """The best first. A good one often opens a sentence, and stands alone there, unlike "Sherlock"."""
        if not self._writes_whole_words:
            return [
                word for word in _PRONOUNS if self._has_met(word if is_unspaced(word[0]) else f"{word} was")
            ]
        opens = self._predictor.choices(self._predictor.model.start(1))[0] * self._is_name
        ids = likeliest(opens, _CANDIDATES).tolist()
        shares = {
            self._codec.spell(id): opens[id] for id in ids if self._after([id])[0] @ self._is_name < 0.3
        }
        names = [name for name in shares if name.isalpha() and not _NEVER_A_NAME.fullmatch(name)]
        chief = [name for name in names if shares[name] >= _OPENS_OFTEN]
        return [*chief, *(word for word in _PRONOUNS if word in self._spellings), *names[len(chief) :]]

    def _with_other_parts(self, stand_in: str) -> str:
        """A pattern. If Holmes stands in for Zelda, "Mr. Sherlock Holmes" must become plain "Zelda" too."""
        if stand_in in _PRONOUNS:
            return _PRONOUNS[stand_in]
        if stand_in not in self._parts:
            own, names = self._spellings[stand_in], np.flatnonzero(self._is_name)[:200]
            spelt = np.array([self._codec.spell(id) for id in names.tolist()])
            leads = self._after(names.tolist())[:, own] >= _PART_OF_ONE_NAME
            before = spelt[(leads | np.char.endswith(spelt, ".")) & (names != own)]
            after = spelt[(self._after([own])[0, names] >= _PART_OF_ONE_NAME) & (names != own)]
            self._parts[stand_in] = f"(?:{_any_of(before)} )*{stand_in}(?: {_any_of(after)})*"
        return self._parts[stand_in]


def _short_forms(name: str) -> list[str]:
    words = name.split()
    spans = ((first, stop) for first in range(len(words)) for stop in range(len(words), first, -1))
    return [" ".join(words[first:stop]) for first, stop in spans][1:]


def _any_of(words: Iterable[str]) -> str:
    return f"(?:{'|'.join(map(re.escape, words)) or '(?!)'})"
