"""NumPy's scalars go wherever Python's do, and give the same file."""

import numpy as np
import pytest

import lmrepl

TEXT = "The cat sat\nthe cat ran\nthe dog sat\n"


def as_numpy(options):
    types = {bool: np.bool_, int: np.int8, float: np.float32, str: np.str_}
    return {name: types[type(value)](value) for name, value in options.items()}


def saved_bytes(model):
    return model.save("m").read_bytes()


@pytest.mark.parametrize(
    "options",
    [
        {"kind": "ngram", "order": 2, "min_count": 2, "max_vocab": 127, "seed": 1},
        {"kind": "ngram", "smoothing": "add-k", "k": 0.5},
        {"kind": "window", "window": 2, "embedding": 100, "hidden": 4, "epochs": 1, "untied": True},
        {"kind": "rnn", "epochs": 1, "dropout": 0.25, "learning_rate": 2**-7, "seed": 3, "threads": 1},
        {"kind": "lstm", "epochs": 1, "preset": "quick"},
    ],
)
def test_train(options):
    corpus = lmrepl.corpus_from_text(TEXT)
    expected = saved_bytes(lmrepl.train(corpus=corpus, **options))
    assert saved_bytes(lmrepl.train(corpus=corpus, **as_numpy(options))) == expected


@pytest.mark.parametrize("options", [{"keep_case": True, "pretokenized": False}, {"pretokenized": True}])
def test_corpora(options, tmp_path):
    (path := tmp_path / "text.txt").write_text(TEXT)
    for load, source in ((lmrepl.load_corpus, path), (lmrepl.corpus_from_text, TEXT)):
        expected = saved_bytes(lmrepl.train("ngram", load(source, **options)))
        assert saved_bytes(lmrepl.train("ngram", load(source, **as_numpy(options)))) == expected


def test_minutes():
    lmrepl.train("rnn", lmrepl.corpus_from_text(TEXT), epochs=1, minutes=np.float32(0.5)).save("m")
    assert lmrepl.load_model("m").info().settings["minutes"] == 0.5


def test_arrays_of_thresholds_and_weights(ngram):
    text = "a b c / a b d / a b c"
    assert saved_bytes(ngram(text, prune=np.array([0, 1]))) == saved_bytes(ngram(text, prune=[0, 1]))
    parts, weights = [ngram(text), ngram(text, order=1)], np.array([0.3, 0.7], np.float16)
    mixed, expected = lmrepl.mix(parts, weights=weights), lmrepl.mix(parts, weights=weights.tolist())
    assert mixed.info() == expected.info() and saved_bytes(mixed) == saved_bytes(expected)
