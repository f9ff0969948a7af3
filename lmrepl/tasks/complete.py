"""Goes on with a half-typed line: the next word for an input method, or phrases by beam search."""

from itertools import chain

import numpy as np

from lmrepl.errors import OptionError
from lmrepl.ids import Array
from lmrepl.models.base import State
from lmrepl.results.prediction import Candidate, Completion, Suggestions
from lmrepl.tasks.pieces import pieces
from lmrepl.tasks.predictor import Predictor, likeliest

MAX_COMPLETIONS = 200
_PHRASE_WORDS = 4
_SURE_ENOUGH = 0.1  # grey text stops at a word less likely than this


class _Line:
    """A line cut before its half-typed word, if it has one."""

    def __init__(self, predictor: Predictor, text: str) -> None:
        self.predictor, self.text = predictor, text
        self._word = word = predictor.codec.half_typed(text, raw=predictor.raw, whole=predictor.whole)
        self._prefix = predictor.prefix_of(word.context) if word else predictor.prefix(text)
        self.half_typed = text[word.start :] if word else ""
        self.before = text[: len(text) - len(self.half_typed)]
        self.ends = set(predictor.codec.line_ends)

    def first_step(self) -> tuple[State, Array]:
        """The state, and (1, V) the probabilities of the words that fit."""
        state = self.predictor.state_after(self._prefix.ids)
        probs = self.predictor.choices(state)
        if self._word:
            fitting = np.zeros_like(probs)
            fitting[:, self._word.ids] = probs[:, self._word.ids]
            return state, fitting
        if self.predictor.forbids_end(self._prefix):
            probs[:, self.predictor.ends] = 0
        return state, probs

    def continued(self, ids: list[int]) -> str:
        """The whole line, with what was typed left as it is."""
        if self.ends.issuperset(ids):
            return self.text
        written = self.predictor.codec.write([ids], self.before, close=False)
        if not self.half_typed:
            return written.text
        return self.text + written.text[written.spans[0][0] + len(self.half_typed) :]


def suggest(predictor: Predictor, text: str, top: int) -> Suggestions:
    line = _Line(predictor, text)
    state, probs = line.first_step()
    words = likeliest(probs[0], top).tolist()
    candidates = tuple(
        Candidate(
            piece.spelling, float(probs[0, word]), line.continued([word, *piece.ending_ids]), piece.ending
        )
        for word, piece in zip(words, pieces(predictor, state, line.before, words, finish=True), strict=True)
    )
    typed = len(line.before)
    tokens, unknown_id = chain.from_iterable(predictor.align(text)), predictor.codec.unknown_id
    unknown = tuple(
        (token.start, token.end) for token in tokens if token.id == unknown_id and token.start < typed
    )
    return Suggestions(candidates, line.half_typed, unknown)


def propose(predictor: Predictor, text: str) -> str:
    """The line with its likeliest word added, and more for as long as the model is fairly sure."""
    line, model = _Line(predictor, text), predictor.model
    state, probs = line.first_step()
    ids: list[int] = []
    for step in range(_PHRASE_WORDS * predictor.codec.unit.tokens_per_word):
        word = int(probs[0].argmax())
        adds_nothing_yet = not step or (step == 1 and line.half_typed.strip())
        if word in line.ends or probs[0, word] <= (0 if adds_nothing_yet else _SURE_ENOUGH):
            break
        ids.append(word)
        state = model.advance(state, np.array([word], np.int32))
        probs = predictor.choices(state)
    return line.continued(ids)


def complete(predictor: Predictor, text: str, top: int, max_words: int | None) -> list[Completion]:
    """The likeliest phrases that end the sentence or reach `max_words`."""
    if not 1 <= top <= MAX_COMPLETIONS:
        raise OptionError(f"--top must be from 1 to {MAX_COMPLETIONS} for complete.")
    if max_words is None:
        max_words = _PHRASE_WORDS * predictor.codec.unit.tokens_per_word
    if not 1 <= max_words <= 100:
        raise OptionError("--max-words must be from 1 to 100 for complete.")
    line, model, width = _Line(predictor, text), predictor.model, max(2 * top, 16)
    state, probs = line.first_step()
    ends = line.ends
    beam: list[tuple[float, list[int]]] = [(0.0, [])]
    finished: list[tuple[float, list[int]]] = []
    for step in range(1, max_words + 1):
        grown = sorted(
            (
                (log10 + float(np.log10(probs[row, word])), row, word)
                for row, (log10, _) in enumerate(beam)
                for word in likeliest(probs[row], width).tolist()
            ),
            key=lambda option: -option[0],
        )[:width]
        finished += [(log10, beam[row][1]) for log10, row, word in grown if word in ends]
        grown = [option for option in grown if option[2] not in ends]
        beam = [(log10, [*beam[row][1], word]) for log10, row, word in grown]
        if not beam or step == max_words:
            break
        _, rows, words = map(np.array, zip(*grown, strict=True))
        state = model.advance(model.select(state, rows), words)
        probs = predictor.choices(state)
    best: dict[str, float] = {}
    for log10, ids in sorted(finished + beam, key=lambda option: -option[0]):
        best.setdefault(line.continued(ids), log10)
    return [Completion(*item) for item in best.items()][:top]
