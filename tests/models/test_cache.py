"""Caches, against a naive implementation that walks back through the text for each word."""

import math
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lmrepl
from lmrepl.ids import END, START, Sentences
from lmrepl.models.cache import hidden, history, ngrams
from lmrepl.models.cache.model import Cached
from lmrepl.models.kinds import TRAINABLE

WORDS = [0, END, 3, 4, 5]
PROSE = "I met a dog. It barked.\n\nI met a cat. It ate marmalade. It slept.\n\nThe dog slept. I met it.\n"


@pytest.fixture
def cached(small_model, monkeypatch):
    """An n-gram, an LSTM and their caches, with windows and batches so short that a text crosses many."""
    monkeypatch.setattr(history, "_BLOCK_STEPS", 3)
    monkeypatch.setattr(ngrams, "_TOKENS_AT_ONCE", 11)
    monkeypatch.setattr(hidden, "_QUERIES_AT_ONCE", 4)
    monkeypatch.setattr(hidden, "_POSITIONS_AT_ONCE", 16)
    model = lmrepl.mix(
        [small_model("katz"), small_model("lstm")], weights=[0.3, 0.7], cache=True
    ).bundle.model
    return replace(
        model,
        ngram_caches=ngrams.NgramCaches((1, 2, 4), window=7, decay=5),
        hidden_caches=(hidden.HiddenCache(1, window=9, decay=6, sharpness=8),),
        weights=(0.1, 0.15, 0.05, 0.2),
        priors=(3, 0.5, 0.25, 1),
    )


def naive_table(small_model, text):
    """What `cached` should give after `text`, which has no start token."""
    katz, lstm = small_model("katz").bundle.model, small_model("lstm").bundle.model

    def state(model, stop):
        first = max((place + 1 for place in range(stop) if text[place] == END), default=0)
        return model.read(model.start(1), np.array(text[first:stop], np.int32))

    def key(stop):
        h = lstm.hidden(state(lstm, stop))[0]
        return h / math.sqrt(h @ h)

    now, caches = len(text), []
    for context in (0, 1, 3):
        caches.append(votes := defaultdict(float))
        for place in range(max(now - 7, context), now):
            if text[place - context : place] == text[now - context :]:
                votes[text[place]] += math.exp(-(now - place) / 5)
    caches.append(votes := defaultdict(float))
    for place in range(max(now - 9, 0), now):
        votes[text[place]] += math.exp(8 * (key(place) @ key(now) - 1) - (now - place) / 6)

    table = 0.15 * katz.predict(state(katz, now))[0] + 0.35 * lstm.predict(state(lstm, now))[0]
    for votes, weight, prior in zip(caches, (0.1, 0.15, 0.05, 0.2), (3, 0.5, 0.25, 1), strict=True):
        for word, count in votes.items():
            table[word] += weight * count / (sum(votes.values()) + prior)
    return table / table.sum()


def test_scores_and_tables_match_the_naive_ones(cached, small_model):
    rng = np.random.default_rng(0)
    texts = [rng.choice(WORDS, length).tolist() for length in (30, 0, 1, 5, 5)] + [[3, 4, 5] * 4] * 2
    documents = Sentences.from_rows([START, *text] for text in texts)
    expected = np.array(
        [naive_table(small_model, text[:stop]) for text in texts for stop in range(len(text))]
    )
    predicted = np.flatnonzero(~documents.is_start)
    own = expected[np.arange(len(predicted)), documents.ids[predicted]]
    np.testing.assert_allclose(10 ** cached.log_probs(documents)[predicted], own, rtol=1e-4)
    tables = {at: row for batch in cached.distributions(documents) for at, row in zip(*batch, strict=True)}
    np.testing.assert_allclose([tables[at] for at in predicted], expected, rtol=1e-4)


def test_rows_keep_their_own_pasts_when_they_are_copied_and_dropped(cached, small_model):
    rng = np.random.default_rng(1)
    texts = [rng.choice(WORDS, 12).tolist()]
    state = cached.read(cached.read(cached.start(1), np.array(texts[0][:2])), np.array(texts[0][2:]))
    for _ in range(12):
        rows, words = rng.integers(len(texts), size=4), rng.choice(WORDS, 4)
        texts = [[*texts[row], word] for row, word in zip(rows, words.tolist(), strict=True)]
        state = cached.advance(cached.select(state, rows), words)
        expected = np.array([naive_table(small_model, text) for text in texts])
        np.testing.assert_allclose(cached.predict(state), expected, rtol=1e-4)
        np.testing.assert_allclose(cached.probs_of(state, rows, words), expected[rows, words], rtol=1e-4)


@settings(max_examples=20)
@given(text=st.lists(st.sampled_from(WORDS), min_size=2, max_size=40), data=st.data())
def test_changing_a_later_word_changes_no_earlier_score(small_model, text, data):
    model, place = small_model("cached").bundle.model, data.draw(st.integers(1, len(text) - 1))
    before, after = (
        model.log_probs(Sentences.from_rows([[START, *each]]))
        for each in (text, [*text[:place], 6, *text[place + 1 :]])
    )
    np.testing.assert_allclose(after[: place + 1], before[: place + 1], atol=1e-5)
    assert after[place + 1] != before[place + 1]


def test_a_state_holds_only_a_window_and_shares_it(cached):
    state = cached.read(cached.start(1), np.resize([3, 4, 5], 500))
    for _ in range(100):
        before, state = state, cached.advance(state, np.array([3]))
        assert state.ids.steps <= 10 + 10 and state.keys[0].steps <= 9 + 9
    assert any(state.keys[0].blocks[-2].values is block.values for block in before.keys[0].blocks)


def test_a_word_once_said_is_many_times_likelier(ngram):
    model = lmrepl.mix(
        [ngram(" / ".join(f"i like w{n % 400}" for n in range(2000)) + " / marmalade")], cache=True
    )
    fresh, primed = (model.explain(f"i like {said} </s> i like marmalade") for said in ("w1", "marmalade"))
    assert primed.prob > 100 * fresh.prob
    assert [part.model for part in primed.parts][1:] == ["unigram cache", "bigram cache", "trigram cache"]
    assert sum(part.share for part in primed.parts) == pytest.approx(1, abs=1e-4)
    assert primed.parts[0].share < 0.01 and fresh.parts[0].share == pytest.approx(1, abs=1e-4)


def test_tuning_trusts_the_caches_only_where_the_text_repeats(ngram):
    rng = np.random.default_rng(0)
    model = ngram(
        " / ".join(" ".join(f"w{n}" for n in rng.integers(200, size=9)) for _ in range(600)), order=1
    )

    def text(kinds):
        lines = (" ".join(f"w{n}" for n in rng.integers(kinds, size=9)) for _ in range(60))
        return lmrepl.corpus_from_text("\n".join(lines), split="lines")

    untuned = lmrepl.mix([model], cache=True)
    for kinds, lowest, highest in ((200, 0.95, 1.05), (10, 0.04, 0.12)):
        tuned, test = lmrepl.mix([model], cache=True, tune=text(kinds)), text(kinds)
        assert tuned.evaluate(test).perplexity < untuned.evaluate(test).perplexity
        assert lowest < tuned.evaluate(test).perplexity / model.evaluate(test).perplexity < highest


def test_tuning_can_start_from_a_weight_of_zero(ngram):
    lopsided = lmrepl.mix([ngram("a b", order=order) for order in (1, 2)], weights=[1, 0])
    tuned = lmrepl.mix([lopsided], cache=True, tune=lmrepl.corpus_from_text("b a b\na b a", split="lines"))
    assert min(tuned.info().settings["weights"]) > 0


def test_a_sentence_model_mixes_with_a_document_model():
    corpus = lmrepl.corpus_from_text(PROSE, split="prose")
    sentences, documents = (lmrepl.train("ngram", corpus, context=each) for each in ("sentence", "document"))
    for cache in (False, True):
        mixed = lmrepl.mix([sentences, documents], cache=cache, tune=lmrepl.corpus_from_text("I met it."))
        assert sum(each.prob for each in mixed.next_words("It slept.\n\nI met", 0)) == pytest.approx(1)
        assert mixed.trained_on(corpus) and mixed.write(seed=0).text
    # Alone, it scores as it always did, but for the half of each end that the other kind of end has.
    alone = lmrepl.mix([sentences, documents], weights=[1, 0]).evaluate(corpus)
    assert alone.log10 == pytest.approx(sentences.evaluate(corpus).log10 + 7 * math.log10(0.5))


def test_mixing_again_gives_each_network_one_cache(small_model):
    again = lmrepl.mix([small_model("cached"), small_model("mash-up")], cache=True)
    names = again.info().settings["parts"]
    assert names[-3:] == ["trigram cache", "lstm cache", "rnn cache"] and len(names) == 4 + 5
    inside = lmrepl.mix([small_model("cached"), small_model("katz")], weights=[1, 0])
    assert inside.score("the cat the cat").log10 == pytest.approx(
        small_model("cached").score("the cat the cat").log10
    )


@pytest.mark.parametrize(
    "damage",
    [
        {"weights": [0.5] * 4},
        {"priors": [0] * 4},
        {"priors": [1]},
        {"ngrams": {"orders": [3, 2, 1], "window": 9, "decay": 9}},
        {"hidden": [{"part": 0, "window": 9, "decay": 9, "sharpness": 9}]},
        {"hidden": [{"part": 1, "window": 10**9, "decay": 9, "sharpness": 9}]},
    ],
)
def test_damaged_settings_are_refused(cached, damage):
    spec, arrays = cached.pack()
    with pytest.raises(ValueError, match="not valid"):
        Cached.unpack(spec | damage, arrays, cached.size)


def test_the_command(run, saved):
    model = saved("the cat sat / the dog sat")
    assert "--cache" in run("mix", *model, "-o", "c", ok=False).error
    run("mix", *model, "--cache", "-o", "c")
    assert run("info", "-m", "c", "--format", "jsonl").objects[0]["text_options"]["context"] == "document"
    assert [row[0] for row in run("explain", "-m", "c", "the cat the cat").rows][:2] == ["m", "unigram cache"]


@pytest.mark.parametrize("context", ["sentence", "document"])
@pytest.mark.parametrize("kind", [kind for kind in TRAINABLE if kind != "ngram"])
def test_every_network_gives_the_same_keys_in_bulk_and_step_by_step(kind, context):
    corpus = lmrepl.corpus_from_text(PROSE, split="prose")
    network = lmrepl.train(kind, corpus, context=context, embedding=8, hidden=8, epochs=1)
    model = lmrepl.mix([network], cache=True).bundle.model
    assert len(model.hidden_caches) == 1
    ids = np.random.default_rng(0).choice(WORDS, 150).astype(np.int32)
    bulk = 10 ** model.log_probs(Sentences.from_rows([[START, 3], [START, *ids]]))[3:]
    for stop in (1, 2, 70, 149):
        table = model.predict(model.read(model.start(1), ids[:stop]))[0]
        assert (table[ids[stop]], table.sum()) == pytest.approx((bulk[stop], 1), rel=1e-3)


def test_a_cache_of_characters_finishes_a_new_name():
    model = lmrepl.train("ngram", lmrepl.corpus_from_text(PROSE, unit="char", split="prose"))
    typed = "I met Tregod. It barked at Tregod"
    assert lmrepl.mix([model], cache=True).explain(typed).prob > 3 * model.explain(typed).prob


def test_a_cached_model_shortens_a_context_that_has_no_way_on():
    unsmoothed = lmrepl.train("ngram", lmrepl.corpus_from_text("a b c\nd e f"), smoothing="mle")
    cached = lmrepl.mix([unsmoothed], cache=True)
    assert {each.new_tokens[0] for each in cached.samples("zorp quill", n=50, seed=1)} >= set("abcdef")
