"""The rules that every kind of model keeps."""

import math
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lmrepl
from lmrepl.ids import END, NO_START, START, Sentences
from lmrepl.models.ngram.options import SMOOTHINGS

WORDS = ["the", "cat", "sat", "on", "dog", "a", "mat", "zzz", "<unk>"]
LINES = ["the cat sat on the mat", "a zzz saw the dog", "dogs", "the <unk> sat on a log on a mat"]
sentences = st.lists(st.sampled_from(WORDS), max_size=7).map(" ".join)


def gives_zeros(model):
    smoothing = model.info().settings.get("smoothing")
    return smoothing in SMOOTHINGS and SMOOTHINGS[smoothing].gives_zeros


def table(model, prefix):
    return {item.word: item.prob for item in model.next_words(prefix, top=0)}


@settings(max_examples=25)
@given(prefix=sentences)
def test_probabilities_sum_to_one(any_model, prefix):
    probs = table(any_model, prefix)
    assert "<s>" not in probs
    if gives_zeros(any_model):
        assert not probs or sum(probs.values()) == pytest.approx(1, abs=1e-5)
    else:
        assert sum(probs.values()) == pytest.approx(1, abs=1e-5)
        assert len(probs) == any_model.info().vocabulary
        assert min(probs["<unk>"], probs["</s>"]) > 0


@settings(max_examples=15)
@given(text=sentences.filter(bool))
def test_table_and_scorer_agree(any_word_model, text):
    score = any_word_model.score(text, unknown="model")
    assert score.tokens == len(score.words) == len(text.split()) + 1
    for word in score.words:
        prob = table(any_word_model, text[: word.start]).get("<unk>" if word.unknown else word.word, 0)
        assert word.log10 == pytest.approx(math.log10(prob) if prob else -math.inf, abs=1e-4)
    assert score.log10 == pytest.approx(sum(word.log10 for word in score.words))


@pytest.mark.parametrize("start_id", [START, NO_START])
def test_stepping_agrees_with_bulk(any_model, start_id):
    model, rng = any_model.bundle.model, np.random.default_rng(0)
    rows = np.column_stack([np.full(40, start_id), rng.choice([0, 3, 4, 5, 6, 7], (40, 6)), np.full(40, END)])
    bulk = np.nan_to_num(10 ** model.log_probs(Sentences.from_rows(rows.tolist())).reshape(rows.shape))
    state, order = model.start(40, start_id), np.arange(40)
    for step in range(1, 8):
        shuffle = rng.permutation(40)
        state, order = model.select(state, shuffle), order[shuffle]
        stepped = model.predict(state)[np.arange(40), rows[order, step]]
        np.testing.assert_allclose(stepped, bulk[order, step], rtol=2e-4)
        state = model.advance(state, rows[order, step])


@pytest.mark.parametrize("start_id", [START, NO_START])
def test_every_way_to_a_probability_agrees_even_past_an_end(any_model, start_id):
    model, ids = any_model.bundle.model, np.array([start_id, 3, 4, END, 5, 0, 6], np.int32)
    text = Sentences.from_rows([ids])
    bulk = np.nan_to_num(10 ** model.log_probs(text))
    tables = {at: row for batch in model.distributions(text) for at, row in zip(*batch, strict=True)}
    assert sorted(tables) == [*range(1, len(ids))] and bulk[0] == 1
    for position, probs in tables.items():
        state, word = model.read(model.start(1, start_id), ids[1:position]), ids[position : position + 1]
        np.testing.assert_allclose(model.predict(state)[0], probs, rtol=2e-4)
        np.testing.assert_allclose(model.probs_of(state, np.array([0]), word), bulk[position], rtol=2e-4)
        np.testing.assert_allclose(probs[word], bulk[position], rtol=2e-4)


def test_batching_changes_no_score(any_model):
    together = [score.log10 for score in any_model.score_lines(LINES * 60)]
    assert together == pytest.approx([any_model.score(line).log10 for line in LINES] * 60, abs=1e-4)


def test_sampler_and_scorer_agree(any_word_model):
    for sample in any_word_model.samples(n=12, seed=3, max_words=30):
        assert sample.text
        assert not {"<s>", "<unk>"} & set(sample.new_tokens)
        ended = sample.new_tokens[-1] == "</s>"
        assert any_word_model.score(sample.text, end=ended).log10 == pytest.approx(sample.log10, abs=1e-3)


def test_samples_follow_the_table(any_model):
    probs = table(any_model, "the")
    known = 1 - probs.pop("<unk>", 0)
    drawn = [sample.new_tokens[0] for sample in any_model.samples("the", 1500, seed=0, max_words=1)]
    for word, prob in probs.items():
        assert drawn.count(word) / 1500 == pytest.approx(prob / known, abs=0.045)


def test_eval_pools_the_lines(any_word_model):
    result = any_word_model.evaluate(lmrepl.corpus_from_text("\n".join(LINES), split="lines"))
    texts = ["\n".join(LINES)] if any_word_model.codec.breaks else LINES  # a corpus is one document
    words = [word for score in any_word_model.score_lines(texts) for word in score.words]
    known = [word.log10 for word in words if not word.unknown]
    assert (result.tokens, result.sentences, result.unknown) == (25, 4, 2)
    assert result.perplexity == pytest.approx(10 ** -np.mean([word.log10 for word in words]), rel=1e-4)
    assert result.perplexity_known == pytest.approx(10 ** -np.mean(known), rel=1e-4)


def test_explanation_ends_in_the_tables_probability(any_model):
    explanation = any_model.explain("the cat sat on")
    assert explanation.prob == table(any_model, "the cat sat")[any_model.tokenize("on")[0][0]]
    assert explanation.steps or explanation.stages or explanation.parts


def test_every_kind_has_the_corpus_vocabulary(any_word_model):
    assert any_word_model.info().vocabulary == 11 + 2


def test_saving_and_pickling_change_nothing(any_model):
    path = any_model.save("one")
    for copy in (lmrepl.load_model("one"), pickle.loads(pickle.dumps(lmrepl.load_model(path)))):
        assert list(copy.score_lines(LINES)) == list(any_model.score_lines(LINES))
        assert copy.next_words("the cat") == any_model.next_words("the cat")
        assert copy.info() == any_model.info()
        assert copy.save("two").read_bytes() == path.read_bytes()
