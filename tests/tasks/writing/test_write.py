import itertools
import logging
import re
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lmrepl
from lmrepl.corpus.catalogue import locate


@cache
def trained(name, unit="word"):
    return lmrepl.train("ngram", lmrepl.load_corpus(name, unit=unit))


@cache
def source(name):
    return "\n".join(path.read_text("utf-8") for path in locate(name)[0])


def words(text):
    return re.findall(r"[a-z0-9']+", text.lower())


def runs(text):
    found = words(text)
    return {tuple(found[start : start + 8]) for start in range(len(found) - 7)}


@cache
def starter_runs():
    return runs(source("starter"))


def assert_finished(text):
    assert re.search(r"[.?!]['\")]*\Z", text), text
    assert text.count('"') % 2 == 0 and text.count("(") == text.count(")"), text
    assert "<" not in text


def test_prose_gives_a_new_finished_paragraph():
    texts = list(trained("starter").writings(n=8, seed=0))
    assert len({each.text for each in texts}) == 8
    for each in texts:
        assert_finished(each.text)
        assert 3 <= each.new_tokens.count("</s>") <= 5 and "\n" not in each.text
        assert not runs(each.text) & starter_runs() and each.copied == ()


def test_nearly_every_pair_of_words_has_occurred():
    text = words(source("starter"))
    pairs = set(itertools.pairwise(text))
    written = [words(each.text) for each in trained("starter").writings(n=30, seed=0, sentences=1)]
    known = [pair in pairs for each in written for pair in itertools.pairwise(each)]
    assert sum(known) > 0.93 * len(known)  # the others have a comma between them


def test_a_seed_alone_gives_its_text_again():
    model = trained("starter")
    for each in model.writings("The cat", 4, seed=7, contains="violin"):
        assert model.write("The cat", seed=each.seed, contains="violin") == each


def test_verse_gives_stanzas_of_new_lines():
    lines = {tuple(words(line)) for line in source("verse").splitlines()}
    text = trained("verse").write(seed=1, paragraphs=2).text
    assert [len(stanza.split("\n")) for stanza in text.split("\n\n")] == [4, 4]
    assert not {tuple(words(line)) for line in text.split("\n") if line} & lines
    assert trained("verse").write(seed=1, lines=6).text.count("\n") == 5


def test_a_list_gives_one_new_item():
    names = [each.text for each in trained("names", "char").writings(n=60, seed=0)]
    assert len(set(names)) == 60 and not set(names) & set(source("names").split())
    assert all(re.fullmatch("[A-Z][a-z]+", name) for name in names)


def test_short_items_are_new_too(ngram, caplog):
    caplog.set_level(logging.INFO, "lmrepl")
    model = ngram("foxes dig dens / moles dig tunnels")
    assert {each.text for each in model.writings(n=2, seed=0)} == {"foxes dig tunnels", "moles dig dens"}
    assert "copied" not in caplog.text
    assert len(list(model.writings(n=3, seed=0))) == 3 and "the same" in caplog.text


def test_a_corpus_too_small_for_anything_new_still_gives_text(ngram, caplog):
    caplog.set_level(logging.INFO, "lmrepl")
    text = ngram("owls hunt mice").write()
    assert (text.text, text.copied) == ("owls hunt mice", ((0, 14),)) and "too small" in caplog.text


def test_copies_can_be_allowed(ngram, caplog):
    caplog.set_level(logging.INFO, "lmrepl")
    assert (
        ngram("a b c d e f g h i").write(allow_copies=True).copied == ((0, 17),)
        and "copied" not in caplog.text
    )


@pytest.mark.parametrize(
    "prefix", ["The queen sat down.", '"Stop!"', "The zorp", "the  CAT sat", '"My dear', "Zorp blick."]
)
def test_it_goes_on_from_any_prefix(prefix):
    for each in trained("starter").writings(prefix, 3, seed=0, sentences=1):
        assert each.text.startswith(prefix) and words(each.text[len(prefix) :])
        assert_finished(each.text)


def test_a_word_that_occurs_once_can_be_asked_for():
    text = words(source("starter"))
    once = sorted(set(text) - set(text[: len(text) // 2]))
    once = [word for word in once[::60] if text.count(word) == 1 and word.isalpha()]
    assert len(once) >= 8
    for word in once:
        written = trained("starter").write(seed=0, contains=word, sentences=1)
        assert word in words(written.text)


def test_several_words_and_phrases():
    text = trained("starter").write(seed=0, contains=["violin", "the old man", "Laptops"]).text.lower()
    assert "violin" in text and "the old man" in text and "laptops" in text
    assert "ann" in trained("names", "char").write(seed=0, contains="ann").text.lower()


@settings(max_examples=12)
@given(seed=st.integers(0, 999), min_words=st.integers(1, 60), slack=st.integers(30, 200))
def test_limits_are_met_by_a_text_that_ends(seed, min_words, slack):
    max_chars = 5 * min_words + slack
    text = trained("starter").write("One day", seed=seed, min_words=min_words, max_chars=max_chars).text
    assert len(text.split()) >= min_words and len(text) <= max_chars
    assert_finished(text)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"contains": "violinn"}, 'did you mean "violin"'),
        ({"contains": " "}, "needs a word"),
        ({"min_words": 50, "max_chars": 60}, "at least 99 characters"),
        ({"min_words": 20, "max_chars": 41}, "No text was found that meets --min-words 20 --max-chars 41"),
        ({"sentences": 2, "lines": 2}, "not both"),
        ({"paragraphs": 0}, "--paragraphs"),
        ({"sentences": 10**6}, "2,000 sentences"),
        ({"min_p": 2}, "--min-p"),
    ],
)
def test_what_cannot_be_done_gets_one_line(options, message):
    with pytest.raises(lmrepl.LmreplError, match=message):
        trained("starter").write(**options)


def test_nothing_loops(ngram):
    model = ngram("so " + "la di " * 30 + "da / so la di la da / la di so da")
    for each in model.writings(n=5, seed=0, allow_copies=True):
        tokens = each.text.split()
        fours = [tuple(tokens[start : start + 4]) for start in range(len(tokens) - 3)]
        assert len(set(fours)) == len(fours)


def test_every_kind_writes_with_its_text_and_without(any_model, caplog):
    caplog.set_level(logging.INFO, "lmrepl")
    for model in (any_model, lmrepl.load_model(any_model.save("m"))):
        text = model.write("the", seed=0, contains="mat")
        assert "mat" in text.text.split() and text.new_tokens[-1] == "</s>"
        whole, prefix = model.score(text.text).log10, model.score("the", end=False).log10
        assert text.log10 == pytest.approx(whole - prefix, abs=1e-3)
    assert text.copied is None and caplog.text.count("not checked") == 1


def test_the_model_chooses_among_attested_words(ngram):
    red, blue = (ngram(" / ".join([f"go {word}"] * 9 + ["go red", "go blue"])) for word in ("red", "blue"))
    for weights, expected in (([0.9, 0.1], "go red"), ([0.1, 0.9], "go blue")):
        assert (
            lmrepl.mix([red, blue], weights=weights).write(temperature=0, allow_copies=True).text == expected
        )


def test_a_kept_text_writes_as_the_corpus_does(run):
    assert "with the text" in run("train", "ngram", "verse", "--keep-text", "-o", "kept").err
    run("train", "ngram", "verse", "-o", "bare")
    asked = "--seed", 3, "-n", 2
    expected = run("write", "-c", "verse", *asked).out
    assert expected.count("\n") == 9  # two stanzas, and a blank line between them
    assert run("write", "-m", "kept", *asked).out == expected
    assert run("write", "-m", "bare", "-c", "verse", *asked).out == expected
    assert run("write", "-m", "bare", *asked).out == expected  # the data folder knows where the corpus is
    assert [lmrepl.load_model(name).info().keeps_text for name in ("kept", "bare")] == [True, False]
    lmrepl.load_model("kept").save("again", keep_text=False)
    assert not lmrepl.load_model("again").corpus_at_hand


def test_an_arpa_file_writes_from_its_ngrams():
    model = lmrepl.load_model(trained("verse").export("verse.arpa"))
    text = words(source("verse"))
    pairs = set(itertools.pairwise(text))
    parts = re.split('[,.;:?!"“”\n]', "\n".join(each.text for each in model.writings(n=5, seed=0)))
    assert {pair for part in parts for pair in itertools.pairwise(words(part))} <= pairs


def test_a_readable_sample_has_samples_lengths():
    model = trained("starter")
    assert model.sample(readable=True, seed=1).text == model.write(sentences=1, seed=1).text
    cut = model.sample(readable=True, seed=1, sentences=3, max_words=4)
    assert len(cut.new_tokens) == len(cut.words) == 4


def test_the_first_minute():
    first = [item.word for item in trained("starter").next_words("the students opened their")]
    assert first[0] == "books" and {"laptops", "exams", "minds"} <= set(first)
    assert len(source("starter").split()) > len(source("everyday").split()) + 30_000


def test_a_list_of_words_gets_a_hint(run):
    assert "--unit char" in run("write", "-c", "names").err
    assert "--unit char" not in run("write", "-c", "verse").err
