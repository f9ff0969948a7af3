"""Drafts sentences with a pretrained model, which is fluent by itself and slow, so each gets one draft."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lmrepl.ids import Array
from lmrepl.tasks.copies import COPY_LENGTH
from lmrepl.tasks.draw import DrawOptions, draw
from lmrepl.tasks.predictor import Predictor
from lmrepl.tasks.writing.drafts import NOTHING, Request
from lmrepl.tasks.writing.options import WriteOptions
from lmrepl.tasks.writing.voice import Voice
from lmrepl.tokens.subword_traits import sentence_ends_between

_VOICE = 0.5  # the power of the book's preferences, by which the model's probabilities are multiplied
_MIN_P = 0.05
_LOOP_TOKENS = 3  # this many in a row, and the next, never come twice
_FEWEST_WORDS = 3
_HURRY_FROM = 0.5  # of a sentence's room; from there on, an end grows likelier
_HURRY_NATS = 16.0  # by the time that the room is used up
_PULL_NATS = 0.9  # how much likelier a wanted word grows with each token
_MARKS = (('"', '"'), ("“", "”"), ("(", ")"))


class Fluent:
    """Its `run` is as that of `Search`, but it stops at the first draft: the requests are tries at one."""

    def __init__(
        self,
        predictor: Predictor,
        voice: Voice,
        options: DrawOptions,
        asked: WriteOptions,
        requests: Sequence[Request],
    ) -> None:
        self._predictor, self._voice, self._requests = predictor, voice, requests
        self._task, self._traits, self._subwords = requests[0].task, voice.traits, voice.subwords
        options = self._task.drawing(options)
        self._options = options if options.min_p is not None else replace(options, min_p=_MIN_P)
        self._strength = _VOICE if asked.voice is None else asked.voice
        self._typed = self._subwords.decode(self._task.opening[1:])

    def run(self) -> list[list[list[int]]]:
        draft = self._draft(self._requests[0])
        return [[draft] if draft else [], *([] for _ in self._requests[1:])]

    def _draft(self, request: Request) -> list[int] | None:
        model, read = self._predictor.model, self._task.read
        state, wanted = self._predictor.state_after(read), [target.ids for target in self._task.targets]
        draft: list[int] = []
        while self._room_used(request, draft) <= 1:
            weights = self._predictor.choices(state)[0].astype(float)
            if self._voice.has_book:
                weights *= self._voice.preferences(read + draft) ** self._strength
            may_end = not wanted and self._may_end(request, draft)
            weights *= self._steering(request, draft, wanted[0][0] if wanted else None, may_end)
            if not weights.any():
                return None
            token = int(draw(weights[None] / weights.max(), request.rng.random(1), self._options)[0])
            if draft and self._ends_before(draft, token):
                return self._finished(request, draft) if may_end else None
            tokens = wanted.pop(0) if wanted and token == wanted[0][0] else [token]
            draft += tokens
            state = model.read(state, np.array(tokens, np.int32))
        return None

    def _text(self, draft: list[int]) -> str:
        return self._typed + self._subwords.decode(draft)

    def _room_used(self, request: Request, draft: list[int]) -> float:
        characters = int(self._traits.characters[draft].sum())
        return max(len(draft) / (request.max_tokens + 10), characters / max(request.max_characters, 1))

    def _may_end(self, request: Request, draft: list[int]) -> bool:
        fewest = _FEWEST_WORDS if self._voice.genre != "list" and not self._typed else 1
        return len(self._subwords.decode(draft).split()) >= max(request.min_words, fewest)

    def _ends_before(self, draft: list[int], token: int) -> bool:
        if token in self._subwords.line_ends or self._traits.special[token]:
            return True
        is_prose = self._voice.genre == "prose"
        return is_prose and sentence_ends_between(self._text(draft), self._subwords.show(token))

    def _steering(self, request: Request, draft: list[int], wanted: int | None, may_end: bool) -> Array:
        """(V,) a factor on each token's probability, which is 0 where it would break a rule."""
        traits, subwords, task = self._traits, self._subwords, self._task
        factors = self._voice.is_prose.astype(float)
        hurry = math.exp(
            _HURRY_NATS * max(self._room_used(request, draft) - _HURRY_FROM, 0) / (1 - _HURRY_FROM)
        )
        has_stopped = bool(draft) and self._text(draft).rstrip("\"'”’)").endswith(tuple(".?!…。？！"))
        if not may_end:
            factors[traits.stops] = 0
        elif not has_stopped:
            factors[traits.stops] *= hurry
        ends = [*subwords.line_ends, *self._predictor.ends]
        factors[ends] = hurry if may_end and (has_stopped or not request.must_stop) else 0
        if not draft and not self._typed:  # a line begins with no space, and a later sentence with one
            begins_line = len(task.read) == 1 or task.read[-1] in subwords.line_ends
            factors[(self._voice.first_bytes == b" ") == begins_line] = 0
        elif not draft or any(draft[-len(target.ids) :] == target.ids for target in task.targets):
            factors[subwords.continues_word] = 0  # a typed or wanted word is a whole one
        if not self._text(draft)[-1:].isalnum():
            factors[self._voice.first_bytes == b"'"] = 0
        if wanted is not None and (draft or self._typed):
            factors[wanted] = math.exp(min(_PULL_NATS * len(draft), 50))
        history = [NOTHING] * COPY_LENGTH + request.earlier + draft
        for place in range(_LOOP_TOKENS, len(history)):
            if history[place - _LOOP_TOKENS : place] == history[-_LOOP_TOKENS:] and history[place] != NOTHING:
                factors[history[place]] = 0
        if (copies := self._voice.copies) and not task.may_copy:
            tokens = np.arange(len(factors))
            factors[
                copies.completes(np.array([history[1 - copies.length :]]), np.zeros_like(tokens), tokens)
            ] = 0
        return factors

    def _finished(self, request: Request, draft: list[int]) -> list[int] | None:
        """With whatever its paragraph leaves open closed, unless it is a copy."""
        if request.ends_paragraph:
            paragraph = self._subwords.decode([*self._task.read[1:], *draft]).rpartition("\n\n")[2]
            draft = draft + self._subwords.encode(_closing_marks(paragraph)).tolist()
        if self._task.may_copy:
            return draft
        recent = self._subwords.decode([*request.earlier[1 - COPY_LENGTH :], *draft])
        return None if self._voice.copies_words(recent, self._text(draft)) else draft


def _closing_marks(text: str) -> str:
    """Those that would close its open quotes and brackets, the innermost first."""
    awaited: list[str] = []
    for character in text:
        if character in awaited:
            awaited.remove(character)
        else:
            awaited += [closing for opening, closing in _MARKS if character == opening]
    return "".join(reversed(awaited))
