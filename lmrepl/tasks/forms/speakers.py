"""Who speaks next in a chat, and the constraint that keeps a message in that person's words."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from lmrepl.corpus.chat import NOBODY, Chat
from lmrepl.ids import Array
from lmrepl.tasks.writing.constraints import Candidates, Constraint, Drafts
from lmrepl.tasks.writing.material import Material
from lmrepl.tokens.marks import words_of

_OWN_TURN = 0.25  # people send several messages in a row more often than is fun to read
_ANOTHERS_WORD = 1e-4  # a factor on a word that the speaker never used
_TOPIC_SHARE = 0.004  # a word that is a greater share of the chat is no topic


class Speakers:
    def __init__(self, chat: Chat, material: Material) -> None:
        self.chat, self.material = chat, material
        said_by, size = chat.said_by[chat.said_by != NOBODY], len(material.traits.lexical)
        self._said_by = said_by
        self._totals = np.bincount(chat.usage[:, 1], chat.usage[:, 2], size)  # (V,)

    def after(self, speaker: int | None) -> Array:
        """(speakers,) how readily each follows that one, or else opens a conversation."""
        weights = self.chat.messages / len(self._said_by)
        if speaker is not None:
            weights += np.bincount(self._said_by[1:][self._said_by[:-1] == speaker], minlength=len(weights))
            weights[speaker] *= _OWN_TURN
        return weights

    def uses_of(self, phrase: str) -> Array:
        """(speakers,) how often each used its rarest token."""
        ids = [token.id for token in self.material.codec.word_tokens(phrase)]
        speakers, tokens, counts = self.chat.usage.T
        is_it = tokens == min(ids, key=self._totals.__getitem__, default=-1)
        return np.bincount(speakers[is_it], counts[is_it], len(self.chat.names))

    def topics(self, message: str) -> list[str]:
        """Those of its words that the chat has, but seldom; the rarest first."""
        most = max(_TOPIC_SHARE * self._totals.sum(), 1)
        counts = {word: self.uses_of(word).sum() for word in words_of(message)[-40:] if len(word) > 3}
        return sorted((word for word, count in counts.items() if 0 < count <= most), key=counts.__getitem__)

    def leanings(self, speaker: int) -> Array | None:
        """(V,) how much likelier the speaker makes each word than the whole chat does."""
        _, tokens, counts = self.chat.usage[self.chat.usage[:, 0] == speaker].T
        if not len(counts):
            return None
        ratios = np.bincount(tokens, counts, len(self._totals)) / counts.sum()
        ratios *= self._totals.sum() / np.maximum(self._totals, 1)
        traits = self.material.traits
        return np.where(ratios > 0, ratios, np.where(traits.special, 1, _ANOTHERS_WORD))


@dataclass
class InOwnWords(Constraint):
    """Passages come from the speaker's own messages alone, and other drafts lean to the speaker's words."""

    own_messages: Array | None  # (sentences,) bool
    leanings: Array | None  # (V,)

    def sources(self) -> Array | None:
        return self.own_messages

    def weigh(self, drafts: Drafts, candidates: Candidates) -> Array | float:
        return (
            1.0 if self.leanings is None else np.where(candidates.ends, 1, self.leanings[candidates.tokens])
        )


@dataclass
class NewMessage(Constraint):
    """The line has a message after its label, which nobody has said yet, here or in the corpus."""

    material: Material
    label: str  # if the model writes after one
    said: Collection[str]
    may_copy: bool

    def accepts(self, sentence: str) -> bool:
        message, copies = sentence.strip().removeprefix(self.label).strip(), self.material.copies
        is_copy = copies is not None and not self.may_copy and copies.is_sentence(message)
        return bool(message) and message not in self.said and not is_copy
