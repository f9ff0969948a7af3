"""Subwords in a table: which of them join the last word, and how each would most likely be finished."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lmrepl.models.base import State
from lmrepl.tasks.predictor import Predictor

_MOST_FINISHED = 20  # each costs a step of the model
_LONGEST_ENDING = 4  # tokens


class Piece(NamedTuple):
    spelling: str
    ending: str = ""  # the rest of its word
    ending_ids: tuple[int, ...] = ()


def pieces(predictor: Predictor, state: State, before: str, ids: Sequence[int], finish: bool) -> list[Piece]:
    """How to show each of the tokens that might follow the text `before`, which led to the one-row state."""
    codec = predictor.codec
    endings = _endings(predictor, state, ids[:_MOST_FINISHED]) if finish else {}
    shown = []
    for place, id in enumerate(ids):
        ending = ""
        if ending_ids := tuple(endings.get(place, ())):
            own, word = codec.spell(id), codec.write([[id, *ending_ids]]).text.lstrip()
            # Part of a character is no beginning of its word's text, so the whole word follows it.
            ending = word.removeprefix(own) if word.startswith(own) else f" {word.strip()}"
        shown.append(Piece(codec.unit.label(id, before), ending, ending_ids))
    return shown


def _endings(predictor: Predictor, state: State, ids: Sequence[int]) -> dict[int, list[int]]:
    """By place in `ids`: the likeliest tokens, for as long as the word is likelier to go on than to end."""
    model, unit = predictor.model, predictor.codec.unit
    places = np.flatnonzero(unit.unfinished(ids))
    rows, words = np.zeros(len(places), int), np.array(ids, np.int32)[places]
    endings: dict[int, list[int]] = {}
    for _ in range(_LONGEST_ENDING):
        if not len(rows):
            break
        state = model.advance(model.select(state, rows), words)
        probs = unit.within_word(model.predict(state))  # (rows, V)
        rows = np.flatnonzero(probs.sum(axis=1) > 0.5)
        places, words = places[rows], probs[rows].argmax(axis=1)
        for place, word in zip(places.tolist(), words.tolist(), strict=True):
            endings.setdefault(place, []).append(word)
    return endings
