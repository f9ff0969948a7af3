"""What is asked of one sentence, and the drafts of many such sentences as rows of arrays."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from lmrepl.ids import Array
from lmrepl.models.base import Model, State
from lmrepl.tasks.writing.steering import Target
from lmrepl.tokens.traits import NO_PAIR, Traits

MEMORY = 64  # earlier tokens that are checked for loops and copies
NOTHING = -1  # in place of a token, before the text began


@dataclass(frozen=True)
class Task:
    """What the sentences that are drafted together have in common."""

    opening: tuple[int, ...]  # the start token, and what has been typed of the sentence
    targets: tuple[Target, ...]  # to contain, in this order
    may_copy: bool
    greedy: bool
    selects: bool  # the best drafts replace the worst, which in a tiny corpus may leave only copies
    is_strict: bool  # passages must overlap in full, and the drafts share their first tokens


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
    merit: Array  # (n,) in bits; see `Search`

    def take(self, rows: Array, model: Model) -> Drafts:
        arrays = {name: values[rows] for name, values in vars(self).items() if name != "state"}
        return Drafts(state=model.select(self.state, rows), **arrays)

    def add(self, tokens: Array, traits: Traits) -> None:
        """Writes one more token in each row."""
        rows, pairs = np.arange(len(tokens)), traits.pair[tokens]
        self.history, self.last = np.column_stack([self.history, tokens.astype(np.int32)]), tokens
        self.open_marks[rows, pairs] ^= pairs != NO_PAIR
        self.stop = np.where(
            traits.stops[tokens], tokens, np.where(traits.closes[tokens], self.stop, NOTHING)
        )
        self.first_word = np.where(
            (self.first_word == NOTHING) & traits.lexical[tokens], tokens, self.first_word
        )
        self.words += traits.words[tokens]
        self.characters += traits.characters[tokens]


def marks_left_open(open_marks: Array, tokens: list[int], traits: Traits) -> Array:
    """(pairs + 1,) the quotes and brackets that are open after some more tokens."""
    open_marks = open_marks.copy()
    for token in tokens:
        if (pair := traits.pair[token]) != NO_PAIR:
            open_marks[pair] = traits.opens[token] and not (traits.closes[token] and open_marks[pair])
    return open_marks
