"""The next-word table."""

import logging

import numpy as np

from lmrepl.results.prediction import NextWord, Prediction
from lmrepl.tasks.predictor import Predictor, entropy_bits, likeliest

log = logging.getLogger("lmrepl")


def without_blank(prefix: str) -> str:
    """A trailing ___ only shows where the next word goes."""
    text = prefix.rstrip()
    return text.rstrip("_") if text.endswith("___") else prefix


def next_words(predictor: Predictor, text: str, top: int) -> Prediction:
    text = without_blank(text)
    prefix, model = predictor.prefix(text), predictor.model
    state = predictor.state_after(prefix.ids)
    probs = model.predict(state)[0]  # (V,)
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
    words, spellings = map(predictor.vocabulary.word, ids), map(predictor.codec.spell, ids)
    others = int(np.count_nonzero(probs > 0)) - len(ids)
    return Prediction(
        prefix=text,
        words=predictor.prefix_words(prefix),
        context=context,
        next=tuple(map(NextWord, words, listed, spellings, counts)),
        others=others,
        others_prob=max(float(probs.sum()) - sum(listed), 0.0) if others else 0.0,
        entropy=float(entropy_bits(probs)),
        counted_context=counted_context,
        context_count=context_count,
    )
