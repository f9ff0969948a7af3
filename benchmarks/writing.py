"""How well written text reads, and how quickly it comes, beside markovify."""

import math
import re
import statistics
import subprocess
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice, pairwise
from pathlib import Path

import lmrepl
from benchmarks.measure import Row, race, seconds_for, shell, shown, within
from benchmarks.peers import DATA, LMREPL, WORK, peers_python, transformers_python

_BOOKS = {
    "Sherlock Holmes": DATA / "prose" / "sherlock-holmes_1661.txt",  # the writer was tuned on this one
    "Pride and Prejudice": DATA / "prose" / "pride-and-prejudice_1342-0.txt",
}
_SENTENCES, _FEWEST_WORDS, _MOST_WORDS, _COPIED_WORDS = 200, 15, 30, 8
# For each kind: how far above markovify's its gain must be, and how far below its rarity may be.
_MARGINS = {"ngram": (0.0, 0.6), "lstm": (0.2, 1.1)}
_JOBS, _JUDGE = (str(Path(__file__).with_name(name)) for name in ("peer_jobs.py", "judge.py"))


@dataclass(frozen=True)
class Reading:
    gain: float  # bits a word that the judge saves over the book's unigram model
    rarity: float  # that model's bits a word
    copies: float  # the share of sentences with a run of words from the book

    def __str__(self) -> str:
        return f"gain {self.gain:.2f}, rarity {self.rarity:.1f}, copies {self.copies:.1%}"


def rows() -> Iterator[Row]:
    for title, path in _BOOKS.items():
        book = _body(path)
        (WORK / "book.txt").write_text(book, "utf-8")
        job = [peers_python(), _JOBS, "markovify_sentences", WORK / "book.txt", str(_SENTENCES)]
        peer = _reading(
            book, subprocess.check_output([*job, str(_FEWEST_WORDS), str(_MOST_WORDS)], text=True)
        )
        corpus = lmrepl.load_corpus(path)
        for kind, (above, below) in _MARGINS.items():
            model = lmrepl.train(kind, corpus)
            first, *later = (seconds_for(partial(model.write, seed=seed)) for seed in range(21))
            texts = (each.text for each in model.writings(n=20 * _SENTENCES, seed=0, sentences=1))
            fitting = (text for text in texts if _FEWEST_WORDS <= len(text.split()) <= _MOST_WORDS)
            ours = _reading(book, "\n".join(islice(fitting, _SENTENCES)))
            met = (
                ours.gain >= peer.gain + above and ours.rarity >= peer.rarity - below and ours.copies <= 0.03
            )
            target = f"gain ≥ {peer.gain + above:.2f}, rarity ≥ {peer.rarity - below:.1f}, copies ≤ 3%"
            yield Row(f"`{kind}` on {title}", str(ours), f"markovify {peer}", "", target, met)
            times = f"{shown(statistics.median(later))}; the first {shown(first)}"
            yield Row(
                "A paragraph from it, in process", times, "", "", "< 300 ms", statistics.median(later) < 0.3
            )
        ours_run, peer_run = race(
            shell(LMREPL, "write", "-c", path, "-n", 100, "--sentences", 1),
            shell(peers_python(), _JOBS, "markovify_sentences", path, 100),
            repeats=7,
        )
        yield within(f"{title} to 100 sentences", ours_run.seconds, "markovify", peer_run.seconds, 2)


def voice_rows() -> Iterator[Row]:
    path = _BOOKS["Sherlock Holmes"]
    book = _words(_body(path))
    own = statistics.mean(_repeats(book[start:]) for start in range(0, len(book) - 50, 1000))
    for name in ("distilgpt2", "smollm2"):
        model = lmrepl.load_model(f"hf:{name}")
        model.attach(lmrepl.load_corpus(path))
        texts = model.writings(n=24, seed=0, min_words=50)
        share = statistics.mean(_repeats(_words(each.text)) for each in texts)
        shares = f"{share:.1%}", f"the book {own:.1%}"
        yield Row(f"Repeats of {name} in Holmes's voice", *shares, "", "≤ 3%", share <= 0.03)
    one = statistics.mean(seconds_for(partial(model.write, seed=seed)) for seed in range(8))
    eight = seconds_for(lambda: list(model.writings(n=8, seed=0)))
    yield within("8 texts from SmolLM2", eight, "one of them", one, 4)


def _repeats(words: list[str]) -> float:
    """The share of word pairs, among the first 50 words, that came earlier in them."""
    pairs = list(pairwise(words[:50]))
    return 1 - len(set(pairs)) / len(pairs)


def _body(path: Path) -> str:
    """The book without Project Gutenberg's header and licence, on one line."""
    body = re.split(r"\*\*\* ?(?:START|END) OF TH.*", path.read_text("utf-8-sig"))[1]
    return " ".join(body.replace("_", "").split())


def _words(text: str) -> list[str]:
    return re.findall(r"\w+(?:'\w+)*", text.lower().replace("’", "'"))


def _runs(words: list[str]) -> set[tuple[str, ...]]:
    return {tuple(words[start : start + _COPIED_WORDS]) for start in range(len(words) - _COPIED_WORDS + 1)}


def _reading(book: str, sentences: str) -> Reading:
    (WORK / "judged.txt").write_text(sentences, "utf-8")
    judged_bits = float(subprocess.check_output([transformers_python(), _JUDGE, WORK / "judged.txt"]))
    counts, book_runs, words = Counter(_words(book)), _runs(_words(book)), _words(sentences)
    unigram_bits = sum(math.log2(counts.total() / max(counts[word], 1)) for word in words)
    copies = statistics.mean(not book_runs.isdisjoint(_runs(_words(line))) for line in sentences.splitlines())
    return Reading((unigram_bits - judged_bits) / len(words), unigram_bits / len(words), copies)
