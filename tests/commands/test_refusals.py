"""Every stated limit is refused in one line by a process whose memory is capped."""

import gzip
import os
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on address space")


@pytest.fixture
def refusal(program):
    import resource

    def call(*args):
        done = subprocess.run(
            [*program, *args],
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (900 << 20, 900 << 20)),
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 1 and "Traceback" not in done.stderr
        return done.stderr.splitlines()[-1]

    return call


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("ngram --order 21", "at most 20"),
        ("window --window 21", "20"),
        ("lstm --hidden 20000", "500"),
        ("lstm --hidden 5000", "needs about"),
    ],
)
def test_models_too_large(refusal, options, message):
    assert message in refusal("train", *options.split(), "students", "-o", "m")


def test_counts_that_would_not_fit(refusal):
    Path("long.txt").write_text((" ".join(f"w{n}" for n in range(2000)) + "\n") * 1000)
    assert "lower --order" in refusal(
        "train", "ngram", "long.txt", "--pretokenized", "--order", "20", "-o", "m"
    )


def test_a_corpus_over_the_limit(refusal):
    with Path("huge.txt").open("wb") as file:
        file.truncate((1 << 30) + 1)
    assert "1 GiB" in refusal("info", "-c", "huge.txt")


@pytest.mark.parametrize(
    ("args", "message"),
    [(("info", "-c"), "memory"), (("score", "--file"), "16 MiB"), (("info", "-m"), "16 MiB")],
)
def test_a_small_gzip_of_a_huge_text(refusal, args, message):
    Path("bomb.gz").write_bytes(gzip.compress(b"a\n") + gzip.compress(b"word " * (1 << 20)) * 400)
    assert message in refusal(*args, "bomb.gz")


def test_an_arpa_file_that_would_not_fit(refusal):
    Path("big.arpa").write_text("\\data\\\nngram 1=9\nngram 2=50000000\n\\1-grams:\n")
    assert "prune" in refusal("next", "-m", "big.arpa", "the")
