"""GPT-2 in float32, against minicons and transformers on PyTorch."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks import pretrained_jobs
from benchmarks.measure import Row, faster, race, run, shell
from benchmarks.peers import DATA, LMREPL, WORK, transformers_python

_PAIRS_FROM_EACH_FILE = 200
_WRITTEN_TOKENS = 200
_FLAT = 1.1  # the most that memory may grow on ten times the input


def rows() -> Iterator[Row]:
    yield _first_answer()
    yield from _scoring()
    yield _unlike_lines()
    yield _writing()


def _ours(*arguments: Any) -> str:
    return shell(sys.executable, pretrained_jobs.__file__, *arguments)


def _peer(*arguments: Any) -> str:
    """Offline, so that the peer spends no time asking whether the cached model is the latest."""
    return shell("env", "HF_HUB_OFFLINE=1", transformers_python(), pretrained_jobs.__file__, *arguments)


def _first_answer() -> Row:
    command = shell(LMREPL, "next", "-m", "hf:gpt2", pretrained_jobs.PROMPT)
    run(command)  # downloads the model, if need be
    run(shell(transformers_python(), pretrained_jobs.__file__, "minicons_next"))  # and the peer's own files
    ours, theirs = race(command, _peer("minicons_next"))
    if ours.output.partition("\t")[0] != json.loads(theirs.output):
        sys.exit("lmrepl and minicons disagree on the likeliest next token.")
    return faster("GPT-2's first answer, whole process", ours.seconds, "minicons", theirs.seconds, 4)


def _blimp(pairs_from_each_file: int) -> tuple[Path, int]:
    files = sorted((DATA / "blimp").glob("*.jsonl"))
    lines = [line for file in files for line in file.read_text("utf-8").splitlines()[:pairs_from_each_file]]
    path = WORK / f"blimp.{len(lines)}.jsonl"
    path.write_text("\n".join(lines) + "\n", "utf-8")
    return path, len(lines)


def _scoring() -> Iterator[Row]:
    file, pairs = _blimp(_PAIRS_FROM_EACH_FILE)
    batch_size = json.loads(run(_peer("minicons_batch_size", file)).output)
    our_run, their_run = run(_ours("lmrepl_pairs", file)), run(_peer("minicons_pairs", file, batch_size))
    ours, theirs = json.loads(our_run.output), json.loads(their_run.output)
    peer = f"minicons, {batch_size} a batch,"
    yield faster(f"Scoring {pairs:,} BLiMP pairs", ours["seconds"], peer, theirs["seconds"], 2)
    differing = round(abs(ours["accuracy"] - theirs["accuracy"]) * pairs)
    accuracies = f"{ours['accuracy']:.1%}", f"minicons {theirs['accuracy']:.1%}"
    yield Row("Its accuracy", *accuracies, f"{differing} pairs apart", "the same", not differing)

    ratio = our_run.megabytes / their_run.megabytes
    sizes = f"{our_run.megabytes:,.0f} MB", f"minicons {their_run.megabytes:,.0f} MB"
    yield Row("Its peak memory", *sizes, f"{ratio:.2f}× the memory", "≤ 1×", ratio <= 1)
    tenth, few = _blimp(_PAIRS_FROM_EACH_FILE // 10)
    smaller = run(_ours("lmrepl_pairs", tenth)).megabytes
    growth = our_run.megabytes / smaller
    before = f"itself on {few:,} pairs {smaller:,.0f} MB"
    yield Row(
        "On ten times the input",
        sizes[0],
        before,
        f"{growth:.2f}× the memory",
        f"≤ {_FLAT}×",
        growth <= _FLAT,
    )


def _unlike_lines() -> Row:
    """They share few prefixes, unlike the two sentences of a pair."""
    file = DATA / "ptb" / "ptb.test.txt"
    ours, theirs = (
        json.loads(run(job).output) for job in (_ours("lmrepl_lines", file), _peer("minicons_lines", file))
    )
    if abs(ours["log10"] / theirs["log10"] - 1) > 1e-4:
        sys.exit("lmrepl and minicons disagree on the scores of the Penn Treebank's lines.")
    work = f"Scoring {pretrained_jobs.LINES} lines of the Penn Treebank"
    return faster(work, ours["seconds"], f"minicons, {theirs['batch_size']} a batch,", theirs["seconds"], 2)


def _writing() -> Row:
    commands = _ours("lmrepl_write", _WRITTEN_TOKENS), _peer("transformers_write", _WRITTEN_TOKENS)
    rounds = [[json.loads(run(command).output) for command in commands] for _ in range(3)]
    if len({result["text"] for results in rounds for result in results}) > 1:
        sys.exit("lmrepl and transformers wrote different texts.")
    ours, theirs = (median(result["seconds"] for result in side) for side in zip(*rounds, strict=True))
    return faster(
        f"Writing {_WRITTEN_TOKENS} tokens, greedily", ours, "transformers' `generate`", theirs, 2.5
    )
