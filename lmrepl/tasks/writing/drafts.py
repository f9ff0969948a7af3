"""What is asked of one sentence, and the drafts of many such sentences as rows of arrays."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from lmrepl.ids import Array
from lmrepl.models.base import Model, State
from lmrepl.tasks.draw import DrawOptions
from lmrepl.tasks.writing.attested import Attested
from lmrepl.tokens.traits import NO_PAIR, Traits

MEMORY = 64  # earlier tokens that are checked for loops and copies
NOTHING = -1  # in place of a token, before the text began


@dataclass(frozen=True)
class Task:
    """What the sentences that are drafted together have in common."""

    context: tuple[int, ...]  # what the model has read when the sentence begins
    opening: tuple[int, ...]  # the start token, and what has been typed of the sentence
    targets: tuple[Target, ...]  # to contain, in this order
    may_copy: bool
    greedy: bool
    selects: bool  # the best drafts replace the worst, which in a tiny corpus may leave only copies
    is_strict: bool  # passages must overlap in full, and the drafts share their first tokens

    def drawing(self, options: DrawOptions) -> DrawOptions:
        """A greedy draft that failed would fail again, so later tries draw at a low temperature."""
        return DrawOptions(temperature=0.5) if options.greedy and not self.greedy else options

    @property
    def read(self) -> list[int]:
        """All that the model sees before the first new token."""
        return [*self.context, *self.opening[1:]]


@dataclass(frozen=True)
class Request:
    """One sentence. Its limits count only what is added to the opening."""

    task: Task
    rng: np.random.Generator
    earlier: list[int]  # the text's tokens so far, without markers
    open_marks: Array  # (pairs + 1,) bool: the quotes and brackets that they leave open
    min_tokens: int
    max_tokens: int
    min_words: int
    max_characters: float
    must_stop: bool  # it ends in a full stop or the like
    ends_paragraph: bool


@dataclass
class Drafts:
    """A row for each draft. The rows of one request are adjacent."""

    request: Array  # (n,) its index
    history: Array  # (n, MEMORY + steps) the earlier tokens, then the draft's own
    last: Array  # (n,) the sentence's latest token, which at first may be the start token
    matches: Array  # (n, order) see `Attested`
    state: State  # the model's
    open_marks: Array  # (n, pairs + 1)
    stop: Array  # (n,) the stop that it ends in, closing marks aside; or NOTHING
    first_word: Array  # (n,) of the sentence; NOTHING until it has one
    words: Array  # (n,)
    characters: Array  # (n,)
    found: Array  # (n,) how many of the targets it has reached
    owed: Array  # (n,) tokens that are still to come of the last of those
    merit: Array  # (n,) in bits; see merit.py

    def take(self, rows: Array, model: Model) -> Drafts:
        arrays = {name: values[rows] for name, values in vars(self).items() if name != "state"}
        return Drafts(state=model.select(self.state, rows), **arrays)

    def add(self, tokens: Array, traits: Traits) -> None:
        """Writes one more token in each row."""
        rows, pairs = np.arange(len(tokens)), traits.pair[tokens]
        self.history, self.last = np.column_stack([self.history, tokens.astype(np.int32)]), tokens
        self.open_marks[rows, pairs] ^= pairs != NO_PAIR
        earlier_stop = np.where(traits.closes[tokens], self.stop, NOTHING)
        self.stop = np.where(traits.stops[tokens], tokens, earlier_stop)
        is_first_word = (self.first_word == NOTHING) & traits.lexical[tokens]
        self.first_word = np.where(is_first_word, tokens, self.first_word)
        self.words += traits.words[tokens]
        self.characters += traits.characters[tokens]


def marks_left_open(open_marks: Array, tokens: list[int], traits: Traits) -> Array:
    """(pairs + 1,) the quotes and brackets that are open after some more tokens."""
    open_marks = open_marks.copy()
    for token in tokens:
        if (pair := traits.pair[token]) != NO_PAIR:
            open_marks[pair] = traits.opens[token] and not (traits.closes[token] and open_marks[pair])
    return open_marks


_LONGEST_WALK = 16


class Target:
    """A word or phrase. Steering leads to its first few tokens, its `head`; the rest is then forced.

    Each choice is weighted by the chance that a random walk from there reaches the head before the
    sentence ends (Doob's h-transform), so the sentence gets there as the corpus would.
    """

    def __init__(self, text: str, ids: list[int], attested: Attested | None, ends: list[int]) -> None:
        """`ends` are the ids that end a sentence."""
        self.text, self.ids = text, ids
        self.head = ids[:1]
        self.is_attested = False
        if attested is None:
            return
        self._trie = trie = attested.trie
        # The walk goes from one context to the next, by the n-grams that are one token longer.
        self._order = min(trie.order - 1, 2)
        steps = trie.spell_out(self._order + 1, np.arange(len(trie.keys[self._order])))  # (steps, order + 1)
        for length in range(min(len(ids), self._order + 1), 0, -1):
            arrives = (steps[:, -length:] == ids[:length]).all(axis=1)
            if arrives.any():
                self.head, self.is_attested = ids[:length], True
                goes_on = ~np.isin(steps[:, -1], ends)
                self._chances = self._chances_of_arriving(
                    steps, arrives, goes_on, attested.counts[self._order]
                )
                break

    def _chances_of_arriving(self, steps: Array, arrives: Array, goes_on: Array, counts: Array) -> Array:
        """(contexts + 1,) by node. The last is 0, for a context that never occurred."""
        contexts = len(self._trie.keys[self._order - 1]) + 1
        origins, ends = self._trie.parents(self._order + 1), self._trie.find_rows(steps[:, 1:])
        shares = goes_on * counts / np.bincount(origins, counts)[origins]
        chances: Array = np.zeros(contexts)
        for _ in range(_LONGEST_WALK):
            chances = np.bincount(origins, shares * np.where(arrives, 1, chances[ends]), contexts)
        return chances

    def reached(self, history: Array, rows: Array, tokens: Array) -> Array:
        """(m,) whether each token finishes the head, after its row of `history`: (n, tokens)."""
        before = (history[:, history.shape[1] - len(self.head) + 1 :] == self.head[:-1]).all(axis=1)
        reached: Array = before[rows] & (tokens == self.head[-1])
        return reached

    def chances(self, drafts: Drafts, rows: Array, tokens: Array) -> Array:
        """(m,) the chance of reaching the head by way of each token."""
        contexts = tokens if self._order == 1 else self._trie.find(2, drafts.last[rows], tokens)
        return np.where(self.reached(drafts.history, rows, tokens), 1, self._chances[contexts])
