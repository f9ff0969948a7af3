"""Tables of words: the likeliest next ones, and the nearest among a network's embeddings."""

import logging

import numpy as np

from lmrepl.errors import OptionError
from lmrepl.ids import Array
from lmrepl.models.base import embeddings_of
from lmrepl.results.facts import Neighbour
from lmrepl.results.prediction import NextWord, Prediction
from lmrepl.tasks.draw import DrawOptions
from lmrepl.tasks.pieces import pieces
from lmrepl.tasks.predictor import Predictor, Prefix, entropy_bits, likeliest

log = logging.getLogger("lmrepl")


def without_blank(prefix: str) -> str:
    """A trailing ___ only shows where the next word goes."""
    text = prefix.rstrip()
    return text.rstrip("_") if text.endswith("___") else prefix


def next_words(
    predictor: Predictor, text: str, top: int, endings: bool = False, temperature: float | None = None
) -> Prediction:
    text = without_blank(text)
    prefix, model = predictor.prefix(text), predictor.model
    state = predictor.state_after(prefix.ids)
    probs = model.predict(state)[0]  # (V,)
    if temperature is not None:
        probs = _as_sampled(predictor, prefix, probs, DrawOptions(temperature))
    best = likeliest(probs, top)
    context = predictor.context(prefix)
    if not len(best):
        log.info(
            'No answer: "%s" never occurs in the corpus, so every count ratio is 0/0. '
            "A smoothed n-gram or a network can still guess.",
            " ".join(context),
        )

    counted_context, context_count, counts = None, None, [None] * len(best)
    if len(best) and (counted := model.follower_counts(state, best)):
        length, context_count, followed = counted
        counted_context, counts = context[len(context) - length :], followed.tolist()

    ids, listed = best.tolist(), probs[best].tolist()
    rows = zip(ids, listed, pieces(predictor, state, text, ids, endings), counts, strict=True)
    words = (
        NextWord(predictor.vocabulary.word(id), prob, piece.spelling, count, piece.ending)
        for id, prob, piece, count in rows
    )
    others = int(np.count_nonzero(probs > 0)) - len(ids)
    return Prediction(
        prefix=text,
        words=predictor.prefix_words(prefix),
        context=context,
        next=tuple(words),
        others=others,
        others_prob=max(float(probs.sum()) - sum(listed), 0.0) if others else 0.0,
        entropy=float(entropy_bits(probs)),
        counted_context=counted_context,
        context_count=context_count,
        temperature=temperature,
    )


def _as_sampled(predictor: Predictor, prefix: Prefix, probs: Array, options: DrawOptions) -> Array:
    """(V,) the chance that a sample goes on with each word."""
    weights: Array = predictor.without_unknown(probs[None].astype(np.float64))[0]
    if predictor.forbids_end(prefix):
        weights[list(predictor.ends)] = 0
    if not weights.any():
        return weights
    if options.greedy:
        weights = np.arange(len(weights)) == weights.argmax()
    else:
        weights = (weights / weights.max()) ** (1 / options.temperature)
    chances: Array = weights / weights.sum()
    return chances


def similar(predictor: Predictor, word: str, top: int) -> list[Neighbour]:
    vectors, words = embeddings_of(predictor.model), predictor.vocabulary.words
    found = nearest(predictor, vectors, word_id(predictor, word), top)
    return [Neighbour(words[other], cosine) for other, cosine in found]


def word_id(predictor: Predictor, word: str) -> int:
    # As the word stands in running text, or else at the start of a line.
    tokens = min(predictor.codec.word_tokens(word), predictor.prefix(word.strip()).tokens, key=len)
    if len(tokens) != 1:
        raise OptionError(f'similar takes one word, and the model reads "{word}" as {len(tokens)} tokens.')
    if tokens[0].id == predictor.codec.unknown_id:
        raise predictor.not_in_vocabulary(tokens[0].text)
    return tokens[0].id


def nearest(predictor: Predictor, vectors: Array, own: int, top: int) -> list[tuple[int, float]]:
    """The ids of the words most like `own`, with their cosines. `vectors` is (V, width)."""
    norms = np.maximum(np.linalg.norm(vectors, axis=1), 1e-12)
    cosines = np.clip(vectors @ vectors[own] / (norms * norms[own]), -1, 1).astype(np.float64)
    closeness = cosines + 2  # above zero, as `likeliest` needs
    predictor.without_unknown(closeness[None])
    closeness[[*predictor.codec.special_ids, own]] = 0
    return [(other, float(cosines[other])) for other in likeliest(closeness, top).tolist()]
