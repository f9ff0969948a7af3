"""Flags that are declared once, and what a load says."""

from pathlib import Path

import click
import pytest

from lmrepl.commands import group, options


def test_flags_give_only_what_was_chosen_and_zero_is_a_choice():
    flags = options.Flags(
        click.option("--context", type=int),
        click.option("--no-header", is_flag=True),
        click.option("--as", "as_format", default="auto"),
    )
    values = {"context": 0, "no_header": False, "as_format": "auto", "top": 3}
    assert flags.take(values) == {"context": 0}
    assert values == {"top": 3}
    assert str(flags) == "--context, --no-header and --as"


def test_every_command_is_in_the_help(run):
    listed = run("repl", stdin=":help all").out.split()
    assert all(f":{name}" in listed for name in group.SHARED | group.REPL_ONLY)


@pytest.mark.parametrize(
    ("line", "opening"),
    [("train ngram story.md -o m", "Read story: "), ("eval -c students story.md", "Left out of story: ")],
)
def test_one_line_says_what_was_left_out(run, line, opening):
    Path("story.md").write_text("# A story\n\nThe cat sat on the mat. The dog sat too.\n")
    [said] = [each for each in run(*line.split()).err.splitlines() if "left out" in each.lower()]
    assert said.startswith(opening)
