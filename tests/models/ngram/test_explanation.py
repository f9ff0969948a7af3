"""Every formula that `explain` prints gives the result printed beside it."""

import itertools
import math
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lmrepl
from lmrepl.models.ngram.options import SMOOTHINGS
from tests.models.ngram.test_smoothing import corpora, zipf_sentences

VARIANTS = [{"smoothing": name} for name in SMOOTHINGS]
VARIANTS += [
    {"smoothing": name, "prune": (0, 1)} for name in SMOOTHINGS if "prune" in SMOOTHINGS[name].options
]
VARIANTS += [{"smoothing": name, "k": 1 / 3} for name in SMOOTHINGS if "k" in SMOOTHINGS[name].options]
# A fraction is printed to four digits, and so is a weight before "×", which may round to a whole number.
ROUNDED = re.compile(r"([\d.]+e[-+]\d+|\d+\.\d+|\d+(?= \*))")


def bounds(printed):
    """The least and the most that round to this number."""
    number = float(printed)
    half_digit = 10 ** (math.floor(math.log10(number)) - 3) / 2 if number else 0
    return number - half_digit, number + half_digit


def holds(formula, result):
    assert not re.search(r"(?<!e)-", formula)  # no negative number, and no -0
    parts = ROUNDED.split(formula.translate(str.maketrans("×−", "*-", ",")))
    values = []
    for corner in itertools.product(*map(bounds, parts[1::2])):
        parts[1::2] = map(repr, corner)
        values.append(eval("".join(parts)))
    least, most = bounds(result)
    return min(values) <= most * (1 + 1e-5) and max(values) >= least * (1 - 1e-5)  # tables are float32


def assert_formulas_hold(model, texts):
    for text in texts:
        for step in model.explain(text).steps:
            if step.formula == "0 / 0, no answer":
                assert step.prob == step.context_count == 0
            elif step.formula != "listed":
                assert holds(step.formula, f"{step.prob:.4g}"), (text, step)


def train(sentences, **options):
    corpus = lmrepl.corpus_from_text("\n".join(map(" ".join, sentences)), pretokenized=True)
    return lmrepl.train("ngram", corpus, **options)


def queries(sentences):
    prefixes = [" ".join(words[:n]) for words in sentences for n in range(4)]
    seen = [" ".join(words[:n]) for words in sentences for n in range(1, 5)]
    return {*seen, *(f"{prefix} {word}" for prefix in prefixes for word in ("zzz", "</s>", sentences[0][0]))}


def test_the_check_tells_rounding_from_error():
    assert holds("(1,500 − 0.5) / 1,500", "0.9997")
    assert not holds("(1,500 − 0) / 1,500", "0.9997")
    assert not holds("0.5 × 0.25", "0.1252")


@pytest.mark.parametrize("options", VARIANTS, ids=str)
@settings(max_examples=10)
@given(sentences=corpora, order=st.integers(2, 4), copies=st.sampled_from([1, 7, 1500]))
def test_tiny_corpora(options, sentences, order, copies):
    model = train(sentences + sentences[:1] * copies, order=order, **options)
    assert_formulas_hold(model, queries(sentences[:2]))


@pytest.mark.parametrize("options", VARIANTS, ids=str)
def test_estimated_discounts_and_the_same_model_imported(options):
    sentences = zipf_sentences()
    model = train(sentences, **options)
    assert_formulas_hold(model, queries(sentences[:6]))
    if SMOOTHINGS[options["smoothing"]].leftover != "uniform":
        assert_formulas_hold(lmrepl.load_model(model.export("m.arpa")), queries(sentences[:6]))


def test_katz_prints_the_discount_that_it_took(run, saved):
    model = saved(" / ".join(["a b"] * 1500), smoothing="katz", order=2)
    assert "(1,500 − 0.5) / 1,500 = 0.9997" in run("explain", *model, "--format", "table", "a b").out
