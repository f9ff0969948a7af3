import pytest

import lmrepl

TEXT = "the cat sat / the dog ran"


def test_weights_that_nearly_add_up_to_one_are_scaled(ngram):
    mixture = lmrepl.mix([ngram(TEXT, order=order) for order in (1, 2, 3)], weights=[0.33] * 3)
    assert mixture.info().settings["weights"] == pytest.approx([1 / 3] * 3)


def test_a_mixture_sees_as_far_as_its_farthest_part(ngram):
    assert lmrepl.mix([ngram(TEXT, order=2), ngram(TEXT, order=4)]).reach == 3
