"""Building, opening and asking n-gram models, against KenLM, markovify and nltk."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import lmrepl
from benchmarks import peers
from benchmarks.measure import Row, faster, race, run, seconds_for, shell, within
from benchmarks.peers import LMREPL, WORK

JOBS = Path(__file__).with_name("peer_jobs.py")


def train(text: Path, name: str, order: int = 5) -> str:
    return shell(
        LMREPL, "train", "ngram", text, "--pretokenized", "--order", order, "-o", f"{name}.safetensors"
    )


def kenlm_train(text: Path, name: str) -> str:
    estimate = (peers.kenlm("lmplz"), "-o", 5, "-S", "1G", "-T", WORK, "<", text, ">", f"{name}.arpa")
    return shell(*estimate, "&&", peers.kenlm("build_binary"), f"{name}.arpa", f"{name}.klm")


def rows() -> Iterator[Row]:
    yield from _building()
    yield from _asking()
    yield from _python_peers()


def _building() -> Iterator[Row]:
    ptb, small, large = peers.ptb("train"), peers.large(1_000_000), peers.large()
    ours, theirs = race(train(ptb, "ptb"), kenlm_train(ptb, "ptb"), repeats=5)
    yield faster(
        "Penn Treebank to a saved 5-gram", ours.seconds, "`lmplz` + `build_binary`", theirs.seconds, 2
    )

    ours, theirs, ours_small = race(train(large, "large"), kenlm_train(large, "large"), train(small, "small"))
    yield faster("The same, 9.5 million words", ours.seconds, "the same", theirs.seconds, 2.5)
    peak = ours.megabytes
    yield Row(
        "Its peak memory", f"{peak:,.0f} MB", f"{theirs.megabytes:,.0f} MB", "", "≤ 650 MB", peak <= 650
    )
    yield within("Its time a million words", ours.seconds / 9.5, "ours at 1 million", ours_small.seconds, 1.6)

    for name, label in (("ptb", "Penn Treebank"), ("large", "9.5 million words")):
        size, peer = ((WORK / f"{name}.{ending}").stat().st_size / 1e6 for ending in ("safetensors", "klm"))
        yield Row(
            f"Model file, {label}",
            f"{size:.0f} MB",
            f"KenLM binary {peer:.0f} MB",
            f"{size / peer:.2f}×",
            "≤ 1×",
            size <= peer,
        )

    evaluation = run(shell(LMREPL, "eval", "-m", "ptb.safetensors", "--format", "jsonl", peers.ptb("test")))
    queried = run(shell(peers.kenlm("query"), "-v", "summary", "ptb.klm", "<", peers.ptb("test")))
    own, peer = json.loads(evaluation.output)["perplexity"], float(queried.output.splitlines()[0].split()[-1])
    yield Row(
        "5-gram test perplexity", f"{own:.3f}", f"KenLM {peer:.3f}", "", "within 0.02", abs(own - peer) < 0.02
    )


def _asking() -> Iterator[Row]:
    lines = peers.ptb("valid").read_text().splitlines()[:200]
    prefixes = [" ".join(line.split()[: 1 + index % 8]) for index, line in enumerate(lines)]
    (WORK / "prefixes.txt").write_text("\n".join(prefixes))
    job = shell(peers.peers_python(), JOBS, "kenlm_top_ten", "ptb.klm", peers.ptb("train"), "prefixes.txt")
    model = lmrepl.load_model(WORK / "ptb.safetensors")
    timings = [
        (
            seconds_for(lambda: [model.next_words(each) for each in prefixes]) / len(prefixes),
            float(run(job).output),
        )
        for _ in range(3)
    ]
    ours, theirs = (sorted(column)[1] for column in zip(*timings, strict=True))
    yield faster("Top 10 next words, in process", ours, "`kenlm` loop", theirs, 20)

    asks = [shell(LMREPL, "next", "-m", f"{name}.safetensors", "one of the") for name in ("ptb", "large")]
    *runs, numpy = race(*asks, shell(sys.executable, "-c", "import numpy"), repeats=21)
    for label, each in zip(("Penn Treebank", "9.5 million words"), runs, strict=True):
        yield within(f"`lmrepl next`, {label}", each.seconds, "`import numpy`", numpy.seconds, 2.5)

    read, built = race(
        shell(LMREPL, "next", "-m", "ptb.arpa", "the"),
        shell(peers.kenlm("build_binary"), "ptb.arpa", "ptb.klm"),
    )
    yield within("Reading the Penn Treebank 5-gram as ARPA", read.seconds, "`build_binary`", built.seconds, 4)


def _python_peers() -> Iterator[Row]:
    ptb, python = peers.ptb("train"), peers.peers_python()
    ours, theirs = race(
        shell(LMREPL, "sample", "-c", ptb, "--pretokenized", "-n", 500, "--seed", 0),
        shell(python, JOBS, "markovify_samples", ptb, 500),
        repeats=5,
    )
    yield faster("Penn Treebank to 500 trigram samples", ours.seconds, "markovify", theirs.seconds, 2)
    ours, theirs = race(train(ptb, "trigram", 3), shell(python, JOBS, "nltk_fit", ptb), repeats=1)
    yield faster("Penn Treebank to a Kneser-Ney trigram", ours.seconds, "nltk", theirs.seconds, None)
