import itertools
import logging
import math

import pytest

import lmrepl

ABC = "a b / a c / b c"


@pytest.fixture(scope="module")
def prose():
    text = "The cat sat. The dog ran, and the cat sat. It didn't rain."
    return lmrepl.train("ngram", lmrepl.corpus_from_text(text, split="prose"))


@pytest.mark.parametrize(
    ("options", "prob", "tokens"),
    [
        ({}, 2 / 3 * 1 / 2 * 1 / 2, 3),
        ({"end": False}, 2 / 3 * 1 / 2, 2),
        ({"start": False}, 2 / 9 * 1 / 2 * 1 / 2, 3),
        ({"start": False, "end": False}, 2 / 9 * 1 / 2, 2),
    ],
)
def test_the_chain_rule_on_paper(ngram, options, prob, tokens):
    score = ngram(ABC, order=2, smoothing="mle").score("a b", **options)
    assert (10**score.log10, score.tokens, len(score.words)) == (pytest.approx(prob), tokens, tokens)
    assert score.perplexity == pytest.approx(prob ** (-1 / tokens))


def test_a_line_of_sentences_scores_as_their_sum(prose):
    parts = prose.score("The cat sat.").log10 + prose.score("The dog ran.").log10
    assert prose.score("The cat sat. The dog ran.").log10 == pytest.approx(parts)
    assert prose.score("The cat sat. The dog ran.", split="lines").tokens == 9


def test_a_prefixs_context_is_its_last_sentence(prose):
    assert prose.next_words("The dog ran. The").context == ("<s>", "the")
    assert prose.next_words("The dog ran. The ___").next == prose.next_words("the").next


def test_words_are_as_typed(prose):
    text = "  The CAT didn’t zorp."
    words = prose.score(text).words
    assert [word.word for word in words] == ["The", "CAT", "didn’t", "zorp", ".", "</s>"]
    assert [text[word.start : word.end] for word in words[:-1]] == [word.word for word in words[:-1]]
    assert [word.unknown for word in words] == [False, False, False, True, False, False]


def test_align_spaces_sums_each_words_tokens(prose):
    lines = ["The dog ran, <s> (zorp) sat. It didn't", "", "cat"]
    first, blank, last = prose.score_lines(lines, align="spaces", entropy=True)
    tokens = prose.score(lines[0], entropy=True).words
    assert [word.word for word in first.words] == lines[0].split()
    for word in first.words:
        own = [token for token in tokens if word.start <= token.start < word.end and token.word != "</s>"]
        assert word.log10 == pytest.approx(sum(token.log10 for token in own))
        assert word.unknown == any(token.unknown for token in own)
        assert word.rank == (own[0].rank if own else 0)
    assert (blank.words, [word.word for word in last.words]) == ((), ["cat"])


def test_entropy_and_rank_are_the_tables(any_model):
    text = "the cat saw the dog"
    for word in any_model.score(text, entropy=True).words:
        table = any_model.next_words(text[: word.start], top=0)
        assert word.entropy == pytest.approx(
            -sum(item.prob * math.log2(item.prob) for item in table), abs=1e-4
        )
        assert table[word.rank - 1].word == word.word


@pytest.mark.parametrize(
    ("text", "cause"), [("a a", '"a" makes the probability zero: it never follows "<s> a"'), ("zzz", '"zzz"')]
)
def test_mle_names_the_word_that_gives_zero(ngram, caplog, text, cause):
    caplog.set_level(logging.INFO, "lmrepl")
    score = list(ngram(ABC, smoothing="mle").score_lines(["a b", "", text]))[-1]
    assert (score.log10, score.perplexity) == (-math.inf, math.inf)
    assert cause in caplog.text


def test_score_lines_is_lazy(prose):
    assert len(list(itertools.islice(prose.score_lines(itertools.repeat("the cat\n")), 3))) == 3


def test_much_unknown_input_names_the_likely_cause(caplog):
    model = lmrepl.train("ngram", lmrepl.corpus_from_text("the cat sat .", pretokenized=True))
    model.score("the cat sat . zzz", input="tokens")
    assert not caplog.text
    list(model.score_lines(["The cat sat."] * 500, input="tokens"))
    assert caplog.text.count("--input raw") == 1
