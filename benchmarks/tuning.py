"""Fine-tuning SmolLM2-135M, against peft on PyTorch. The last tenth of each book is held out."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import Row, run, shell, within
from benchmarks.peers import DATA, LMREPL, WORK, transformers_python
from lmrepl.corpus.loading import load_plain
from lmrepl.reading.options import ReadOptions

_BASELINE = Path(__file__).with_name("lora_baseline.py")
_MODEL, _BASELINE_TOKENS, _PRESET = "HuggingFaceTB/SmolLM2-135M", 20_000, "quick"


def rows() -> Iterator[Row]:
    run(shell(LMREPL, "next", "-m", f"hf:{_MODEL}", "the"))  # downloads the model, if need be
    novel = load_plain([DATA / "prose" / "pride-and-prejudice_1342-0.txt"], ReadOptions(), quiet=True)
    yield from _book("Pride and Prejudice", novel.passages)  # a paragraph a line
    yield from _book(
        "Tiny Shakespeare", (DATA / "prose" / "tinyshakespeare.txt").read_text("utf-8").splitlines()
    )


def _book(title: str, lines: list[str]) -> Iterator[Row]:
    """Both sides are whole processes that read the same file and save a folder. transformers judges both."""
    cut = len(lines) * 9 // 10
    for name, part in (("learn.txt", lines[:cut]), ("held.txt", lines[cut:])):
        (WORK / name).write_text("\n".join(part) + "\n", "utf-8")
    peer = (transformers_python(), _BASELINE)
    theirs = run(shell(*peer, "train", "learn.txt", _BASELINE_TOKENS, "by-peft"))
    options = ("--keep-lines", "--preset", _PRESET, "-o", "./by-lmrepl")
    ours = run(shell(LMREPL, "train", f"hf:{_MODEL}", "learn.txt", *options))
    before, own, goal = json.loads(
        run(shell(*peer, "perplexities", "held.txt", _MODEL, "by-lmrepl", "by-peft")).output
    )
    for folder in ("by-lmrepl", "by-peft"):
        shutil.rmtree(WORK / folder)

    work = f"Fine-tuning SmolLM2-135M on {title}, `--preset {_PRESET}`"
    yield within(work, ours.seconds, f"peft, {_BASELINE_TOKENS:,} tokens,", theirs.seconds, 0.6)
    yield Row(
        "Its held-out perplexity",
        f"{own:.2f}",
        f"peft {goal:.2f}",
        f"from {before:.2f}",
        "no higher",
        own <= goal,
    )
    ratio = ours.megabytes / theirs.megabytes
    sizes = f"{ours.megabytes:,.0f} MB", f"peft {theirs.megabytes:,.0f} MB"
    yield Row("Its peak memory", *sizes, f"{ratio:.2f}× the memory", "≤ 1×", ratio <= 1)
