import numpy as np
import pytest

import lmrepl


def prob(model, prefix, word):
    return {item.word: item.prob for item in model.next_words(prefix, 0)}[word]


def test_a_mixture_is_the_weighted_sum(small_model):
    a, b = small_model("katz"), small_model("rnn")
    mixture = lmrepl.mix([a, b], weights=[0.3, 0.7])
    expected = 0.3 * prob(a, "the", "cat") + 0.7 * prob(b, "the", "cat")
    assert prob(mixture, "the", "cat") == pytest.approx(expected)
    shares = [part.share for part in mixture.explain("the cat").parts]
    assert shares == pytest.approx([0.3 * prob(a, "the", "cat") / expected, 1 - shares[0]], rel=1e-4)


def test_a_part_with_no_answer_gives_up_its_weight(small_model):
    mixture = lmrepl.mix([small_model("mle"), small_model("katz")])
    assert prob(mixture, "mat dogs", "bark") == pytest.approx(prob(small_model("katz"), "mat dogs", "bark"))


def test_a_mixture_of_mixtures_is_saved_whole(small_model):
    nested = lmrepl.mix([small_model("mixture"), small_model("window")])
    assert lmrepl.load_model(nested.save("nested")).score("the cat") == nested.score("the cat")


def test_tuning_finds_the_best_weights(small_model, caplog):
    parts = [small_model("kneser-ney"), small_model("unigram")]
    text = lmrepl.corpus_from_text("the cat sat on the log\nmat a bark dogs\nsaw on dog the", split="lines")
    tuned = lmrepl.mix(parts, tune=text)
    grid = [lmrepl.mix(parts, weights=[w, 1 - w]).evaluate(text).perplexity for w in np.linspace(0, 1, 21)]
    assert tuned.evaluate(text).perplexity <= min(grid) + 1e-4 < min(grid[0], grid[-1])
    assert "training text" not in caplog.text


def test_tuning_on_training_text_warns(ngram, caplog):
    lmrepl.mix([ngram("a b / b c"), ngram("a b / b c", order=1)], tune=lmrepl.corpus_from_text("a b\nb c"))
    assert "training text" in caplog.text


@pytest.mark.parametrize("weights", [[1], [0.5, 0.6], [-1, 2], [np.nan, 1]])
def test_bad_weights_are_refused(small_model, weights):
    with pytest.raises(lmrepl.OptionError, match="--weights"):
        lmrepl.mix([small_model("katz"), small_model("rnn")], weights=weights)
