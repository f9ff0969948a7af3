"""Using a network: stepping, bulk scoring, describing, storing."""

import json
import pickle
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from lmrepl.errors import ModelFileError
from lmrepl.ids import END, NO_START, START, UNKNOWN, Sentences
from lmrepl.models.base import HasEmbeddings
from lmrepl.results.training import Epoch


def stepped(network, text):
    """What `log_probs` should give, worked out a word at a time."""
    log_probs = []
    for row in map(text.row, range(len(text))):
        state = network.start(1, row[0])
        log_probs.append(0)
        for word in row[1:]:
            log_probs.append(np.log10(network.predict(state)[0, word]))
            state = network.advance(state, np.array([word]))
    return log_probs


@pytest.mark.parametrize("tied", [True, False])
def test_a_prediction_is_a_distribution_without_start(kind, tied, random_network):
    network = random_network(kind, tied=tied)
    y = network.predict(network.advance(network.start(3), np.array([UNKNOWN, 5, 7])))
    assert (y.shape, y.dtype) == ((3, 12), np.float32)
    np.testing.assert_allclose(y.sum(axis=1), 1, atol=1e-6)
    assert not y[:, START].any()


def test_the_window_model_is_the_textbook_formula(random_network):
    network = random_network("window", tied=False)
    E, W, b1, U, b2 = (network.weights[name] for name in ("E", "W", "b1", "U", "b2"))
    y = np.exp(U @ np.tanh(W @ np.concatenate([E[START], E[START], E[7]]) + b1) + b2)
    y[START] = 0
    state = network.advance(network.start(1), np.array([7]))
    np.testing.assert_allclose(network.predict(state)[0], y / y.sum(), rtol=1e-5)


def test_the_lstm_is_the_textbook_formula(random_network):
    network = random_network("lstm")
    E, W_e, W_h, b1 = (network.weights[name] for name in ("E", "W_e", "W_h", "b1"))
    h = c = np.zeros(5)
    for word in (START, 7):
        z = np.split(W_h @ h + W_e @ E[word] + b1, 4)
        i, f, o = (1 / (1 + np.exp(-part)) for part in z[:3])
        c = f * c + i * np.tanh(z[3])
        h = o * np.tanh(c)
    np.testing.assert_allclose(network.advance(network.start(1), np.array([7])), [[h], [c]], atol=1e-6)


@pytest.mark.parametrize("lengths", [[], [0], [4, 0, 9], [3] * 300, [2, 2500, 7, 40]], ids=len)
def test_bulk_scoring_equals_stepping_however_the_text_is_cut(kind, lengths, random_network, random_text):
    network, text = random_network(kind), random_text(lengths)
    np.testing.assert_allclose(network.log_probs(text), stepped(network, text), atol=1e-5)


def test_bulk_scoring_of_fragments_and_bare_start_tokens(kind, random_network):
    network = random_network(kind)
    text = Sentences.from_rows([[START], [NO_START, 4, 5], [NO_START], [START, UNKNOWN, END], [START]])
    np.testing.assert_allclose(network.log_probs(text), stepped(network, text), atol=1e-5)


def test_bulk_scoring_adds_up_the_tiles_of_a_large_vocabulary(kind, random_network, random_text):
    network, text = random_network(kind, size=1300), random_text([20] * 60, size=1300)
    np.testing.assert_allclose(network.log_probs(text), stepped(network, text), atol=1e-5)


@pytest.mark.parametrize("shift", [-200, 200])
def test_scores_beyond_the_range_of_exp_are_still_exact(shift, random_network, random_text):
    network, text = random_network("window"), random_text([6])
    shifted = replace(network, weights=network.weights | {"b2": network.weights["b2"] + shift})
    np.testing.assert_allclose(shifted.log_probs(text), network.log_probs(text), atol=1e-4)


def test_a_fragment_opens_with_an_unknown_word(kind, random_network):
    network = random_network(kind)
    y = network.predict(network.start(1, NO_START))
    np.testing.assert_array_equal(y, network.predict(network.start(1, UNKNOWN)))
    assert not np.allclose(y, network.predict(network.start(1)))
    assert not np.allclose(y, network.predict(network.start(1, END)))


def test_a_state_is_never_changed_and_its_rows_can_be_selected(kind, random_network):
    network = random_network(kind)
    state = network.advance(network.start(2), np.array([4, 5]))
    y = network.predict(state)
    network.advance(state, np.array([6, 7]))
    np.testing.assert_allclose(
        network.predict(network.select(state, np.array([1, 1, 0]))), y[[1, 1, 0]], rtol=1e-5
    )
    nothing = np.array([], int)
    assert network.predict(network.advance(network.select(state, nothing), nothing)).shape == (0, 12)


@pytest.mark.parametrize("tied", [True, False])
def test_the_description_lists_every_weight(kind, tied, random_network):
    network = random_network(kind, tied=tied)
    description, account = network.describe(), network.explain(np.array([START]), 4)
    assert description.name == {"window": "window3"}.get(kind, kind)
    shapes = {name: array.shape for name, array in network.weights.items()}
    if kind == "transformer":  # its one layer is listed as a stack
        shapes = {
            name.removeprefix("0."): (1, *shape) if "." in name else shape for name, shape in shapes.items()
        }
    assert {block.name: block.shape for block in description.blocks} == shapes
    assert bool(description.notes) == bool(account.notes) == tied
    assert [stage.shape for stage in account.stages[-2:]] == [(4 if kind == "transformer" else 5,), (12,)]
    assert isinstance(network, HasEmbeddings)


def test_packing_and_pickling_keep_the_network(kind, random_network, random_text):
    network = replace(random_network(kind), settings={"seed": 3}, history=(Epoch(1, 2.5, None, True),))
    spec, arrays = network.pack()
    unpacked = type(network).unpack(json.loads(json.dumps(spec)), arrays, 12)
    assert unpacked.embeddings is arrays["E"]
    for copy in (unpacked, pickle.loads(pickle.dumps(network))):
        assert copy.describe() == network.describe()
        np.testing.assert_array_equal(copy.log_probs(random_text([5])), network.log_probs(random_text([5])))


@pytest.mark.parametrize(
    "damage",
    [
        {"window": 0},
        {"window": 21},
        {"hidden": 6},
        {"hidden": 5.0},
        {"tied": False},
        {"tied": "yes"},
        {"settings": []},
        {"settings": {"seed": [1]}},
        {"history": [{"epoch": 1, "loss": float("nan"), "valid_perplexity": None, "kept": True}]},
    ],
    ids=str,
)
def test_a_damaged_spec_is_refused(damage, random_network):
    network = random_network("window")
    spec, arrays = network.pack()
    with pytest.raises(ModelFileError):
        type(network).unpack(spec | damage, arrays, 12)


def test_a_damaged_array_is_refused(kind, random_network):
    network = random_network(kind)
    spec, arrays = network.pack()
    for name, array in arrays.items():
        for damaged in (array[1:], array.astype(np.int32), array.astype(np.float16)):
            with pytest.raises(ModelFileError):
                type(network).unpack(spec, arrays | {name: damaged}, 12)


def test_using_a_network_does_not_import_its_training():
    code = "import sys; from lmrepl.models.neural import window, rnn, lstm; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {f"lmrepl.models.neural.{name}" for name in ("training", "losses")} & set(modules.split())
