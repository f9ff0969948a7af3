"""Runs one line of the REPL."""

import re
import unicodedata
from collections.abc import Callable

import click

from lmrepl.commands import slips
from lmrepl.commands.group import REPL_ONLY, SHARED, find_command, reporting_errors, unknown_command
from lmrepl.commands.settings import defaults_for
from lmrepl.commands.workspace import Workspace
from lmrepl.repl.parsing import arguments
from lmrepl.views import notices

COMMANDS = [*SHARED, *REPL_ONLY, "tour", "help", "quit"]
_ALIASES = {"q": "quit", "exit": "quit", "h": "help", "?": "help", "": "help", "generate": "sample"}
_MEANT_AS_COMMANDS = {"quit": ":quit leaves", "exit": ":quit leaves", "help": ":help shows them"}
_WIDE_COLON = re.compile(r"^\s*：[a-zA-Zａ-ｚＡ-Ｚ]*(?=\s|$)")


class Quit(BaseException):
    """:quit was typed."""


def with_plain_colon(line: str) -> str:
    """A Chinese keyboard types ：write for :write."""
    return _WIDE_COLON.sub(lambda typed: unicodedata.normalize("NFKC", typed[0]), line)


def split_line(line: str) -> tuple[str | None, str]:
    """The command's name and the rest, or None and the prefix."""
    stripped = with_plain_colon(line).lstrip()
    if stripped.startswith("::"):
        return None, stripped[1:]
    if not stripped.startswith(":"):
        return None, line
    name = stripped.split(None, 1)[0]
    return _ALIASES.get(name[1:].lower(), name[1:].lower()), stripped[len(name) + 1 :]


def run_line(workspace: Workspace, line: str) -> int:
    """The status that the line would have in the shell. An error is reported, never raised."""
    return reporting_errors(lambda: execute(workspace, line, run_line))


def execute(workspace: Workspace, line: str, run: Callable[[Workspace, str], int]) -> None:
    name, rest = split_line(line)
    if name == "quit":
        raise Quit
    if name is None and workspace.interactive and (file := slips.file_name(rest)):
        raise click.UsageError(f"That is a file's name; :load {file} learns from it.")
    if name is None and workspace.in_story:
        from lmrepl.commands.story import take_turn

        take_turn(workspace, rest)
    elif name is None:
        if rest.strip():
            _invoke(workspace, "next", ["--", rest])
    elif name not in COMMANDS:
        raise unknown_command(name, COMMANDS, ":", ":help all lists them.")
    elif name == "help":
        from lmrepl.repl.help import show_help

        show_help(rest.strip().removeprefix(":").lower())
    elif name == "tour":
        from lmrepl.repl.tour import give_tour

        give_tour(run, workspace, rest.strip())
    else:
        args, slip = arguments(find_command(name), rest)
        if slip and workspace.interactive:
            raise click.UsageError(slip)
        _invoke(workspace, name, args)
        if slip:  # a script's text may come from anywhere
            notices.notice(f"Hint: that was read as text. {slip}")
    if name is None and (meant := _MEANT_AS_COMMANDS.get(line.strip().lower().removesuffix("()"))):
        notices.notice(f"Hint: that was read as text. Commands begin with a colon: {meant}.")


def _invoke(workspace: Workspace, name: str, args: list[str]) -> None:
    command = find_command(name)
    defaults = defaults_for(command, workspace.settings)
    with command.make_context(f":{name}", args, obj=workspace, default_map=defaults) as context:
        command.invoke(context)
