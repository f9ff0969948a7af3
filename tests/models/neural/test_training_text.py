"""What is done to the text before a network sees it: holding out, hiding words, batching."""

import numpy as np
import pytest

from lmrepl.ids import END, NO_START, START, UNKNOWN, Sentences
from lmrepl.models.neural.training.text import UnknownWords, hold_out


def numbered(lengths):
    """Sentences in which no word occurs twice, and each is its predecessor plus one."""
    words = iter(range(3, 3 + sum(lengths)))
    return Sentences.from_rows([START, *(next(words) for _ in range(n)), END] for n in lengths)


def test_window_batches_hold_each_prediction_once(random_network):
    batches = random_network("window", window=2).batches(numbered([3, 1]), 4, np.random.default_rng(0))
    found = [(*inputs, target) for b in batches for inputs, target in zip(b.inputs, b.targets, strict=True)]
    expected = [(START, START, 3), (START, 3, 4), (3, 4, 5), (4, 5, END), (START, START, 6), (START, 6, END)]
    assert sorted(found) == sorted(expected)


def test_each_row_goes_on_where_its_last_batch_stopped(random_network):
    network = random_network("rnn")
    network.STEPS = 5
    batches = list(network.batches(numbered([50, 2, 7, 1]), 20, np.random.default_rng(0)))
    inputs, fresh = np.concatenate([b.inputs for b in batches]), np.concatenate([b.fresh for b in batches])
    targets = np.concatenate([b.targets for b in batches]).reshape(inputs.shape)
    assert max(len(batch.inputs) for batch in batches) <= 5
    assert sorted(targets.ravel()) == [END] * 4 + list(range(3, 63))
    np.testing.assert_array_equal(inputs[1:], np.where(targets == END, START, targets)[:-1])
    np.testing.assert_array_equal(fresh[1:], inputs[1:] == START)
    assert fresh[0].all()


def test_a_short_text_is_all_trained_on(random_text):
    text = random_text([8] * 20)
    assert hold_out(text) == (text, None)


@pytest.mark.parametrize("lengths", [[8] * 1000, [10_000], [5000, 5000]], ids=len)
def test_a_small_share_is_held_out(lengths, random_text):
    text = random_text(lengths)
    train, valid = hold_out(text)
    assert train.predictions + valid.predictions == text.predictions
    assert 0.02 < valid.predictions / text.predictions < 0.1
    assert valid.ids[0] == (START if len(lengths) > 2 else NO_START)


def test_words_that_occur_only_in_the_held_out_share_are_unknown_there():
    _, valid = hold_out(numbered([10] * 500))
    assert set(valid.ids) == {START, UNKNOWN, END}


def test_as_many_words_are_hidden_as_were_seen_once():
    counts = np.array([0, 0, 1, *[1] * 1000, *[2] * 500, *[20] * 1500])
    text = Sentences.from_rows([[START, *np.repeat(np.arange(3, len(counts)), counts[3:]), END]])
    unknown = UnknownWords(counts, np.random.default_rng(0))
    assert unknown.counts[UNKNOWN] == pytest.approx(1000)
    assert np.count_nonzero(unknown.hide(text).ids == UNKNOWN) == pytest.approx(1000, rel=0.1)


def test_a_text_with_its_own_unknown_words_is_left_alone(random_text):
    unknown, text = UnknownWords(np.array([50, 0, 9, *[1] * 9]), np.random.default_rng(0)), random_text([500])
    np.testing.assert_array_equal(unknown.hide(text).ids, text.ids)
    np.testing.assert_array_equal(unknown.hide_inputs(text.ids), text.ids)
