"""All that a task may ask about tokens."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, Protocol

import numpy as np

from lmrepl.ids import Array, Sentences
from lmrepl.tokens.token import HalfTyped, Token, Written

if TYPE_CHECKING:
    from lmrepl.tokens.options import TextOptions
    from lmrepl.tokens.traits import Traits
    from lmrepl.tokens.units.base import Unit

__all__ = ["Codec", "HalfTyped", "Token", "TokenNames", "Written"]


class TokenNames(Protocol):
    """Each id's token, as tables and `tokenize` show it."""

    def word(self, id: int) -> str: ...

    @property
    def words(self) -> list[str]: ...


class Codec(ABC):
    """Text to ids and back. The defaults here are for a context that stops at the end of a sentence.

    A sequence is what a model reads from one start token on, so context stops at its edges. Throughout,
    `raw` fits ordinary typing to a pretokenized model's vocabulary, and `whole` keeps a line as one sequence.
    """

    start_id: int  # given before each sequence, and never predicted there
    end_id: int  # a model writes it to end a sequence; it may be the same token as the start
    appends_end: bool  # whether `encode_lines` closes each sequence with it
    unknown_id: int | None  # None if every text has tokens
    special_ids: Sequence[int]  # all that stand for no text
    # The ids that end a sentence inside a sequence, each with the line ends written for it.
    breaks: Mapping[int, str] = MappingProxyType({})
    genre: str  # of its corpus; see GENRES
    vocabulary: TokenNames
    options: TextOptions
    unit: Unit  # how its tokens make words

    # Reading.

    @abstractmethod
    def encode_lines(
        self, lines: Sequence[str], *, raw: bool = False, whole: bool = False
    ) -> tuple[Sentences, Array]:
        """Sequences, and a (lines + 1,) array a. Line i owns the sequences a[i] to a[i + 1]."""

    @abstractmethod
    def align(self, line: str, *, raw: bool = False, whole: bool = False) -> list[list[Token]]:
        """The same tokens by sentence, with where each was typed, and without start and end."""

    @abstractmethod
    def context(self, text: str, *, raw: bool = False, whole: bool = False) -> list[Token]:
        """The tokens of an unfinished text from which the next one is predicted."""

    @abstractmethod
    def half_typed(self, text: str, *, raw: bool = False, whole: bool = False) -> HalfTyped | None:
        """The word in which the text breaks off, if some token could finish it."""

    def sequences(self, text: str, *, raw: bool = False, whole: bool = False) -> list[list[Token]]:
        """The runs of tokens that context does not cross."""
        return self.align(text, raw=raw, whole=whole)

    def word_tokens(self, word: str, *, raw: bool = True) -> list[Token]:
        """The tokens of a word or a phrase as it stands after another word. Their spans mean nothing."""
        lead = self.unit.lead_in
        tokens = [token for sentence in self.align(lead + word.strip(), raw=raw) for token in sentence]
        return [token for token in tokens if token.end > len(lead.rstrip())]

    def spellings_of(self, word: str) -> list[list[int]]:
        """Its ids in mid-sentence and, if they differ, at the start of a line."""
        opening = [token.id for sentence in self.align(word.strip(), raw=True) for token in sentence]
        inside = [token.id for token in self.word_tokens(word)]
        return [inside] if inside == opening else [inside, opening]

    def splits_at_spaces(self, raw: bool) -> bool:
        """Whether the tokens are simply what stands between spaces."""
        return False

    # Scoring.

    @abstractmethod
    def count_words(self, sequences: Sentences) -> Array:
        """(sequences,) the number of words in each."""

    def scored(self, sequences: Sentences, with_end: bool = True) -> Array:
        """(positions,) bool: those that are predicted. Without `with_end`, no end that reading appended."""
        scored: Array = ~sequences.is_start
        if self.appends_end and not with_end:
            scored[sequences.bounds[1:] - 1] = False
        return scored

    def end_positions(self, sequences: Sentences) -> Array:
        """(positions,) bool: the ends that reading put in, which nobody typed."""
        ends: Array = np.isin(sequences.ids, self.ends if self.appends_end else [])
        return ends

    def by_sentence(self, sequences: Sentences) -> Sentences:
        """With a row for each sentence that an id ends."""
        return sequences

    # Writing.

    @property
    def traits(self) -> Traits:
        return self.unit.traits

    @cached_property
    def ends(self) -> list[int]:
        """The ids that end a sentence."""
        return list(dict.fromkeys((self.end_id, *self.breaks)))

    @property
    def line_ends(self) -> list[int]:
        """Those, and the tokens that hold a line end."""
        return self.ends

    @property
    def empty_ends(self) -> list[int]:
        """The ids that may not come where a sentence has no word yet."""
        return self.line_ends

    @cached_property
    def unwritten_ids(self) -> Array:
        """Those that are never written or guessed, such as the unknown word."""
        return np.array([] if self.unknown_id is None else [self.unknown_id], np.intp)

    def may_end(self, ids: Sequence[int]) -> bool:
        """Whether an end may follow these ids, which come after the start token."""
        return len(ids) > 0 and not (ids[-1] in self.breaks and ids[-1] in self.empty_ends)

    def ends_sentence_before(self, text: str, ids: Sequence[int], id: int) -> bool:
        """Whether `id` shows a sentence to be over that no id has ended. It follows `text` and then `ids`."""
        return False

    def end_for(self, separator: str) -> list[int]:
        """The ids that end a sentence, where 0, 1 or 2 line ends come before the next."""
        return [next((id for id, written in self.breaks.items() if written == separator), self.end_id)]

    def separator_of(self, id: int) -> str:
        """The line ends that are written for an end."""
        return self.breaks.get(id, "")

    def carried(self, ids: Sequence[int]) -> list[int]:
        """What a model still has in its context after sentences that have ended."""
        return []

    def split_context(self, ids: Sequence[int]) -> tuple[list[int], list[int]]:
        """The ids of the sentences that an id has ended, and those after them."""
        first = max((place + 1 for place, id in enumerate(ids) if id in self.breaks), default=0)
        return list(ids[:first]), list(ids[first:])

    def closers(self, text: str) -> str:
        """The marks that would close the quotes and brackets that its last paragraph has left open."""
        from lmrepl.tokens.quotes import open_marks

        return open_marks(text.rstrip().rpartition("\n\n")[2], self.options.language)

    def spell(self, id: int) -> str:
        """The token as running text usually has it."""
        return self.unit.spell(id)

    @abstractmethod
    def ids_beginning(self, letters: str) -> Array:
        """The tokens that begin with these letters."""

    @abstractmethod
    def write(
        self,
        sentences: Sequence[Sequence[int]],
        prefix: str = "",
        *,
        close: bool = True,
        separators: Mapping[int, str] | None = None,
    ) -> Written:
        """Sequences of ids, without start and end, as text. The first continues the prefix, kept as typed.

        Quotes and brackets that whole words left open are closed, unless `close` is false. `separators` has
        the line ends before each sequence that stands apart, by its number.
        """
