import re
from pathlib import Path

import numpy as np
import pytest

from lmrepl.ids import END, MARKERS, START, Sentences
from lmrepl.models.neural.layout import Layout
from lmrepl.models.neural.training import NETWORKS

STUDENTS = Path(__file__).parents[3] / "corpora" / "students.txt"


@pytest.fixture(params=["window", "rnn", "lstm"])
def kind(request):
    return request.param


@pytest.fixture
def random_network():
    """Makes an untrained network of 12 ids whose every weight, biases included, matters."""

    def make(kind, *, hidden=5, tied=True, size=12, dtype=np.float32):
        rng = np.random.default_rng(0)
        layout = Layout(size, embedding=4, hidden=hidden, tied=tied, window=3 if kind == "window" else None)
        blocks = NETWORKS[kind].blocks(layout)
        return NETWORKS[kind](layout, {b.name: rng.normal(0, 0.4, b.shape).astype(dtype) for b in blocks})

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
