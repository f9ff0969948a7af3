"""Cuts a REPL command's line into arguments."""

import os
import re

import click

from lmrepl.commands.group import Command

# A word, in which a backslash is only a backslash (paths have them) and a quote opens only at its start.
_ARGUMENT = re.compile(r"""\s*(?:(-[\w-]+=)?(?:"([^"]*)"|'([^']*)')(?=\s|$)|((?:\\ |\S)+))""")


def flags_of(command: click.Command) -> dict[str, click.Option]:
    options = (each for each in command.get_params(command.make_context("", [], resilient_parsing=True)))
    return {
        flag: each
        for each in options
        if isinstance(each, click.Option)
        for flag in each.opts + each.secondary_opts
    }


def next_argument(line: str, position: int) -> tuple[str, int] | None:
    """The argument at `position`, unquoted, and where it ends."""
    if (match := _ARGUMENT.match(line, position)) is None:
        return None
    if "\0" in match[0]:
        raise click.UsageError("An argument cannot hold a NUL character.")
    flag, double, single, bare = match.groups()
    if bare is None:
        return (flag or "") + (single if double is None else double), match.end()
    if bare[0] in "\"'" and bare[0] not in line[match.start(4) + 1 :]:
        raise click.UsageError(f"The quote in {bare} is never closed.")
    bare = bare.replace("\\ ", " ")  # as a terminal types a dropped file's name
    return os.path.expanduser(bare) if bare.startswith("~/") else bare, match.end()  # noqa: PTH111


def arguments(command: Command, line: str) -> tuple[list[str], str | None]:
    """The arguments for `command`, and a hint if its free text looks like a misplaced option."""
    found: list[str] = []
    position = 0
    if not command.free_text:
        while argument := next_argument(line, position):
            found.append(argument[0])
            position = argument[1]
        return found, None

    flags = flags_of(command)
    while (word := line[position:].split(None, 1)[:1]) and word[0] != "--":
        option = flags.get(word[0].partition("=")[0]) or _joined_number(word[0], flags)
        if option is None:
            break
        value_follows = not option.is_flag and word[0] in flags
        for _ in range(2 if value_follows else 1):
            if argument := next_argument(line, position):
                found.append(argument[0])
                position = argument[1]
            else:
                raise click.UsageError(f"{word[0]} needs a value.")
    text = line[position:].lstrip()
    if text.split(None, 1)[:1] == ["--"]:
        return [*found, "--", text[3:]], None
    return [*found, "--", text] if text else found, _hint(command, text, flags)


def _joined_number(word: str, flags: dict[str, click.Option]) -> click.Option | None:
    """-n3 is an option, though -kind is a word."""
    return flags.get(word[:2]) if word[2:].isdigit() else None


def _hint(command: Command, text: str, flags: dict[str, click.Option]) -> str | None:
    words = text.split()
    if misplaced := [word for word in words[-2:] if word.partition("=")[0] in flags]:
        return f"{misplaced[0]} was read as text; options go first: :{command.name} [OPTIONS] TEXT"
    if words and re.fullmatch(r"--[a-z][\w=-]*", words[0]):
        return f"{words[0]} is no option of :{command.name}, so it was read as text."
    return None
