"""Scoring a stream against KenLM, and reading raw prose."""

import os
from collections.abc import Iterator
from pathlib import Path
from statistics import median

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
    query = (peers.kenlm("query"), "-v", "sentence", "ptb.klm")
    two, one = (("taskset", "-c", ",".join(map(str, sorted(os.sched_getaffinity(0))[:n]))) for n in (2, 1))
    ours, theirs, alone = race(
        *(shell(*call, "<", text, *sink) for call in (two + score, two + query, one + score)), repeats=5
    )
    yield within(
        "Scoring 8.9 million words, 5-gram, 2 cores", ours.seconds, "`query -v sentence`", theirs.seconds, 0.8
    )
    yield within("The same on 1 core", alone.seconds, "the same", theirs.seconds, None)
    words, loop = race(
        shell(*two, *score, "--words", "<", text, *sink),
        shell(peers.peers_python(), JOBS, "kenlm_words", "ptb.klm", "<", text, *sink),
    )
    yield faster("The same with `--words`, 2 cores", words.seconds, "`full_scores` loop", loop.seconds, 1)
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


def _as_tokens(corpus: lmrepl.Corpus) -> Path:
    tokens = WORK / "tokens.txt"
    vocabulary, sentences = corpus.codec.vocabulary.words, corpus.sentences
    lines = (" ".join(vocabulary[i] for i in sentences.row(row)[1:-1]) for row in range(len(sentences)))
    tokens.write_text("\n".join(lines), encoding="utf-8")
    return tokens


def _raw_and_ready(*paths: Path, repeats: int = 5) -> tuple[float, float]:
    """Seconds for a million tokens: as the text is written, and with the same tokens ready."""
    corpus = lmrepl.load_corpus(*paths, split="prose")
    tokens = _as_tokens(corpus)
    raw, ready = [], []
    for _ in range(repeats):
        raw.append(seconds_for(lambda: lmrepl.load_corpus(*paths, split="prose")))
        ready.append(seconds_for(lambda: lmrepl.load_corpus(tokens, pretokenized=True)))
    return median(raw) / corpus.words * 1e6, median(ready) / corpus.words * 1e6


def _reading() -> Iterator[Row]:
    raw, ready = _raw_and_ready(*sorted(DATA.glob("prose/[aps]*.txt")), repeats=21)
    yield within("Reading three novels, 0.3 million tokens", raw, "pretokenized", ready, None)
    for name, text in (("essays", peers.essays), ("a dictionary", peers.dictionary)):
        seconds = []
        for millions in (1, 10):
            raw, ready = _raw_and_ready(text(millions * 1_000_000))
            yield within(f"Reading {name}, {millions} million words", raw, "pretokenized", ready, None)
            seconds.append(raw)
        yield within("The same, against the smaller size", seconds[1], "ours at 1 million", seconds[0], 1.3)
