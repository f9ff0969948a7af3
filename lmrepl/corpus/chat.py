"""Who said what in a chat."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from lmrepl.errors import OptionError
from lmrepl.ids import MARKERS, Array, Sentences

NOBODY = -1
_NAMES_IN_A_REFUSAL = 40
_WORDS_OF_A_NAME = 3
_MESSAGES_IN_JSON = 2000  # enough to show who answers whom


@dataclass(frozen=True, eq=False)
class Chat:
    """The speakers, the order in which they spoke, and how often each used each token. It holds no text."""

    names: tuple[str, ...]
    said_by: Array  # (sentences,) each one's speaker, as a place in `names`, or NOBODY
    # (n, 3) rows of a speaker, a token of the model, and how often the one used the other.
    usage: Array = field(default_factory=lambda: np.zeros((0, 3), np.int64))

    @classmethod
    def from_names(cls, names: Iterable[str | None]) -> Chat:
        """From the speaker of each sentence."""
        numbers: dict[str, int] = {}
        said_by = [numbers.setdefault(name, len(numbers)) if name else NOBODY for name in names]
        return cls(tuple(numbers), np.array(said_by, np.int32))

    @classmethod
    def among(cls, names: Sequence[str | None]) -> Chat | None:
        """The same, if most sentences have a speaker and there are two or more: a monologue is no chat."""
        if 2 * sum(map(bool, names)) <= len(names):
            return None
        chat = cls.from_names(names)
        return chat if len(chat.names) > 1 else None

    def part(self, sentences: Sequence[int]) -> Chat | None:
        """Those sentences alone, without the people who say none of them."""
        names = (*self.names, None)  # NOBODY picks the last
        return Chat.among([names[speaker] for speaker in self.said_by[sentences].tolist()])

    def by_first_names(self) -> Chat:
        """Without surnames, addresses and telephone numbers, for a model that may be shared."""
        return replace(self, names=tuple(_first_names(self.names)))

    @cached_property
    def labels(self) -> list[str]:
        """What a conversation calls each speaker: the first name, if nobody else has it."""
        pairs = zip(_first_names(self.names), self.names, strict=True)
        return [first if first in name.split() else name for first, name in pairs]

    def line(self, speaker: int, message: str) -> str:
        """As a transcript has it."""
        return message if speaker == NOBODY else f"{self.labels[speaker]}: {message}"

    def speaker_of(self, line: str) -> int | None:
        """Whose name a line of a transcript begins with."""
        label, colon, _ = line.partition(":")
        return self.find(label) if colon and len(label.split()) <= _WORDS_OF_A_NAME else None

    def counting(self, text: Sentences) -> Chat:
        """With the usage of `text`, which has a row for each sentence."""
        speakers = np.repeat(self.said_by, text.lengths).astype(np.int64)  # (positions,)
        counted = (speakers != NOBODY) & (text.ids >= len(MARKERS))
        size = int(text.ids.max()) + 1
        pairs, counts = np.unique(speakers[counted] * size + text.ids[counted], return_counts=True)
        return replace(self, usage=np.column_stack([*np.divmod(pairs, size), counts]))

    def renumbered(self, new_ids: Array) -> Chat:
        """For another vocabulary. new_ids: (V,) each token's id there."""
        speakers, tokens, counts = self.usage.T
        return replace(self, usage=np.column_stack([speakers, new_ids[tokens], counts]))

    @property
    def messages(self) -> Array:
        """(speakers,) how many each one sent."""
        return np.bincount(self.said_by[self.said_by != NOBODY], minlength=len(self.names))

    def find(self, name: str) -> int | None:
        """The speaker of that name in any letter case, or else the only one whose name begins alike."""
        asked, known = name.casefold().split(), [each.casefold().split() for each in self.names]
        if asked in known:
            return known.index(asked)
        alike = [n for n, words in enumerate(known) if words[: len(asked)] == asked[: len(words)]]
        return alike[0] if asked and len(alike) == 1 else None

    def require(self, name: str) -> int:
        if (speaker := self.find(name)) is None:
            names = [self.names[each] for each in np.argsort(-self.messages, kind="stable")]
            listed = ", ".join(names[:_NAMES_IN_A_REFUSAL])
            raise OptionError(f"Nobody named {name!r} speaks here; --speaker can be {listed}.")
        return speaker

    def pack(self, private: bool) -> tuple[dict[str, Any], dict[str, Array]]:
        """`private` keeps surnames, addresses and telephone numbers out of the file."""
        names = _first_names(self.names) if private else list(self.names)
        said_by = (self.said_by - NOBODY).astype(np.min_scalar_type(len(names)))
        arrays = {"form.said_by": said_by, "form.usage": self.usage.astype(np.uint32)}
        return {"kind": "chat", "names": names}, arrays

    @classmethod
    def unpack(cls, spec: Mapping[str, Any], arrays: Mapping[str, Array], size: int) -> Chat:
        """`size` is the vocabulary's. Raises ValueError if either part is damaged."""
        chat = cls.from_json({"names": spec["names"], "said_by": arrays["form.said_by"].astype(int) + NOBODY})
        usage = arrays["form.usage"].astype(np.int64).reshape(-1, 3)
        if (usage[:, :2] >= (len(chat.names), size)).any():
            raise ValueError("the speakers' words do not match the vocabulary")
        return replace(chat, usage=usage)

    def to_json(self) -> dict[str, Any]:
        """The speakers and their turns, for a fine-tuned model, whose weights know their words."""
        return {"names": _first_names(self.names), "said_by": self.said_by[-_MESSAGES_IN_JSON:].tolist()}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Chat:
        """Raises ValueError if it is damaged."""
        names, said_by = tuple(map(str, stored["names"])), np.array(stored["said_by"], np.int32).reshape(-1)
        if not names or ((said_by < NOBODY) | (said_by >= len(names))).any():
            raise ValueError("the speakers do not match their messages")
        return cls(names, said_by)


def _first_names(names: Sequence[str]) -> list[str]:
    """All different. A name that begins with no word, such as a number or an address, gets a number."""
    firsts = [name.lstrip("~ ").partition(" ")[0].rstrip(",") for name in names]
    firsts = [name if name[:1].isalpha() and "@" not in name else "Speaker" for name in firsts]
    shared = Counter(map(str.casefold, firsts))
    return [name if shared[name.casefold()] == 1 else f"{name} {n}" for n, name in enumerate(firsts, 1)]
