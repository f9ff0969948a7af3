"""The caches that a mixture gets, and fitting their settings to held-out text."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lmrepl.ids import Array, Sentences
from lmrepl.models.cache.hidden import HiddenCache, VoteCounter, is_network
from lmrepl.models.cache.model import Cached, part_probs, predicted_tokens
from lmrepl.models.cache.ngrams import NgramCaches
from lmrepl.models.mixture import Mixture


class Defaults(NamedTuple):
    ngram_caches: NgramCaches
    weights: tuple[float, ...]  # for each order
    priors: tuple[float, ...]
    hidden_weight: float  # of all the hidden-state caches together
    hidden_prior: float
    hidden_decay: float
    sharpness: float
    beside_hidden: float  # the share of their weight that n-gram caches keep beside those


_WORDS = Defaults(
    NgramCaches(orders=(1, 2, 3), window=2000, decay=200.0),
    weights=(0.09, 0.09, 0.07),
    priors=(40.0, 0.7, 0.1),
    hidden_weight=0.22,
    hidden_prior=1.0,
    hidden_decay=500.0,
    sharpness=10.0,
    beside_hidden=0.3,
)
# One character says little of the next, and a word's worth of them says much.
_CHARACTERS = Defaults(
    NgramCaches(orders=(2, 4, 6, 9), window=10_000, decay=2500.0),
    weights=(0.005, 0.05, 0.15, 0.3),
    priors=(5.0, 1.0, 2.0, 1.5),
    hidden_weight=0.15,
    hidden_prior=1.0,
    hidden_decay=1000.0,
    sharpness=25.0,
    beside_hidden=0.8,
)
_HIDDEN_WINDOW = 2000

# What tuning tries, as multiples of the default.
_DECAYS = (0.35, 0.6, 1, 2, 4)
_SHARPNESSES = (0.4, 0.55, 0.75, 1, 1.3, 1.7, 2.3, 3.2)
_STEPS = 60
_LOG_LIMIT = 8  # on weights and priors, so that no part is ever ruled out


def with_caches(mixture: Mixture, tokens_per_word: int) -> Cached:
    """N-gram caches, and a hidden-state cache for each network, at settings that suit most texts."""
    usual = _CHARACTERS if tokens_per_word > 1 else _WORDS
    networks = [place for place, part in enumerate(mixture.parts) if is_network(part)]
    hidden = (HiddenCache(place, _HIDDEN_WINDOW, usual.hidden_decay, usual.sharpness) for place in networks)
    weights = [weight * usual.beside_hidden if networks else weight for weight in usual.weights]
    weights += [usual.hidden_weight / len(networks) for _ in networks]
    priors = (*usual.priors, *(usual.hidden_prior for _ in networks))
    return Cached(mixture, usual.ngram_caches, tuple(hidden), tuple(weights), priors)


class Fit(NamedTuple):
    loss: float  # nats a token
    weights: Array  # (models + caches,) they add up to 1
    priors: Array  # (caches,)


def tuned(model: Cached, sentences: Sentences) -> Cached:
    """The decay, then each sharpness, is the best of a few values, each with its best weights and priors."""
    words, documents = predicted_tokens(sentences)
    mixture, ngrams, hidden = model.mixture, model.ngram_caches, list(model.hidden_caches)
    sharpnesses = {cache.part: [round(cache.sharpness * by, 2) for by in _SHARPNESSES] for cache in hidden}
    counters = {cache.part: VoteCounter(cache, sharpnesses[cache.part], words, documents) for cache in hidden}
    probs = part_probs(mixture, sentences, counters)
    listed = sentences.is_listed[~sentences.is_start]  # (tokens,) the others cost what they cost anyway
    default = _SHARPNESSES.index(1)
    # Each is (2, caches, tokens): first the n-gram caches', then each hidden-state cache's.
    votes = [np.zeros(0), *(counter.votes[:, [default]] for counter in counters.values())]
    start = Fit(np.inf, np.array(model.all_weights), np.array(model.priors))

    def choose(place: int, candidates: list[Array]) -> tuple[int, Fit]:
        tried = (np.concatenate([*votes[:place], each, *votes[place + 1 :]], axis=1) for each in candidates)
        fits = [_fit(probs[:, listed], each[:, :, listed], start) for each in tried]
        best = int(np.argmin([fit.loss for fit in fits]))
        votes[place] = candidates[best]
        return best, fits[best]

    faded = [replace(ngrams, decay=ngrams.decay * by) for by in _DECAYS]
    best, fit = choose(0, [each.votes(words, documents) for each in faded])
    ngrams = faded[best]
    for place, cache in enumerate(model.hidden_caches):
        best, fit = choose(place + 1, np.split(counters[cache.part].votes, len(_SHARPNESSES), axis=1))
        hidden[place] = replace(cache, sharpness=sharpnesses[cache.part][best])

    of_models, of_caches = np.split(fit.weights, [len(probs)])
    mixture = Mixture(mixture.parts, (of_models / of_models.sum()).tolist(), mixture.names)
    return Cached(mixture, ngrams, tuple(hidden), tuple(of_caches.tolist()), tuple(fit.priors.tolist()))


def _fit(probs: Array, votes: Array, start: Fit) -> Fit:
    """The likeliest weights and priors, by resilient back-propagation (Riedmiller and Braun 1993) on their
    logarithms: each has a step of its own, which grows while its gradient keeps its sign.

    probs: (models, tokens). votes: (2, caches, tokens).
    """
    possible = (probs > 1e-30).any(axis=0) | (votes[0] > 0).any(axis=0)
    if not possible.any():
        return start
    probs, (own, cast) = probs[:, possible], np.ascontiguousarray(votes[:, :, possible])
    answers, probs = (~np.isnan(probs)).astype(np.float32), np.nan_to_num(probs).astype(np.float32, order="C")
    models, parts = len(probs), len(start.weights)
    with np.errstate(divide="ignore"):  # a model may come with a weight of 0
        logs = np.log(np.append(start.weights, start.priors)).clip(-_LOG_LIMIT, _LOG_LIMIT)
    steps, signs, best = np.full(len(logs), 0.3), np.zeros(len(logs)), start
    for _ in range(_STEPS):
        weights, priors = np.split(np.exp(logs).astype(np.float32), [parts])
        scale = 1 / (cast + priors[:, None])
        # (parts, tokens): what each adds above and below the line of the mixture's formula, at a weight of 1.
        above, below = np.concatenate([probs, own * scale]), np.concatenate([answers, cast * scale])
        mixed, total = weights @ above, weights @ below
        if (loss := float(np.log(total / mixed).mean(dtype=float))) < best.loss:
            best = Fit(loss, weights.astype(float) / weights.sum(dtype=float), priors.astype(float))
        gains = above / mixed - below / total  # of log P, for a little more of each part
        new_signs = np.sign(np.append(gains.sum(axis=1), -np.vecdot(gains[models:], scale)))
        steps = np.minimum(np.where(new_signs * signs < 0, steps * 0.5, steps * 1.2), 1)
        logs, signs = (logs + steps * new_signs).clip(-_LOG_LIMIT, _LOG_LIMIT), new_signs
    return best
