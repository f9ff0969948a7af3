"""A conversation: the writer is asked for one message at a time, each in its speaker's words."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from lmrepl.errors import LmreplError
from lmrepl.results.prediction import Sample
from lmrepl.tasks.draw import DrawOptions, seeds_for
from lmrepl.tasks.forms.editing import continued, with_edits
from lmrepl.tasks.forms.options import FormOptions
from lmrepl.tasks.forms.speakers import InOwnWords, NewMessage, Speakers
from lmrepl.tasks.names import Edit
from lmrepl.tasks.predictor import Predictor
from lmrepl.tasks.writing.accept import has_phrase
from lmrepl.tasks.writing.constraints import Constraint, Place
from lmrepl.tasks.writing.options import WriteOptions
from lmrepl.tasks.writing.writer import Writer
from lmrepl.tokens.marks import is_finished

_MESSAGES = 6
_USUAL_WORDS, _USUAL_CHARACTERS = 8, 60  # of a line
_MESSAGES_READ = 24  # between half of these and all
_CHANCE_OF_A_TOPIC = 0.4  # that a message takes up a word of the one before it; an answer to a person does
_TRIES_FOR_ANOTHER_TEXT = 8


class Message(NamedTuple):
    label: str
    text: str


@dataclass
class Conversation:
    """With `options.speaker` only that person speaks, and the lines have no names."""

    predictor: Predictor
    speakers: Speakers
    prefix: str
    draw: DrawOptions
    options: FormOptions
    reads_names: bool  # whether the model has read chats as lines of "Name: text"
    on_word: Callable[[Sample], None] | None = None

    def __post_init__(self) -> None:
        self._chat = self.speakers.chat
        self._only = None if self.options.speaker is None else self._chat.require(self.options.speaker)

    def texts(self, n: int, seed: int | None) -> Iterator[Sample]:
        return self._different(seeds_for(n, seed))

    def _different(self, seeds: range) -> Iterator[Sample]:
        seen, tries = set[str](), 1 if self.draw.greedy else _TRIES_FOR_ANOTHER_TEXT
        for seed in seeds:
            for attempt in range(tries):
                if (sample := self._written(seed + attempt * len(seeds))).text not in seen:
                    break
            else:
                tries = 1  # trying again would be slow and in vain for every later text
            seen.add(sample.text)
            yield sample

    def _messages_in_a_paragraph(self) -> int:
        options, paragraphs = self.options, self.options.paragraphs or 1
        count = _MESSAGES if self._only is None else 1
        if options.max_chars:
            count = min(count, (options.max_chars - len(self.prefix)) // _USUAL_CHARACTERS // paragraphs)
        needed = math.ceil((options.min_words or 0) / _USUAL_WORDS / paragraphs)
        return options.lines or options.sentences or max(count, needed, 1)

    def _written(self, seed: int) -> Sample:
        rng = np.random.default_rng(0 if self.draw.greedy else seed)
        *lines, last = self.prefix.split("\n")
        said = [self._parsed(line) for line in lines if line.strip()]
        begun = self._parsed(last) if last.strip() else None  # the first message then finishes it
        if begun and is_finished(last):
            said, begun = [*said, begun], None
        each = self._messages_in_a_paragraph()
        total, sample = each * (self.options.paragraphs or 1), Sample(self.prefix, (), 0.0, seed, (), None)
        for number in range(total):
            missing = [word for word in self.options.contains if not has_phrase(sample.text, word)]
            wanted = tuple(missing[: math.ceil(len(missing) / (total - number))])
            answers = number == 0 or rng.random() < _CHANCE_OF_A_TOPIC
            topics = self.speakers.topics(said[-1].text) if said and answers and not wanted else []
            speaker = self._next_speaker(said, begun, wanted or topics, rng)
            label = self._chat.labels[speaker]
            shown = self._shown(sample.text, label, begun, "\n\n" if number and number % each == 0 else "\n")
            turn = _Turn(self, sample, shown, said, speaker, begun.text if begun else "", total - number)
            line, line_seed = None, int(rng.integers(1 << 30))
            if topic := next((word for word in topics if self.speakers.uses_of(word)[speaker]), None):
                with suppress(LmreplError):
                    line = turn.written(line_seed, (topic,), may_relax=False)
            sample = line or turn.written(line_seed, wanted)
            said, begun = [*said, Message(label, turn.message_in(sample))], None
        return sample

    def _parsed(self, line: str) -> Message:
        label, colon, text = line.partition(":")
        is_labelled = colon and (
            self._chat.speaker_of(line) is not None or (label.istitle() and label.isalpha())
        )
        return Message(label, text.lstrip()) if is_labelled else Message("", line)

    def _shown(self, text: str, label: str, begun: Message | None, gap: str) -> str:
        """The text up to where the model goes on."""
        label = f"{label}: " if self._only is None else ""
        if begun is None:
            return text + (gap if text and not text.endswith("\n") else "") + label
        if begun.label:
            return text if begun.text else text.rstrip() + " "
        return text.removesuffix(begun.text) + label + begun.text

    def _next_speaker(
        self,
        said: list[Message],
        begun: Message | None,
        words: list[str] | tuple[str, ...],
        rng: np.random.Generator,
    ) -> int:
        """Whoever is named, or else uses the first of `words`, or else tends to follow the last speaker."""
        chat = self._chat
        if (known := self._only) is not None or (begun and (known := chat.find(begun.label)) is not None):
            return known
        last = chat.find(said[-1].label) if said else None
        weights = self.speakers.after(last)
        if self.options.silent is not None:
            weights[chat.require(self.options.silent)] = 0
        others = np.arange(len(weights)) != last
        named = np.array([bool(said) and has_phrase(said[-1].text, label) for label in chat.labels])
        is_needed = bool(words) and words[0] in self.options.contains
        users = [(self.speakers.uses_of(word) > 0) & (others | is_needed) for word in words]
        for preferred in (*users, named & others) if is_needed else (named & others, *users):
            if (weights * preferred).any():
                weights *= preferred
                break
        return int(rng.choice(len(weights), p=weights / weights.sum()))


@dataclass
class _Turn:
    """One message that is to be written."""

    conversation: Conversation
    so_far: Sample
    shown: str  # the text with this message's label, and what was typed of it
    said: list[Message]
    speaker: int
    begun: str
    to_come: int  # messages, with this one

    def written(self, seed: int, wanted: tuple[str, ...], may_relax: bool = True) -> Sample:
        talk, context = self.conversation, self._context()

        def joined(line: Sample) -> Sample:
            start = len(context)
            start += self.shown[-1:] in ("", " ", "\n") and line.text[start : start + 1] == " "
            return continued(self.so_far, with_edits(line, [Edit(0, start, self.shown)]))

        def rules(place: Place) -> list[Constraint]:
            if not (place.is_early or may_relax):
                raise LmreplError("No good message has that word.")
            return self._constraints(place.relaxed)

        show = talk.on_word
        on_word = None if show is None else lambda line: show(joined(line))
        asked = context, talk.draw, self._options(context, wanted), rules, on_word
        writer = Writer(talk.predictor, talk.speakers.material, *asked)
        try:
            return joined(next(writer.texts(1, seed)))
        except LmreplError as error:
            if not (talk.options.min_words or talk.options.max_chars):
                raise
            limits = talk.options.limits()  # the error has this message's share of them
            raise LmreplError(f"No conversation was found that meets {limits}; ease a limit.") from error

    def message_in(self, sample: Sample) -> str:
        return self.begun + sample.text[len(self.shown) :]

    @property
    def _label(self) -> str:
        talk = self.conversation
        return f"{talk.speakers.chat.labels[self.speaker]}:" if talk.reads_names else ""

    def _context(self) -> str:
        """What the model reads. Its start moves seldom, so that a model can keep its state."""
        step = _MESSAGES_READ // 2
        latest = self.said[max(len(self.said) // step - 1, 0) * step :]
        lines = (f"{label}: {text}" if label and self._label else text for label, text in latest)
        return "".join(f"{line}\n" for line in lines) + " ".join(filter(None, (self._label, self.begun)))

    def _options(self, context: str, wanted: tuple[str, ...]) -> WriteOptions:
        """The limits on the whole text become this message's share of them."""
        whole = self.conversation.options
        words = math.ceil(((whole.min_words or 0) - len(self.shown.split())) / self.to_come)
        room = whole.max_chars and max((whole.max_chars - len(self.shown)) // self.to_come, 0)
        return replace(
            WriteOptions(lines=1, recalls=wanted, allow_copies=whole.allow_copies, voice=whole.voice),
            min_words=len(context.split()) + words if words > 0 else None,
            max_chars=None if room is None else max(len(context) + room, 1),
        )

    def _constraints(self, relaxed: bool) -> list[Constraint]:
        speakers, may_copy = self.conversation.speakers, self.conversation.options.allow_copies
        material, said_by = speakers.material, speakers.chat.said_by
        own = said_by == self.speaker if len(said_by) == len(material.last_words) else None
        said = () if relaxed else {message.text for message in self.said}
        return [
            InOwnWords(own, speakers.leanings(self.speaker)),
            NewMessage(material, self._label, said, may_copy or relaxed),
        ]
