"""What could come next in a half-typed line: the model's words, or commands, options, names and paths."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import click

from lmrepl.commands import options
from lmrepl.commands.group import REPL_ONLY, SHARED, Command, find_command
from lmrepl.commands.workspace import Workspace
from lmrepl.repl.lines import COMMANDS, split_line, with_plain_colon
from lmrepl.repl.parsing import arguments

if TYPE_CHECKING:
    from lmrepl.api.story import Story

_MOST_CHOICES = 200
_CANDIDATES = 5
_LONGEST_PREDICTED_LINE = 5000
_NOT_PREDICTED = ("tokenize", "similar")  # their free text is no sentence to go on with


@dataclass(frozen=True)
class Choice:
    label: str
    line: str  # the whole line once it is taken
    prob: float | None = None
    ending: str = ""  # the likeliest rest of the word, for a piece of one


@dataclass(frozen=True)
class Offer:
    choices: tuple[Choice, ...] = ()
    unknown: tuple[tuple[int, int], ...] = ()  # spans of the line
    text_start: int | None = None  # where the text for the model begins, if the line has one


def offer(workspace: Workspace, line: str, ask_model: bool = True) -> Offer:
    """Without `ask_model`, a line of text gets only its `text_start`."""
    name, rest = split_line(line)
    if name is None:
        return _predicted(workspace, line, len(line) - len(rest), ask_model)
    if not any(char.isspace() for char in line.lstrip()):
        line = with_plain_colon(line)
        return _among(line, line.lstrip(), [f":{each}" for each in COMMANDS])
    if name == "help":
        from lmrepl.repl.help import TOPICS

        return _among(line, rest.lstrip(), TOPICS + COMMANDS)
    if name not in SHARED | REPL_ONLY:
        return Offer()
    command = find_command(name)
    before, typed = _last_word(rest)
    try:
        args = arguments(command, before + "x")[0]  # x stands for the word being typed
    except click.UsageError:
        return Offer()
    if "--" in args and command.free_text and (args[-1] != "x" or not typed.startswith("-")):
        text_start = len(line) - len(typed) - len(args[-1]) + 1
        return Offer() if name in _NOT_PREDICTED else _predicted(workspace, line, text_start, ask_model)
    if typed.startswith("-"):
        return _among(line, typed, list(command.flags))
    parameter = _parameter(command, args[:-1])
    return _among(line, typed, list(_values(workspace, parameter, typed)) if parameter else [])


def _predicted(workspace: Workspace, line: str, start: int, ask_model: bool) -> Offer:
    if workspace.current is None or len(line) > _LONGEST_PREDICTED_LINE:
        return Offer()
    if not ask_model:
        return Offer(text_start=start)
    if story := story_joined_by(workspace, line):
        found = story.suggest(line[start:], _CANDIDATES)
    else:
        reading = workspace.settings.get("input", "raw")
        found = workspace.current.suggest(line[start:], _CANDIDATES, input=reading)
    choices = tuple(
        Choice(each.word, line[:start] + each.text, each.prob, each.ending) for each in found.candidates
    )
    return Offer(choices, tuple((start + first, start + last) for first, last in found.unknown), start)


def story_joined_by(workspace: Workspace, line: str) -> "Story | None":
    """The story, if the line is to join it."""
    if not (workspace.in_story and workspace.story and workspace.current) or split_line(line)[0] is not None:
        return None
    workspace.story.model = workspace.current
    return workspace.story


def _last_word(rest: str) -> tuple[str, str]:
    """The line before the word being typed, and that word, which may be an open quote."""
    start = rest.rfind('"') if rest.count('"') % 2 else rest.rfind(" ") + 1
    return rest[:start], rest[start:]


def _among(line: str, typed: str, names: list[str]) -> Offer:
    head, letters = line[: len(line) - len(typed)], typed.removeprefix('"')
    choices = []
    for name in dict.fromkeys(name for name in names if name.startswith(letters)):
        quote = '"' if " " in name or typed != letters else ""
        if name.endswith(os.sep):  # a folder: the path goes on, so its quote stays open
            choices.append(Choice(Path(name).name + os.sep, f"{head}{quote}{name}"))
        else:
            choices.append(Choice(Path(name).name, f"{head}{quote}{name}{quote} "))
    return Offer(tuple(choices))


def _parameter(command: Command, args: list[str]) -> click.Parameter | None:
    """The option or argument that the word after `args` fills."""
    flags, position = command.flags, 0
    waiting: click.Parameter | None = None
    for arg in args:
        if waiting:
            waiting = None
        elif arg in flags:
            waiting = None if flags[arg].is_flag else flags[arg]
        else:
            position += 1
    positional = [each for each in command.params if isinstance(each, click.Argument)]
    if waiting or position < len(positional):
        return waiting or positional[position]
    return positional[-1] if positional and positional[-1].nargs < 0 else None


def _values(workspace: Workspace, parameter: click.Parameter, typed: str) -> Iterator[str]:
    kind = parameter.type
    if isinstance(kind, click.Choice):
        yield from kind.choices
    if kind is options.OPEN_MODEL or (kind is options.MODEL and parameter.name != "source"):
        yield from workspace.models
    if isinstance(kind, options.Named) and kind is not options.OPEN_MODEL:
        yield from kind.names()
        yield from _paths(typed.removeprefix('"'))


def _paths(typed: str) -> list[str]:
    name = os.path.basename(typed)  # noqa: PTH119 (Path drops a trailing separator)
    folder = typed[: len(typed) - len(name)]
    try:
        with os.scandir(Path(folder).expanduser()) as entries:
            fitting = (e for e in entries if e.name.startswith(name) and (name or not e.name.startswith(".")))
            listed = islice(fitting, _MOST_CHOICES)
            return sorted(folder + entry.name + (os.sep if entry.is_dir() else "") for entry in listed)
    except (OSError, RuntimeError, ValueError):
        return []
