"""`eval` gives what `score` gives, for text that it reads as a whole."""

import math
from pathlib import Path

import pytest

import lmrepl
from lmrepl.commands.workspace import Workspace
from lmrepl.repl.lines import run_line

PROSE = "The cat sat on the mat. The dog ran.\n\nA dog saw the cat. It ran off.\n\nThe cat ran. A dog sat.\n"
A_SENTENCE_A_LINE = "The cat sat.\nThe dog ran.\n\nA dog saw the cat.\nIt ran off.\nThe cat ran.\n"
READINGS = [
    (PROSE, {"split": "prose"}),
    (PROSE, {"split": "paragraphs"}),
    (PROSE, {"keep_lines": True}),
    (A_SENTENCE_A_LINE, {"split": "lines"}),
]


@pytest.mark.parametrize("unit", ["word", "char", "bpe"])
@pytest.mark.parametrize(("text", "options"), READINGS, ids=["prose", "paragraphs", "kept", "lines"])
def test_one_line_has_one_figure(text, options, unit):
    corpus = lmrepl.corpus_from_text(text, unit=unit, **options)
    for context in ("document",) if options.get("keep_lines") else ("sentence", "document"):
        model = lmrepl.train("ngram", corpus, context=context)
        for line in ("The cat ran.", "The dog sat. A zebra ran.", "the cat"):
            Path("one.txt").write_text(line + "\n")
            result, score = model.evaluate("one.txt"), model.score(line)
            assert (result.log10, result.tokens) == (pytest.approx(score.log10), score.tokens), (
                context,
                line,
            )


@pytest.mark.parametrize("options", [{}, {"unit": "char"}, {"unit": "bpe"}, {"keep_lines": True}], ids=str)
def test_padding_changes_no_bits_a_byte(options):
    model = lmrepl.train("ngram", lmrepl.corpus_from_text(A_SENTENCE_A_LINE, split="lines", **options))
    Path("plain.txt").write_text("The dog sat.\nA café ran.\n", "utf-8")
    Path("padded.txt").write_text("The    dog\t\tsat.      \n<s> A\u3000café   ran.  \n", "utf-8")
    for name in ("plain.txt", "padded.txt"):
        result = model.evaluate(name)
        assert result.bits_per_byte == pytest.approx(-result.log10 * math.log2(10) / 26)


def test_white_space_that_a_model_predicts_is_counted():
    model = lmrepl.train("ngram", lmrepl.corpus_from_text("a  b\n", unit="char", keep_lines=True))
    Path("test.txt").write_text("  b   a\n\nb\n")
    result = model.evaluate("test.txt")
    assert result.bits_per_byte == pytest.approx(-result.log10 * math.log2(10) / 11)


def test_tsv_and_csv_have_every_field_of_json(run, saved):
    Path("test.txt").write_text("a zorp\n")
    command = "eval", *saved("a b"), "test.txt"
    [fields] = run(*command, "--format", "jsonl").objects
    header, row = run(*command, "--header").rows
    assert (header, row[-1]) == (list(fields), "lower-casing, unknown words")


@pytest.mark.parametrize("accuracy", [False, True])
def test_progress_is_told_inside_one_long_document(accuracy):
    corpus = lmrepl.corpus_from_text(PROSE, split="prose")
    network = lmrepl.train("rnn", corpus, context="document", embedding=4, hidden=4, epochs=1)
    text = lmrepl.corpus_from_text("The dog sat on the cat. " * 700, split="prose")
    for model in (network, lmrepl.mix([network], cache=True))[: 1 if accuracy else 2]:
        shares = []
        model.evaluate(text, accuracy=accuracy, on_progress=shares.append)
        assert shares == sorted(shares)
        assert (shares[0], shares[-1], len(set(shares)) > 3) == (0, 1, True)


def test_the_prompt_measures_only_on_text_that_the_model_has_not_learnt(capsys):
    Path("book.txt").write_text("".join(f"the cat saw {number} dogs\n" for number in range(20)))
    Path("other.txt").write_text("the cat saw dogs\n")
    workspace = Workspace(in_repl=True)

    def is_measured(*lines):
        for line in lines:
            run_line(workspace, line)
        capsys.readouterr()
        try:
            run_line(workspace, ":eval -m own")
        except lmrepl.OptionError as error:
            assert "fair test" in str(error)
        return bool(capsys.readouterr().out)

    assert is_measured(":load book.txt --holdout 0.2", ":train ngram --name own")
    assert not is_measured(":load book.txt")
    assert not is_measured(":load book.txt --holdout 0.5")
    assert is_measured(":load book.txt --holdout 0.1")
    assert is_measured(":load other.txt")
