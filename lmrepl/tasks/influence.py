"""How much each earlier token adds to a word's probability."""

import numpy as np

from lmrepl.ids import Array, Sentences
from lmrepl.results.explanation import Influence
from lmrepl.results.scores import BITS_PER_LOG10
from lmrepl.tasks.predictor import Predictor, Prefix

# The cost grows with their square, and models of subwords are large.
_MOST_REPLACED, _MOST_LEFT_OUT = 100, 24


def influence(predictor: Predictor, prefix: Prefix, word: int) -> tuple[Influence, ...]:
    """The bits that the word loses when each token is made unknown or, with no such token, left out."""
    unknown_id = predictor.codec.unknown_id
    tokens = prefix.tokens[-(_MOST_LEFT_OUT if unknown_id is None else _MOST_REPLACED) :]
    varied = min(len(tokens), len(predictor.context(prefix)))
    if unknown_id is None:
        bits = _bits_leaving_out(predictor, prefix.ids, word, varied)
    else:
        bits = _bits_replacing(predictor, prefix.ids, word, varied, unknown_id)
    drops = [0.0] * (len(tokens) - varied) + (bits[-1] - bits[:-1]).tolist()
    pairs = zip(tokens, drops, strict=True)
    return tuple(
        Influence(token.text, drop) for token, drop in pairs if token.id not in predictor.codec.breaks
    )


def _bits_replacing(predictor: Predictor, ids: list[int], word: int, varied: int, unknown_id: int) -> Array:
    """(varied + 1,) log2 P(word) with each of the last `varied` ids unknown, and then with none."""
    model, fixed = predictor.model, len(ids) - varied
    rows = np.tile(np.array(ids[fixed:], np.int32), (varied + 1, 1))
    rows[np.arange(varied), np.arange(varied)] = unknown_id
    state = model.select(predictor.state_after(ids[:fixed]), np.zeros(varied + 1, int))
    for column in rows.T:
        state = model.advance(state, column)
    bits: Array = np.log2(np.maximum(model.predict(state)[:, word].astype(np.float64), 1e-45))
    return bits


def _bits_leaving_out(predictor: Predictor, ids: list[int], word: int, varied: int) -> Array:
    """(varied + 1,) log2 P(word) without each of the last `varied` ids, and then with them all."""
    places = range(len(ids) - varied, len(ids) + 1)
    texts = Sentences.from_rows([*ids[:place], *ids[place + 1 :], word] for place in places)
    log10 = np.nan_to_num(predictor.model.log_probs(texts)[texts.bounds[1:] - 1], nan=-45, neginf=-45)
    bits: Array = log10.astype(np.float64) * BITS_PER_LOG10
    return bits
