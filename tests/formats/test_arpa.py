import gzip
import json
import logging
import random
import re
from pathlib import Path

import pytest

import lmrepl
from lmrepl.formats.arpa import lines as arpa_lines

ARPA = """\
\\data\\
ngram 1=5
ngram 2=2
ngram 3=1

\\1-grams:
-1\t<unk>
-99\t<s>\t-0.5
-0.7\t</s>
-0.4\ttea\t-0.25
-0.6\tcafé\t-0.125

\\2-grams:
-0.2\t<s> tea\t-0.1
-0.3\ttea </s>

\\3-grams:
-0.05\ttea café tea

\\end\\
"""
# By the back-off rule. "tea café" is a missing context, filled in as -0.25 - 0.6.
SCORES = {
    "tea": -0.2 - 0.1 - 0.3,
    "tea café tea": -0.2 + (-0.1 - 0.25 - 0.6) - 0.05 - 0.3,
    "x": -0.5 - 1 - 0.7,
}


def load(content, name="model.arpa"):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return lmrepl.load_model(name)


@pytest.mark.parametrize(
    "content",
    [
        ARPA,
        ARPA.replace("\t", "  "),
        ARPA.replace("ngram 1=5", "ngram  1=   5"),
        ARPA.replace("\n\n", "\n"),
        ARPA.replace("\n", "\n \n"),
        ARPA.replace("-0.05", "-5.0e-02"),
        ARPA.replace("<unk>", "<UNK>"),
        ARPA.rstrip(),
        "Made by a tool.\n\\data\\\nngram 1=nr\n\\end\\\n" + ARPA,
        "\ufeff" + ARPA.replace("\n", "\r\n"),
        ARPA.replace("\n", "\r"),
        ARPA.encode("utf-16"),
        ARPA.replace("<s>", "<S>").replace("</s>", "</S>").replace("<unk>", "<Unk>"),
        ARPA.replace("-0.3", "\f\n-0.3"),
        b"Made by \xff.\n" + ARPA.encode(),
        gzip.compress(ARPA.encode()),
    ],
    ids=range(16),
)
@pytest.mark.parametrize("block", [7, 1 << 18])
def test_every_layout_gives_the_same_scores(content, block, monkeypatch):
    monkeypatch.setattr(arpa_lines, "_BLOCK", block)
    model = load(content)
    assert {text: model.score(text).log10 for text in SCORES} == pytest.approx(SCORES)


def test_with_no_unk_an_unknown_word_gets_minus_100(caplog):
    caplog.set_level(logging.INFO, "lmrepl")
    model = load(ARPA.replace("-1\t<unk>\n", "").replace("1=5", "1=4"))
    assert model.score("x").log10 == pytest.approx(-0.5 - 100 - 0.7)
    assert "-100" in caplog.text


def with_word(word, log10=b"-2"):
    return ARPA.encode().replace(b"1=5", b"1=6").replace(b"-0.7\t", b"%s\t%s\n-0.7\t" % (log10, word))


def with_copies(model):
    return [model, *(lmrepl.load_model(model.export(f"copy.{end}")) for end in ("arpa", "safetensors"))]


@pytest.mark.parametrize("word", ["<UNK>", "<S>", "</S>"])
def test_beside_the_marker_itself_its_capitals_are_an_ordinary_word(word):
    for model in with_copies(load(with_word(word.encode()))):
        assert {text: model.score(text).log10 for text in SCORES} == pytest.approx(SCORES)
        for input in ("tokens", "raw"):
            assert model.score(word, input=input).log10 == pytest.approx(-0.5 - 2 - 0.7)


@pytest.mark.parametrize("word", ["a\fb", "\f", "a\v", "\x1c", "a\xa0b", "a\u2028b", "\x85"], ids=ascii)
def test_only_spaces_and_tabs_separate_words(word):
    for model in with_copies(load(with_word(word.encode()))):
        assert {text: model.score(text).log10 for text in SCORES} == pytest.approx(SCORES)
        assert {each.word: each.prob for each in model.next_words("x", top=0)}[word] == pytest.approx(0.01)


def test_a_stray_byte_spoils_only_its_own_word(caplog):
    for model in with_copies(load(with_word("café".encode() + b"\xff"))):
        assert {text: model.score(text).log10 for text in SCORES} == pytest.approx(SCORES)
    assert "line 9: a word is not UTF-8 (1 in all)" in caplog.text


def test_a_stray_byte_does_not_change_the_encoding_of_other_words():
    words = "-1 <s>\n-1 </s>\n-1 café\n".encode() + b"-1 b\xffd\n"
    model = load(b"\\data\\\nngram 1=4\n\\1-grams:\n" + words + b"\\end\\\n")
    assert model.score("café").log10 == pytest.approx(-2)


def test_with_no_end_marker_a_sentence_is_scored_without_its_end(caplog):
    endless = ARPA.replace("-0.7\t</s>\n", "").replace("1=5", "1=4")
    with pytest.raises(lmrepl.ModelFileError, match='"</s>" is not among'):
        load(endless)
    model = load(endless.replace("-0.3\ttea </s>\n", "").replace("2=2", "2=1"))
    assert "without its end" in caplog.text
    for each in (model, lmrepl.load_model(model.save("m"))):
        assert each.score("tea").log10 == pytest.approx(-0.2)
        assert "</s>" not in [item.word for item in each.next_words("tea", top=0)]
        assert len(each.sample(seed=0, max_words=5).new_tokens) == 5
        assert "no </s>" in each.info().notes[0]
    with pytest.raises(lmrepl.OptionError, match="no </s>"):
        model.export("m.arpa")


def test_in_a_mixture_a_part_with_no_end_marker_gives_an_end_nothing():
    without_ends = ARPA.replace("-0.7\t</s>\n", "").replace("-0.3\ttea </s>\n", "")
    endless, whole = load(without_ends.replace("1=5", "1=4").replace("2=2", "2=1")), load(ARPA)
    mixture = lmrepl.mix([endless, whole], weights=[0.9, 0.1])
    assert mixture.score("tea").log10 == pytest.approx(whole.score("tea").log10 - 1, abs=1e-5)
    assert lmrepl.mix([endless, endless]).score("tea").log10 == pytest.approx(-0.2, abs=1e-5)


@pytest.mark.parametrize("entry", ["dog", "the dog", "on the log"])
def test_info_says_when_a_model_does_not_sum_to_one(small_model, run, entry):
    text = small_model("kneser-ney").export("m.arpa").read_text()
    assert not load(text).info().notes
    load(re.sub(rf"\S+(?=\t{entry}[\t\n])", "0", text))
    assert "does not sum to 1" in run("info", "-m", "model.arpa").out


def test_damage_after_the_end_mark_is_noticed():
    with pytest.raises(lmrepl.ModelFileError, match="damaged"):
        load(gzip.compress(ARPA.encode() + b"\n" * (3 << 20))[:-8] + bytes(8))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (ARPA[: ARPA.index("-0.3")], "line 14: the file is cut short"),
        (ARPA.replace("\\end\\\n", ""), "line 19: the file is cut short"),
        (ARPA.replace("-0.4", "abc"), 'line 10: "abc" is not a number'),
        (ARPA.replace("-0.4", "nan"), "line 10: .* not a number"),
        (ARPA.replace("-0.4", "0.4"), "line 10: .* too large"),
        (ARPA.replace("tea </s>", "tea milk"), 'line 15: "milk" is not among'),
        (ARPA.replace("tea </s>", "tea"), "line 15: expected a log probability, 2 words"),
        (ARPA.replace("2=2", "2=1"), "line 15: there are more"),
        (ARPA.replace("-0.6\tcafé", "-0.6\ttea"), "line 11: .* twice"),
        (ARPA.replace("\\2-grams", "\\4-grams"), "line 13: expected"),
        (ARPA.replace("3=1", "3=900000000000"), "needs about .* GB"),
        (b"mmap lm http://kheafield.com/code format version 5\n\0\0", "KenLM binary; give the ARPA"),
        ("Just a story.\n", "neither"),
        ("", "neither"),
        (gzip.compress(ARPA.encode())[:-30], "cut short"),
    ],
    ids=range(15),
)
def test_a_broken_file_gets_its_line_and_cause(content, message):
    with pytest.raises(lmrepl.LmreplError, match=message):
        load(content)


def test_fuzzed_files_give_a_model_or_one_line():
    draw, outcomes = random.Random(0), set()
    pieces = [
        "",
        "\n",
        " ",
        "\\",
        "-inf",
        "1e99",
        "<s>",
        "</s>",
        "tea",
        "0",
        "9",
        "\0",
        "ngram 4=0\n",
        "\\end\\\n",
    ]
    for _ in range(400):
        text = ARPA
        for _ in range(draw.randint(1, 3)):
            at = draw.randrange(len(text))
            text = text[:at] + draw.choice(pieces) + text[at + draw.choice([0, 1, 4]) :]
        try:
            model = load(text)
            assert model.score("tea x café").tokens == 4
            model.next_words("tea"), model.sample(seed=0), model.explain("tea tea")
            outcomes.add("read")
        except lmrepl.LmreplError as error:
            assert "\n" not in str(error)
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}


def test_other_toolkits_files_give_the_reference_scores(data):
    reference = json.loads((data / "reference.json").read_text())["arpa"]
    assert len(reference) == 13
    for name, expected in reference.items():
        model = lmrepl.load_model(data / "arpa" / name)
        for each in (
            model,
            *(lmrepl.load_model(model.export(f"m.{end}")) for end in ("safetensors", "arpa")),
        ):
            scores = [each.score(sentence["text"]).log10 for sentence in expected["sentences"]]
            assert scores == pytest.approx(
                [sentence["log10"] for sentence in expected["sentences"]], abs=1e-3
            )
        assert model.next_words("") and model.sample(seed=0).text


@pytest.mark.parametrize("vocabulary", [str.lower, str.upper])
def test_raw_input_meets_either_case(vocabulary):
    model = lmrepl.train(
        "ngram", lmrepl.corpus_from_text(vocabulary("the cat .\nthe dog ."), pretokenized=True)
    )
    model = lmrepl.load_model(model.export("m.arpa"))
    assert model.score("The cat.").log10 == model.score(vocabulary("the cat .")).log10
    assert model.score("The cat.", input="tokens").unknown == 2


@pytest.mark.parametrize(
    "options",
    [{"order": 1}, {"order": 5}, {"prune": "0,1"}, {"smoothing": "katz"}, {"smoothing": "witten-bell"}],
    ids=str,
)
def test_kenlm_gives_our_scores_on_what_we_export(run, options):
    kenlm = pytest.importorskip("kenlm")
    model = lmrepl.train("ngram", "everyday", **options)
    model.save("m")
    run("export", "-m", "m", "-o", "m.arpa.gz")
    Path("m.arpa").write_bytes(gzip.decompress(Path("m.arpa.gz").read_bytes()))
    peer = kenlm.Model("m.arpa")
    for line in ("I want to go home.", "She opened the zorp, didn't she?", "the the the"):
        theirs = [log10 for log10, _, _ in peer.full_scores(run("tokenize", "-m", "m", line).out)]
        assert [word.log10 for word in model.score(line, unknown="model").words] == pytest.approx(
            theirs, abs=1e-4
        )


@pytest.mark.parametrize(
    ("name", "reason"), [("mle", "zero"), ("add-k", "backs off"), ("lstm", "only n-gram")]
)
def test_what_arpa_cannot_hold_is_refused(small_model, name, reason):
    with pytest.raises(lmrepl.OptionError, match=reason):
        small_model(name).export("m.arpa")
    assert not list(Path().iterdir())


def test_a_high_order_gets_a_word_about_kenlm(ngram, caplog):
    ngram("a b", order=7).export("m.arpa")
    assert "KENLM_MAX_ORDER=7" in caplog.text


@pytest.mark.parametrize(
    "options", [{}, {"keep_case": True}, {"unit": "char"}, {"unit": "bpe"}, {"split": "lines"}], ids=str
)
@pytest.mark.parametrize(
    "text", ["Don't go, Mr. Hall! The cat sat. The cat can't go.", "小猫喝水。小狗喝汤。小猫不喝汤。"]
)
def test_an_export_reads_text_as_its_model_did(text, options):
    model = lmrepl.train("ngram", lmrepl.corpus_from_text(text, "diary", **{"split": "prose"} | options))
    path = model.export("m.arpa")
    imported = lmrepl.load_model(path)
    for opened in (imported, lmrepl.load_model(imported.save("again"))):
        [score] = opened.score_lines([text])
        assert score.log10 == pytest.approx(model.score(text).log10, abs=1e-4)
    assert "diary" not in path.read_text("utf-8")
    assert imported.sample(seed=1).text


@pytest.mark.parametrize("damage", ['"unit": "x"', '"unit": ', '"units": "word"'])
def test_damaged_reading_rules_are_refused(ngram, damage):
    path = ngram("a b").export("m.arpa")
    path.write_text(path.read_text().replace('"unit": "word"', damage))
    with pytest.raises(lmrepl.ModelFileError, match="reading rules"):
        lmrepl.load_model(path)


def test_an_argument_is_fitted_and_a_stream_of_raw_text_is_refused(run):
    model = lmrepl.train(
        "ngram", lmrepl.corpus_from_text("the cat sat .\nit is n't here .", pretokenized=True)
    )
    model.export("m.arpa")
    tokens, raw = "the cat is n't here .", "The cat isn't here."
    [expected] = run("score", "-m", "m.arpa", stdin=tokens).rows
    assert run("score", "-m", "m.arpa", raw).rows[0][:4] == expected[:4]
    assert run("score", "-m", "m.arpa", "--input", "raw", stdin=raw).rows[0][:4] == expected[:4]
    assert run("next", "-m", "m.arpa", "The").out == run("next", "-m", "m.arpa", "the").out
    Path("raw.txt").write_text(raw)
    for command in (["score"], ["next"], ["rank"], ["filter", "--keep", "1"], ["eval", "raw.txt"]):
        result = run(*command, "-m", "m.arpa", stdin=raw, ok=False)
        assert ("--input raw" in result.error, result.out) == (True, ""), command
        run(*command, "-m", "m.arpa", "--input", "tokens", stdin=raw)
    assert run("score", "-m", "m.arpa", stdin="the zorp , Blorp sat .").rows[0][3] == "3"


@pytest.mark.parametrize(("missing", "is_read"), [(2, True), (3, False), (40, False)])
def test_a_section_that_lacks_many_lines_is_refused(missing, is_read):
    path = lmrepl.train("ngram", "students").export("m.arpa")
    lines = path.read_text().splitlines(keepends=True)
    first = lines.index("\\3-grams:\n") + 1
    path.write_text("".join(lines[:first] + lines[first + missing :]))
    if is_read:
        lmrepl.load_model(path)
    else:
        with pytest.raises(lmrepl.ModelFileError, match="lines are missing"):
            lmrepl.load_model(path)
