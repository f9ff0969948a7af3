from pathlib import Path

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


def test_tuning_on_training_text_is_refused(ngram):
    for text in ("a b\nb c", "a b\nb c\nc a"):
        with pytest.raises(lmrepl.OptionError, match="reward memory"):
            lmrepl.mix([ngram("a b / b c"), ngram("c", order=1)], tune=lmrepl.corpus_from_text(text))


@pytest.mark.parametrize("weights", [[1], [0.5, 0.6], [-1, 2], [np.nan, 1]])
def test_bad_weights_are_refused(small_model, weights):
    with pytest.raises(lmrepl.OptionError, match="--weights"):
        lmrepl.mix([small_model("katz"), small_model("rnn")], weights=weights)


def test_a_part_shares_its_unknown_word_among_the_words_that_it_lacks(ngram):
    cats, dogs = ngram("cats nap / cats purr"), ngram("dogs nap / dogs dig holes")
    mixture = lmrepl.mix([cats, dogs], weights=[0.25, 0.75])
    # The cats' model lacks three words and the dogs' two, and <unk> keeps a share in each.
    expected = 0.25 * prob(cats, "cats", "purr") + 0.75 * prob(dogs, "cats", "<unk>") / 3
    assert prob(mixture, "cats", "purr") == pytest.approx(expected)
    assert [part.prob for part in mixture.explain("dogs dig").parts] == pytest.approx(
        [prob(cats, "dogs", "<unk>") / 4, prob(dogs, "dogs", "dig")]
    )
    assert sum(item.prob for item in mixture.next_words("dogs", 0)) == pytest.approx(1)


def test_two_texts_meet_within_a_sentence(run):
    Path("a.txt").write_text("Alice sat by the door.\nAlice ran.\n")
    Path("b.txt").write_text("Watson stood by the window.\nThen Watson slept.\n")
    for name in "ab":
        run("train", "ngram", f"{name}.txt", "-o", name)
    run("mix", "-m", "a", "-m", "b", "-o", "both")
    asked = "write", "-m", "both", "--sentences", 1, "--contains", "window", "Alice"
    assert run(*asked).out == "Alice sat by the window.\n"
    with_texts = run(*asked, "-c", "a.txt", "-c", "b.txt")
    assert (with_texts.out, with_texts.err) == ("Alice sat by the window.\n", "")


def test_an_arpa_file_mixes_with_the_model_that_it_came_from(ngram):
    model = ngram("The cat sat. / A dog sat.")
    mixture = lmrepl.mix([lmrepl.load_model(model.export("m.arpa")), model])
    assert mixture.score("The dog sat.").log10 == pytest.approx(model.score("The dog sat.").log10, abs=1e-5)


def test_words_and_characters_do_not_mix(ngram):
    letters = lmrepl.train("ngram", lmrepl.corpus_from_text("a b", unit="char"))
    with pytest.raises(lmrepl.LmreplError, match="--unit"):
        lmrepl.mix([ngram("a b"), letters])


@pytest.mark.parametrize("source", ["big", "big.txt"])
def test_one_vocabulary_makes_perplexities_comparable(run, source):
    Path("big.txt").write_text("a b c d\n")
    Path("small.txt").write_text("a b z\n")
    run("train", "ngram", "big.txt", "-o", "big")
    run("train", "ngram", "small.txt", "-o", "odd")
    run("train", "ngram", "small.txt", "--vocabulary", source, "-o", "even")
    words = {item.word for item in lmrepl.load_model("even").next_words("a", 0)}
    assert words == {"a", "b", "c", "d", "<unk>", "</s>"}
    assert "vocabulary of odd is not" in run("eval", "-m", "odd", "-m", "big", "-m", "even", "big.txt").err
    assert "comparable" not in run("eval", "-m", "big", "-m", "even", "big.txt").err
