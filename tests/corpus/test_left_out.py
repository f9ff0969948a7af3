"""Whatever reads a corpus says what it left out."""

import logging
from pathlib import Path

import pytest

import lmrepl

PROSE = "The ferry left. Nobody waved.\n\nIt rained. The gulls followed.\n\n" * 3
NOTICE = "Left out of book: 2 headings."


@pytest.fixture
def model():
    Path("book.txt").write_text(f"CHAPTER 1\n\n{PROSE}THE END\n")
    Path("plain.txt").write_text(PROSE + "The end came.\n")
    trained = lmrepl.train("ngram", "plain.txt")
    trained.save("m")
    return trained


@pytest.mark.parametrize(
    "call",
    [
        "eval -m m book.txt",
        "train window plain.txt --epochs 1 --valid book.txt -o w",
        "mix -m m -m m --tune book.txt -o both",
        "explain -m m -c book.txt the",
        "next -c book.txt the",
    ],
)
def test_commands_report_it(run, model, call):
    assert run(*call.split()).err.count("2 headings") == 1


def test_the_library_logs_it(model, caplog):
    caplog.set_level(logging.INFO, "lmrepl")
    model.evaluate("plain.txt")
    assert "Left out" not in caplog.text
    model.evaluate("book.txt")
    lmrepl.load_corpus("book.txt")
    assert caplog.messages.count(NOTICE) == 2


@pytest.mark.parametrize(
    "sentence",
    [
        "CHAPTER 9 was the best of them.",
        "CHAPTER IX, which she wrote at sea, is short.",
        "CHAPTER 9, I think, was the best.",
        "CHAPTER 9's last page is torn.",
        "CHAPITRE 2 est le meilleur.",
    ],
)
def test_a_sentence_that_begins_like_a_heading_is_evaluated(model, sentence):
    text = f"{PROSE}{sentence}\n"
    Path("test.txt").write_text(text)
    scored = sum(score.tokens for score in model.score_lines(text.splitlines()))
    assert model.evaluate("test.txt").tokens == scored
