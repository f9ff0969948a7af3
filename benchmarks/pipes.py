"""Scoring a stream against KenLM, and reading raw prose."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import lmrepl
from benchmarks import peers
from benchmarks.measure import Row, faster, race, run, seconds_for, shell, within
from benchmarks.ngrams import JOBS, kenlm_train, train
from benchmarks.peers import DATA, LMREPL, WORK


def rows() -> Iterator[Row]:
    yield from _scoring()
    yield from _reading()


def _scoring() -> Iterator[Row]:
    run(train(peers.ptb("train"), "ptb"))
    run(kenlm_train(peers.ptb("train"), "ptb"))
    text, score, sink = peers.rotated(), (LMREPL, "score", "-m", "ptb.safetensors"), (">", "/dev/null")
    ours, theirs = race(
        shell(*score, "<", text, *sink),
        shell(peers.kenlm("query"), "-v", "sentence", "ptb.klm", "<", text, *sink),
        repeats=5,
    )
    yield within(
        "Scoring 8.9 million words, 5-gram", ours.seconds, "`query -v sentence`", theirs.seconds, 1.5
    )
    words, loop = race(
        shell(*score, "--words", "<", text, *sink),
        shell(peers.peers_python(), JOBS, "kenlm_words", "ptb.klm", "<", text, *sink),
    )
    yield faster("The same with `--words`", words.seconds, "`full_scores` loop", loop.seconds, 1)
    once, tenfold = (run(shell("cat", *[text] * n, "|", *score, *sink)).megabytes for n in (1, 10))
    ratio = tenfold / once
    yield Row(
        "Peak memory on ten times that",
        f"{tenfold:.0f} MB",
        f"ours on one {once:.0f} MB",
        f"{ratio:.2f}×",
        "≤ 1.1×",
        ratio <= 1.1,
    )


def _seconds_a_million(*paths: Path, **options: Any) -> float:
    words = lmrepl.load_corpus(*paths, **options).words
    timings = sorted(seconds_for(lambda: lmrepl.load_corpus(*paths, **options)) for _ in range(3))
    return timings[1] / words * 1e6


def _as_tokens(corpus: lmrepl.Corpus) -> Path:
    tokens = WORK / "tokens.txt"
    vocabulary, sentences = corpus.codec.vocabulary.words, corpus.sentences
    lines = (" ".join(vocabulary[i] for i in sentences.row(row)[1:-1]) for row in range(len(sentences)))
    tokens.write_text("\n".join(lines), encoding="utf-8")
    return tokens


def _reading() -> Iterator[Row]:
    texts = {
        "three novels": sorted(DATA.glob("prose/[aps]*.txt")),
        "1 million words": [peers.large_prose(1_000_000)],
        "10 million words": [peers.large_prose(10_000_000)],
    }
    raw = []
    for name, paths in texts.items():
        tokens = _as_tokens(lmrepl.load_corpus(*paths, split="prose"))
        raw.append(_seconds_a_million(*paths, split="prose"))
        ready = _seconds_a_million(tokens, pretokenized=True)
        yield within(f"Reading raw prose, {name} (a million tokens)", raw[-1], "pretokenized", ready, 3)
    yield within("The same, 10 million against 1 million", raw[2], "ours at 1 million", raw[1], 1.3)
