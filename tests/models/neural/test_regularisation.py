"""Details of training that no single perplexity shows."""

import math
from types import SimpleNamespace

import numpy as np
import pytest

from lmrepl.models.neural.dropout import Dropout
from lmrepl.models.neural.gradients import Gradients
from lmrepl.models.neural.training.losses import SampledLoss, exact_loss
from lmrepl.models.neural.training.optimiser import Optimiser


def test_matrices_decay_and_biases_do_not():
    weights = {"W": np.ones((2, 2)), "b1": np.ones(2), "E": np.ones((3, 2)), "b2": np.ones(3)}
    optimiser = Optimiser(weights, SimpleNamespace(table_rate=1, table_decay=0.5, muon=False))
    for _ in range(16):
        optimiser.step(Gradients({}, {}), 1 / 16)
    means = {name: array.mean() for name, array in weights.items()}
    assert means == pytest.approx({"W": math.exp(-0.1), "b1": 1, "E": math.exp(-0.5), "b2": 1})


def test_locked_dropout_drops_the_same_units_at_every_step():
    dropout, values = Dropout(0.5, np.random.default_rng(0)), np.ones((5, 4, 16), np.float32)
    locked, _ = dropout(values, locked=True)
    free, _ = dropout(values)
    assert set(locked.ravel()) == {0, 2} and (locked == locked[0]).all()
    assert not (free == free[0]).all()


def test_the_sampled_loss_reports_about_the_exact_one():
    rng, words = np.random.default_rng(0), 2000
    h, U, b2 = rng.normal(size=(50, 4)), rng.normal(0, 0.2, (words, 4)), np.zeros(words)
    targets = rng.integers(3, words, 50)
    sampled = SampledLoss(np.ones(words), 200, rng)
    mean = np.mean([sampled(h, U, b2, targets).nats for _ in range(20)])
    assert mean == pytest.approx(exact_loss(h, U, b2, targets).nats, abs=0.1)
