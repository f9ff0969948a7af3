from pathlib import Path

import pytest
from rich.cells import cell_len

import lmrepl
from lmrepl.commands import training

TEXT = "the cat sat\nthe cat sat\nthe dog ran\n"


@pytest.fixture(autouse=True)
def book():
    Path("book.txt").write_text(TEXT)


def test_the_main_job(run):
    trained = run("train", "ngram", "book.txt", "--smoothing", "mle", "-o", "book")
    assert trained.out == "" and "3 sentences, 9 words, vocabulary 7 · utf-8" in trained.err
    assert str(lmrepl.saved_models()["book"]) in trained.err
    rows = run("next", "-m", "book", "The").rows
    assert [(word, float(prob)) for word, prob in rows] == [
        ("cat", pytest.approx(2 / 3)),
        ("dog", pytest.approx(1 / 3)),
    ]
    assert run("-m", "book", "sample", "--temperature", 0, "-n", 2).out == "the cat sat\n" * 2
    assert run("complete", "-m", "book", "the d").out == "the dog ran\n"
    assert run("count", "-c", "book.txt", "the cat").rows == [
        ["1", "the", "3"],
        ["1", "cat", "2"],
        ["2", "the cat", "2"],
    ]
    assert run("models").rows[0][:2] == ["book", "saved"]
    assert run("corpora").rows[0][:2] == ["everyday", "bundled"]


@pytest.mark.parametrize(
    ("prefix", "expected"), [("i want to", "go"), ("she opened the", "door"), ("what do you", "want")]
)
def test_the_default_model_is_sensible(run, prefix, expected):
    assert expected in [row[0] for row in run("next", "--top", 3, prefix).rows]


def test_next_reads_prefixes_from_a_pipe(run):
    objects = run("next", "-c", "book.txt", "--format", "jsonl", stdin="the\n\nzzz the cat\n").objects
    assert [each["context"] for each in objects] == [["<s>", "the"], ["<s>"], ["the", "cat"]]


def test_tokenize_gives_a_sentence_a_line(run):
    assert run("tokenize", stdin="Mr. Hall left. Don't go!\n\n").out == "mr. hall left .\ndon't go !\n"
    assert run("tokenize", "--unit", "char", "--keep-case", "A b").out == "A ▁ b\n"


def test_a_corpus_beside_a_model_is_at_hand_only_if_it_is_the_training_text(run):
    run("train", "ngram", "book.txt", "-o", "m", "--split", "paragraphs", "--keep-case", "--min-count", 2)
    assert run("explain", "-m", "m", "-c", "book.txt", "--format", "jsonl", "the cat").objects[0]["sources"]
    Path("book.txt").unlink()
    assert "-c" in run("sample", "-m", "m", "--novel", ok=False).error
    assert "not the text" in run("sample", "-m", "m", "-c", "students").err


def test_validation_text_stays_out_of_the_vocabulary(run):
    Path("valid.txt").write_text("the zebra sat\n")
    result = run("train", "rnn", "book.txt", "--valid", "valid.txt", "--epochs", 2, "-o", "m")
    assert "epoch 2/2" in result.err and "validation perplexity" in result.err
    assert lmrepl.load_model("m").score("zebra").unknown == 1


def test_resume_keeps_the_vocabulary_and_the_text_options(run):
    run("train", "window", "book.txt", "--unit", "char", "--epochs", 1, "--hidden", 8, "-o", "a")
    Path("more.txt").write_text("the zebra sat\n")
    run("train", "window", "more.txt", "--resume", "a", "--epochs", 1, "-o", "b")
    first, second = (lmrepl.load_model(name).info() for name in "ab")
    assert (second.vocabulary, second.blocks, second.text_options) == (
        first.vocabulary,
        first.blocks,
        first.text_options,
    )


def test_an_interrupted_run_replaces_no_file(run, monkeypatch):
    def interrupt(self, progress):
        if progress.epoch == 2:
            raise KeyboardInterrupt

    run("train", "ngram", "book.txt", "-o", "m.safetensors")
    monkeypatch.setattr(training.TrainingProgress, "update", interrupt)
    for _ in range(2):
        assert run("train", "lstm", "book.txt", "--epochs", 3, "-o", "m.safetensors", ok=False).status == 130
    kinds = {path.name: lmrepl.load_model(path).kind for path in Path().glob("m.*")}
    assert kinds == {
        "m.safetensors": "ngram",
        "m.partial.safetensors": "lstm",
        "m.partial-2.safetensors": "lstm",
    }


def test_info_shows_w_growing_with_the_window_alone(run):
    def shapes(kind, *options):
        run("train", kind, "book.txt", "--embedding", 4, "--hidden", 6, "--epochs", 1, *options, "-o", "m")
        [info] = run("info", "-m", "m", "--format", "jsonl").objects
        assert info["parameters"] == sum(block["parameters"] for block in info["blocks"])
        return {block["name"]: block["shape"] for block in info["blocks"]}

    assert (shapes("window", "--window", 2)["W"], shapes("window", "--window", 5)["W"]) == ([6, 8], [6, 20])


def test_eval_says_when_it_is_given_the_training_text(run):
    assert "training text" in run("eval", "-c", "book.txt", "book.txt").err
    assert "training text" not in run("eval", "-c", "book.txt", "-", stdin="the dog sat\n").err


def test_the_default_window_model_beats_the_unigram():
    text, held_out = lmrepl.load_corpus("everyday").hold_out(0.1)
    window, unigram = lmrepl.train("window", text), lmrepl.train("ngram", text, order=1)
    assert window.evaluate(held_out).perplexity < 0.7 * unigram.evaluate(held_out).perplexity


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("train ngram missing.txt -o m", 1, "missing.txt"),
        ("train ngram book.txt", 2, "-o"),
        ("train ngram -o m", 2, "Name a corpus"),
        ("train gpt book.txt -o m", 2, "ngram"),
        ("train ngram book.txt -o m --order three", 2, "--order"),
        ("train ngram book.txt -o m --epochs 2", 2, "--epochs does not apply"),
        ("train lstm book.txt -o m --window 2", 2, "--window does not apply"),
        ("train rnn book.txt -o m --dropout 1.5", 2, "--dropout"),
        ("train ngram book.txt -o m --min-count 0", 2, "--min-count"),
        ("next -m missing the", 1, "no saved model"),
        ("next -m book.txt the", 1, "-c"),
        ("next -m ./ the", 1, "folder"),
        ("next --top -1 the", 2, "--top"),
        ("next --tpo 1 the", 2, "--top"),
        ("nxet", 2, "did you mean next"),
        ("load book.txt", 2, ":load"),
        ("sample -n 0", 2, "-n"),
        ("sample --top-p 2", 2, "--top-p"),
        ("score --file missing.txt", 1, "missing.txt"),
        ("score --encoding klingon", 2, "--encoding"),
        ("eval -c book.txt", 2, "Name the corpus"),
        ("filter --max-perplexity 9", 2, "-m"),
        ("filter -c book.txt", 2, "--max-perplexity"),
        ("rank", 2, "-m"),
        ("export -c book.txt -o m.txt", 2, ".arpa"),
        ("export -c book.txt -o m.vec", 2, "embeddings"),
        ("mix -o m", 2, "two models"),
        ("corpora get alise", 1, "did you mean alice"),
    ],
)
def test_a_mistake_gets_one_clear_line(run, line, status, message):
    result = run(*line.split(), ok=False)
    assert (result.status, result.out) == (status, "")
    assert message in result.error


@pytest.mark.parametrize("width", [40, 80, 200])
def test_every_table_fits_the_screen(run, small_model, monkeypatch, width):
    monkeypatch.setenv("COLUMNS", str(width))
    for name in ("katz", "lstm", "mixture"):
        small_model(name).save(name)
    long = "the cat sat on the 语言模型 supercalifragilisticexpialidocious" * 2 + " mat"
    Path("pairs.tsv").write_text("the cat\tcat the\n")
    both = ("-m", "katz", "-m", "mixture")
    calls = [
        (command, "-m", name, long)
        for command in ("next", "explain", "sample", "complete")
        for name in ("katz", "lstm", "mixture")
    ]
    calls += [("score", "-m", "lstm", "--entropy", long), ("score", *both, long), ("next", *both, long)]
    calls += [
        ("score", *both),
        ("rank", "-m", "katz"),
        ("count", "-c", "book.txt", long),
        ("info", "-c", "everyday"),
    ]
    calls += [
        ("eval", *both, "--accuracy", "book.txt"),
        ("pairs", *both, "pairs.tsv"),
        ("similar", "-m", "lstm", "cat"),
    ]
    for call in [*calls, ("info", "-m", "lstm", "-m", "mixture"), ("models",), ("corpora",)]:
        lines = run(*call, "--format", "table", stdin=long).out.splitlines()
        assert 0 < max(map(cell_len, lines)) <= width, call
