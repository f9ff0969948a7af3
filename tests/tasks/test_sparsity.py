from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lmrepl

texts = st.lists(st.lists(st.sampled_from("abcd"), min_size=1, max_size=5), min_size=1, max_size=6)


def corpus_of(sentences):
    return lmrepl.corpus_from_text("\n".join(map(" ".join, sentences)), pretokenized=True)


def ngrams(sentences, order):
    return [tuple(words[at : at + order]) for words in sentences for at in range(len(words) - order + 1)]


def marked(sentences):
    return [["<s>", *words, "</s>"] for words in sentences]


@pytest.fixture
def without_corpus(tmp_path):
    def reopened(model):
        return lmrepl.load_model(model.save(tmp_path / "model.safetensors", keep_text=False))

    return reopened


@given(texts, st.integers(1, 4))
@settings(max_examples=25)
def test_the_commonest_are_those_of_a_plain_count(sentences, order):
    found = lmrepl.count_ngrams(corpus_of(sentences), order=order, top=0)
    assert {each.ngram: each.count for each in found} == Counter(ngrams(sentences, order))
    assert [each.count for each in found] == sorted((each.count for each in found), reverse=True)


@given(texts, texts)
@settings(max_examples=15)
def test_unseen_is_the_share_of_held_out_ngrams_that_training_lacks(training, held_out):
    result = lmrepl.sweep("order", [1, 2, 4], corpus_of(training), valid=corpus_of([*held_out, ["z"]]))
    for row in result.rows:
        seen = set(ngrams(marked(training), row.value))
        new = [each not in seen for each in ngrams(marked([*held_out, ["z"]]), row.value) if each != ("<s>",)]
        assert row.unseen == (pytest.approx(sum(new) / len(new)) if new else None)
    assert result.rows[0].unknown_share == pytest.approx(result.rows[0].unseen)


@pytest.mark.parametrize("smoothing", ["mle", "kneser-ney", "katz"])
def test_a_model_without_its_corpus_gives_the_same_counts(without_corpus, smoothing):
    model = lmrepl.train("ngram", "students", smoothing=smoothing)
    bare = without_corpus(model)
    for order in (1, 2, 3):
        assert bare.count(order=order, top=5) == model.count(order=order, top=5)
    assert bare.bigram_table("<s> the . </s>") == model.bigram_table("<s> the . </s>")
    with pytest.raises(lmrepl.OptionError, match="no counts of 4-grams"):
        bare.count(order=4)


def test_the_table_of_bigrams_has_the_textbooks_fractions():
    text = corpus_of([line.split() for line in ("i am sam", "sam i am", "i do not like ham")])
    table = lmrepl.train("ngram", text, order=2, smoothing="mle").bigram_table("<s> i am sam i </s>")
    assert table.words == ("<s>", "i", "am", "sam", "</s>")
    assert table.counts == ((0, 2, 0, 1, 0), (0, 0, 2, 0, 0), (0, 0, 0, 1, 1), (0, 1, 0, 0, 1), (0,) * 5)
    assert table.probs[0] == pytest.approx((0, 2 / 3, 0, 1 / 3, 0))
    assert table.probs[1] == pytest.approx((0, 0, 2 / 3, 0, 0))
    smoothed = lmrepl.train("ngram", text, order=2, smoothing="add-k").bigram_table("i am")
    assert smoothed.probs[0] == pytest.approx((1 / 12, 3 / 12))  # 7 words, </s> and <unk>


def test_a_table_needs_known_words_and_a_texts_counts_can_be_narrowed():
    model = lmrepl.train("ngram", "students")
    with pytest.raises(lmrepl.LmreplError, match='did you mean "students"'):
        model.bigram_table("the studnets")
    counts = model.count("opened their exams", order=2, top=1)
    assert [(each.ngram, each.count) for each in counts] == [(("opened", "their"), 1000)]


@pytest.mark.parametrize("temperature", [0, 0.5, 1, 3])
def test_the_table_at_a_temperature_is_what_samples_follow(temperature):
    model = lmrepl.train("ngram", corpus_of([["a"], ["a"], ["b"], ["c", "a"]]), smoothing="add-k", order=2)
    table = {each.word: each.prob for each in model.next_words("", 0, temperature=temperature)}
    drawn = Counter(
        s.text.lower() for s in model.samples("", 1500, seed=0, temperature=temperature, max_words=1)
    )
    assert {word: count / 1500 for word, count in drawn.items()} == pytest.approx(table, abs=0.04)
    if temperature == 0.5:
        assert table == pytest.approx({"a": 9 / 17, "b": 4 / 17, "c": 4 / 17})


@pytest.mark.parametrize("choice", [{}, {"layer": 1, "head": 2}])
def test_each_row_of_attention_is_that_of_the_text_so_far(small_model, choice):
    model, words = small_model("transformer"), ["the", "cat", "saw", "the", "dog"]
    matrix = model.explain(" ".join(words), matrix=True, **choice).attention_matrix
    assert len(matrix) == len(words)
    for at, row in enumerate(matrix):
        so_far = [each.weight for each in model.explain(" ".join(words[: at + 1]), **choice).attention]
        assert row == pytest.approx(so_far + [0] * (len(words) - 1 - at), abs=1e-6)
    with pytest.raises(lmrepl.OptionError, match="Only a transformer"):
        small_model("lstm").explain("the cat", matrix=True)


def test_the_matrix_of_a_text_longer_than_the_window_covers_what_is_in_reach():
    model = lmrepl.train("transformer", corpus_of([list("abcd")]), window=4, epochs=1)
    result = model.explain("a b c d a b c d a b", matrix=True)
    assert result.attention_matrix[-1] == pytest.approx([each.weight for each in result.attention], abs=1e-6)
    assert [sum(row) for row in result.attention_matrix] == pytest.approx([1] * len(result.context))


def test_an_option_applies_to_the_kinds_that_take_it():
    text = corpus_of([list("abcd")] * 10)
    result = lmrepl.sweep("kind", ["ngram", "window"], text, order=1, epochs=1, hidden=8)
    alone = [lmrepl.sweep("order", [1], text), lmrepl.sweep("hidden", [8], text, kind="window", epochs=1)]
    assert [row.perplexity for row in result.rows] == [each.rows[0].perplexity for each in alone]
    with pytest.raises(lmrepl.OptionError, match="--heads does not apply"):
        lmrepl.sweep("kind", ["ngram", "window"], text, heads=2)
