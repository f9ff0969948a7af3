"""Faults that people have met in other toolkits. The ARPA layouts are in formats/test_arpa.py."""

import math
import subprocess
from pathlib import Path

import pytest
from rich.cells import cell_len

import lmrepl

KINDS = ["ngram", "window", "rnn", "lstm", "transformer"]


def corpus(text, name="corpus.txt"):
    Path(name).write_bytes(text.replace(" / ", "\n").encode())
    return name


@pytest.mark.parametrize(
    "text", ["owls hunt mice / owls sleep / mice hide", "owls hunt / mice hide / " * 500]
)
def test_tiny_or_repeated_text_falls_back_in_one_line(run, text):
    notices = run("train", "ngram", corpus(text), "-o", "m").err.splitlines()
    assert sum("fixed" in line for line in notices) == 1
    assert lmrepl.load_model("m").next_words("mice")[0].word == "hide"


@pytest.mark.parametrize("smoothing", ["kneser-ney", "add-k", "witten-bell", "katz"])
@pytest.mark.parametrize("prefix", ["a", "c a", "zzz", ""])
def test_probabilities_sum_to_one(ngram, smoothing, prefix):
    table = ngram("a b / a c / b c", smoothing=smoothing).next_words(prefix, top=0)
    assert sum(item.prob for item in table) == pytest.approx(1, abs=1e-5)


def test_kneser_ney_prefers_a_word_with_many_contexts(ngram):
    words = [
        item.word for item in ngram("hong kong / " * 9 + "red cup / big cup / old cup").next_words("zzz", 0)
    ]
    assert words.index("cup") < words.index("kong")


def test_markers_in_the_text(ngram):
    marked, plain = ngram("<s> the <unk> sank </s> / a <s> tag"), ngram("the <unk> sank / a tag")
    assert marked.next_words("a", 0).next == plain.next_words("a", 0).next
    assert marked.next_words("the")[0].word == "<unk>"
    assert (marked.score("<s> the <unk> </s>").tokens, marked.score("the <unk>").unknown) == (3, 1)


def test_an_unknown_word_is_flagged(run, saved):
    [score] = run("score", *saved("cats nap"), "--words", "--format", "jsonl", "yaks nap").objects
    assert math.isfinite(score["log10"]) and [word["unknown"] for word in score["words"]] == [
        True,
        False,
        False,
    ]
    unsmoothed = run("score", *saved("cats nap", smoothing="mle"), "yaks nap")
    assert unsmoothed.rows[0][:2] == ["-inf", "inf"] and '"yaks"' in unsmoothed.err


def test_a_bom_and_crlf_change_nothing(run):
    clean, windows = "rain falls\nrain stops\n", "\ufeffrain falls\r\nrain stops\r\n"
    expected = run("score", "-c", corpus(clean), stdin=clean).out
    assert run("score", "-c", corpus(windows), stdin=windows).out == expected
    assert run("next", "-c", "-", "rain", stdin=windows).out == run("next", "-c", corpus(clean), "rain").out


def test_chinese(run):
    name = corpus("小猫喝水。小狗喝汤。")
    [info] = run("info", "-c", name, "--format", "jsonl").objects
    assert info["sentences"] == 2 and info["words"] >= 6
    assert " " not in run("sample", "-c", name, "-n", 9, "--sentences", 2).out
    rows = run("next", "-c", name, "--format", "table", "小猫").out.splitlines()
    assert len({cell_len(row.partition("%")[0]) for row in rows if "%" in row}) == 1


@pytest.mark.parametrize("kind", KINDS)
def test_one_endless_sentence(run, kind):
    name = corpus(" ".join(f"w{n * n % 53}" for n in range(200_000)))
    small = ["--hidden", 4, "--embedding", 4, "--minutes", 0.01] * (kind != "ngram")
    assert "Warning" in run("train", kind, name, *small, "-o", "m").err
    assert len(run("sample", "-m", "m", "--max-words", 12, "--temperature", 0).out.split()) == 12


def test_odd_empty_and_binary_files(run):
    assert run("next", "-c", corpus('(yes) / "no"'), "(").rows[0][0] == "yes"
    assert "empty" in run("info", "-c", corpus(""), ok=False).error
    assert "PDF" in run("info", "-c", corpus("%PDF-1.4 x"), ok=False).error
    Path("noise").write_bytes(bytes(range(256)) * 9)
    assert "binary" in run("info", "-c", "noise", ok=False).error


@pytest.mark.parametrize("order", [1, 9])
@pytest.mark.parametrize("smoothing", ["kneser-ney", "katz", "witten-bell"])
def test_extreme_orders(ngram, order, smoothing):
    model = lmrepl.load_model(ngram("one two three", order=order, smoothing=smoothing).save("m"))
    imported = lmrepl.load_model(model.export("m.arpa"))
    assert imported.score("one three two").log10 == pytest.approx(model.score("one three two").log10)
    assert model.sample(seed=0).text and imported.sample(seed=0).text


def test_the_rows_add_up(run, saved):
    model = saved("we bake bread / we eat")
    rows = run("score", *model, "--words", "we bake").rows
    assert [row[2] for row in rows] == ["we", "bake", "</s>"]
    assert sum(float(row[3]) for row in rows) == pytest.approx(
        float(run("score", *model, "we bake").rows[0][0]), abs=1e-5
    )
    assert any(
        row.split()[:2] == ["we", "<s>"]
        for row in run("score", *model, "--format", "table", "we bake").out.splitlines()
    )


def test_unknown_words_are_not_rewarded(run, saved):
    model = saved("<unk> <unk> <unk> / the <unk> sank / " * 20 + "the ship sank")
    lines = "qzx vvk jjw\nthe shpi sank\nthe ship sank\n"
    scores = [float(row[0]) for row in run("score", *model, "--unknown", "model", stdin=lines).rows]
    assert min(scores[:2]) > scores[2]  # the model itself prefers the junk
    assert run("rank", *model, "--top", 1, stdin=lines).out == "the ship sank\n"
    assert (
        "qzx" not in (kept := run("filter", *model, "--max-perplexity", 8, stdin=lines).out)
        and "ship" in kept
    )


def test_different_vocabularies(run, saved):
    models = (*saved("a b", "one"), *saved("a c", "two"))
    assert "not comparable" in run("eval", *models, corpus("a a")).err
    run("mix", *models, "-o", "both")
    assert sum(float(prob) for _, prob in run("next", "-m", "both", "--top", 0, "a").rows) == pytest.approx(1)


def test_one_definition_of_white_space(ngram):
    model = ngram("a\vb\u00a0c\u3000d / b a")
    imported = lmrepl.load_model(model.export("m.arpa"))
    assert model.info().vocabulary == 6
    for text in ("a b c d", "a\vb\u00a0c\u3000d"):
        assert imported.score(text).log10 == pytest.approx(model.score("a b c d").log10)


def test_an_unseen_context_backs_off(ngram):
    model = ngram("Boats float well")
    assert model.next_words("well boats")[0].word == "float"
    assert not any("<s>" in sample.text for sample in model.samples("well boats", 200, seed=0))


def test_temperatures(run, saved):
    model = saved("a b / a b / a c")
    for temperature in ("1e-6", "0"):
        assert run("sample", *model, "-n", 20, "--temperature", temperature).out == "a b\n" * 20
    for temperature in ("-1", "nan", "inf"):
        assert "--temperature" in run("sample", *model, "--temperature", temperature, ok=False).error


def test_samples_always_come_and_copies_are_marked(run):
    run("train", "ngram", corpus("foxes dig dens / moles dig tunnels"), "--order", 4, "-o", "m")
    assert all(run("sample", "-m", "m", "-c", "corpus.txt", "-n", 99, "--novel").out.splitlines())
    long = "one two three four five six seven eight"
    assert f"{{{long}}}" in run("sample", "-c", corpus(long), "--temperature", 0, "--format", "table").out
    seven = run("sample", "-c", corpus(long), "--temperature", 0, "--max-words", 7, "--format", "table")
    assert "{" not in seven.out


@pytest.mark.parametrize("command", ["next", "score", "sample", "explain", "count", "complete"])
@pytest.mark.parametrize("format", ["table", "tsv", "csv", "jsonl"])
def test_words_are_never_markup(run, monkeypatch, command, format):
    monkeypatch.setenv("COLUMNS", "200")
    text = "[/x] [sic] :smile: <b> & \x1b[31m \x9b2J"
    result = run(command, "-c", corpus(text, "[red]\x1b.txt"), "--pretokenized", "--format", format, text)
    assert not {"\x1b", "\x9b"} & set(result.out + result.err)
    if format in ("table", "jsonl"):
        assert all(word in result.out for word in text.split()[:5])


def test_a_closed_pipe_ends_quietly(program, saved):
    Path("big.txt").write_text("the cat sat\n" * 300_000)
    with Path("big.txt").open() as lines:
        child = subprocess.Popen(
            [*program, "score", *saved("the cat sat")],
            stdin=lines,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
    assert child.stdout.readline().endswith(b"the cat sat\n")
    child.stdout.close()
    assert (child.stderr.read(), child.wait()) == (b"", 0)
