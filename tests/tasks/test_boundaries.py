"""Answers at the edge of a rule: the fifth guess, the last word of a nucleus, a second sentence."""

from pathlib import Path

import numpy as np
import pytest

import lmrepl


def test_the_fifth_guess_is_in_the_top_five_and_the_sixth_is_not(ngram):
    model = ngram("a " * 7 + "b " * 6 + "c " * 5 + "d " * 4 + "e " * 3 + "f f", order=1, smoothing="mle")
    Path("test.txt").write_text("e f")  # </s> is seventh
    assert model.evaluate("test.txt", accuracy=True).top5 == pytest.approx(1 / 3)


def test_similar_gives_the_cosines_of_the_exported_vectors(small_model):
    model = small_model("window")
    rows = map(str.split, model.export("words.vec").read_text().splitlines()[1:])
    vectors = {word: np.array(numbers, float) for word, *numbers in rows}
    units = {word: vector / np.linalg.norm(vector) for word, vector in vectors.items() if vector.any()}
    found = {each.word: each.cosine for each in model.similar("cat", top=5)}
    assert len(found) == 5
    assert found == pytest.approx({word: units[word] @ units["cat"] for word in found}, abs=1e-5)


def test_top_p_is_a_share_of_what_top_k_leaves(ngram):
    model = ngram(" / ".join("aaaabbbccd"), order=2, smoothing="mle")

    def drawn(**options):
        return {sample.text for sample in model.samples(n=60, seed=0, **options)}

    assert drawn(top_p=0.55) == {"a", "b"}
    assert drawn(top_p=0.55, top_k=2) == {"a"}  # 4 of 7


def test_novel_samples_never_share_a_seed():
    model = lmrepl.train("ngram", "students")
    seeds = [sample.seed for sample in model.samples(n=20, seed=0, novel=True)]
    assert max(seeds) >= 20  # some were drawn again
    assert len(set(seeds)) == 20


def test_no_later_sentence_of_a_sample_is_empty(ngram):
    model = ngram("a", order=1, smoothing="mle")  # </s> is as likely as a
    for sample in model.samples(n=20, seed=0, sentences=3):
        assert "</s> </s>" not in " ".join(sample.new_tokens)


def test_a_spreadsheets_doubled_quotes_in_a_pair_are_single():
    model = lmrepl.train("ngram", lmrepl.corpus_from_text('say "a"', unit="char"))
    Path("pairs.txt").write_text('"say ""a"""\tsay "a"\n')
    assert model.pairs("pairs.txt").ties == 1
