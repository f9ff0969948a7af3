"""Runs whole processes, and lays out the results."""

import os
import shlex
import subprocess
import sys
import time
from dataclasses import dataclass
from typing import Any

from benchmarks.peers import WORK

# Peak memory is read in a small parent, because a child's figure starts from its parent's.
_WATCHER = """
import os, subprocess, sys, time
start = time.perf_counter()
child = subprocess.Popen(["bash", "-o", "pipefail", "-c", sys.argv[1]])
_, status, usage = os.wait4(child.pid, 0)
print(time.perf_counter() - start, usage.ru_maxrss, status, file=open(sys.argv[2], "w"))
"""


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    output: str


@dataclass(frozen=True)
class Row:
    work: str
    ours: str
    peer: str
    result: str
    target: str = ""
    met: bool | None = None

    def __str__(self) -> str:
        verdict = {True: "met", False: "**missed**", None: ""}[self.met]
        return "| " + " | ".join((self.work, self.ours, self.peer, self.result, self.target, verdict)) + " |"


HEADING = "| Work | lmrepl | Peer | Result | Target | |\n| --- | --- | --- | --- | --- | --- |"


def shell(*words: Any) -> str:
    """A command line. The words <, >, | and && keep their meaning."""
    return " ".join(word if word in ("<", ">", "|", "&&") else shlex.quote(str(word)) for word in words)


def run(command: str) -> Run:
    report = WORK / f"run-{os.getpid()}.txt"
    done = subprocess.run(
        [sys.executable, "-S", "-c", _WATCHER, command, report],
        cwd=WORK,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=True,
    )
    seconds, kilobytes, status = report.read_text().split()
    report.unlink()
    if int(status):
        sys.exit(f"Failed: {command}\n{done.stderr[-2000:]}")
    return Run(float(seconds), int(kilobytes) * 1024 / 1e6, done.stdout)


def race(*commands: str, repeats: int = 3) -> list[Run]:
    """Each command's median run. They take turns, so that a slow spell hits them all."""
    rounds = [[run(command) for command in commands] for _ in range(repeats)]
    return [sorted(runs, key=lambda each: each.seconds)[repeats // 2] for runs in zip(*rounds, strict=True)]


def seconds_for(action: Any) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def shown(seconds: float) -> str:
    return (
        f"{seconds * 1000:.3g} ms"
        if seconds < 0.9995
        else f"{seconds:.3g} s"
        if seconds < 100
        else f"{seconds:,.0f} s"
    )


def faster(work: str, ours: float, peer: str, theirs: float, at_least: float | None) -> Row:
    ratio = theirs / ours
    result = f"{ratio:.3g}× as fast" if ratio < 100 else f"{ratio:,.0f}× as fast"
    target = () if at_least is None else (f"≥ {at_least:.2g}×", ratio >= at_least)
    return Row(work, shown(ours), f"{peer} {shown(theirs)}", result, *target)


def within(work: str, ours: float, peer: str, theirs: float, at_most: float | None) -> Row:
    ratio = ours / theirs
    target = () if at_most is None else (f"≤ {at_most:g}×", ratio <= at_most)
    return Row(work, shown(ours), f"{peer} {shown(theirs)}", f"{ratio:.2f}× the time", *target)
