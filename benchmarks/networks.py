"""Training networks on the Penn Treebank, against an LSTM in PyTorch."""

import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import lmrepl
from benchmarks import peers
from benchmarks.measure import Row, race, run, shell, shown, within
from benchmarks.peers import DATA, LMREPL

_BASELINE = Path(__file__).with_name("torch_baseline.py")
TRAIN, VALID, TEST = (DATA / "ptb" / f"ptb.{part}.txt" for part in ("train", "valid", "test"))

# Kind, preset, the perplexity to beat (None for the baseline's), and the share of its time allowed.
_TARGETS = (
    ("window", "standard", 135, 0.5),
    ("rnn", "standard", 124.7, 1),
    ("lstm", "quick", None, 0.25),
    ("lstm", "standard", 105, 1),
    ("lstm", "best", 92, 6),
)


@cache
def baseline() -> dict[str, float]:
    """The PyTorch LSTM's "seconds" and "perplexity". It is trained once, for all parts of a run."""
    result: dict[str, float] = json.loads(
        run(shell(peers.torch_python(), _BASELINE, "train", TRAIN, TEST)).output
    )
    return result


def rows() -> Iterator[Row]:
    peer = f"perplexity {baseline()['perplexity']:.1f} in {shown(baseline()['seconds'])}"
    yield Row("The PyTorch baseline", "", peer, "", "137 ± 3", abs(baseline()["perplexity"] - 137) <= 3)

    for kind, preset, goal, share in _TARGETS:
        model, goal = f"{kind}-{preset}.safetensors", goal or baseline()["perplexity"]
        options = ("--pretokenized", "--preset", preset, "--valid", VALID, "-o", model)
        seconds = run(shell(LMREPL, "train", kind, TRAIN, *options)).seconds
        perplexity, ratio = _perplexity(model), seconds / baseline()["seconds"]
        yield Row(
            f"`{kind}`, {preset}",
            f"perplexity {perplexity:.1f} in {shown(seconds)}",
            "",
            f"{ratio:.2f}× the baseline's time",
            f"< {goal:.4g}, ≤ {share}×",
            perplexity < goal and ratio <= share,
        )

    run(shell(LMREPL, "train", "ngram", TRAIN, "--pretokenized", "--order", 5, "-o", "five.safetensors"))
    run(shell(LMREPL, "mix", "-m", model, "-m", "five.safetensors", "--tune", VALID, "-o", "mix.safetensors"))
    mixed = _perplexity("mix.safetensors")
    yield Row("That one mixed with the 5-gram", f"perplexity {mixed:.1f}", "", "", "< 85", mixed < 85)

    ours, theirs = race(
        shell(LMREPL, "score", "-m", "lstm-standard.safetensors", "<", TEST),
        shell(peers.torch_python(), _BASELINE, "score", "lstm-standard.safetensors", TEST),
    )
    yield within(
        "Scoring the test text, `lstm`", ours.seconds, "the same network in PyTorch", theirs.seconds, 1
    )
    own, peer = _perplexity("lstm-standard.safetensors"), json.loads(theirs.output)["perplexity"]
    yield Row("Its perplexity there", f"{own:.3f}", f"{peer:.3f}", "", "within 0.01", abs(own - peer) < 0.01)


def other_rows() -> Iterator[Row]:
    """The default preset away from the Penn Treebank."""
    wikitext = DATA / "wikitext-2" / "wiki.train.tokens"
    peak = run(
        shell(LMREPL, "train", "lstm", wikitext, "--pretokenized", "--minutes", 0.5, "-o", "wiki.safetensors")
    ).megabytes
    yield Row(
        "Peak memory, `lstm` on WikiText-2 for 30 s", f"{peak:.0f} MB", "", "", "< 1,000 MB", peak < 1000
    )

    seconds = run(shell(LMREPL, "train", "window", "everyday", "-o", "everyday.safetensors")).seconds
    yield Row("`window` on `everyday`", shown(seconds), "", "", "< 15 s", seconds < 15)

    prefix = "as the proctor started the clock, the students opened their"
    for kind in ("rnn", "lstm"):
        times, right = [], 0
        for seed in range(5):
            times.append(
                run(shell(LMREPL, "train", kind, "students", "--seed", seed, "-o", "s.safetensors")).seconds
            )
            right += lmrepl.load_model(peers.WORK / "s.safetensors").next_words(prefix)[0].word == "exams"
        ours = f"{right} of 5 seeds, slowest {shown(max(times))}"
        yield Row(
            f"`{kind}` on `students` puts exams first",
            ours,
            "",
            "",
            "5 of 5, < 20 s",
            right == 5 and max(times) < 20,
        )

    book, last_tenth = lmrepl.load_corpus(DATA / "prose" / "pride-and-prejudice_1342-0.txt").hold_out(0.1)
    trigram = lmrepl.train("ngram", book).evaluate(last_tenth).perplexity_known
    for kind in ("window", "rnn", "lstm"):
        known = lmrepl.train(kind, book, context="sentence").evaluate(last_tenth).perplexity_known
        work = f"`{kind}` on the last tenth of a novel, known words"
        yield Row(work, f"perplexity {known:.1f}", f"trigram {trigram:.1f}", "", "lower", known < trigram)


def _perplexity(model: str) -> float:
    result = json.loads(run(shell(LMREPL, "eval", "-m", model, "--format", "jsonl", TEST)).output)
    return float(result["perplexity"])
