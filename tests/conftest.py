import io
import json
import os
import sys
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import lmrepl
from lmrepl import cli
from lmrepl.models.kinds import TRAINABLE, class_of
from lmrepl.models.ngram.options import SMOOTHINGS

settings.register_profile(
    "quick",
    max_examples=50,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")

SMALL_TEXT = """\
the cat sat on the mat
the dog sat on the log
the cat saw the dog
a dog saw a cat on a mat
the <unk> sat
dogs bark
"""
TINY_NETWORK = {"embedding": 8, "hidden": 8, "epochs": 3}
RECIPES = {name: ("ngram", {"smoothing": name}) for name in SMOOTHINGS} | {
    "add-k": ("ngram", {"smoothing": "add-k", "k": 0.5}),
    "pruned": ("ngram", {"order": 4, "prune": (0, 0, 1)}),
    "unigram": ("ngram", {"order": 1}),
    "window": ("window", TINY_NETWORK | {"window": 2}),
    "untied": ("window", TINY_NETWORK | {"untied": True}),
    "rnn": ("rnn", TINY_NETWORK | {"hidden": 6}),
}
for _kind in TRAINABLE:
    if all(kind != _kind for kind, _ in RECIPES.values()):
        _flags = class_of(_kind).FLAGS
        RECIPES[_kind] = _kind, {name: value for name, value in TINY_NETWORK.items() if name in _flags}


@cache
def _small_model(name):
    if name == "mixture":
        return lmrepl.mix([_small_model(part) for part in ("mle", "katz", "lstm")], weights=[0.2, 0.3, 0.5])
    if name == "cached":
        return lmrepl.mix([_small_model("katz"), _small_model("lstm")], cache=True)
    if name == "bpe":
        return lmrepl.train("ngram", lmrepl.corpus_from_text(SMALL_TEXT, unit="bpe", split="lines"))
    if name == "mash-up":
        other = lmrepl.train("ngram", lmrepl.corpus_from_text("a cat sat\nthe dogs bark", split="lines"))
        return lmrepl.mix([other, _small_model("rnn")])
    kind, options = RECIPES[name]
    return lmrepl.train(kind, lmrepl.corpus_from_text(SMALL_TEXT, split="lines"), **options)


@pytest.fixture(scope="session")
def small_model():
    """Gives the model of SMALL_TEXT that a name in RECIPES stands for, or "mixture"."""
    return _small_model


_WORD_MODELS = [*RECIPES, "mixture", "mash-up", "cached"]


@pytest.fixture(params=_WORD_MODELS)
def any_word_model(request):
    """For the rules that take a token for a word."""
    return _small_model(request.param)


@pytest.fixture(params=[*_WORD_MODELS, "bpe"])
def any_model(request):
    return _small_model(request.param)


@pytest.fixture(scope="session")
def ngram():
    """Trains an n-gram on lines that " / " separates."""

    def train(text, **options):
        corpus = lmrepl.corpus_from_text(text.replace(" / ", "\n"), split="lines")
        return lmrepl.train("ngram", corpus, **options)

    return train


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Every test has its own data folder and working folder."""
    # Numbered folders, as `mktemp` makes, take longer with each one that exists.
    folder, work = (Path(tempfile.mkdtemp(dir=tmp_path_factory.getbasetemp())) for _ in range(2))
    monkeypatch.setenv("LMREPL_HOME", str(folder))
    monkeypatch.setenv("LMREPL_DEBUG", "1")  # an unexpected exception fails the test
    monkeypatch.setenv("COLUMNS", "80")
    for name in ("PYTHONUNBUFFERED", "PYTHONDONTWRITEBYTECODE", "FORCE_COLOR", "NO_COLOR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(work)
    return folder


@pytest.fixture(scope="session")
def data():
    if not _DATA:
        pytest.skip("LMREPL_TEST_DATA does not name the folder of public data")
    return _DATA


_DATA = os.environ.get("LMREPL_TEST_DATA") and Path(os.environ["LMREPL_TEST_DATA"]).resolve()


@dataclass
class Result:
    status: int
    raw: bytes
    err: str

    @property
    def out(self):
        return self.raw.decode()

    @property
    def rows(self):
        return [line.split("\t") for line in self.out.split("\n")[:-1]]

    @property
    def objects(self):
        return [json.loads(line) for line in self.out.split("\n")[:-1]]

    @property
    def error(self):
        """The one line of a failure."""
        assert self.status in (1, 2)
        [line] = [line for line in self.err.splitlines() if line.startswith("Error: ")]
        assert self.err.endswith(line + "\n")
        return line


@pytest.fixture
def run(monkeypatch):
    """Runs a command line in this process, with pipes for its streams."""

    def call(*args, stdin="", ok=True):
        streams = [
            io.BytesIO(stdin.encode() if isinstance(stdin, str) else stdin),
            io.BytesIO(),
            io.BytesIO(),
        ]
        with monkeypatch.context() as patch:
            wrappers = [io.TextIOWrapper(stream, "utf-8", newline="\n") for stream in streams]
            for name, wrapper in zip(("stdin", "stdout", "stderr"), wrappers, strict=True):
                patch.setattr(sys, name, wrapper)
            status = cli.run([str(arg) for arg in args])
        result = Result(status, streams[1].getvalue(), streams[2].getvalue().decode())
        assert ok is None or (status == 0) == ok, result.err
        return result

    return call


@pytest.fixture
def saved(ngram):
    """Saves an n-gram of some text as "m", and gives the -m arguments for it."""

    def save(text, name="m", **options):
        ngram(text, **options).save(name)
        return "-m", name

    return save


@pytest.fixture(scope="session")
def program():
    """The start of a command line for a process of its own."""
    return [sys.executable, "-m", "lmrepl"]
