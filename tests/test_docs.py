"""Runs the manual's examples: `console`, `repl` and `python` blocks."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from docs import make_commands

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


def pages_with(language):
    return pytest.mark.parametrize(
        "page", [page for page in PAGES if blocks(page, language)], ids=lambda p: p.name
    )


@pytest.mark.skipif(not shutil.which("bash"), reason="the examples are for a POSIX shell")
@pages_with("console")
def test_shell_examples(page):
    shutil.copy(ROOT / "corpora" / "students.txt", "book.txt")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    for command, expected in re.findall(
        r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks(page, "console")), re.M
    ):
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", command],
            env=os.environ | {"PATH": path},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
        )
        assert done.returncode == 0, (command, done.stderr)
        assert not expected or done.stdout == expected, command


@pages_with("repl")
def test_repl_examples(page, run):
    for block in blocks(page, "repl"):
        typed = re.findall(r"^\S+> (.*)", block, re.M)
        shown = re.sub(r"^\S+> .*\n", "", block, flags=re.M)
        assert run("repl", stdin="\n".join([":set format table", *typed])).out == shown


@pages_with("python")
def test_python_examples(page, capsys):
    """A `text` block straight after an example is what it prints. Without one, it prints nothing."""
    example = r"^```python\n(.*?)^```\n(?:\n```text\n(.*?)^```)?"
    for code, printed in re.findall(example, page.read_text("utf-8"), re.S | re.M):
        exec(code, {})
        assert capsys.readouterr().out == printed


def test_links_lead_somewhere():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            content = (page.parent / target if target else page).read_text("utf-8")
            headings = [
                line.lstrip("# ").lower().replace(" ", "-")
                for line in content.splitlines()
                if line[:1] == "#"
            ]
            assert not anchor or anchor in headings, (page.name, target, anchor)


def test_the_command_reference_is_current():
    assert make_commands.PAGE.read_text("utf-8") == make_commands.page(), "run `make docs`"
