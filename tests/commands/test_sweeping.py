import math
from pathlib import Path

import numpy as np
import pytest

import lmrepl
from lmrepl.api import sweeping

TEXT = "a a b\na c\nb a d\n"
UNIGRAM = ("--order", 1, "--smoothing", "add-k")


@pytest.fixture
def files():
    Path("train.txt").write_text(TEXT)
    Path("valid.txt").write_text("a d\n")
    return "-c", "train.txt", "--valid", "valid.txt", "--split", "lines"


def test_less_text_is_measured_under_the_whole_vocabulary(run, files):
    # Six outcomes: a, b, c, d, </s> and <unk>. The first line has 4 tokens, and all three have 11.
    rows = run("sweep", "words", "3,100%", *files, *UNIGRAM, "--format", "jsonl").objects
    on_paper = [(3 * 1 * 2 / 10**3) ** (-1 / 3), (5 * 2 * 4 / 17**3) ** (-1 / 3)]
    assert [row["perplexity"] for row in rows] == pytest.approx(on_paper, rel=1e-5)
    assert [(row["value"], row["words"]) for row in rows] == [(3, 3), ("100%", 8)]


def test_a_row_is_what_train_and_evaluate_give():
    text, held_out = lmrepl.load_corpus("students").hold_out(0.1)
    result = lmrepl.sweep("order", np.arange(1, 4), "students", smoothing="witten-bell", min_count=30)
    for order, row in enumerate(result.rows, 1):
        model = lmrepl.train("ngram", text, order=order, smoothing="witten-bell", min_count=30)
        assert row.perplexity == model.evaluate(held_out).perplexity
        assert (row.value, row.parameters) == (order, model.info().parameters)


@pytest.mark.parametrize(
    ("line", "values"),
    [
        ("order 1..3", "1 2 3"),
        ("order 1-2, 5", "1 2 5"),
        ("order 1..9x2", "1 2 4 8"),
        ("k 0.1..0.3+0.1", "0.1 0.2 0.3"),
        ("k 1e-3,1", "0.001 1"),
        ("Smoothing mle,katz", "mle katz"),
        ("prune 0,0/1/1", "0 0,1,1"),
        ("context sentence,document", "sentence document"),
        ("untied off,on --epochs 1 --kind rnn", "0 1"),
        ("kind window,lstm --epochs 1", "window lstm"),
    ],
)
def test_lists_and_ranges(run, files, line, values):
    assert [row[0] for row in run("sweep", *line.split(), *files).rows] == values.split()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("order 1,2,0", "at least 1"),
        ("order 1,two", "'two'"),
        ("order 5..1", "no range"),
        ("order 0..8x2", "no range"),
        ("order ,", "needs values"),
        ("seed 1..99999999999", "at most 100"),
        ("order 1,2 --order 3", "cannot be fixed"),
        ("order 1,2 --kind lstm", "does not apply"),
        ("kind rnn,oracle", "no kind"),
        ("heads 2,5 --embedding 64", "--heads"),
        ("context sentence,page", "sentence or document"),
        ("dropout 0.5,1", "below 1"),
        ("min-count 1,2", "changes the vocabulary"),
        ("colour 1,2", "choose from words"),
        ("words 3,9", "has 8 words"),
        ("words 3,x%", "has 8 words"),
        ("order 1,2 --holdout 0.2", "not both"),
    ],
)
def test_a_bad_value_is_refused_before_any_training(run, files, monkeypatch, line, cause):
    monkeypatch.setattr(sweeping, "train", lambda **_: pytest.fail("it trained"))
    assert cause in run("sweep", *line.split(), *files, ok=False).error


def test_ctrl_c_keeps_the_rows_so_far(run, files, monkeypatch):
    def train(**options):
        if options["order"] == 3:
            raise KeyboardInterrupt
        return lmrepl.train(**options)

    monkeypatch.setattr(sweeping, "train", train)
    piped = run("sweep", "order", "1..4", *files, ok=False)
    assert piped.status == 130 and [row[0] for row in piped.rows] == ["1", "2"]
    assert run("sweep", "order", "1..4", *files, "--format", "table", ok=False).out.count("●") == 2
    with pytest.raises(lmrepl.SweepInterrupted) as stop:
        lmrepl.sweep("order", [1, 2, 3], "train.txt")
    assert [row.value for row in stop.value.sweep.rows] == [1, 2]


def test_the_prompt_sweeps_the_loaded_text_and_keeps_its_model(run):
    lines = [":load --holdout 0.3 students", ":sweep order 2,3", ":eval", ":models"]
    _, swept, evaluated, *models = run("repl", stdin="\n".join(lines)).rows
    assert swept[1] == evaluated[1] and [name for name, *_ in models] == ["ngram3-starter", "ngram3"]


@pytest.mark.parametrize("columns", [80, 50, 30])
def test_the_plot_fits_and_has_a_point_for_each_finite_row(run, monkeypatch, columns):
    monkeypatch.setenv("COLUMNS", str(columns))
    Path("train.txt").write_text("a b\nb c\n")
    Path("valid.txt").write_text("a b c\n")  # its bigrams were seen, but not its trigram
    line = ("sweep", "order", "1..8", "-c", "train.txt", "--valid", "valid.txt", "--smoothing", "mle")
    finite = [row for row in run(*line).rows if math.isfinite(float(row[1]))]
    shown = run(*line, "--format", "table").out
    assert shown.count("●") == len(finite) == 2
    assert max(map(len, shown.splitlines())) <= columns
