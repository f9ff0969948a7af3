"""Models that remember across sentences and lines, with times against the PyTorch baseline."""

import json
import math
from collections.abc import Iterator
from typing import Any

from benchmarks.measure import Row, race, run, shell, shown
from benchmarks.networks import TEST, TRAIN, VALID, baseline
from benchmarks.peers import DATA, LMREPL, WORK

_BY_CHARACTER = ("--unit", "char", "--keep-lines", "--keep-case")


def penn_treebank_rows() -> Iterator[Row]:
    _make("ptb-5", "train", "ngram", TRAIN, "--pretokenized", "--order", 5)
    _mix("ptb-5-cache", ["ptb-5"], VALID)
    plain, cached = race(_eval("ptb-5", TEST), _eval("ptb-5-cache", TEST))
    perplexity, ratio = json.loads(cached.output)["perplexity"], cached.seconds / plain.seconds
    yield Row(
        "5-gram with `--cache`",
        f"perplexity {perplexity:.1f} in {shown(cached.seconds)}",
        f"without: {json.loads(plain.output)['perplexity']:.1f} in {shown(plain.seconds)}",
        f"`eval` in {ratio:.2f}× the time",
        "< 118, ≤ 5×",
        perplexity < 118 and ratio <= 5,
    )

    for preset, goal, share in (("standard", 95, 0.5), ("best", 82.7, 6)):
        options = ("--pretokenized", "--context", "document", "--preset", preset, "--valid", VALID)
        seconds = _make(f"ptb-{preset}", "train", "lstm", TRAIN, *options)
        perplexity = _perplexity(f"ptb-{preset}", TEST)
        ours = f"perplexity {perplexity:.1f}"
        yield _timed(f"`lstm --context document`, {preset}", ours, perplexity, goal, seconds, share)

    _mix("ptb-all", ["ptb-best", "ptb-5"], VALID)
    mixed = _perplexity("ptb-all", TEST)
    yield Row("That one, the 5-gram and the caches", f"perplexity {mixed:.1f}", "", "", "< 71", mixed < 71)


def shakespeare_rows() -> Iterator[Row]:
    """The last tenth is the test text, as in nanoGPT. The mixture is tuned on the 3% before it."""
    text = (DATA / "prose" / "tinyshakespeare.txt").read_text(encoding="utf-8")
    test_start = len(text) * 9 // 10
    tuning_start = text.index("\n", len(text) * 87 // 100) + 1
    train, fitting, tuning, test = (WORK / f"plays.{part}.txt" for part in ("train", "fit", "tune", "test"))
    train.write_text(text[:test_start], encoding="utf-8")
    fitting.write_text(text[:tuning_start], encoding="utf-8")
    tuning.write_text(text[tuning_start:test_start], encoding="utf-8")
    test.write_text(text[test_start:], encoding="utf-8")

    seconds = _make("plays-standard", "train", "lstm", train, *_BY_CHARACTER)
    nats = math.log(_perplexity("plays-standard", test))
    yield _timed("`lstm --keep-lines`, standard", f"{nats:.3f} nats", nats, 1.52, seconds, 0.4)

    seconds = _make(
        "plays-best", "train", "lstm", fitting, *_BY_CHARACTER, "--preset", "best", "--valid", tuning
    )
    seconds += _make("plays-7", "train", "ngram", fitting, *_BY_CHARACTER, "--order", 7)
    seconds += _mix("plays-all", ["plays-best", "plays-7"], tuning)
    nats = math.log(_perplexity("plays-all", test))
    yield _timed("The best `lstm`, a 7-gram and the caches", f"{nats:.3f} nats", nats, 1.42, seconds, 8)


def _timed(work: str, ours: str, figure: float, goal: float, seconds: float, share: float) -> Row:
    ratio = seconds / baseline()["seconds"]
    return Row(
        work,
        f"{ours} in {shown(seconds)}",
        f"the baseline {shown(baseline()['seconds'])}",
        f"{ratio:.2f}× the baseline's time",
        f"< {goal}, ≤ {share}×",
        figure < goal and ratio <= share,
    )


def _make(model: str, *command: Any) -> float:
    """Runs a command that saves a model in the work folder, and gives its seconds."""
    return run(shell(LMREPL, *command, "-o", f"{model}.safetensors")).seconds


def _mix(model: str, parts: list[str], tuning: Any) -> float:
    named = [word for part in parts for word in ("-m", f"{part}.safetensors")]
    return _make(model, "mix", *named, "--cache", "--tune", tuning)


def _eval(model: str, text: Any) -> str:
    return shell(LMREPL, "eval", "-m", f"{model}.safetensors", "--format", "jsonl", text)


def _perplexity(model: str, text: Any) -> float:
    return float(json.loads(run(_eval(model, text)).output)["perplexity"])
