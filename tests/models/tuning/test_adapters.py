"""The backward pass of every family against finite differences, and the pieces that adapters learn from."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lmrepl.formats.pretrained import open_pretrained
from lmrepl.ids import NO_START, Sentences
from lmrepl.models.neural.options import NetworkOptions
from lmrepl.models.transformer.activations import ACTIVATIONS
from lmrepl.models.transformer.attention import attend_within_pieces
from lmrepl.models.transformer.blocks import Tape, layers
from lmrepl.models.transformer.model import Transformer
from lmrepl.models.tuning.adapters import new_adapters
from lmrepl.models.tuning.pieces import hold_out, in_batches, in_pieces
from lmrepl.models.tuning.recipe import TuningRecipe
from lmrepl.models.tuning.tune import AdapterLearner
from tests import tiny_pretrained as tiny
from tests.formats.make_reference import IDS, model_files

BATCH = Sentences.from_rows([IDS[:11], [NO_START, *IDS[11:]]])
STEP = 1e-5


@pytest.fixture(scope="module", params=["gpt2", "gpt_neox", "llama3", "qwen2-local", "qwen3", "gemma3"])
def base(request, tmp_path_factory):
    """In float64."""
    model = open_pretrained(tiny.write(tmp_path_factory.mktemp("model"), model_files(request.param))).model
    weights = {name: array.astype(np.float64) for name, array in model.weights.items()}
    return Transformer(model.architecture, weights, model.start_id)


def assert_slopes(gradients, weights, loss):
    random = np.random.default_rng(0)
    for name, gradient in gradients.items():
        direction, losses = random.normal(size=gradient.shape), []
        for by in (STEP, -2 * STEP):
            weights[name] += by * direction
            losses.append(loss())
        weights[name] += STEP * direction
        slope = (losses[0] - losses[1]) / (2 * STEP)
        assert np.vdot(gradient, direction) == pytest.approx(slope, rel=1e-3, abs=1e-6), name


@pytest.mark.parametrize("name", ACTIVATIONS)
def test_each_activations_slope(name):
    x, (value, slope) = np.linspace(-6, 6, 100), ACTIVATIONS[name]
    np.testing.assert_allclose(slope(x), (value(x + STEP) - value(x - STEP)) / (2 * STEP), atol=1e-5)


def test_the_gradient_of_every_weight_of_the_layers_and_of_their_input(base):
    random, positions = np.random.default_rng(1), np.r_[:7, :3]
    x, dh = random.normal(size=(2, 10, tiny.WIDTH))

    def loss(tape=None):
        h = layers(base.architecture, base.weights, x, positions, attend_within_pieces([7, 3]), tape=tape)
        return np.vdot(h, dh)

    loss(tape := Tape())
    gradients = {}
    gradients["x"] = tape.backward(dh, gradients)
    assert gradients.keys() - {"x"} == base.weights.keys() - {"E", "P", "U"}
    assert_slopes(gradients, base.weights | {"x": x}, loss)


def test_adapters_learn_the_loss_of_the_model_that_merging_them_gives(base, monkeypatch):
    random = np.random.default_rng(2)
    shapes = new_adapters(base.architecture, 2, random)
    adapters = {name: random.normal(0, 0.2, array.shape) for name, array in shapes.items()}
    monkeypatch.setattr("lmrepl.models.tuning.tune.new_adapters", lambda *args: adapters)
    learner = AdapterLearner(base, TuningRecipe(1, 20, 0.01), BATCH, NetworkOptions())
    nats, gradients = learner.gradients(BATCH)
    assert len(gradients) == 8 * tiny.LAYERS
    assert_slopes(gradients, learner.weights, lambda: learner.gradients(BATCH)[0])

    # The square matrices of GPT-2 would hide a missed transpose from a check of shapes.
    merged = learner.model(learner.weights, ())
    log10 = merged.log_probs(replace(BATCH, ids=np.maximum(BATCH.ids, 0)))
    assert -np.log(10) * np.delete(log10, [0, 11, 12]).mean() == pytest.approx(nats, rel=1e-5)
    assert merged.weights["E"] is base.weights["E"] and merged.weights.keys() == base.weights.keys()


@settings(max_examples=40)
@given(
    st.lists(st.lists(st.sampled_from([3, 4, 5, 5, 5]), max_size=40), min_size=1, max_size=4),
    st.integers(1, 9),
)
def test_pieces_predict_each_token_once_and_begin_lines_with_one_start_token(rows, length):
    documents, is_line_end = Sentences.from_rows([[1, *row, 2] for row in rows]), np.arange(6) == 3
    pieces = in_pieces(documents, is_line_end, 1, length)
    assert pieces.ids[~pieces.is_start].tolist() == documents.ids[~documents.is_start].tolist()
    assert 1 < pieces.lengths.min() <= pieces.lengths.max() <= length + 1
    for start in pieces.starts[1:]:
        opens_line = pieces.ids[start - 1] == 2 or pieces.ids[start - 1] == 3 != pieces.ids[start + 1]
        assert pieces.ids[start] == (1 if opens_line else NO_START)

    text, valid = hold_out(pieces, 10)
    assert text.predictions and text.predictions + (valid.predictions if valid else 0) == pieces.predictions
    batches = in_batches(text, text.predictions, 7, np.random.default_rng(0))
    assert sorted(np.concatenate([batch.ids for batch in batches])) == sorted(text.ids)
