"""A codec and a model together: from typed text to the model's state."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lmrepl.errors import LmreplError, OptionError
from lmrepl.ids import MARKERS, START, UNKNOWN, Array, Sentences
from lmrepl.models.base import Model, State
from lmrepl.results.prediction import PrefixWord
from lmrepl.tokens.codec import Token
from lmrepl.tokens.text_codec import TextCodec

# A typed line is far shorter than this; past it, states are not worth their memory.
_REMEMBERED_STATES = 1000


@dataclass(frozen=True)
class Prefix:
    """The last sentence of some text, still open."""

    tokens: list[Token]
    ids: list[int]  # START, then the tokens'

    @classmethod
    def of(cls, tokens: list[Token]) -> Prefix:
        return cls(tokens, [START, *(token.id for token in tokens)])


class Predictor:
    """`raw` is --input raw, and `whole` keeps a line as one sentence."""

    def __init__(self, codec: TextCodec, model: Model, *, raw: bool = False, whole: bool = False) -> None:
        self.codec, self.model, self.raw, self.whole = codec, model, raw, whole
        self.vocabulary = codec.vocabulary
        self.by_character = codec.options.unit == "char"
        self.has_end: bool = getattr(model, "has_end", True)  # whether a sentence's end is predicted
        self._last_read: tuple[list[int], list[State]] = ([], [])

    def align(self, line: str) -> list[list[Token]]:
        return self.codec.align(line, raw=self.raw, whole=self.whole)

    def encode(self, lines: Sequence[str]) -> tuple[Sentences, Array]:
        return self.codec.encode_lines(lines, raw=self.raw, whole=self.whole)

    def prefix(self, text: str) -> Prefix:
        return Prefix.of(self.codec.context(text, raw=self.raw, whole=self.whole))

    def in_reach(self, ids: list[int]) -> list[int]:
        reach = self.model.reach
        return ids if reach is None else ids[max(len(ids) - reach, 0) :]

    def context(self, prefix: Prefix) -> tuple[str, ...]:
        return tuple(map(self.vocabulary.word, self.in_reach(prefix.ids)))

    def prefix_words(self, prefix: Prefix) -> tuple[PrefixWord, ...]:
        first_seen = len(prefix.tokens) - len(self.in_reach(prefix.ids))
        return tuple(
            PrefixWord(token.start, token.end, token.id == UNKNOWN, index >= first_seen)
            for index, token in enumerate(prefix.tokens)
        )

    def state_after(self, ids: list[int]) -> State:
        """The one-row state after a prefix's ids. What the last prefix shared with it is not read again."""
        ids = self.in_reach(ids[1:])
        known, states = self._last_read
        shared = 0
        while shared < min(len(ids), len(known)) and ids[shared] == known[shared]:
            shared += 1
        states = states[: shared + 1] or [self.model.start(1)]
        state = states[-1]
        for token in np.array(ids[shared:], np.int32).reshape(-1, 1):
            state = self.model.advance(state, token)
            if len(states) <= _REMEMBERED_STATES:
                states.append(state)
        self._last_read = (ids[: len(states) - 1], states)  # one assignment, as two threads may ask
        return state

    def not_in_vocabulary(self, word: str) -> LmreplError:
        from difflib import get_close_matches

        close = get_close_matches(word, self.vocabulary.words[len(MARKERS) : 50_000], 1)
        advice = f'did you mean "{close[0]}"?' if close else "try a commoner word."
        return LmreplError(f'"{word}" is not in the vocabulary; {advice}')

    def words_beginning(self, letters: str) -> Array:
        """The ids of the words that begin with `letters`."""
        words, ids = self._alphabetical
        return ids[bisect_left(words, letters) : bisect_left(words, letters + "\U0010ffff")]

    @cached_property
    def _alphabetical(self) -> tuple[list[str], Array]:
        words = self.vocabulary.words
        ids = sorted(range(len(MARKERS), len(words)), key=words.__getitem__)
        return [words[i] for i in ids], np.array(ids, np.int64)


def likeliest(probs: Array, top: int) -> Array:
    """Indices of the `top` largest values above zero (0 for all), largest first; ties go to the lower."""
    if top < 0:
        raise OptionError("--top must be 0 (for all) or more.")
    floor = 0.0
    if 0 < top < len(probs):
        # Ids run from common to rare, so the first few hundred give a floor that rules most others out.
        head = probs[: max(256, 4 * top)]
        floor = float(np.partition(head, -top)[-top])
    chosen = np.flatnonzero(probs >= floor if floor > 0 else probs > 0)
    return chosen[np.argsort(-probs[chosen], kind="stable")[: top or None]]


def entropy_bits(probs: Array) -> Array:
    """(..., V) -> (...)"""
    bits: Array = 0.0 - np.vecdot(probs, np.log2(np.maximum(probs, np.float32(1e-37))))
    return bits
