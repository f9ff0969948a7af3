import logging
from collections import Counter

import numpy as np
import pytest

import lmrepl
from lmrepl.tasks.draw import DrawOptions, draw, draw_among

COLOURS = " / ".join(["go red"] * 5 + ["go blue"] * 3 + ["go green"] * 2)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [0.5, 0.3, 0.2]),
        ({"temperature": 0.5}, [25 / 38, 9 / 38, 4 / 38]),
        ({"temperature": 1e30}, [1 / 3] * 3),
        ({"temperature": 0.001}, [1, 0, 0]),
        ({"top_k": 2}, [5 / 8, 3 / 8, 0]),
        ({"top_p": 0.8}, [5 / 8, 3 / 8, 0]),
        ({"top_p": 0.81}, [0.5, 0.3, 0.2]),
        ({"min_p": 0.5}, [5 / 8, 3 / 8, 0]),
        ({"temperature": 0}, [1, 0, 0]),
        ({"top_p": 0.1}, [1, 0, 0]),
    ],
)
def test_evenly_spread_draws_land_in_proportion(options, expected):
    probs = np.zeros((1000, 300), np.float32)
    probs[:, [299, 5, 128]] = 0.5, 0.3, 0.2
    drawn = Counter(draw(probs, (np.arange(1000) + 0.5) / 1000, DrawOptions(**options)).tolist())
    assert set(drawn) <= {299, 5, 128}
    assert [drawn[word] / 1000 for word in (299, 5, 128)] == pytest.approx(expected, abs=0.002)

    rows, candidates = np.repeat(np.arange(1000), 3), np.tile([0.03, 0.05, 0.02], 1000)
    among = Counter(draw_among(rows, candidates, (np.arange(1000) + 0.5) / 1000, DrawOptions(**options)) % 3)
    assert [among[place] / 1000 for place in (1, 0, 2)] == pytest.approx(expected, abs=0.002)


def test_a_samples_seed_gives_it_again():
    model = lmrepl.train("ngram", "everyday")
    samples = list(model.samples("I  WANT", 5, sentences=2))
    assert len({sample.text for sample in samples}) > 1
    for sample in samples:
        assert sample.text.startswith("I  WANT") and sample.new_tokens.count("</s>") == 2
        assert model.sample("I  WANT", seed=sample.seed, sentences=2).text == sample.text


def test_log10_is_at_temperature_one(ngram):
    sample = ngram(COLOURS, smoothing="mle").sample("go", temperature=0)
    assert (sample.text, sample.new_tokens) == ("go red", ("red", "</s>"))
    assert 10**sample.log10 == pytest.approx(0.5)


def test_max_words_counts_across_sentences(ngram):
    sample = ngram(COLOURS, smoothing="mle").sample(sentences=9, max_words=5, temperature=0)
    assert sample.new_tokens == ("go", "red", "</s>", "go", "red", "</s>", "go")


@pytest.mark.parametrize("prefix", ["zzz go", "lost"])
def test_mle_shortens_a_context_with_no_way_on(ngram, caplog, prefix):
    caplog.set_level(logging.INFO, "lmrepl")
    assert ngram(COLOURS + " / lost <unk>", smoothing="mle").sample(prefix, seed=1).new_tokens
    assert caplog.text.count("shortened") == 1


def test_words_arrive_one_by_one(ngram):
    seen = []
    ngram(COLOURS, smoothing="mle").sample(temperature=0, on_word=lambda sample: seen.append(sample.text))
    assert seen == ["go", "go red", "go red"]


def test_novel_draws_again_until_nothing_is_copied(ngram):
    model = ngram("a b c d x e f g h / i j k l x m n o p", order=2, smoothing="mle")
    assert any(sample.copied for sample in model.samples(n=20, seed=0))
    novel = list(model.samples(n=20, seed=0, novel=True))
    assert {sample.text for sample in novel} == {"a b c d x m n o p", "i j k l x e f g h"}
    assert all(model.sample(seed=sample.seed).text == sample.text for sample in novel)


def test_novel_says_when_it_cannot_help_copying(ngram, caplog):
    caplog.set_level(logging.INFO, "lmrepl")
    assert ngram("a b c d e f g h", smoothing="mle").sample(novel=True).copied == ((0, 15),)
    assert "still copy" in caplog.text


def test_a_character_model_makes_new_names():
    names = ["anna", "hanna", "joanna", "marianne", "maria", "ariana", "diana", "dina", "nina"]
    model = lmrepl.train("ngram", lmrepl.corpus_from_text("\n".join(names), unit="char", split="lines"))
    made = {sample.text for sample in model.samples(n=30, seed=0)}
    assert made - set(names) and all(name.isalpha() for name in made)


def test_novel_avoids_whole_lines_however_short(ngram):
    model = ngram("foxes dig dens / moles dig tunnels", order=2, smoothing="mle")
    assert {(s.text, s.copied) for s in model.samples("foxes", 20, seed=0)} == {
        ("foxes dig dens", ((6, 14),)),
        ("foxes dig tunnels", ()),
    }
    assert {s.text for s in model.samples(n=20, seed=0, novel=True)} == {
        "foxes dig tunnels",
        "moles dig dens",
    }
