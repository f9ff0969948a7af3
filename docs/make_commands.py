"""Writes docs/commands.md from the commands' own help. A test fails when that page is stale."""

from pathlib import Path

import click

from lmrepl.cli import cli
from lmrepl.commands.group import REPL_ONLY, find_command

PAGE = Path(__file__).with_name("commands.md")

_OPENING = """\
# Commands

Generated from `--help` by `make docs`. In the REPL each command begins with a colon, and the loaded corpus
and the current model are the defaults. [Pipelines](pipelines.md) lists the output fields.
"""


def page() -> str:
    root = click.Context(cli)
    commands = {"lmrepl": cli} | {
        f"lmrepl {name}": cli.get_command(root, name) for name in cli.list_commands(root)
    }
    commands |= {f":{name}": find_command(name) for name in REPL_ONLY}
    sections = [_OPENING]
    for name, command in commands.items():
        assert command is not None
        context = click.Context(command, info_name=name, terminal_width=100, **command.context_settings)
        sections.append(f"## {name}\n\n```text\n{command.get_help(context)}\n```\n")
    return "\n".join(sections)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
