"""One rule for unknown words, in every command and for every kind."""

import math
from pathlib import Path

import pytest

import lmrepl

TINY = {"embedding": 8, "hidden": 8, "epochs": 2}
RARE_WORDS = "\n".join(f"the cat saw w{number}x\nthe dog sat" for number in range(60))


def lines(text, **options):
    return lmrepl.corpus_from_text(text, split="lines", **options)


def test_an_unknown_word_is_charged_as_one_word_and_a_written_unk_as_the_class(any_word_model):
    model = any_word_model
    raw, written, unlisted = (
        model.score(f"the {word} sat", unknown=charge).words[1].log10
        for word, charge in (("zorp", "model"), ("<unk>", "penalty"), ("zorp", "penalty"))
    )
    size = model.info().vocabulary
    is_one_word = False
    if model.kind == "ngram" and (model.bundle.model.reach == 0 or not model.count("<unk>")[0].count):
        is_one_word = model.score("<unk>", start=False).words[0].log10 <= 1e-4 - math.log10(size)
    assert written == raw
    assert unlisted == pytest.approx(raw if is_one_word else min(raw, -math.log10(10 * size)))


@pytest.mark.parametrize("smoothing", ["kneser-ney", "witten-bell", "add-k"])
def test_smoothing_alone_already_gives_one_words_probability(smoothing):
    model = lmrepl.train("ngram", lines(RARE_WORDS), smoothing=smoothing)
    assert model.score("the zorp sat").log10 == model.score("the zorp sat", unknown="model").log10


@pytest.mark.parametrize(
    ("kind", "options"), [("ngram", {"smoothing": "katz"}), ("ngram", {"min_count": 2}), ("rnn", TINY)]
)
def test_junk_is_worse_than_a_real_sentence(kind, options):
    model = lmrepl.train(kind, lines(RARE_WORDS + "\nq1 q2 q3\nq4 dog q5\ncat q6 sat q7"), **options)
    junk, real = "qzx vvk jjw", "the dog saw the cat"
    assert model.score(junk).perplexity > model.score(real).perplexity
    assert model.score(junk).log10 < model.score(junk, unknown="model").log10
    assert model.evaluate(lines(junk)).log10 == pytest.approx(model.score(junk).log10)


@pytest.mark.parametrize("context", ["sentence", "document"])
@pytest.mark.parametrize(
    "options", [{}, {"pretokenized": True}, {"unit": "char"}, {"unit": "char", "keep_lines": True}], ids=str
)
def test_every_way_of_reading_tells_an_unlisted_word(options, context):
    text = "a q r b\na s t b\nb u v a\nb w x a"
    context = "document" if options.get("keep_lines") else context
    model = lmrepl.train("ngram", lines(text, **options), min_count=2, context=context, order=1)
    model = lmrepl.load_model(model.save("m"))
    cap = -math.log10(10 * model.info().vocabulary)
    [unlisted] = (word for word in model.score("a z b").words if word.unknown)
    assert unlisted.log10 == pytest.approx(cap)
    assert model.evaluate(lines("a z b", **options)).log10 == pytest.approx(model.score("a z b").log10)


@pytest.mark.parametrize("minutes", [None, 0.5])
def test_training_shows_the_perplexity_that_eval_gives(minutes):
    valid = lines("the cat saw zorp\nthe <unk> sat\nblorp dog sat")
    model = lmrepl.train("rnn", lines(RARE_WORDS), valid=valid, minutes=minutes, **TINY)
    [kept] = (epoch for epoch in model.info().history if epoch.kept)
    assert kept.valid_perplexity == pytest.approx(model.evaluate(valid).perplexity, rel=1e-4)
    assert kept.valid_perplexity > 1.2 * model.evaluate(valid, unknown="model").perplexity


@pytest.mark.parametrize("cache", [False, True])
def test_tuning_gives_no_weight_for_liking_junk(cache):
    parts = [
        lmrepl.train("ngram", lines(RARE_WORDS), **own) for own in ({}, {"order": 1, "smoothing": "katz"})
    ]
    junk = "\n".join(f"the cat saw z{number}z" for number in range(20))
    weights = lmrepl.mix(parts, tune=lines(junk), cache=cache).info().settings["weights"]
    assert weights[1] < 0.02


def test_models_side_by_side_show_the_known_words_and_the_share_of_the_others(run, saved):
    models = *saved("a b / b a"), *saved("a b / b a", "katz", smoothing="katz")
    Path("test.txt").write_text("a zorp b\n")
    for command in (("eval", "test.txt"), ("score", "a zorp b")):
        out = run(*command, *models, "--format", "table").out
        known = lmrepl.load_model("katz").evaluate("test.txt").perplexity_known
        assert ("known only" in out, out.count("25.0%"), f"{known:.2f}" in out) == (True, 2, True)
