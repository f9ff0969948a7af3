import re
from pathlib import Path

import numpy as np
import pytest

from lmrepl.ids import END, MARKERS, START, Sentences
from lmrepl.models.base import Extras
from lmrepl.models.kinds import TRAINABLE, class_of
from lmrepl.models.neural.network import Network

STUDENTS = Path(__file__).parents[3] / "corpora" / "students.txt"


def train_network(kind, text, size, options, **extras):
    return class_of(kind).train(text, size, options, Extras(**extras))


@pytest.fixture(params=[kind for kind in TRAINABLE if issubclass(class_of(kind), Network)])
def kind(request):
    return request.param


@pytest.fixture
def random_network():
    """Makes an untrained network of 12 ids whose every weight, biases included, matters."""

    def make(kind, *, hidden=5, tied=True, size=12, window=3, dtype=np.float32):
        rng, cls = np.random.default_rng(0), class_of(kind)
        own = {"window": {"window": window}, "transformer": {"window": 6, "layers": 1}}.get(kind, {})
        layout = cls.LAYOUT(size, embedding=4, hidden=hidden, tied=tied, **own)
        return cls(layout, {b.name: rng.normal(0, 0.4, b.shape).astype(dtype) for b in cls.blocks(layout)})

    return make


@pytest.fixture
def random_text():
    """Makes sentences with the given numbers of words."""

    def make(lengths, size=12):
        rng = np.random.default_rng(1)
        return Sentences.from_rows([START, *rng.integers(len(MARKERS), size, n), END] for n in lengths)

    return make


@pytest.fixture(scope="session")
def students():
    """The sentences, and each word's id."""
    lines = [re.findall(r"\w+|[^\w\s]", line) for line in STUDENTS.read_text(encoding="utf-8").splitlines()]
    words = dict.fromkeys([*MARKERS, *(word for line in lines for word in line)])
    ids = {word: index for index, word in enumerate(words)}
    return Sentences.from_rows([START, *(ids[word] for word in line), END] for line in lines), ids
