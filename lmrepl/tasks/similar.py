"""A word's nearest neighbours among a network's embeddings."""

import numpy as np

from lmrepl.errors import OptionError
from lmrepl.models.base import embeddings_of
from lmrepl.results.facts import Neighbour
from lmrepl.tasks.predictor import Predictor, likeliest


def similar(predictor: Predictor, word: str, top: int) -> list[Neighbour]:
    vectors = embeddings_of(predictor.model)  # (V, width)
    tokens, words = predictor.prefix(word.strip()).tokens, predictor.vocabulary.words
    if len(tokens) != 1:
        raise OptionError(f"similar takes one word, and the model reads that as {len(tokens)} tokens.")
    if (own := tokens[0].id) == predictor.codec.unknown_id:
        raise predictor.not_in_vocabulary(tokens[0].text)
    norms = np.maximum(np.linalg.norm(vectors, axis=1), 1e-12)
    cosines = np.clip(vectors @ vectors[own] / (norms * norms[own]), -1, 1).astype(np.float64)
    closeness = cosines + 2  # above zero, as `likeliest` needs
    closeness[[*predictor.codec.special_ids, own]] = 0
    return [Neighbour(words[i], float(cosines[i])) for i in likeliest(closeness, top).tolist()]
