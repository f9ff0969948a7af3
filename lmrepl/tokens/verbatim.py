"""For `--unit char --keep-lines`: each character is one token, just as it stands, and a line end is </s>."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from lmrepl.ids import END, START, Array, Sentences
from lmrepl.tokens.characters import SPACE

_NAMES = {" ": SPACE, "\t": "<tab>"}
_CHARACTERS = {name: character for character, name in _NAMES.items()}


def token_of(character: str, fold_case: bool) -> str:
    """The character itself, or a name for one that cannot be seen."""
    if character in _NAMES:
        return _NAMES[character]
    if character == SPACE or not character.isprintable():
        return f"<U+{ord(character):04X}>"
    return character.lower() if fold_case and len(character.lower()) == 1 else character


def character_of(token: str) -> str:
    return chr(int(token[3:-1], 16)) if token.startswith("<U+") else _CHARACTERS.get(token, token)


class VerbatimTable(NamedTuple):
    """Lines to ids in bulk, as the tables in `bulk` give them."""

    id_of: Callable[[str], int]
    fold_case: bool

    def encode(self, lines: Sequence[str], cut: bool) -> tuple[Sentences, Array]:
        """A sentence for each line, a blank one too, and the (lines + 1,) index of each. None is cut."""
        points = np.frombuffer("".join(lines).encode("utf-32-le", "surrogatepass"), "<u4")  # (characters,)
        present = np.flatnonzero(np.bincount(points)).tolist()
        ids_by_point = np.zeros(points.max(initial=0) + 1, np.int32)
        ids_by_point[present] = [self.id_of(token_of(chr(point), self.fold_case)) for point in present]

        lengths = np.fromiter(map(len, lines), np.int64, len(lines)) + len((START, END))
        sentences = Sentences.from_lengths(np.full(lengths.sum(), END, np.int32), lengths)
        is_character = ~sentences.is_start
        is_character[sentences.bounds[1:] - 1] = False
        sentences.ids[sentences.starts] = START
        sentences.ids[is_character] = ids_by_point[points]
        return sentences, np.arange(len(lines) + 1)
