"""A codec and a model together: from typed text to the model's state."""

from collections.abc import Sequence
from itertools import compress, count
from operator import attrgetter, ne
from typing import NamedTuple

import numpy as np

from lmrepl.errors import LmreplError, OptionError
from lmrepl.ids import Array, Sentences
from lmrepl.models.base import Model, State
from lmrepl.results.prediction import PrefixWord
from lmrepl.tokens.codec import Codec, Token

# A model that sees all of a prefix must read all of it. So its states are kept this many tokens before
# the end, near which the next prefix will most likely differ.
_CHECKPOINTS = (1024, 512, 256, 128, 64, 32, 16, 8, 4, 2, 1, 0)
_MOST_STATES = 1000  # a typed line is far shorter


class Prefix(NamedTuple):
    """The part of a text from which the next token is predicted."""

    tokens: list[Token]
    ids: list[int]  # the start token's, then the tokens'


class Predictor:
    """`raw` fits ordinary typing to a pretokenized vocabulary, and `whole` keeps a line as one sentence.

    Where `raw` is None, nobody has said, so tokens are assumed.
    """

    def __init__(self, codec: Codec, model: Model, *, raw: bool | None = False, whole: bool = False) -> None:
        self.codec, self.model, self.raw, self.whole = codec, model, bool(raw), whole
        self.assumes_tokens = raw is None and codec.splits_at_spaces(False)
        self.vocabulary, self.ends = codec.vocabulary, codec.ends
        # The last prefix's ids, and states by how many of them were read.
        self._last_read: tuple[list[int], dict[int, State]] = [], {}

    def align(self, line: str) -> list[list[Token]]:
        return self.codec.align(line, raw=self.raw, whole=self.whole)

    def sequences(self, text: str) -> list[list[Token]]:
        """The runs of tokens that context does not cross: each sentence, or a whole document."""
        return self.codec.sequences(text, raw=self.raw, whole=self.whole)

    def encode(self, lines: Sequence[str]) -> tuple[Sentences, Array]:
        return self.codec.encode_lines(lines, raw=self.raw, whole=self.whole)

    def scored(self, sequences: Sentences) -> Array:
        """(positions,) bool: those that the model predicts."""
        return self.codec.scored(sequences, with_end=self.model.has_end)

    def gaps_between(self, parts: Sequence[str]) -> list[str]:
        """What goes before each part, to make one text of them."""
        from lmrepl.tokens.phrases import gaps_between

        return [" "] * len(parts) if self.codec.options.pretokenized else gaps_between(parts)

    def prefix(self, text: str) -> Prefix:
        return self.prefix_of(self.codec.context(text, raw=self.raw, whole=self.whole))

    def prefix_of(self, tokens: list[Token]) -> Prefix:
        return Prefix(tokens, [self.codec.start_id, *map(attrgetter("id"), tokens)])

    def forbids_end(self, prefix: Prefix) -> bool:
        """Whether to end here would leave an empty sentence."""
        return not self.codec.may_end(prefix.ids[1:][-1:])

    def is_unknown(self, ids: Array) -> Array:
        unknown = self.codec.unknown_id
        return np.zeros(ids.shape, bool) if unknown is None else np.equal(ids, unknown)

    def without_unknown(self, probs: Array) -> Array:
        """(n, V), changed in place: the unknown word and padding ids are never written or guessed."""
        probs[:, self.codec.unwritten_ids] = 0
        return probs

    def choices(self, state: State) -> Array:
        """(n, V) the probabilities of what may be written next."""
        return self.without_unknown(self.model.predict(state))

    def _in_reach(self, ids: list[int]) -> list[int]:
        return ids[self.model.first_seen(len(ids)) :]

    def context(self, prefix: Prefix) -> tuple[str, ...]:
        return tuple(map(self.vocabulary.word, self._in_reach(prefix.ids)))

    def prefix_words(self, prefix: Prefix) -> tuple[PrefixWord, ...]:
        first_seen = len(prefix.tokens) - len(self._in_reach(prefix.ids))
        return tuple(
            PrefixWord(token.start, token.end, token.id == self.codec.unknown_id, index >= first_seen)
            for index, token in enumerate(prefix.tokens)
        )

    def state_after(self, ids: list[int]) -> State:
        """The one-row state after a prefix's ids. What the last prefix shared with it is not read again."""
        known, states = self._last_read
        differing = compress(count(), map(ne, ids, known))  # a Python loop would slow a long document's keys
        shared = next(differing, min(len(ids), len(known)))
        usable = sorted(length for length in states if length <= shared)[-_MOST_STATES:]
        states = {length: states[length] for length in usable} or {1: self.model.start(1)}
        done = max(states)
        for distance in _CHECKPOINTS if self.model.reach is None else (0,):
            if (stop := len(ids) - distance) > done:
                states[stop] = self.model.read(states[done], np.array(ids[done:stop], np.int32))
                done = stop
        self._last_read = (ids[:], states)  # one assignment, as two threads may ask
        return states[done]

    def not_in_vocabulary(self, word: str) -> LmreplError:
        from difflib import get_close_matches

        commonest = enumerate(self.vocabulary.words[:50_000])
        words = [each for id, each in commonest if id not in self.codec.special_ids]
        close = get_close_matches(word, words, 1)
        advice = f'did you mean "{close[0]}"?' if close else "try a commoner word."
        return LmreplError(f'"{word}" is not in the vocabulary; {advice}')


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


def ranks(probs: Array, words: Array) -> Array:
    """Each word's place in its row's table, from 1. probs: (n, V); words: (n,)"""
    own = probs[np.arange(len(words)), words]
    return np.array(
        [
            1 + np.count_nonzero(row[:word] >= prob) + np.count_nonzero(row[word:] > prob)
            for row, word, prob in zip(probs, words.tolist(), own, strict=True)
        ]
    )


def entropy_bits(probs: Array) -> Array:
    """(..., V) -> (...)"""
    bits: Array = 0.0 - np.vecdot(probs, np.log2(np.maximum(probs, np.float32(1e-37))))
    return bits
