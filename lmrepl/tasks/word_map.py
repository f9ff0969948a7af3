"""Words and their neighbours, projected from a network's embeddings onto a plane."""

from collections.abc import Sequence

import numpy as np

from lmrepl.errors import LimitError, OptionError
from lmrepl.ids import Array
from lmrepl.models.base import embeddings_of
from lmrepl.results.experiments import MapPoint, WordMap
from lmrepl.tasks.predict import nearest, word_id
from lmrepl.tasks.predictor import Predictor

MOST_POINTS = 500


def word_map(predictor: Predictor, words: Sequence[str], top: int) -> WordMap:
    """`top` is the number of neighbours that each word brings."""
    vectors = embeddings_of(predictor.model)  # (V, width)
    if not words:
        raise OptionError("A map needs a word or more.")
    if top < 0:
        raise OptionError("--top must be 0 or more.")
    if len(words) * (top + 1) > MOST_POINTS:
        raise LimitError(f"A map holds at most {MOST_POINTS} words; name fewer, or lower --top.")
    asked = list(dict.fromkeys(word_id(predictor, word) for word in words))
    neighbours = [other for own in asked if top for other, _ in nearest(predictor, vectors, own, top)]
    ids = list(dict.fromkeys(asked + neighbours))

    chosen = vectors[ids].astype(np.float64)  # (points, width)
    chosen /= np.maximum(np.linalg.norm(chosen, axis=1, keepdims=True), 1e-12)  # as a cosine ignores length
    cosines = np.clip(chosen @ chosen[: len(asked)].T, -1, 1)  # (points, asked)
    near = cosines.argmax(axis=1)
    near[: len(asked)] = np.arange(len(asked))
    plane, variance = _principal_plane(chosen)
    names = [predictor.vocabulary.word(each) for each in ids]
    points = (
        MapPoint(names[row], x, y, names[near[row]], float(cosines[row, near[row]]))
        for row, (x, y) in enumerate(plane.tolist())
    )
    return WordMap(tuple(points), variance)


def _principal_plane(vectors: Array) -> tuple[Array, float]:
    """(points, 2) along the first two principal components, and the share of the variance in those."""
    u, spreads, _ = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)
    plane = np.zeros((len(vectors), 2))
    plane[:, : len(spreads)] = (u * spreads)[:, :2]
    # A component's sign is arbitrary, so fix it: the first word is at the upper left.
    plane *= np.where(plane[0] < 0, -1, 1) * [-1, 1]
    total = float(np.sum(spreads**2))
    # Rounding makes an axis with no spread exactly flat, and adding 0.0 turns -0.0 into 0.0.
    return plane.round(8) + 0.0, float(np.sum(spreads[:2] ** 2)) / total if total else 1.0
