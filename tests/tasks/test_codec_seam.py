"""Tasks learn about tokens from the codec alone."""

import ast
from pathlib import Path

import numpy as np
import pytest

import lmrepl
from lmrepl.ids import Sentences
from lmrepl.models.base import Account, Model
from lmrepl.tasks.complete import complete, propose
from lmrepl.tasks.draw import DrawOptions
from lmrepl.tasks.explain import explain
from lmrepl.tasks.predict import next_words
from lmrepl.tasks.predictor import Predictor
from lmrepl.tasks.sample import Limits, Sampler
from lmrepl.tasks.score import ScoreOptions, Scorer
from lmrepl.tokens.codec import Codec, Token, Written
from lmrepl.tokens.units.base import Unit

TASKS = sorted((Path(lmrepl.__file__).parent / "tasks").rglob("*.py"))
LETTERS = "abc$"


class Letters(Unit):
    find_traits = None

    def spell(self, id):
        return LETTERS[id]


class LetterCodec(Codec):
    """Like GPT-2's: ids 0 to 2 are text, one token both starts and ends, and no end is charged."""

    start_id = end_id = 3
    appends_end, unknown_id, special_ids = False, None, (3,)
    words, unit, ids_beginning = tuple(LETTERS), Letters(), None
    vocabulary = property(lambda self: self)

    def word(self, id):
        return LETTERS[id]

    def context(self, text, **how):
        return [Token(LETTERS.index(letter), letter, at, at + 1) for at, letter in enumerate(text)]

    def align(self, line, **how):
        return [self.context(line)]

    def encode_lines(self, lines, **how):
        return Sentences.from_rows([3, *map(LETTERS.index, line)] for line in lines), np.arange(
            len(lines) + 1
        )

    def half_typed(self, text, **how):
        return None

    def count_words(self, sequences):
        return np.ones(len(sequences), int)

    def write(self, sentences, prefix="", **how):
        text = prefix + "".join(LETTERS[id] for ids in sentences for id in ids)
        return Written(text, [(at, at + 1) for at in range(len(prefix), len(text))])


class Alphabet(Model):
    """The next token of "abc$" has probability 0.7, and each other 0.1."""

    size, reach, describe, pack = 4, None, None, None
    table = np.roll(np.eye(4, dtype=np.float32), 1, axis=1) * np.float32(0.6) + np.float32(0.1)
    tokens_read = 0

    def start(self, n, start_id=3):
        return np.full(n, start_id)

    def advance(self, state, ids):
        self.tokens_read += len(ids)
        return ids

    def predict(self, state):
        return self.table[state]

    def log_probs(self, sentences):
        return np.log10(self.table[np.roll(sentences.ids, 1), sentences.ids])

    def explain(self, context, word):
        return Account()


@pytest.fixture
def predictor():
    return Predictor(LetterCodec(), Alphabet())


@pytest.mark.parametrize("path", [path for path in TASKS if path.name != "copies.py"], ids=lambda p: p.name)
def test_no_task_names_a_marker(path):
    nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
    imported = {node.name for node in nodes if isinstance(node, ast.alias)}
    constants = {node.value for node in nodes if isinstance(node, ast.Constant)}
    assert not (imported | constants) & {"UNKNOWN", "START", "END", "MARKERS", "<unk>", "<s>", "</s>"}


@pytest.mark.parametrize("path", TASKS, ids=lambda p: p.name)
def test_no_task_names_a_unit_or_a_kind_of_codec(path):
    nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
    modules = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    constants = {node.value for node in nodes if isinstance(node, ast.Constant)}
    assert not [module for module in modules if module.endswith("_codec") or ".units." in module]
    assert not constants & {"char", "bpe"}


def test_scores_charge_no_end_that_the_codec_does_not_append(predictor):
    scores = Scorer(predictor, ScoreOptions(words=True, align="spaces")).score(["abc", "ba"])
    assert 10**scores.log10 == pytest.approx([0.7**3, 0.1**2], rel=1e-5)
    assert scores.words.log10 == pytest.approx(scores.log10)
    assert scores.tokens.tolist() == [3, 2]
    assert scores.unknown.tolist() == [0, 0]
    assert scores.word_counts.tolist() == [1, 1]


def test_the_first_three_ids_are_written_like_any_other(predictor):
    assert next_words(predictor, "", 1).next[0].word == "a"
    assert propose(predictor, "") == complete(predictor, "", 1, None)[0].text == "abc"
    sampler = Sampler(predictor, "", DrawOptions(0), Limits())
    assert next(sampler.samples(1, 0, novel=False)).text == "abc"
    assert explain(predictor, "abc$", None).prob == pytest.approx(0.7)


def test_a_key_press_does_not_reread_a_long_line(predictor):
    line = "abc" * 700
    next_words(predictor, line, 1)
    for edited, expected in ((line + "a", "b"), (line[:-1], "c"), (line[:-2], "b"), (line[:-3] + "c", "$")):
        predictor.model.tokens_read = 0
        assert next_words(predictor, edited, 1).next[0].word == expected
        assert predictor.model.tokens_read <= 4
