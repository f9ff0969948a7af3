"""Every gradient against finite differences, in float64."""

from dataclasses import replace

import numpy as np
import pytest

from lmrepl.ids import START
from lmrepl.models.neural.dropout import Dropout, Dropouts
from lmrepl.models.neural.gradients import summed
from lmrepl.models.neural.training.losses import SampledLoss, exact_loss, inclusion_chances

SHAPES = {"tied": {"hidden": 4}, "projected": {"hidden": 3}, "untied": {"hidden": 3, "tied": False}}


@pytest.mark.parametrize("negatives", [0, 6], ids=["exact", "sampled"])
@pytest.mark.parametrize("shape", SHAPES)
def test_gradients_match_finite_differences(kind, shape, negatives, random_network, random_text, monkeypatch):
    monkeypatch.setattr("lmrepl.models.neural.dropout._SPARE", 64)
    network = random_network(kind, dtype=np.float64, **SHAPES[shape])
    network.STEPS = 5  # so that a recurrent network's batch has several rows
    first, second, *_ = network.batches(random_text([3, 9, 1, 5, 2, 4]), 15, np.random.default_rng(0))
    if network.CARRIES_MEMORY:
        assert not second.fresh[0].all(), "a sentence must run across the truncation"

    def run(weights):
        """The second batch, from the same memory, dropout masks and negative samples every time."""
        rng, nudged = np.random.default_rng(3), replace(network, weights=network.weights | weights)
        dropouts = Dropouts(Dropout(0.2, rng), Dropout(0.2, rng))
        memory = network.forward(first, None, dropouts)[1]
        outputs, _, backward = nudged.forward(second, memory, dropouts)
        softmax_loss = SampledLoss(np.arange(12), negatives, rng) if negatives else exact_loss
        return softmax_loss(outputs, *nudged.output_weights, second.targets), backward

    loss, backward = run({})
    gradients = backward(loss)
    assert {*gradients.dense, *gradients.tables} == set(network.weights)
    for name, weight in network.weights.items():
        if name in gradients.tables:
            words, values = gradients.tables[name]
            analytic = np.zeros_like(weight)
            analytic.reshape(len(weight), -1)[words] = values
        else:
            analytic = gradients.dense[name]
        numeric = np.zeros_like(weight)
        for index in np.ndindex(weight.shape):
            nudge = np.zeros_like(weight)
            nudge[index] = 1e-6
            above, below = (run({name: weight + sign * nudge})[0].objective for sign in (1, -1))
            numeric[index] = (above - below) / 2e-6
        assert np.abs(numeric).max() > 1e-4, name
        np.testing.assert_allclose(analytic, numeric, atol=1e-7, err_msg=name)


def test_sampled_loss_is_the_exact_loss_when_every_word_is_a_negative_sample():
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(6, 4)), rng.normal(size=(9, 4)), rng.normal(size=9), rng.integers(2, 9, 6)
    sampled, exact = SampledLoss(np.ones(9), 9, rng)(*inputs), exact_loss(*inputs)
    assert (sampled.objective, sampled.nats) == pytest.approx((exact.nats, exact.nats))
    np.testing.assert_allclose(sampled.dh, exact.dh)


def test_sampled_loss_is_at_rest_at_the_true_distribution():
    rng = np.random.default_rng(0)
    truth = np.array([0.05, 0, 0.4, 0.25, 0.15, 0.1, 0.03, 0.02])
    targets = np.repeat(np.arange(8), np.rint(100 * truth).astype(int))
    loss = SampledLoss(np.array([9, 0, 1, 50, 3, 20, 0, 5]), 3, rng)
    db2 = np.zeros(8)
    for _ in range(2000):
        result = loss(np.zeros((100, 1)), np.zeros((8, 1)), np.log(truth + 1e-30), targets)
        np.add.at(db2, result.words, result.db2 / 2000)
    np.testing.assert_allclose(db2, 0, atol=0.01)


def test_every_word_but_start_can_be_a_negative_sample():
    chances = inclusion_chances(100_000 // np.arange(1, 200_001), 500)
    assert chances.sum() == pytest.approx(500, rel=0.01)
    assert chances.max() == 1
    assert np.flatnonzero(chances == 0).tolist() == [START]


def test_rows_of_one_word_are_summed():
    rng = np.random.default_rng(0)
    words, values = rng.zipf(1.5, 500) % 40, rng.normal(size=(500, 3))
    expected = np.zeros((40, 3))
    np.add.at(expected, words, values)
    rows = summed(words, values)
    assert rows.words.tolist() == sorted(set(words))
    np.testing.assert_allclose(rows.values, expected[rows.words])
