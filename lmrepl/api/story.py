"""A running text that a person and a model write in turns."""

from __future__ import annotations

import random
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

from lmrepl.api.mixing import mix
from lmrepl.api.model import LanguageModel
from lmrepl.api.scalars import takes_numpy_scalars
from lmrepl.errors import LmreplError
from lmrepl.results.prediction import Candidate, Suggestions
from lmrepl.tasks.draw import DrawOptions
from lmrepl.tasks.predict import without_blank
from lmrepl.tasks.predictor import likeliest
from lmrepl.tasks.writing.options import WriteOptions
from lmrepl.tasks.writing.writer import Writer
from lmrepl.tokens.characters import is_unspaced

# The model sees between half of this and all of it. Forgetting in large steps lets it keep its state.
_CONTEXT_CHARACTERS = 1200
_CHANCE_OF_A_RECALL = 0.6
_STAND_INS = 12
# A word that may open a sentence, and so have a capital, without being a name.
_NO_NAME = re.compile(r"(?i).*(?:ly|ing|ed)")
_ENDS_IN_MID_SENTENCE = re.compile(r"[\w,;] \Z")


@dataclass(frozen=True)
class Turn:
    typed: str  # each part has the space or line end that goes before it
    written: str


class Story:
    """A text that a person and a model write in turns. `model` may be replaced between them."""

    @takes_numpy_scalars
    def __init__(self, model: LanguageModel, *, seed: int | None = None, temperature: float = 1.0) -> None:
        self.turns: list[Turn] = []
        self._random, self._draw = random.Random(seed), DrawOptions(temperature)
        self._narrator = _Narrator(model)

    @property
    def model(self) -> LanguageModel:
        return self._narrator.model

    @model.setter
    def model(self, model: LanguageModel) -> None:
        if model is not self.model:
            self._narrator = _Narrator(model)

    @property
    def text(self) -> str:
        return _joined(self.turns)

    def add(self, typed: str = "") -> Turn:
        """Adds what the person typed, which may be nothing, and the model's turn after it."""
        self.turns.append(self._turn(self.turns, typed))
        return self.turns[-1]

    def retry(self) -> Turn:
        """Writes the model's last turn again."""
        if not self.turns:
            raise LmreplError("The story has no turn yet; type its first words.")
        *earlier, last = self.turns
        attempts = (self._turn(earlier, last.typed) for _ in range(5))
        self.turns[-1] = next((turn for turn in attempts if turn != last), last)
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

    def _before_typing(self) -> tuple[str, _Cast]:
        context = _context(self.turns)
        cast = self._narrator.cast_for(context)
        return cast.into(context) + self._gap_after(context), cast

    @property
    def _is_prose(self) -> bool:
        return self.model.material.genre == "prose" and not self.model.material.keeps_lines

    def _length_of_a_turn(self, typed: str) -> WriteOptions:
        if self._is_prose:
            return WriteOptions(sentences=2)
        if self.model.material.keeps_lines:
            return WriteOptions(lines=4)  # room for another speaker
        is_unfinished = typed and not typed.rstrip("\"'”’»").endswith((".", "?", "!"))
        return WriteOptions(lines=2 if is_unfinished else 1)  # the first then only finishes the person's line

    def _gap_after(self, context: str) -> str:
        if not context or context[-1].isspace():
            return ""
        if not self._is_prose:
            return "\n"
        return "" if is_unspaced(context[-1]) else " "

    def _turn(self, earlier: list[Turn], typed: str) -> Turn:
        context, typed = _context(earlier), without_blank(typed).strip()
        typed = self._gap_after(context) + typed if typed else ""
        cast = self._narrator.cast_for(context + typed)
        prefix = cast.into(context + typed)
        options = self._length_of_a_turn(typed)
        seed = self._random.randrange(1_000_000)

        def write(options: WriteOptions) -> Turn:
            writer = Writer(self.model.predictor("raw"), self.model.material, prefix, self._draw, options)
            text = next(writer.texts(1, seed)).text
            return Turn(typed, cast.out_of(text[len(prefix) :]))

        names = self._narrator.names_in(cast.into("".join(turn.typed for turn in earlier[-3:]) + typed))
        if names and self._random.random() < _CHANCE_OF_A_RECALL:
            with suppress(LmreplError):  # the corpus may have no way to the name from here
                return write(replace(options, recalls=(self._random.choice(names),)))
        return write(options)


def _joined(turns: list[Turn]) -> str:
    return "".join(turn.typed + turn.written for turn in turns)


def _context(turns: list[Turn]) -> str:
    """The latest turns. Its start moves only when it has grown too long, and then by half."""
    lengths = [len(turn.typed) + len(turn.written) for turn in turns]
    first = size = 0
    for number, length in enumerate(lengths):
        size += length
        if size > _CONTEXT_CHARACTERS:
            while size > _CONTEXT_CHARACTERS // 2 and first < number:
                size, first = size - lengths[first], first + 1
    return _joined(turns[first:]).lstrip()


@dataclass(frozen=True)
class _Cast:
    """A model cannot write a name that it has never met, so it gets one of its own to stand in for it."""

    stand_ins: dict[str, str]  # by the person's name

    def into(self, text: str) -> str:
        return _with_words_replaced(text, self.stand_ins)

    def out_of(self, text: str) -> str:
        return _with_words_replaced(text, {stand_in: name for name, stand_in in self.stand_ins.items()})


def _with_words_replaced(text: str, words: dict[str, str]) -> str:
    if not words:
        return text
    return re.sub(rf"\b(?:{'|'.join(map(re.escape, words))})\b", lambda word: words[word[0]], text)


def _looks_like_a_name(word: str, before: str) -> bool:
    if not word.istitle():
        return False
    return not _NO_NAME.fullmatch(word) or _ENDS_IN_MID_SENTENCE.search(before) is not None


class _Narrator:
    """A model, and what a story works out from it once."""

    def __init__(self, model: LanguageModel) -> None:
        self.model, self._predictor = model, model.predictor("raw")
        self._last_cast: tuple[str, _Cast] = "", _Cast({})

    @cached_property
    def listener(self) -> LanguageModel:
        """The model with a memory of the story, for the live table."""
        return self.model if self.model.is_pretrained else mix([self.model], cache=True)

    @cached_property
    def _own_names(self) -> list[str]:
        """Those likeliest to open a sentence, which are the corpus's chief characters."""
        predictor = self._predictor
        if predictor.codec.subwords or predictor.by_character:
            return []  # it can spell any name
        openers = predictor.choices(predictor.model.start(1))[0] * self.model.material.is_name
        return [predictor.codec.spell(id) for id in likeliest(openers, _STAND_INS).tolist()]

    def cast_for(self, text: str) -> _Cast:
        if text != self._last_cast[0]:
            free = [name for name in self._own_names if name.lower() not in re.findall(r"\w+", text.lower())]
            unknown = (
                (re.sub("['’]s$", "", text[token.start : token.end]), text[: token.start])
                for token in chain(*self._predictor.align(text))
                if not token.is_listed
            )
            new = dict.fromkeys(word for word, before in unknown if _looks_like_a_name(word, before))
            self._last_cast = text, _Cast(dict(zip(new, free, strict=False)))
        return self._last_cast[1]

    def names_in(self, text: str) -> list[str]:
        """Those that the model knows for names."""
        if not self._own_names:
            return []
        is_name = self.model.material.is_name
        return sorted({token.text for token in chain(*self._predictor.align(text)) if is_name[token.id]})
