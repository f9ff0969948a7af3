"""Types are numbered commonest first, and ties by their first occurrence."""

import random
from collections import Counter

import pytest

import lmrepl


@pytest.mark.parametrize("seed", range(5))
def test_words_are_numbered_as_a_counter_ranks_them(seed):
    rng = random.Random(seed)
    tokens = ["".join(rng.choices("abcé", k=3)) for _ in range(100)]
    text = " ".join(rng.choice([token, token.upper()]) for token in tokens)
    words = lmrepl.corpus_from_text(text).codec.vocabulary.words
    assert words[3:] == [token for token, _ in Counter(tokens).most_common()]


@pytest.mark.parametrize(("text", "expected"), [("a b", "a▁b"), ("a\nb", "ab")])
def test_a_space_is_numbered_where_it_occurs(text, expected):
    assert lmrepl.corpus_from_text(text, unit="char").codec.vocabulary.words[3:] == list(expected)
