import itertools
import math
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from lmrepl.api.training import check_options
from lmrepl.errors import CorpusError, LimitError, OptionError, TrainingError, TrainingInterrupted
from lmrepl.ids import END, START, UNKNOWN, Sentences
from lmrepl.models.kinds import class_of
from lmrepl.models.neural.options import PRESETS, NetworkOptions
from lmrepl.models.neural.recipe import preset_recipe
from lmrepl.models.neural.training.optimiser import clip
from tests.models.neural.conftest import train_network

SMALL = NetworkOptions(embedding=8, hidden=12, epochs=2)
COUNTING = Sentences.from_rows([[START, *range(3, 12), END]] * 30)


def perplexity(network, text):
    return 10 ** -(network.log_probs(text).sum() / text.predictions)


def weight_bytes(network):
    return b"".join(array.tobytes() for array in network.weights.values())


def test_only_a_window_model_forgets_the_proctor(kind, students):
    text, ids = students
    network = train_network(kind, text, len(ids), NetworkOptions())
    state = network.start(1)
    prefix = "as the proctor started the clock , the students opened their"
    for word in prefix.split():
        state = network.advance(state, np.array([ids[word]]))
    y = network.predict(state)[0]
    assert y.argmax() == ids["books" if kind == "window" else "exams"]
    assert 0 < y[UNKNOWN] < 0.01


@pytest.mark.parametrize("preset", PRESETS)
def test_one_sentence_is_enough(kind, preset):
    text = Sentences.from_rows([[START, 3, 4, 5, END]])
    network = train_network(kind, text, 6, NetworkOptions(preset=preset))
    assert perplexity(network, text) < 3
    assert network.history[-1].kept
    assert network.history[-1].valid_perplexity is None


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("tokens", [4, 70, 300])
def test_a_tiny_text_is_not_cut_into_rows(preset, tokens, random_network):
    text = Sentences.from_rows([[START, *range(3, tokens + 2), END]])
    size = preset_recipe(class_of("lstm").STANDARD, preset, tokens, 20).batch
    batch = next(random_network("lstm").batches(text, size, np.random.default_rng(0)))
    assert batch.inputs.shape[1] == 1


def test_a_long_sentence_is_trained_and_scored_in_pieces(kind):
    text = Sentences.from_rows([[START, *list(range(3, 12)) * 2500, END]])
    tracemalloc.start()
    try:
        network = train_network(kind, text, 12, NetworkOptions(embedding=32, hidden=64, epochs=1))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert network.history[0].valid_perplexity < 2
    assert peak < 16 << 20


def test_a_large_vocabulary_is_learnt_with_the_sampled_softmax():
    rows = [[START, word, word + 1, END] for word in range(3, 43, 2)] * 100
    network = train_network("window", Sentences.from_rows(rows), 6000, replace(SMALL, embedding=32, epochs=6))
    assert perplexity(network, Sentences.from_rows(rows[:20])) < 1.3 * 20 ** (1 / 3)


def test_unknown_words_are_expected_where_rare_words_are():
    rows = [[START, 3, 5 + index if index % 2 else 5, 4, END] for index in range(400)]
    network = train_network("window", Sentences.from_rows(rows), 405, replace(SMALL, epochs=10))
    slot, after = 10 ** network.log_probs(Sentences.from_rows([[START, 3, UNKNOWN, 4]]))[2:]
    assert 0.1 < slot < 0.5
    assert after > 0.8


def test_the_seed_decides_the_bytes(kind, random_text):
    text = random_text([9] * 50, size=6000)
    first, again, other = (train_network(kind, text, 6000, replace(SMALL, seed=seed)) for seed in (1, 1, 2))
    assert weight_bytes(first) == weight_bytes(again) != weight_bytes(other)
    assert first.pack()[0] == again.pack()[0]


def test_the_best_weights_are_kept_and_each_epoch_is_reported(kind):
    backwards, reports = Sentences.from_rows([[START, *range(11, 2, -1), END]]), []
    options = replace(SMALL, epochs=4, learning_rate=0.02)
    network = train_network(kind, COUNTING, 12, options, valid=backwards, on_progress=reports.append)
    best = min(network.history, key=lambda epoch: epoch.valid_perplexity)
    assert [epoch for epoch in network.history if epoch.kept] == [best]
    assert best.epoch < 4
    assert perplexity(network, backwards) == pytest.approx(best.valid_perplexity, rel=1e-4)
    assert [report.finished.epoch for report in reports if report.finished] == [1, 2, 3, 4]
    fractions = [report.fraction for report in reports]
    assert fractions == sorted(fractions)
    assert fractions[-1] == 1


@pytest.mark.parametrize("epochs_done", [0, 2])
def test_ctrl_c_gives_the_best_network_so_far(kind, epochs_done):
    def interrupt(progress):
        if not epochs_done or (progress.finished and progress.epoch == epochs_done):
            raise KeyboardInterrupt

    with pytest.raises(TrainingInterrupted) as caught:
        train_network(kind, COUNTING, 12, replace(SMALL, epochs=5), valid=COUNTING, on_progress=interrupt)
    network = caught.value.model
    assert len(network.history) == epochs_done
    assert perplexity(network, COUNTING) < 15


@pytest.mark.parametrize("rate", [100, 1e30, 1e300])
def test_divergence_stops_with_advice(kind, rate, random_text):
    with pytest.raises(TrainingError, match="--learning-rate"):
        train_network(kind, random_text([9] * 100), 12, replace(SMALL, learning_rate=rate))


def test_a_network_worse_than_the_unigram_gets_a_warning(random_network, caplog):
    train_network("rnn", COUNTING, 12, SMALL)
    assert not caplog.text
    poor = random_network("rnn")
    poor.weights["b2"][UNKNOWN] = 4
    train_network("rnn", COUNTING, 12, NetworkOptions(epochs=1, learning_rate=1e-6), resume=poor)
    assert "--learning-rate" in caplog.text


def test_minutes_end_the_run_by_the_clock(monkeypatch, random_text):
    ticks, reports = itertools.count(), []
    monkeypatch.setattr("time.monotonic", lambda: next(ticks) / 10)
    options = replace(SMALL, epochs=None, minutes=1)
    network = train_network("rnn", random_text([9] * 500), 12, options, on_progress=reports.append)
    assert 50 < next(ticks) / 10 < 62
    assert (reports[-1].fraction, reports[-1].epochs) == (1, None)
    assert network.settings["minutes"] == 1


def test_resume_goes_on_from_a_model_and_leaves_it_alone(kind):
    earlier = train_network(kind, COUNTING, 12, replace(SMALL, untied=True))
    for array in earlier.weights.values():
        array.flags.writeable = False
    later = train_network(kind, COUNTING, 12, NetworkOptions(epochs=2), resume=earlier)
    assert later.layout == earlier.layout
    assert perplexity(later, COUNTING) < perplexity(earlier, COUNTING)


@pytest.mark.parametrize(
    ("kind", "size", "options", "message"),
    [
        ("rnn", 12, {}, "of kind rnn"),
        ("window", 13, {}, "vocabulary"),
        ("window", 12, {"hidden": 6}, "--hidden of 5"),
        ("window", 12, {"window": 4}, "--window of 3"),
        ("window", 12, {"untied": True}, "--untied"),
    ],
)
def test_resume_refuses_other_shapes(kind, size, options, message, random_network):
    with pytest.raises(OptionError, match=message):
        train_network(kind, COUNTING, size, NetworkOptions(**options), resume=random_network("window"))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        *[(name, [0, -1, 1.5, True]) for name in ("window", "embedding", "hidden", "epochs")],
        *[(name, [0, -1, math.nan, math.inf, "1"]) for name in ("learning_rate", "minutes")],
        ("dropout", [-0.1, 1, math.nan]),
        ("preset", ["huge"]),
        ("seed", [-1, 0.5]),
    ],
)
def test_a_bad_option_is_named(name, values):
    for value in values:
        with pytest.raises(OptionError, match=f"^--{name.replace('_', '-')} must"):
            NetworkOptions(**{name: value})


def test_a_recurrent_network_has_no_window():
    with pytest.raises(OptionError, match="--window"):
        check_options("lstm", window=3)


def test_empty_text_is_refused():
    with pytest.raises(CorpusError):
        train_network("rnn", Sentences.from_rows([]), 12, SMALL)
    with pytest.raises(CorpusError, match="--valid"):
        train_network("rnn", COUNTING, 12, SMALL, valid=Sentences.from_rows([]))


def test_limits_are_refused_before_anything_is_allocated(monkeypatch):
    with pytest.raises(LimitError, match="--window"):
        NetworkOptions(window=21)
    with pytest.raises(LimitError, match="parameters"):
        train_network("lstm", COUNTING, 12, NetworkOptions(hidden=10**9))
    monkeypatch.setattr("lmrepl.limits.available_memory", lambda: 100 << 20)
    with pytest.raises(LimitError, match="memory"):
        train_network("lstm", COUNTING, 12, NetworkOptions(hidden=5000))


def test_gradients_are_clipped_as_one_vector():
    gradients = [np.array([3.0]), np.array([[4.0]])]
    clip(gradients, 10)
    assert [gradient.item() for gradient in gradients] == [3, 4]
    clip(gradients, 1)
    assert [gradient.item() for gradient in gradients] == pytest.approx([0.6, 0.8])
