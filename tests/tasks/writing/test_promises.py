"""What `write` promises, by a plain look at the text, whatever its tokens are."""

import re
from functools import cache

import pytest

import lmrepl


@cache
def trained(book, **options):
    return lmrepl.train("ngram", lmrepl.load_corpus(book, **options))


@pytest.fixture
def alice(data):
    return data / "prose" / "alice_11-0.txt"


def runs(text):
    words = re.findall(r"[^\W_]+(?:'[^\W_]+)*", text.lower().replace("’", "'"))
    return {tuple(words[start : start + 8]) for start in range(len(words) - 7)}


@pytest.mark.parametrize("options", [{}, {"unit": "bpe"}, {"keep_case": True}])
def test_no_eight_words_are_copied_even_across_a_stop(alice, options):
    book = runs(alice.read_text("utf-8"))
    assert all(book.isdisjoint(runs(each.text)) for each in trained(alice, **options).writings(n=8, seed=57))


def test_speech_runs_on_and_keeps_its_closing_quote(alice):
    for each in trained(alice).writings(n=15, seed=0):
        assert not re.search(r"\w, (said|cried) the \w+\.", re.sub(r"‘.*?[,.!?]’", "", each.text))
        assert each.text.count("‘") == each.new_tokens.count("‘")
    words = lmrepl.corpus_from_text('"It rose. It fell," she said.', split="prose")
    rows = [words.sentences.row(row)[1:-1].tolist() for row in range(2)]
    assert words.codec.write(rows, separators={1: ""}).text == '"It rose. It fell," she said.'


def test_a_wanted_word_is_a_whole_word_among_characters(alice):
    texts = trained(alice, unit="char").writings(n=4, seed=0, sentences=1, contains=["cat"])
    assert all(re.search(r"(?i)\bcat\b", each.text) for each in texts)


def test_a_typed_quote_is_closed_among_subwords():
    texts = trained("starter", unit="bpe").writings('She said, "Go', n=4, seed=0, sentences=1)
    assert all(each.text.count('"') % 2 == 0 for each in texts)


def test_a_sentence_model_opens_its_sentences_in_a_mixture_with_a_document_model(alice):
    documents = lmrepl.train("ngram", "starter", context="document")
    mixture = lmrepl.mix([trained(alice), documents], weights=[0.95, 0.05])
    assert sum(each.text[0] == "‘" for each in mixture.writings(n=20, seed=0, sentences=1)) >= 4


def test_a_sample_stops_before_a_text():
    model = trained("starter")
    whole, cut = (model.sample("She", seed=3, **options).text for options in ({}, {"stop": ["e "]}))
    assert cut == whole[: whole.index("e ", 3)]
