"""All that a task may know about tokens."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol

from lmrepl.ids import Array, Sentences

if TYPE_CHECKING:
    from lmrepl.tokens.options import TextOptions
    from lmrepl.tokens.subwords import Subwords
    from lmrepl.tokens.traits import Traits


class Token(NamedTuple):
    id: int
    text: str  # normalised, also when the word is unknown
    start: int  # the span in the line as typed
    end: int
    is_listed: bool = True  # false if the vocabulary lacks it; a typed <unk> is listed


class Written(NamedTuple):
    text: str
    spans: list[tuple[int, int]]  # where each token is in the text; empty if it was dropped


class HalfTyped(NamedTuple):
    """A word that is still being typed."""

    context: list[Token]  # what comes before it
    start: int  # where it begins in the text
    ids: Array  # the tokens that could finish it


class TokenNames(Protocol):
    """Each id's token, as tables and `tokenize` show it."""

    def word(self, id: int) -> str: ...

    @property
    def words(self) -> list[str]: ...


class Codec(Protocol):
    """Text to ids and back.

    A sequence is what a model reads from one start token on, so context stops at its edges. Throughout,
    `raw` fits ordinary typing to a pretokenized model's vocabulary, and `whole` keeps a line as one sequence.
    """

    start_id: int  # given before each sequence, and never predicted there
    end_id: int  # a model writes it to end a sequence; it may be the same token as the start
    appends_end: bool  # whether `encode_lines` closes each sequence with it
    unknown_id: int | None  # None if every text has tokens
    special_ids: Sequence[int]  # all that stand for no text
    # Where a sequence is a document: the ids that end its sentences, each with the line ends written for it.
    breaks: Mapping[int, str]
    by_character: bool
    genre: str  # of its corpus; see GENRES

    @property
    def vocabulary(self) -> TokenNames: ...

    @property
    def options(self) -> TextOptions: ...

    @property
    def traits(self) -> Traits: ...

    @property
    def subwords(self) -> Subwords | None:
        """None where a token is a whole word or a character."""

    def spell(self, id: int) -> str:
        """The token as running text usually has it."""

    def encode_lines(
        self, lines: Sequence[str], *, raw: bool = False, whole: bool = False
    ) -> tuple[Sentences, Array]:
        """Sequences, and a (lines + 1,) array a. Line i owns the sequences a[i] to a[i + 1]."""

    def align(self, line: str, *, raw: bool = False, whole: bool = False) -> list[list[Token]]:
        """The same tokens by sentence, with where each was typed, and without start and end."""

    def context(self, text: str, *, raw: bool = False, whole: bool = False) -> list[Token]:
        """The tokens of an unfinished text from which the next one is predicted."""

    def half_typed(self, text: str, *, raw: bool = False, whole: bool = False) -> HalfTyped | None:
        """The word in which the text breaks off, if some token could finish it."""

    def ids_beginning(self, letters: str) -> Array:
        """The tokens that begin with these letters."""

    def count_words(self, sequences: Sentences) -> Array:
        """(sequences,) the number of words in each."""

    def splits_at_spaces(self, raw: bool) -> bool:
        """Whether the tokens are simply what stands between spaces."""

    def write(
        self,
        sentences: Sequence[Sequence[int]],
        prefix: str = "",
        *,
        close: bool = True,
        separators: Mapping[int, str] | None = None,
    ) -> Written:
        """Sequences of ids, without start and end, as text. The first continues the prefix, kept as typed.

        Quotes and brackets that are left open are closed, unless `close` is false. `separators` has
        the line ends before each sequence that stands apart, by its number.
        """
