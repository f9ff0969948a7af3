"""The REPL's delays, measured from outside through a pseudo-terminal."""

import os
import statistics
import sys
import time
from collections.abc import Iterator
from functools import partial

import pexpect

import lmrepl
from benchmarks.measure import Row, race, seconds_for, shell, shown, within
from benchmarks.peers import DATA, LMREPL, WORK

_FRAME = 0.016
_FRAME_END = b"\x1b[?25h"  # prompt_toolkit shows the cursor again when it has drawn everything
_IMPORTS = "import numpy, rich.console, prompt_toolkit"


def rows() -> Iterator[Row]:
    starts = sorted(_seconds_to_prompt() for _ in range(11))
    [imports] = race(shell(sys.executable, "-c", _IMPORTS), repeats=11)
    allowed = 1.5 * imports.seconds + 0.1
    peer = f"importing numpy, rich and prompt_toolkit {shown(imports.seconds)}"
    yield Row("The first prompt", shown(starts[5]), peer, "", f"≤ {shown(allowed)}", starts[5] <= allowed)

    corpus = lmrepl.load_corpus(DATA / "wikitext-2" / "wiki.train.tokens", pretokenized=True)
    # The delay depends on a network's shapes, which are the standard preset's, and not on its training.
    models = [lmrepl.train("ngram", corpus, order=5)]
    models += [lmrepl.train(kind, corpus, minutes=0.05) for kind in ("window", "rnn", "transformer", "lstm")]
    models += [lmrepl.mix([models[0], models[-1]], cache=cache) for cache in (False, True)]
    lines = (DATA / "wikitext-2" / "wiki.valid.tokens").read_text(encoding="utf-8").splitlines()
    words = next(line for line in lines if len(line.split()) > 80 and "<unk>" not in line).split()
    for model in models:
        delays = _key_delays(str(model.save(WORK / "typing.safetensors")), words)
        worst = statistics.quantiles(delays, n=20)[-1]
        yield Row(
            f"Key press to candidates, {model.kind} (95th percentile)",
            shown(worst),
            "",
            "",
            "≤ 16 ms",
            worst <= _FRAME,
        )
    yield from _story()


def _story() -> Iterator[Row]:
    """In process: the model's turns, and the live table and the grey text after each key."""
    book = lmrepl.load_corpus(DATA / "prose" / "sherlock-holmes_1661.txt")
    story = lmrepl.Story(lmrepl.train("lstm", book, context="document", minutes=0.1), seed=0)
    turns = [seconds_for(partial(story.add, "Then Maribel opened the door.")) for _ in range(210)]
    early, late = statistics.median(turns[1:21]), statistics.median(turns[-20:])
    yield within("A story's turns 191 to 210, `lstm`", late, "turns 2 to 21", early, 1.5)
    line = "The inspector looked at Maribel, and then he asked her where she had been that night."
    delays = [
        seconds_for(partial(story.suggest, line[:stop])) + seconds_for(partial(story.propose, line[:stop]))
        for stop in range(len(line))
    ]
    worst = statistics.quantiles(delays, n=20)[-1]
    yield Row("A key press in that story (95th percentile)", shown(worst), "", "", "≤ 16 ms", worst <= _FRAME)


def _open_repl(*args: str) -> "pexpect.spawn[bytes]":
    environment = os.environ | {"TERM": "xterm-256color", "LMREPL_HOME": str(WORK / "home")}
    terminal = pexpect.spawn(LMREPL, list(args), env=environment, dimensions=(30, 100))
    terminal.delaybeforesend = terminal.delayafterread = None
    terminal.expect_exact(b"\x1b[6n")  # a real terminal answers where its cursor is
    terminal.send(b"\x1b[5;1R")
    terminal.expect_exact(_FRAME_END)
    return terminal


def _seconds_to_prompt() -> float:
    start = time.perf_counter()
    terminal = _open_repl()
    seconds = time.perf_counter() - start
    terminal.close()
    return seconds


def _key_delays(model: str, words: list[str]) -> list[float]:
    """Types 150 keys after a 30-word prefix, with a typist's pauses, in which the grey text is drawn."""
    terminal = _open_repl("-m", model)
    terminal.send(" ".join(words[:30]).encode())
    time.sleep(0.5)
    delays = []
    for key in (" " + " ".join(words[30:]))[:150]:
        terminal.expect(pexpect.TIMEOUT, timeout=0.1)
        terminal.expect(b"(?s).*")  # forget what is drawn so far
        start = time.perf_counter()
        terminal.send(key.encode())
        terminal.expect_exact(_FRAME_END)
        delays.append(time.perf_counter() - start)
    terminal.close()
    return delays
