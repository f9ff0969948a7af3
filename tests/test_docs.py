"""Holds the manual to what its examples print. docs/examples.py says how an example is written."""

import re
import sys
from pathlib import Path

import pytest

from docs import make_commands
from docs.examples import PAGES, examples, figures, matches, update

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="the examples are for a POSIX shell")


@posix_only
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_example_prints_what_the_page_shows(page):
    text = page.read_text("utf-8")
    for example in examples(text):
        assert example.shown == example.corrected, f"{example.typed}: run `make docs`, and read the change"
    assert all(Path(name).exists() for name in figures(text))


@pytest.mark.parametrize(
    ("shown", "printed", "varies", "right"),
    [
        ("", "books\n", False, False),
        ("books 40.0%\n", "books 40.1%\n", False, False),
        ("books 40.0% ██\n", "books  42.5% ██▌\n", True, True),
        ("books 40.0%\n", "books 4.0%\n", True, False),
        ("books 40.0%\n", "exams 40.0%\n", True, False),
        ("a\n  …\n", "a\nb\nc\n", False, True),
        ("a\n  …\n", "a\n", False, False),
        ("seed …\n", "seed 12\n", False, True),
        ("rnn  0.4 s  best\n", "rnn 12 ms  best\n", False, True),
    ],
)
def test_output_may_differ_only_where_the_page_says_so(shown, printed, varies, right):
    assert matches(shown, printed, varies) == right


@posix_only
def test_a_page_is_given_its_output_and_its_errors():
    page = Path("page.md").resolve()
    page.write_text("```console\n$ seq 5\nold\n…\n$ false\n```\n\n```python\nprint(2)\n```\n", "utf-8")
    update(page, slow=False)
    console = "```console\n$ seq 5\n1\n…\n$ false\n(exit status 1)\n```\n"
    assert page.read_text("utf-8") == console + "\n```python\nprint(2)\n```\n\n```text\n2\n```\n"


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
