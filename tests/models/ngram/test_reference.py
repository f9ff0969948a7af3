"""Kneser-Ney against KenLM's figures on public corpora."""

import json

import pytest

import lmrepl


@pytest.mark.parametrize("name", ["ptb", "wikitext-2"])
def test_kneser_ney_has_kenlms_numbers(data, name):
    reference = json.loads((data / "reference.json").read_text())["kneser_ney"][name]
    corpus = lmrepl.load_corpus(data / reference["train"], pretokenized=True)
    test = lmrepl.load_corpus(data / reference["test"], pretokenized=True)
    lines = [line for line in (data / reference["test"]).read_text("utf-8").split("\n") if line.strip()]
    for order, expected in reference["orders"].items():
        model = lmrepl.train("ngram", corpus, order=int(order))
        result = model.evaluate(test)
        assert result.tokens == reference["tokens"]
        assert result.perplexity == pytest.approx(expected["perplexity"], abs=0.02)
        assert [block.shape[0] for block in model.info().blocks[1:]] == expected["ngrams_from_order_2"]
        scores = [score.log10 for score in model.score_lines(lines[:8])]
        assert scores == pytest.approx(expected["first_sentences_log10"], abs=0.01)


def test_pruning_gives_lmplzs_model(data):
    """The figures are those of `lmplz -o 4 --prune 0 1 1`, KenLM 0.3.0."""
    corpus = lmrepl.load_corpus(data / "ptb" / "ptb.train.txt", pretokenized=True)
    model = lmrepl.train("ngram", corpus, order=4, prune="0,1,1")
    assert [block.shape[0] for block in model.info().blocks[1:]] == [88482, 81305, 43110]
    assert model.evaluate(data / "ptb" / "ptb.test.txt").perplexity == pytest.approx(159.872, abs=0.02)
