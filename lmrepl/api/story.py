"""A running text that a person and a model write in turns."""

from __future__ import annotations

import random
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any

from lmrepl.api.mixing import mix
from lmrepl.api.model import LanguageModel
from lmrepl.api.scalars import takes_numpy_scalars
from lmrepl.errors import LmreplError, OptionError
from lmrepl.results.prediction import Candidate, Suggestions
from lmrepl.tasks.draw import DrawOptions
from lmrepl.tasks.names import Cast, Names
from lmrepl.tasks.predict import without_blank
from lmrepl.tasks.story.context import context_of, opening_of
from lmrepl.tasks.story.turns import ChatTurns, LineTurns, ProseTurns

MOST_CHOICES = 9
_CHANCE_OF_A_RECALL = 0.7
_TURNS_OF_A_GUEST = 3  # for so long, a name that the person typed is called back
_LINES_OF_A_SCENE = 4  # room for another speaker
_CHARACTERS_SEARCHED_FOR_NAMES = 10_000  # at the end of a text that the story goes on from
_TRIES_FOR_ANOTHER_TURN = 4


@dataclass(frozen=True)
class Turn:
    typed: str  # each part has the space or line ends that go before it
    written: str


class Story:
    """A text that a person and a model write in turns. `model` may be replaced between them.

    It goes on from `text`. In a chat the person takes the place of `speaker`, or else joins as "You".
    `add`, `retry` and `choices` take `sentences`, `temperature`, `top_k`, `top_p` and `min_p` for one turn.
    """

    @takes_numpy_scalars
    def __init__(
        self,
        model: LanguageModel,
        *,
        text: str = "",
        speaker: str | None = None,
        seed: int | None = None,
        temperature: float = 1.0,
    ) -> None:
        self.turns: list[Turn] = []
        self.speaker, self._earlier = speaker, text.rstrip()
        self._random, self._draw = random.Random(seed), DrawOptions(temperature)
        self._narrator = _Narrator(model)
        model.check_speaker(speaker)

    @property
    def model(self) -> LanguageModel:
        return self._narrator.model

    @model.setter
    def model(self, model: LanguageModel) -> None:
        if model is not self.model:
            self._narrator = _Narrator(model)

    @property
    def text(self) -> str:
        return self._text_after(self.turns)

    def reseed(self, seed: int) -> None:
        self._random.seed(seed)

    @takes_numpy_scalars
    def add(self, typed: str = "", **options: Any) -> Turn:
        """Adds what the person typed, which may be nothing, and the model's turn after it."""
        typed, shape = self._unindented(without_blank(typed).rstrip()), self._shape
        typed = typed and shape.gap(self.text) + shape.typed(typed)
        self.turns += self._written(self.turns, typed, 1, **options)
        return self.turns[-1]

    @takes_numpy_scalars
    def choices(self, n: int = 3, **options: Any) -> list[Turn]:
        """Up to `n` other ways to write the model's last turn. `retry` takes the one that is chosen."""
        if not self.turns:
            raise LmreplError("The story has no turn yet; type its next words.")
        if not 1 <= n <= MOST_CHOICES:
            raise OptionError(f"-n is a number from 1 to {MOST_CHOICES}.")
        *earlier, last = self.turns
        found = {last: None}
        for _ in range(_TRIES_FOR_ANOTHER_TURN):
            if missing := n + 1 - len(found):
                found |= dict.fromkeys(self._written(earlier, last.typed, missing, **options))
        return list(found)[1:] or [last]

    def retry(self, choice: Turn | None = None, **options: Any) -> Turn:
        """Writes the model's last turn again, or replaces it by one of `choices`."""
        if choice and [choice.typed] != [turn.typed for turn in self.turns[-1:]]:
            raise LmreplError("That choice was for another turn.")
        self.turns[-1] = choice or self.choices(1, **options)[0]
        return self.turns[-1]

    def undo(self) -> Turn:
        """Takes back the last turn: the model's part, and what was typed before it."""
        if not self.turns:
            raise LmreplError("The story has no turn to take back.")
        return self.turns.pop()

    def suggest(self, text: str, top: int = 5) -> Suggestions:
        """As `LanguageModel.suggest`, for a line that is to join the story."""
        before, cast = self._before_typing()
        found = self._narrator.listener.suggest(before + text, top)
        candidates = tuple(
            Candidate(cast.out_of(each.word), each.prob, text + cast.out_of(each.text[len(before + text) :]))
            for each in found.candidates
        )
        spans = ((start - len(before), end - len(before)) for start, end in found.unknown)
        return replace(found, candidates=candidates, unknown=tuple(span for span in spans if span[0] >= 0))

    def propose(self, text: str) -> str:
        """As `LanguageModel.propose`, for a line that is to join the story."""
        before, cast = self._before_typing()
        return text + cast.out_of(self._narrator.listener.propose(before + text)[len(before + text) :])

    def _before_typing(self) -> tuple[str, Cast]:
        story, narrator = self.text, self._narrator
        if story != narrator.last_heard[0]:
            context = context_of(story) + self._shape.gap(story)
            cast = self.model.composer.names.cast(self._people(self.turns, "", context), context)
            narrator.last_heard = story, cast.into(context), cast
        return narrator.last_heard[1:]

    def _unindented(self, part: str) -> str:
        """Where lines are kept, as in a program, their indentation is part of the text."""
        return part.lstrip("\n" if self.model.material.keeps_lines else None)

    def _text_after(self, turns: list[Turn]) -> str:
        return self._earlier + "".join(turn.typed + turn.written for turn in turns)

    @property
    def _shape(self) -> ProseTurns:
        model = self.model
        if chat := model.chat:
            return ChatTurns(chat, self.speaker)
        if model.material.keeps_lines and not model.verse.scheme:
            return LineTurns(each_turn=_LINES_OF_A_SCENE)
        if model.material.genre == "prose":
            return ProseTurns()
        return LineTurns(stanza=len(model.verse.scheme) or None)

    def _written(
        self, earlier: list[Turn], typed: str, n: int, sentences: int | None = None, **draw: Any
    ) -> list[Turn]:
        story, shape = self._text_after(earlier) + typed, self._shape
        handover = shape.handover(story, typed)
        context = context_of(story) + handover
        options = shape.length(story + handover, sentences, self._random)
        people = self._people(earlier, typed, context) if shape.casts_names else []
        model, drawing, seed = self.model, replace(self._draw, **draw), self._random.randrange(1_000_000)

        def write(recalls: tuple[str, ...] = ()) -> list[Turn]:
            asked = replace(options, recalls=recalls, names=tuple(people))
            texts = model.composer.write(model.predictor("raw"), context, drawing, asked, n, seed)
            parts = (shape.laid_out(context, each.text[len(context) :]) for each in texts)
            return [Turn(typed, handover + (self._unindented(part) if handover else part)) for part in parts]

        due = [name for name in self._leading(people, earlier, typed) if name not in typed]
        if due and shape.recalls_names and self._random.random() < _CHANCE_OF_A_RECALL:
            with suppress(LmreplError):  # the corpus may have no way to the name from here
                return write((self._random.choice(due),))
        return write()

    def _people(self, earlier: list[Turn], typed: str, context: str) -> list[str]:
        """The names that the person has brought in, and that the context has, whole or in part."""
        begun = self._earlier
        texts = (
            opening_of(begun),
            begun[-_CHARACTERS_SEARCHED_FOR_NAMES:],
            *(each.typed for each in earlier),
        )
        names = Names.whole(chain(*map(self._narrator.names_in, (*texts, typed))))
        return [name for name in names if any(word in context for word in name.split())]

    def _leading(self, people: list[str], earlier: list[Turn], typed: str) -> list[str]:
        """The story's first name, which is its hero's, and those that the person has used of late."""
        latest = "".join(turn.typed for turn in earlier[-_TURNS_OF_A_GUEST:]) + typed
        return people[:1] + [name for name in people if any(word in latest for word in name.split())]


class _Narrator:
    """A model, and what a story works out from it once."""

    def __init__(self, model: LanguageModel) -> None:
        self.model = model
        self.last_heard = "", "", Cast()  # a story, the context that the live table has of it, and its cast
        self._names: dict[str, list[str]] = {}

    @cached_property
    def listener(self) -> LanguageModel:
        """The model with a memory of the story, for the live table."""
        return self.model if self.model.is_pretrained else mix([self.model], cache=True)

    def names_in(self, text: str) -> list[str]:
        if text not in self._names:
            self._names[text] = self.model.composer.names.found_in(text)
        return self._names[text]
