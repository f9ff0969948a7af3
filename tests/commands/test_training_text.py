"""Which text a training takes, and what it says about it."""

from pathlib import Path

import pytest

import lmrepl
from lmrepl.commands.corpus import DEFAULT_CORPUS

TINY = {"hidden": 4, "embedding": 4, "epochs": 1}


@pytest.fixture
def script(run):
    Path("one.txt").write_text("a b c\n")
    Path("two.txt").write_text("a b x y\n")
    lmrepl.train("rnn", "one.txt", **TINY).save("net")
    return lambda *lines, ok=True: run("repl", stdin="\n".join(lines), ok=ok)


@pytest.mark.parametrize(
    ("before", "corpus", "why"),
    [
        ([], DEFAULT_CORPUS, "the demo corpus"),
        ([":train ngram --unit char"], DEFAULT_CORPUS, "the demo corpus"),
        ([":train ngram one.txt"], "one", "the text last trained on"),
        (
            [":train ngram one.txt", ":train ngram two.txt", ":open net"],
            "two",
            "the text last trained on",
        ),
        ([":load one.txt", ":train ngram two.txt"], "one", "the loaded corpus"),
        ([":train ngram two.txt", ":load one.txt", ":open net"], "one", "the loaded corpus"),
    ],
)
def test_a_bare_train_says_which_text_it_takes(script, before, corpus, why):
    assert f"Training on {corpus}, {why}" in script(*before, ":train ngram -o m").err
    assert lmrepl.load_model("m").info().corpus == corpus


@pytest.mark.parametrize(
    "lines",
    [[":open net", ":train ngram"], [":open net", ":train rnn --resume net"], [":train rnn --resume net"]],
)
def test_another_texts_model_is_not_followed_by_the_demo(script, lines):
    assert "No corpus is loaded" in script(*lines, ok=False).error


def test_resume_gives_the_unknown_share_and_keeps_both_corpora(script):
    assert "50% of the words of two (2 of 4)" in script(":train rnn two.txt --resume net --epochs 1 -o m").err
    info = lmrepl.load_model("m").info()
    assert (info.corpus, info.corpus_words) == ("one, two", 7)


def test_resume_on_the_same_text_lists_it_once_and_keeps_its_limits(caplog):
    text = lmrepl.corpus_from_text("a a b c")
    first = lmrepl.train("rnn", text, min_count=2, **TINY)
    info = lmrepl.train("rnn", text, resume=first, epochs=1).info()
    assert (info.corpus, info.corpus_words, info.settings["min_count"]) == ("text", 4, 2)
    assert "unknown" not in caplog.text


def test_unfamiliar_held_out_text_gets_a_warning_but_a_literal_unk_does_not(caplog):
    text, marked, foreign = map(lmrepl.corpus_from_text, ["a b c", "a <unk> <unk>", "a x y z"])
    lmrepl.train("rnn", text, valid=marked, **TINY)
    assert "unknown" not in caplog.text
    lmrepl.train("rnn", text, valid=foreign, **TINY)
    [warning] = [message for message in caplog.messages if message.startswith("75% of the words")]
    assert "--valid" in warning
