"""Training transformers, against one in PyTorch with nanoGPT's recipe for a CPU.

Both sides train on the first nine tenths of Tiny Shakespeare's characters. Each one's loss is its total on
the last tenth over the number of characters there, line ends included. The peer scores windows laid end to
end, so it sees 1 to 64 characters before each; lmrepl slides its window, and sees at least half of it. The
peer's time is its training loop alone, and lmrepl's is the whole command.
"""

import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import lmrepl
from benchmarks import peers
from benchmarks.measure import Row, run, shell, shown
from benchmarks.peers import DATA, LMREPL, WORK

_BASELINE = Path(__file__).with_name("nanogpt_baseline.py")
_BY_CHARACTER = ("--unit", "char", "--keep-lines", "--keep-case", "--context", "document")
_MODEL = "transformer.safetensors"

# Preset, the nats to beat, and the share of the peer's time allowed.
_TARGETS = (("standard", 1.88, 0.5), ("best", 1.58, 15))
_PTB_PERPLEXITY = 115


def rows() -> Iterator[Row]:
    yield from _shakespeare()
    yield _penn_treebank()
    yield _students()


def _shakespeare() -> Iterator[Row]:
    text = (DATA / "prose" / "tinyshakespeare.txt").read_text(encoding="utf-8")
    cut = len(text) * 9 // 10
    train, test = WORK / "shakespeare.train.txt", WORK / "shakespeare.test.txt"
    train.write_text(text[:cut], encoding="utf-8")
    test.write_text(text[cut:], encoding="utf-8")

    peer = json.loads(run(shell(peers.torch_python(), _BASELINE, train, test)).output)
    for preset, goal, share in _TARGETS:
        seconds = _train(train, *_BY_CHARACTER, "--preset", preset)
        nats, ratio = -_evaluate(test)["log10"] * math.log(10) / len(text[cut:]), seconds / peer["seconds"]
        yield Row(
            f"`transformer`, {preset}, Tiny Shakespeare by characters",
            f"{nats:.3f} nats in {shown(seconds)}",
            f"PyTorch {peer['nats']:.3f} nats in {shown(peer['seconds'])}",
            f"{ratio:.2f}× the time",
            f"< {goal}, ≤ {share}×",
            nats < goal and ratio <= share,
        )


def _penn_treebank() -> Row:
    train, valid, test = (DATA / "ptb" / f"ptb.{part}.txt" for part in ("train", "valid", "test"))
    seconds = _train(train, "--pretokenized", "--preset", "best", "--valid", valid)
    perplexity = _evaluate(test)["perplexity"]
    ours, met = f"perplexity {perplexity:.1f} in {shown(seconds)}", perplexity < _PTB_PERPLEXITY
    return Row("`transformer`, best, Penn Treebank", ours, "", "", f"< {_PTB_PERPLEXITY}", met)


def _students() -> Row:
    prefix, right = "as the proctor started the clock, the students opened their", 0
    for seed in range(5):
        _train("students", "--context", "document", "--seed", seed)
        if lmrepl.load_model(WORK / _MODEL).next_words(prefix)[0].word == "exams":
            right += 1
    return Row(
        "`transformer` on `students` puts exams first", f"{right} of 5 seeds", "", "", "5 of 5", right == 5
    )


def _train(*arguments: object) -> float:
    return run(shell(LMREPL, "train", "transformer", *arguments, "-o", _MODEL)).seconds


def _evaluate(text: Path) -> Any:
    return json.loads(run(shell(LMREPL, "eval", "-m", _MODEL, "--format", "jsonl", text)).output)
