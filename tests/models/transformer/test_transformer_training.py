"""What is particular to the transformer that is trained here. The suites of all networks take it up too."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

import lmrepl
from lmrepl.api.training import check_options
from lmrepl.errors import LimitError, ModelFileError, OptionError
from lmrepl.ids import END, START, Sentences
from lmrepl.models.neural.dropout import Dropout, Dropouts
from lmrepl.models.neural.network import Batch
from lmrepl.models.neural.options import PRESETS
from lmrepl.models.neural.softmax import probabilities
from lmrepl.models.neural.training.losses import exact_loss
from lmrepl.models.neural.training.muon import orthogonalised
from lmrepl.models.neural.training.planning import choose_layout, choose_recipe
from lmrepl.models.transformer.network import TransformerLayout, TransformerNetwork
from lmrepl.models.transformer.options import TransformerOptions

LAYOUT = TransformerLayout(size=9, embedding=8, hidden=12, tied=True, layers=2, heads=2, window=7)
LAYOUTS = {"two-heads": LAYOUT, "odd-head-size": replace(LAYOUT, embedding=5, heads=1)}
SENTENCES = [[START, 3, 4, END], [START, 5, 5, 8, END], [START, 7, 3, 6, 4, 8, 3, END]]
IDS = np.array([token for row in SENTENCES for token in row[:-1]]).reshape(2, 7)
TARGETS = np.array([token for row in SENTENCES for token in row[1:]])


def random_network(layout):
    rng = np.random.default_rng(0)
    blocks = TransformerNetwork.blocks(layout)
    return TransformerNetwork(layout, {block.name: rng.normal(0, 0.5, block.shape) for block in blocks})


def forward(network):
    none = Dropout(0, np.random.default_rng(0))
    return network.forward(Batch(IDS, TARGETS, IDS == START), None, Dropouts(none, none))


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_gradients_through_several_layers_match_finite_differences(layout):
    network, rng, step = random_network(layout), np.random.default_rng(2), 1e-6

    def loss_with(changed):
        h, _, backward = forward(replace(network, weights=network.weights | changed))
        return exact_loss(h, *network.output_weights, TARGETS), backward

    loss, backward = loss_with({})
    gradients = backward(loss).dense
    assert len(gradients) == 2 * 6 + 1
    for name, gradient in gradients.items():
        direction = rng.normal(size=gradient.shape)
        above, below = (loss_with({name: network.weights[name] + by * direction})[0] for by in (step, -step))
        slope = (above.nats - below.nats) / (2 * step)
        assert np.vdot(gradient, direction) == pytest.approx(slope, rel=1e-5, abs=1e-8), name


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_packed_rows_predict_what_the_model_does_for_each_sentence_alone(layout):
    network, sentences = random_network(layout), Sentences.from_rows(SENTENCES)
    want = probabilities(forward(network)[0], *network.output_weights)
    log_probs = np.delete(network.log_probs(sentences), sentences.starts)
    np.testing.assert_allclose(10**log_probs, want[np.arange(len(TARGETS)), TARGETS], rtol=1e-4)
    prefixes = [np.array(row[1:n], int) for row in SENTENCES for n in range(1, len(row))]
    got = [network.predict(network.read(network.start(1), prefix))[0] for prefix in prefixes]
    np.testing.assert_allclose(got, want, rtol=1e-4)


@pytest.mark.parametrize("words", [1, 7, 8, 100])
def test_an_epoch_predicts_every_token_from_the_one_before(words):
    text = Sentences.from_rows([[START, *range(3, 3 + words)]])
    batches = list(random_network(LAYOUT).batches(text, 21, np.random.default_rng(0)))
    inputs, targets = (np.concatenate([batch[part].ravel() for batch in batches]) for part in (0, 1))
    assert set(targets) == set(range(3, 3 + words)) and len(targets) < words + 7
    assert inputs.tolist() == [START if target == 3 else target - 1 for target in targets]
    assert all(
        batch.inputs.size <= 21 and (batch.fresh == (batch.inputs == START)).all() for batch in batches
    )


def test_scoring_keeps_nothing_for_a_backward_pass():
    def peak(layers):
        network = random_network(replace(LAYOUT, window=256, layers=layers, embedding=64, hidden=192))
        tracemalloc.start()
        network.log_probs(Sentences.from_rows([[START] + [3] * 255]))
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(layers=8) < 1.2 * peak(layers=2)


@pytest.mark.parametrize("shape", [(6, 20), (20, 6)])
def test_orthogonalising_keeps_the_singular_vectors_and_evens_their_values(shape):
    left, _, right = np.linalg.svd(np.random.default_rng(3).normal(size=shape), full_matrices=False)
    matrix = left * [50, 20, 10, 5, 2, 1] @ right
    values = left.T @ orthogonalised(matrix) @ right.T
    np.testing.assert_allclose(values, np.diag(np.diag(values)), atol=1e-9)
    np.testing.assert_allclose(np.diag(values), 1, atol=0.35)
    assert not orthogonalised(np.zeros(shape)).any()


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize(
    "given", [{}, {"heads": 5}, {"heads": 100}, {"embedding": 3}, {"embedding": 130}], ids=str
)
def test_the_preset_fills_in_sizes_that_the_heads_can_share(preset, given):
    options = TransformerOptions(preset=preset, **given)
    for tokens in (1, 500, 16_000, 300_000, 10**6, 10**8):
        for types in (60, 20_000):
            layout = choose_layout(
                TransformerNetwork, types, options, choose_recipe(TransformerNetwork, options, tokens, types)
            )
            assert layout.embedding % layout.heads == 0
            assert all(getattr(layout, name) == value for name, value in given.items())


@pytest.mark.parametrize(
    ("kind", "options", "error", "message"),
    [
        ("transformer", {"embedding": 10, "heads": 3}, OptionError, "multiple of --heads"),
        ("transformer", {"embedding": 4, "heads": 4}, OptionError, "twice"),
        ("transformer", {"embedding": 1}, OptionError, "twice"),
        ("transformer", {"layers": 0}, OptionError, "--layers must"),
        ("transformer", {"layers": 49}, LimitError, "--layers"),
        ("transformer", {"window": 1025}, LimitError, "1,024"),
        ("lstm", {"heads": 2}, OptionError, "--heads does not apply"),
        ("window", {"layers": 2}, OptionError, "--layers does not apply"),
    ],
)
def test_impossible_sizes_are_refused_before_any_text_is_read(kind, options, error, message):
    with pytest.raises(error, match=message):
        check_options(kind, **options)


@pytest.mark.parametrize(
    "damage", [{"layers": 10**9}, {"layers": 3}, {"heads": 3}, {"window": 10**9}], ids=str
)
def test_damaged_sizes_are_refused(damage):
    spec, arrays = random_network(LAYOUT).pack()
    arrays = {name: array.astype(np.float32) for name, array in arrays.items()}
    assert TransformerNetwork.unpack(spec, arrays, 9).layout == LAYOUT
    with pytest.raises(ModelFileError):
        TransformerNetwork.unpack(spec | damage, arrays, 9)


def test_a_refusal_for_memory_names_the_transformers_own_sizes(monkeypatch):
    monkeypatch.setattr("lmrepl.limits.available_memory", lambda: 100 << 20)
    with pytest.raises(LimitError, match=r"memory.*--layers, --heads, --window"):
        lmrepl.train("transformer", lmrepl.corpus_from_text("a b c"), layers=48, window=1024)


def test_the_table_and_the_scorer_agree_beyond_the_window_alone_and_in_a_mixture():
    corpus = lmrepl.corpus_from_text("a b c d e f g\nb a d c f e g a", split="lines")
    model = lmrepl.train("transformer", corpus, embedding=8, window=6, epochs=20)
    words = ["a", "b", "c", "d", "e", "f", "g"] * 3
    for each in (model, lmrepl.mix([model, lmrepl.train("ngram", corpus)])):
        for count, scored in enumerate(each.score(" ".join(words), end=False).words):
            table = {item.word: item.prob for item in each.next_words(" ".join(words[:count]), top=0)}
            assert table[scored.word] == pytest.approx(10**scored.log10, rel=1e-3)
