"""Writes docs/commands.md from the commands' own help. A test fails when that page is stale."""

from pathlib import Path

import click

from lmrepl.commands import help_pages
from lmrepl.commands.group import REPL_ONLY, SHARED, find_command, help_topics
from lmrepl.repl.loop import repl

PAGE = Path(__file__).with_name("commands.md")

_OPENING = """\
# Commands

This page is generated from `--help` by `make docs`. In the REPL each command begins with a colon, and the
loaded corpus and the current model are the defaults. The [options](#options) that several commands share
are at the end. [Pipelines](pipelines.md) lists the output fields.
"""


def page() -> str:
    topics, width = help_topics(), help_pages.WIDEST
    commands = {"lmrepl repl": repl} | {f"lmrepl {name}": find_command(name) for name in SHARED}
    commands |= {f":{name}": find_command(name) for name in REPL_ONLY}
    sections = [_OPENING]
    for call, command in commands.items():
        sections.append(_section(f"## {call}", help_pages.command_page(command, call, topics, width, False)))
        if shared := help_pages.shared_by(command, topics):
            sections.append("Also: " + ", ".join(f"[{name}](#{name})" for name in shared) + ".\n")
    sections.append("## Options\n")
    sections += [_section(f"### {name}", help_pages.topic_page(name, topics, width)) for name in topics]
    return "\n".join(sections)


def _section(heading: str, text: str) -> str:
    return f"{heading}\n\n```text\n{click.unstyle(text)}\n```\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
