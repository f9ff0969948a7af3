"""The shape of a turn: in prose, in lines, and in a chat."""

from __future__ import annotations

import random
from dataclasses import dataclass

from lmrepl.corpus.chat import Chat
from lmrepl.tasks.forms.options import FormOptions
from lmrepl.tasks.story.paragraphs import gap_before_a_turn, with_speech_apart
from lmrepl.tokens.marks import is_finished, words_of

GUEST = "You"
_WORDS_OF_A_WHOLE_LINE = 5  # fewer, with no mark after them, are a beginning for the model to finish
_CHANCE_OF_A_SECOND_ANSWER = 0.5


class ProseTurns:
    casts_names = recalls_names = True

    def gap(self, story: str) -> str:
        """What goes between the story and a new turn."""
        return gap_before_a_turn(story)

    def typed(self, words: str) -> str:
        """What the person typed, as the story has it."""
        return words

    def handover(self, story: str, typed: str) -> str:
        """What goes before the model's part. The story ends with what was typed, if anything was."""
        return "" if typed else self.gap(story).strip(" ")

    def length(self, story: str, count: int | None, rng: random.Random) -> FormOptions:
        """`count` is the sentences or lines that the person asked for."""
        return FormOptions(sentences=count or 2)

    def laid_out(self, story: str, written: str) -> str:
        return with_speech_apart(story, written)


@dataclass
class LineTurns(ProseTurns):
    recalls_names = False  # a short line has no room for one
    stanza: int | None = None  # its lines
    each_turn: int = 1

    def gap(self, story: str) -> str:
        lines = story.rpartition("\n\n")[2].count("\n") + 1
        return "" if not story else "\n\n" if self.stanza and lines >= self.stanza else "\n"

    def handover(self, story: str, typed: str) -> str:
        is_open = typed[-1:].isalnum() and len(words_of(typed)) < _WORDS_OF_A_WHOLE_LINE
        return "" if is_open and not is_finished(typed) else self.gap(story)

    def length(self, story: str, count: int | None, rng: random.Random) -> FormOptions:
        finishes_a_line = story[-1:] not in ("", "\n")
        lines = (count or self.each_turn) + finishes_a_line
        if self.stanza:
            lines = min(lines, max(self.stanza - story.rpartition("\n\n")[2].count("\n"), 1))
        return FormOptions(lines=lines)

    def laid_out(self, story: str, written: str) -> str:
        return written


class ChatTurns(LineTurns):
    casts_names = False  # a conversation takes up the words of the last message by itself

    def __init__(self, chat: Chat, speaker: str | None) -> None:
        """The person takes the place of `speaker`, or else joins as a guest."""
        super().__init__()
        self._chat = chat
        self._person = GUEST if speaker is None else chat.labels[chat.require(speaker)]

    def typed(self, words: str) -> str:
        is_labelled = self._chat.speaker_of(words) is not None or words.startswith(f"{GUEST}:")
        return words if is_labelled else f"{self._person}: {words}"

    def handover(self, story: str, typed: str) -> str:
        return self.gap(story)

    def length(self, story: str, count: int | None, rng: random.Random) -> FormOptions:
        others = len(self._chat.names) - (self._person != GUEST)
        answers = 1 + (others > 1 and rng.random() < _CHANCE_OF_A_SECOND_ANSWER)
        return FormOptions(lines=count or answers, silent=None if self._person == GUEST else self._person)
