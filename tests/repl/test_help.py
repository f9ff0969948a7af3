"""Help pages fit the screen, leave no option out, and their examples run."""

import shlex
from pathlib import Path

import pytest

from lmrepl.commands import help_pages
from lmrepl.commands.examples import EXAMPLES, examples_of
from lmrepl.commands.group import REPL_ONLY, SHARED, find_command
from lmrepl.repl.help import FIRST, GROUPS, TOPICS
from lmrepl.repl.lines import COMMANDS

NEED_THE_NETWORK_OR_LONG = ("get alice", "hf:", "tour", "repl")


@pytest.fixture
def script(run):
    Path("book.txt").write_text("It was late. The students opened their books. It was dark.\n" * 5)
    Path("lines.txt").write_text("the students opened their laptops.\nit was late.\nzzz\n")
    Path("pairs.tsv").write_text("their books\tbooks their\n")
    return lambda *lines: run("repl", "-c", "book.txt", stdin="\n".join(lines))


def runnable(names, in_repl):
    lines = [line for name in EXAMPLES if name in names for line in examples_of(name, in_repl)]
    return [
        line
        for line in lines
        if not any(f" {w}" in line or f":{w}" in line for w in NEED_THE_NETWORK_OR_LONG)
    ]


def test_every_example_runs_at_the_prompt(script):
    lines = runnable(COMMANDS, in_repl=True)
    lines.insert(lines.index(":load book.txt") + 1, lines[lines.index(":load book.txt") - 1])
    script(*lines)


def test_every_example_runs_in_the_shell(script, run):
    for line in runnable(SHARED, in_repl=False):
        run(*shlex.split(line)[1:])


def test_every_command_is_in_a_topic_and_has_two_examples(script):
    named = sorted(line.split()[0][1:] for group in GROUPS.values() for line, _ in group)
    assert named == sorted(COMMANDS) and not set(TOPICS) & set(COMMANDS)
    assert {f":{name}" for name in COMMANDS} <= set(script(":help all").out.split())
    assert [name for name in COMMANDS if len(EXAMPLES[name]) != 2] == ["undo", "quit"]


@pytest.mark.parametrize("name", SHARED | REPL_ONLY)
def test_a_page_fits_24_lines_and_leads_to_every_option(script, run, name):
    pages = [script(f":help {name}").out, *([run(name, "--help").out] if name in SHARED else [])]
    for page, in_repl in zip(pages, (True, False), strict=False):
        assert len(page.splitlines()) <= 24 and max(map(len, page.splitlines())) <= 80
        assert all(example in page for example in examples_of(name, in_repl))
    further = [run("help", topic).out for topic in help_pages.TOPICS if f"help {topic}" in pages[0]]
    described = " ".join([pages[0], *further]).replace(",", " ").split()
    assert set(find_command(name).flags) - set(described) <= {"-h", "--help"}


def test_the_first_page_runs_and_the_rest_is_a_step_further(script):
    typed, first = [line for line, _ in FIRST], script(":help").out
    assert all(line in first for line in typed) and ":help all" in first and ":rank" not in first
    assert "Saved" in script(*(line + " --epochs 1" if "lstm" in line else line for line in typed)).err


@pytest.mark.parametrize("columns", [80, 50])
def test_each_topic_fits_a_small_screen(script, monkeypatch, columns):
    monkeypatch.setenv("COLUMNS", str(columns))
    for topic in ["", *TOPICS, "write"]:
        lines = script(f":help {topic}").out.splitlines()
        assert max(map(len, lines)) <= columns, topic
        if topic in ("", "all", *GROUPS):
            assert len(lines) <= (16 if columns == 80 else 20), topic
        assert len(lines) <= 24 or columns < 80, topic
