import signal

import pytest

from tests.repl.terminal import Terminal


@pytest.fixture
def terminal():
    terminal = Terminal()
    terminal.wait_for_prompt()
    terminal.enter(":story --seed 1 The king sat down.")
    yield terminal
    terminal.child.close(force=True)


def test_leaving_asks_about_an_unsaved_story(terminal):
    assert terminal.typed == "story> "
    before = terminal.text
    terminal.enter("")
    assert len(terminal.text) > len(before) + 20
    terminal.type(":quit\r")
    terminal.wait("Not saved: the story. Leave anyway?")
    terminal.enter("n")
    terminal.enter(":story -o tale.txt")
    terminal.type(":quit\r")
    assert terminal.status() == 0


def test_a_closed_terminal_leaves_the_story_in_a_file(terminal, home):
    terminal.child.kill(signal.SIGHUP)
    terminal.status()
    [rescued] = home.glob("story-*.txt")
    assert rescued.read_text().startswith("The king sat down. ")
