import math
import random
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lmrepl
from lmrepl.models.ngram import counts, estimate, trie
from tests.models.ngram.naive import NaiveModel

NAIVE_SMOOTHINGS = ["mle", "add-k", "witten-bell", "katz", "kneser-ney"]
corpora = st.lists(
    st.lists(st.sampled_from(["a", "b", "c", "d", "<unk>"]), min_size=1, max_size=7), min_size=1, max_size=25
)


def assert_matches_naive(sentences, prefixes, order, smoothing, **options):
    corpus = lmrepl.corpus_from_text("\n".join(map(" ".join, sentences)), pretokenized=True)
    model = lmrepl.train("ngram", corpus, order=order, smoothing=smoothing, **options)
    naive = NaiveModel(sentences, order, smoothing, **options)
    for prefix in prefixes:
        table = {item.word: item.prob for item in model.next_words(" ".join(prefix), top=0)}
        assert table == pytest.approx(naive.table(prefix), rel=1e-4)
    return model


@pytest.mark.parametrize("smoothing", NAIVE_SMOOTHINGS)
@settings(max_examples=40)
@given(sentences=corpora, order=st.sampled_from([1, 2, 3, 4, 6, 20]))
def test_tiny_corpora_match_the_naive_model(smoothing, sentences, order):
    prefixes = [sentences[0][:n] for n in range(8)] + [["zzz"], ["d", "d", "a"], ["b", "zzz", "c"]]
    assert_matches_naive(sentences, prefixes, order, smoothing, **{"k": 0.25} if smoothing == "add-k" else {})


def zipf_sentences():
    draw = random.Random(0)
    words, weights = [f"w{n}" for n in range(1500)], [1 / (n + 1) for n in range(1500)]
    return [draw.choices(words, weights, k=draw.randint(2, 9)) for _ in range(1500)]


@pytest.mark.parametrize(
    ("smoothing", "options"), [("katz", {}), ("kneser-ney", {}), ("kneser-ney", {"prune": (0, 1, 2)})]
)
def test_estimated_discounts_match_the_naive_model(smoothing, options, monkeypatch):
    monkeypatch.setattr(counts, "_BLOCK", 500)  # as a large corpus is counted
    monkeypatch.setattr(estimate, "_RUN_NGRAMS", 300)  # and smoothed
    sentences = zipf_sentences()
    model = assert_matches_naive(
        sentences, [each[:2] for each in sentences[:6]] + [[], ["w0", "w0"]], 3, smoothing, **options
    )
    assert "2" not in "".join(model.info().notes)  # the bigrams' discounts were estimated


def test_kneser_ney_on_paper(ngram):
    # Words that precede: a 1, b 2, c 2, </s> 2. Discounts fall back to 0.5 and 1, which frees 3.5 of 7.
    model = ngram("a b / a c / b c", order=2)
    unigram_b = (2 - 1) / 7 + (3.5 / 7) / 5
    assert model.score("b", start=False, end=False).log10 == pytest.approx(math.log10(unigram_b))
    assert model.next_words("a")[0].prob == pytest.approx((1 - 0.5) / 2 + (1 / 2) * unigram_b)


@pytest.mark.parametrize(("smoothing", "expected"), [("mle", 2 / 3), ("add-k", (2 + 1) / (3 + 5))])
def test_a_sentences_start_is_one_marker(ngram, smoothing, expected):
    assert ngram("a b / a c / b c", order=4, smoothing=smoothing).next_words("")[0].prob == pytest.approx(
        expected
    )


def test_laplace_is_add_one(ngram, run):
    model = ngram("a b / a c / b c", order=2, smoothing="laplace")
    assert model.next_words("a")[0].prob == pytest.approx((1 + 1) / (2 + 5))
    assert model.info().settings["smoothing"] == "add-k"
    assert "add-k" in run("train", "ngram", "-", "--smoothing", "laplace", "-o", "m", stdin="a b\n").err


def test_fixed_discounts_are_named_only_by_train_and_info(run):
    Path("a.txt").write_text("a b\na c\nb c\n" * 4)
    notice = "discounts cannot be estimated from these counts at orders 1, 2, 3"
    assert notice in run("train", "ngram", "a.txt", "-o", "m").err
    assert notice in run("info", "m", "--format", "jsonl").out
    assert (
        "discounts"
        not in run("next", "-c", "a.txt", "a").err + run("sweep", "order", "1..3", "-c", "a.txt").err
    )


@pytest.mark.parametrize("smoothing", ["kneser-ney", "add-k"])
def test_a_batch_that_threads_share_is_scored_as_the_naive_model_would(smoothing, monkeypatch):
    monkeypatch.setattr("lmrepl.parallel.threads", lambda: 3)
    monkeypatch.setattr("lmrepl.models.ngram.model._PART_POSITIONS", 600)
    monkeypatch.setattr("lmrepl.tokens.bulk.chunk_numbers._BLOCK", 200)
    sentences = zipf_sentences()
    model, naive = (
        assert_matches_naive(sentences[:40], [], 3, smoothing),
        NaiveModel(sentences[:40], 3, smoothing),
    )
    known = {word for sentence in sentences[:40] for word in sentence}
    asked = [[word for word in sentence if word in known] or ["w0"] for sentence in sentences]
    scores = list(model.score_lines(map(" ".join, asked), words=False))
    for sentence, score in list(zip(asked, scores, strict=True))[::100]:
        probs = [naive.table(sentence[:n])[word] for n, word in enumerate([*sentence, "</s>"])]
        assert score.log10 == pytest.approx(sum(map(math.log10, probs)), rel=1e-5)


def test_keys_too_wide_to_pack_still_sort():
    keys, payload = trie.sort_together(np.array([3 << 60, 1 << 60, 2 << 60]), np.array([70, 80, 90]), 100)
    assert (keys >> 60).tolist() == [1, 2, 3]
    assert payload.tolist() == [80, 90, 70]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"order": 0}, "at least 1"),
        ({"order": 21}, "at most 20"),
        ({"k": 2}, "add-k"),
        ({"smoothing": "add-k", "k": math.nan}, "above 0"),
        ({"prune": "1,1"}, "--min-count"),
        ({"prune": "0,2,1"}, "never decrease"),
        ({"prune": "0,x"}, "whole numbers"),
        ({"prune": "0,1", "smoothing": "katz"}, "kneser-ney"),
        ({"hidden": 8}, "does not apply"),
    ],
)
def test_nonsense_is_refused(ngram, options, message):
    with pytest.raises(lmrepl.LmreplError, match=message):
        ngram("a b", **options)
