"""Words and their ids, kept as one block of UTF-8 so that a large model opens at once."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import repeat
from typing import Self

import numpy as np

from lmrepl.ids import MARKERS, UNKNOWN, UNLISTED, Array
from lmrepl.tokens.markers import MARKER_OF

# Searching the block this many times costs about as much as building the dictionary.
_SEARCHES_BEFORE_INDEX = 64
_LOOKUPS_BEFORE_LIST = 1000
_MARKER_IDS = {spelling: MARKERS.index(marker) for spelling, marker in MARKER_OF.items()}


class WordList:
    """Strings by position. The list is built only when bulk work asks for it."""

    _lookups = 0

    def __init__(self, words: Sequence[str]) -> None:
        self._block = _encode("\n".join(["", *words, ""]))  # a line end on both sides of every word
        if len(self) != len(words):
            raise ValueError("a word holds a line end")

    @classmethod
    def from_array(cls, array: Array) -> Self:
        """The inverse of `to_array`. Raises ValueError if the array is damaged."""
        if array.dtype != np.uint8 or array.ndim != 1:
            raise ValueError("the words are not stored as bytes")
        self = cls.__new__(cls)
        self._block = b"".join((b"\n", np.ascontiguousarray(array).data, b"\n"))
        if not self._block.isascii():
            _decode(self._block)
        return self

    def to_array(self) -> Array:
        """(bytes,) uint8: the words in UTF-8, joined by line ends."""
        return np.frombuffer(self._block, np.uint8)[1:-1]

    @cached_property
    def words(self) -> list[str]:
        return _decode(self._block).split("\n")[1:-1]

    def word(self, id: int) -> str:
        if "words" in self.__dict__ or self._lookups >= _LOOKUPS_BEFORE_LIST:
            return self.words[id]
        self._lookups += 1
        return _decode(self._block[self._line_ends[id] + 1 : self._line_ends[id + 1]])

    @cached_property
    def _line_ends(self) -> Array:
        return np.flatnonzero(np.frombuffer(self._block, np.uint8) == ord("\n"))  # (words + 1,)

    def __len__(self) -> int:
        return len(self._line_ends) - 1

    def __eq__(self, other: object) -> bool:
        return isinstance(other, WordList) and self._block == other._block

    def __hash__(self) -> int:
        return hash(self._block)

    def __getstate__(self) -> dict[str, bytes]:
        return {"_block": self._block}

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self):,}>"


class Vocabulary(WordList):
    """The three markers, then the words. A word's id is its position."""

    _searches = 0

    def __init__(self, words: Sequence[str]) -> None:
        super().__init__(words)
        self._check()

    @classmethod
    def from_array(cls, array: Array) -> Self:
        self = super().from_array(array)
        self._check()
        return self

    def _check(self) -> None:
        if not self._block.startswith(_encode("\n".join(["", *MARKERS, ""]))):
            raise ValueError(f"the vocabulary does not begin with {' '.join(MARKERS)}")
        if (self._line_ends[1:] - self._line_ends[:-1] == 1).any():
            raise ValueError("the vocabulary holds an empty word")

    @cached_property
    def index(self) -> dict[str, int]:
        """Every word's id, for bulk work."""
        return dict(zip(self.words, range(len(self)), strict=True))

    def id_of(self, word: str) -> int:
        """UNKNOWN if the word is absent."""
        if "index" in self.__dict__ or self._searches >= _SEARCHES_BEFORE_INDEX:
            return self.index.get(word, UNKNOWN)
        self._searches += 1
        place = -1 if "\n" in word else self._block.find(_encode(f"\n{word}\n"))
        return UNKNOWN if place < 0 else int(np.searchsorted(self._line_ends, place))

    def ids_of(self, words: Sequence[str]) -> Iterable[int]:
        if "index" in self.__dict__ or len(words) > _SEARCHES_BEFORE_INDEX:
            return map(self.index.get, words, repeat(UNKNOWN))
        return map(self.id_of, words)

    def id_in_text(self, word: str) -> int:
        """As `id_of`, but UNLISTED if the word is absent."""
        return self.id_of(word) or (UNKNOWN if word == MARKERS[UNKNOWN] else UNLISTED)

    def ids_as_typed(self, words: Sequence[str]) -> list[int]:
        """As `id_in_text`, but a marker in another case is that marker, unless it is listed as a word."""
        return [
            _MARKER_IDS.get(word, UNLISTED) if id == UNKNOWN else id
            for id, word in zip(self.ids_of(words), words, strict=True)
        ]

    def ids_beginning(self, letters: str) -> Array:
        words, ids = self._alphabetical
        return ids[bisect_left(words, letters) : bisect_left(words, letters + "\U0010ffff")]

    @cached_property
    def _alphabetical(self) -> tuple[list[str], Array]:
        ids = sorted(range(len(MARKERS), len(self)), key=self.words.__getitem__)
        return list(map(self.words.__getitem__, ids)), np.array(ids, np.int64)

    def __contains__(self, word: str) -> bool:
        return word == MARKERS[UNKNOWN] or self.id_of(word) != UNKNOWN


def _encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def _decode(data: bytes) -> str:
    return data.decode("utf-8", "surrogatepass")
