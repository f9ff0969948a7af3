"""Runs the manual's examples as an 80 × 24 terminal would. `python -m docs.examples` writes in their output.

A page's `console`, `repl` and `python` blocks run in order, in one empty folder that has a `book.txt`, and
its `repl` blocks are one session. An example shows its results, warnings and errors, but no notices.

- `…` stands for any text within a line, and alone on a line for one or more lines.
- A time such as `0.4 s` matches any other.
- After the language, `varies` allows a network's figures, bars and plots to differ between machines.
- `slow` marks a block that needs a download or minutes of work. It runs only with `--slow`.
- An image `figures/NAME` is the file NAME that the page's examples wrote.
"""

import io
import math
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from unittest.mock import patch

import click

from lmrepl import cli
from lmrepl.commands.workspace import Workspace
from lmrepl.repl.lines import run_line
from lmrepl.views import notices

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

_BLOCK = re.compile(
    r"^```(console|repl|python)\b(.*)\n((?s:.*?))^```\n(?:\n```text\n((?s:.*?))^```\n)?", re.M
)
_PROMPTS = {"console": r"\$", "repl": r"[^\s<>]+>"}
_TIME = re.compile(r"\b\d[\d.:]* (?:ms|s|min)\b")
_NUMBER = re.compile(r"<?-?\d[\d,]*(?:\.\d+)?(?:e[-+]?\d+)?")
_DRAWN = re.compile("[█▏▎▍▌▋▊▉░▒▓●○·∙─]")
_ANY = "…"


@dataclass(frozen=True)
class Example:
    typed: str
    shown: str  # its output according to the page
    printed: str
    span: tuple[int, int]  # of `shown` in the page
    varies: bool

    @property
    def is_right(self) -> bool:
        return matches(self.shown, self.printed, self.varies)

    @property
    def corrected(self) -> str:
        """What the page should show. An output that it cuts short stays as short."""
        if self.is_right:
            return self.shown
        shown, printed = self.shown.splitlines(True), self.printed.splitlines(True)
        if shown and shown[-1].strip() == _ANY and len(printed) >= len(shown):
            return "".join(printed[: len(shown) - 1] + shown[-1:])
        return self.printed


def matches(shown: str, printed: str, varies: bool = False) -> bool:
    shown_lines, printed_lines = _comparable(shown, varies), _comparable(printed, varies)
    numbers: list[str] = []

    def pattern(line: str) -> str:
        if line.strip() == _ANY:
            return r"(?:.*\n)+?"
        numbers.extend(_NUMBER.findall(line) if varies else ())
        texts = _NUMBER.split(line) if varies else [line]
        return f"({_NUMBER.pattern})".join(re.escape(text).replace(_ANY, ".+?") for text in texts) + "\n"

    found = re.fullmatch("".join(map(pattern, shown_lines)), "".join(f"{line}\n" for line in printed_lines))
    return found is not None and all(map(_are_close, numbers, found.groups()))


def _comparable(output: str, varies: bool) -> list[str]:
    """Its lines, without times. Where a figure may change its width, spaces do not count either."""
    is_loose = varies or _TIME.search(output)
    output = _TIME.sub("a while", _DRAWN.sub(" ", output) if varies else output)
    return [" ".join(line.split()) if is_loose else line.rstrip() for line in output.splitlines()]


def _are_close(one: str, other: str) -> bool:
    first, second = (float(number.lstrip("<").replace(",", "")) for number in (one, other))
    return math.isclose(first, second, rel_tol=0.25, abs_tol=2)


def examples(page: str, slow: bool = False) -> Iterator[Example]:
    """Runs the examples of a page's text in the working folder."""
    shutil.copy(ROOT / "corpora" / "students.txt", "book.txt")
    session = _Session()
    for block in _BLOCK.finditer(page):
        language, marks, body = block[1], block[2].split(), block[3]
        if "slow" in marks and not slow:
            continue
        varies = "varies" in marks
        if language == "python":  # the `text` block after it is its output
            span = block.span(4) if block[4] is not None else (block.end(), block.end())
            yield Example(body, block[4] or "", _captured(exec, body, {}), span, varies)
            continue
        prompt = _PROMPTS[language]
        for each in re.finditer(rf"^({prompt})(?: (.*))?\n((?:(?!{prompt}\s).*\n)*)", body, re.M):
            typed = each[2] or ""
            printed = _shell(typed) if language == "console" else session.enter(typed)
            start, end = (block.start(3) + edge for edge in each.span(3))
            yield Example(typed, each[3], printed, (start, end), varies)


def figures(page: str) -> list[str]:
    return re.findall(r"!\[[^]]*\]\((?:docs/)?figures/([^)]+)\)", page)


class _Session:
    @cached_property
    def _workspace(self) -> Workspace:
        workspace = Workspace(in_repl=True)
        _captured(run_line, workspace, ":load starter")
        workspace.corpus_origin = "demo"
        return workspace

    def enter(self, line: str) -> str:
        with notices.showing_library_notices():
            return _captured(run_line, self._workspace, line)


class _Terminal(io.StringIO):
    def isatty(self) -> bool:
        return True


def _captured(action: Callable[..., object], *arguments: object) -> str:
    out, err = _Terminal(), io.StringIO()
    with _small_terminal(), redirect_stdout(out), redirect_stderr(err), patch("sys.stdin", _Terminal()):
        action(*arguments)
    return _screen(out.getvalue(), err.getvalue())


def _shell(command: str) -> str:
    words = shlex.shlex(command, punctuation_chars=True)
    if command.startswith("lmrepl ") and not any(word[0] in "|&;<>$*" for word in words):
        return _captured(cli.run, shlex.split(command)[1:])  # several times as fast as a new process
    ours, theirs = os.openpty()
    with _small_terminal(), tempfile.TemporaryFile("w+", encoding="utf-8") as err:
        streams = {"stdin": subprocess.DEVNULL, "stdout": theirs, "stderr": err}
        process = subprocess.Popen(["bash", "-o", "pipefail", "-c", command], **streams)
        os.close(theirs)
        out = b""
        with (
            suppress(OSError),
            os.fdopen(ours, "rb", buffering=0) as terminal,
        ):  # Linux ends a terminal with EIO
            while chunk := terminal.read(4096):
                out += chunk
        status = process.wait()
        err.seek(0)
        screen = _screen(out.decode().replace("\r\n", "\n"), err.read())
    return screen + (f"(exit status {status})\n" if status and "Error: " not in screen else "")


def _screen(out: str, err: str) -> str:
    return "".join(re.findall(r"^(?:Warning|Error): .*\n", err, re.M)) + out


@contextmanager
def _small_terminal() -> Iterator[None]:
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    with patch.dict(os.environ, TERM="dumb", COLUMNS="80", LINES="24", PATH=path):
        yield


def update(page: Path, slow: bool) -> None:
    """Writes what the examples print into the page, and the figures that they draw beside it."""
    text = page.read_text("utf-8")
    with tempfile.TemporaryDirectory() as folder, chdir(folder), patch.dict(os.environ, LMREPL_HOME=folder):
        for example in reversed(list(examples(text, slow))):
            (start, end), output = example.span, example.corrected
            if start == end and text.endswith("```\n", 0, start) and output:
                output = f"\n```text\n{output}```\n"
            text = text[:start] + output + text[end:]
            if not example.is_right:
                click.echo(f"{page.name}: {example.typed.splitlines()[0]}")
        for name in filter(os.path.exists, figures(text)):
            shutil.copy(name, ROOT / "docs" / "figures" / name)
    page.write_text(text, "utf-8")


@click.command()
@click.argument("pages", nargs=-1, type=click.Path(exists=True, resolve_path=True, path_type=Path))
@click.option(
    "--slow", is_flag=True, help="Also run the examples that download a model or train for minutes."
)
def main(pages: tuple[Path, ...], slow: bool) -> None:
    """Bring the output of the manual's examples up to date, and list those that changed."""
    for page in pages or PAGES:
        update(page, slow)


if __name__ == "__main__":
    main()
