"""A slip at a terminal gets one helpful line, and no result."""

from pathlib import Path

import pytest

from lmrepl.commands.workspace import Workspace
from lmrepl.repl.lines import run_line


@pytest.fixture
def enter(capsys):
    Path("my book.txt").write_text("The cat sat.\nThe dog ran.\n")
    Path("book.txt").write_text("The cat sat.\n")
    workspace = Workspace(in_repl=True, interactive=True)

    def call(line):
        run_line(workspace, line)
        return capsys.readouterr()

    call(":load book.txt")
    return call


@pytest.mark.parametrize(
    ("line", "advice"),
    [(":write --rime", "--rhyme"), (":write > out.txt", "shell"), (":score book.txt", "--file")],
)
def test_a_slip_gets_one_line(enter, line, advice):
    shown = enter(line)
    assert not shown.out and shown.err.count("\n") == 1 and advice in shown.err


def test_a_name_with_spaces_and_a_wide_colon_are_understood(enter):
    enter(":load my book.txt")
    assert "my book" in enter("：models").out
