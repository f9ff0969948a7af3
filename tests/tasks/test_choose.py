import math
from pathlib import Path

import pytest

import lmrepl

TEXT = "the cat sat / the cat sat / the dog ran"
LINES = ["sat the cat", "", "the cat sat", "the zzz ran", "the dog ran"]


def test_filter_limits(ngram):
    model = ngram(TEXT)
    limit = model.score("the dog ran").perplexity + 1e-3
    assert list(model.filter(LINES, max_perplexity=limit)) == ["the cat sat", "the dog ran"]
    assert list(model.filter(LINES, max_perplexity=limit, invert=True)) == ["sat the cat", "", "the zzz ran"]
    assert "the zzz ran" in model.filter(LINES, max_unknown=1 / 3)
    assert "the zzz ran" not in model.filter(LINES, max_unknown=0.3)


def test_rank_is_by_bits_a_word_and_keeps_ties_in_order(ngram):
    model = ngram(TEXT)
    ranked = model.rank(LINES * 300)
    assert [each.line for each in ranked[:3]] == [3, 8, 13] and ranked[-1].text == ""
    assert ranked[0].bits == pytest.approx(math.log2(model.score("the cat sat").perplexity))
    assert model.rank(LINES * 300, top=400) == ranked[:400]


def test_against_prefers_what_only_one_model_likes(ngram):
    inside, outside = ngram(TEXT), ngram("the cat sat / the cat sat / ran dog the")
    assert inside.rank(LINES, against=outside)[0].text == "the dog ran"


def test_an_unknown_word_costs_a_tenth_of_uniform_at_least(ngram):
    model = ngram(
        "<unk> <unk> / <unk> / a", order=1, smoothing="mle"
    )  # three things to predict; </s> is 3 of 7
    assert model.rank(["zzz"])[0].bits == pytest.approx(-math.log2(1 / 30 * 3 / 7) / 2)


def test_a_tie_counts_a_half(ngram):
    pairs = [
        ("the cat sat", "cat the sat"),
        ("dog the", "the dog"),
        ("the xx", "the yy"),
        ("the cat", "cat the"),
    ]
    result = ngram(TEXT).pairs(pairs)
    assert (result.pairs, result.accuracy, result.ties, result.with_unknown) == (4, 2.5 / 4, 1, 0.25)


@pytest.mark.parametrize(
    "content",
    [
        "the cat sat\tsat the cat\n",
        '\ufeff"the cat sat"\t"sat the cat"\r\n\t\r\n\r\n',
        "My pairs\n\nBad\tGood\nsat the cat\tthe cat sat",
        "id;sentence_good;sentence_bad\n1;the cat sat;sat the cat\n",
        '{"sentence_good": "the cat sat", "sentence_bad": "sat the cat"}\n\n',
    ],
)
def test_pair_files_as_people_save_them(ngram, content):
    Path("pairs.txt").write_bytes(content.encode())
    result = ngram(TEXT).pairs("pairs.txt")
    assert (result.pairs, result.accuracy, result.with_unknown) == (1, 1, 0)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a\tb\nno tab", "line 2"),
        ("", "no pairs"),
        ('{"sentence_good": "a"}', "lacks"),
        ('[\n{"sentence_good": "a"}]', "pair 1 lacks"),
    ],
)
def test_a_bad_pair_file_names_the_cause(ngram, content, message):
    Path("pairs.txt").write_text(content)
    with pytest.raises(lmrepl.CorpusError, match=message):
        ngram(TEXT).pairs("pairs.txt")


def test_blimp_with_models_side_by_side(run, data):
    corpus = lmrepl.load_corpus(data / "ptb" / "ptb.valid.txt", pretokenized=True)
    for order in (1, 2):
        lmrepl.train("ngram", corpus, order=order).save(f"n{order}")
    file = data / "blimp" / "determiner_noun_agreement_1.jsonl"
    unigram, bigram = run("pairs", "-m", "n1", "-m", "n2", "--format", "jsonl", file).objects
    assert (unigram["model"], unigram["pairs"]) == ("n1", 1000)
    assert 0 < bigram["with_unknown"] == unigram["with_unknown"] < 1
