"""How tokens make words, as far as a task needs to know."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from lmrepl.ids import Array
from lmrepl.tokens.token import Token

if TYPE_CHECKING:
    from lmrepl.tokens.traits import Traits


class Unit(ABC):
    """The defaults here are for tokens that are whole words."""

    tokens_per_word = 1  # roughly, to turn a limit on words into one on tokens
    lead_in = ""  # a text after which a word has the tokens that it has in mid-sentence

    @cached_property
    def traits(self) -> Traits:
        return self.find_traits()

    @abstractmethod
    def find_traits(self) -> Traits: ...

    @abstractmethod
    def spell(self, id: int) -> str:
        """The token as running text usually has it."""

    def mixes_with(self, other: Unit) -> bool:
        """Whether models of the two can share a vocabulary, by joining theirs."""
        return False

    def label(self, id: int, before: str) -> str:
        """The token as a table shows it after the text `before`."""
        return self.spell(id)

    def visible(self, text: str) -> str:
        """A token's text, such that spaces can part it from the next token's."""
        return text

    def as_typed(self, token: Token, line: str) -> str:
        """The token as a row of scores shows it."""
        return line[token.start : token.end]

    @property
    def word_starts(self) -> Array | None:
        """(V,) bool, where only the next token shows that a word is over: the tokens that do."""
        return None

    def unfinished(self, ids: Sequence[int]) -> Array:
        """(n,) bool: the tokens that may be only the beginning of their word."""
        return np.zeros(len(ids), bool)

    def within_word(self, probs: Array) -> Array:
        """(n, V), with zeros for the tokens that do not go on with the last word."""
        return np.zeros_like(probs)
