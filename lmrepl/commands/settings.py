"""set: options that last until the REPL ends."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import click

from lmrepl.commands.group import Command, command
from lmrepl.commands.workspace import Workspace, pass_workspace
from lmrepl.errors import OptionError
from lmrepl.tokens.options import CONTEXTS
from lmrepl.views import notices
from lmrepl.views.output import FORMATS, Output
from lmrepl.views.piped import fields


@dataclass(frozen=True)
class Setting:
    """The default of the option of the same name, in the commands that it applies to."""

    type: click.ParamType[Any]
    applies_to: Callable[[Command], bool]


def _only(*names: str) -> Callable[[Command], bool]:
    return lambda command: command.name in names


_writers = _only("write", "sample", "story")
SETTINGS = {
    "top": Setting(click.IntRange(0), _only("next", "compare", "similar")),
    "n": Setting(click.IntRange(1), _writers),
    "temperature": Setting(click.FloatRange(0, 1e30), _writers),
    "top-k": Setting(click.IntRange(0), _writers),
    "top-p": Setting(click.FloatRange(0, 1, min_open=True), _writers),
    "min-p": Setting(click.FloatRange(0, 1), _writers),
    "max-words": Setting(click.IntRange(1), _only("sample")),
    "sentences": Setting(click.IntRange(1), _writers),
    "seed": Setting(click.IntRange(0), _writers),
    "novel": Setting(click.BOOL, _only("sample")),
    "readable": Setting(click.BOOL, _only("sample")),
    "keep-text": Setting(click.BOOL, _only("save", "train", "mix")),
    "context": Setting(click.Choice(CONTEXTS), _only("train")),
    "input": Setting(click.Choice(["tokens", "raw"]), lambda command: command.free_text),
    "format": Setting(click.Choice(FORMATS), lambda command: True),
    "live": Setting(click.BOOL, _only()),  # the candidates under the prompt
}


def defaults_for(command: Command, settings: dict[str, Any]) -> dict[str, Any]:
    return {k.replace("-", "_"): value for k, value in settings.items() if SETTINGS[k].applies_to(command)}


@command("set", context={"ignore_unknown_options": True})  # so that a value may be negative
@click.argument("option", required=False, type=click.Choice(list(SETTINGS)), metavar="[OPTION")
@click.argument("value", required=False, metavar="VALUE]")
@pass_workspace
def set_option(workspace: Workspace, option: str | None, value: str | None) -> None:
    """Keep an option until the REPL ends, or list them. The value `default` takes it back."""
    settings = workspace.settings
    if option and value is not None:
        if value == "default":
            settings.pop(option, None)
        else:
            settings[option] = _convert(option, value)
        notices.notice(f"{option} is now {_shown(settings.get(option))}.")
        return
    listed = {name: _shown(settings.get(name)) for name in ([option] if option else SETTINGS)}
    output = Output(None)
    if output.is_table:
        from lmrepl.views.terminal.facts import show_fields

        show_fields(output.screen, listed)
    else:
        output.sheet(fields.of_objects([{"option": name, "value": shown} for name, shown in listed.items()]))


def _convert(option: str, value: str) -> Any:
    try:
        converted = SETTINGS[option].type.convert(value, None, None)
    except click.BadParameter as error:
        raise OptionError(f"Cannot set {option}: {error.message}") from None
    if isinstance(converted, float) and math.isnan(converted):
        raise OptionError(f"Cannot set {option}: {value} is not a number.")
    return converted


def _shown(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return "default" if value is None else str(value)
