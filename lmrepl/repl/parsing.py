"""Cuts a REPL command's line into arguments."""

import os
import re
from itertools import islice

import click

from lmrepl.commands import slips
from lmrepl.commands.group import Command

# A word, in which a backslash is only a backslash (paths have them) and a quote opens only at its start.
_ARGUMENT = re.compile(r"""\s*(?:(-[\w-]+=)?(?:"([^"]*)"|'([^']*)')(?=\s|$)|((?:\\ |\S)+))""")
_WORD = re.compile(r"\S+")
_MOST_WORDS_IN_A_NAME = 20


def next_argument(line: str, position: int) -> tuple[str, int] | None:
    """The argument at `position`, unquoted, and where it ends."""
    if (match := _ARGUMENT.match(line, position)) is None:
        return None
    if "\0" in match[0]:
        raise click.UsageError("An argument cannot hold a NUL character.")
    flag, double, single, bare = match.groups()
    if bare is None:
        return (flag or "") + (single if double is None else double), match.end()
    if spaced := _path_with_spaces(line, match.start(4)):
        return _expanded(spaced), match.start(4) + len(spaced)
    if bare[0] in "\"'" and bare[0] not in line[match.start(4) + 1 :]:
        raise click.UsageError(f"The quote in {bare} is never closed.")
    return _expanded(bare.replace("\\ ", " ")), match.end()  # as a terminal types a dropped file's name


def _expanded(path: str) -> str:
    return os.path.expanduser(path) if path.startswith("~/") else path  # noqa: PTH111


def _path_with_spaces(line: str, start: int) -> str | None:
    """The longest run of words that names a file or a folder, unless each of them names one by itself."""

    def exists(path: str) -> bool:
        return os.path.exists(_expanded(path))  # noqa: PTH110 (Path.exists raises on a long name)

    ends = [word.end() for word in islice(_WORD.finditer(line, start), 1, _MOST_WORDS_IN_A_NAME)]
    runs = (line[start:end] for end in reversed(ends))
    return next((run for run in runs if exists(run) and not all(map(exists, run.split()))), None)


def arguments(command: Command, line: str) -> tuple[list[str], str | None]:
    """The arguments for `command`, and what to say if the line looks like a slip."""
    found: list[str] = []
    position = 0
    if not command.free_text:
        while argument := next_argument(line, position):
            found.append(argument[0])
            position = argument[1]
        return found, slips.redirection(line)

    flags = command.flags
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
    call = f":{command.name}"
    slip = (
        slips.misplaced_flag(call, text, flags)
        or slips.redirection(text)
        or slips.file_for_text(call, text, flags)
    )
    return [*found, "--", text] if text else found, slip


def _joined_number(word: str, flags: dict[str, click.Option]) -> click.Option | None:
    """-n3 is an option, though -kind is a word."""
    return flags.get(word[:2]) if word[2:].isdigit() else None
