"""The training loss, -log y[target], and its gradient: exact, or from a sample of the vocabulary."""

import numpy as np

from lmrepl.ids import START, Array
from lmrepl.models.neural.gradients import Loss, product
from lmrepl.models.neural.softmax import shifted_scores


def exact_loss(h: Array, U: Array, b2: Array, targets: Array) -> Loss:
    n = len(h)
    at_target = np.arange(n), targets
    scores = shifted_scores(h, U, b2)  # (n, V)
    target_scores = scores[at_target]
    y = np.exp(scores, out=scores)
    totals = y.sum(axis=1)
    nats = float(np.mean(np.log(totals) - target_scores))

    dscores = y  # becomes (softmax - one-hot target) / n
    dscores /= n * totals[:, None]
    dscores[at_target] -= 1 / n
    return Loss(
        nats, nats, product(dscores, U), np.arange(len(U)), product(dscores.T, h), dscores.sum(axis=0)
    )


class SampledLoss:
    """Sampled softmax: each target competes with a few hundred negative samples that the batch shares.

    Each word is drawn with its own chance. Taking log(chance) from its score makes up
    for the words left out, so the network learns the same distribution as with the exact loss.
    """

    def __init__(self, counts: Array, negatives: int, rng: np.random.Generator) -> None:
        self._rng = rng
        self._chances = inclusion_chances(counts, negatives)
        self._log_chances = np.log(np.maximum(self._chances, 1e-30))

    def __call__(self, h: Array, U: Array, b2: Array, targets: Array) -> Loss:
        n = len(h)
        negatives = np.flatnonzero(self._rng.random(len(U), np.float32) < self._chances)  # (k,) sorted
        U_negatives, U_targets = U[negatives], U[targets]
        scores = h @ U_negatives.T  # (n, k)
        scores += b2[negatives] - self._log_chances[negatives]
        target_scores = np.einsum("nd,nd->n", h, U_targets) + b2[targets] - self._log_chances[targets]
        drawn = np.flatnonzero(np.isin(targets, negatives, kind="table"))
        scores[drawn, np.searchsorted(negatives, targets[drawn])] = -np.inf  # no word competes with itself

        top = np.maximum(scores.max(axis=1, initial=-np.inf), target_scores)
        scores -= top[:, None]
        target_scores -= top
        y, y_target = np.exp(scores, out=scores), np.exp(target_scores)
        negative_totals = y @ np.ones(len(negatives), y.dtype)  # a product is faster than `sum`
        totals = negative_totals + y_target
        objective = np.mean(np.log(totals) - target_scores)
        # The loss to report takes the correction off the target, which was not there by chance.
        true_scores = target_scores + self._log_chances[targets]
        nats = np.mean(np.log(negative_totals + np.exp(true_scores)) - true_scores)

        dscores = y
        dscores *= (1 / (n * totals))[:, None]
        dtarget = (y_target / totals - 1) / n  # (n,)
        dh = product(dscores, U_negatives)
        dh += dtarget[:, None] * U_targets
        dU = np.concatenate([product(dscores.T, h), dtarget[:, None] * h])
        db2 = np.concatenate([np.ones(n, y.dtype) @ dscores, dtarget])
        return Loss(float(objective), float(nats), dh, np.concatenate([negatives, targets]), dU, db2)


def inclusion_chances(counts: Array, negatives: int) -> Array:
    """Chances that grow as count^0.75, stop at 1, and add up to about `negatives`. (V,)"""
    chances = (counts + 1.0) ** 0.75
    chances[START] = 0
    for _ in range(20):  # what the cap takes from the commonest words is shared among the rest
        chances = np.minimum(chances * (negatives / chances.sum()), 1)
    return np.asarray(chances, np.float32)
