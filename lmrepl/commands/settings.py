"""set: options that last until the REPL ends."""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import click

from lmrepl.commands.group import REPL_ONLY, SHARED, Command, command, find_command
from lmrepl.commands.workspace import Workspace, pass_workspace
from lmrepl.errors import OptionError
from lmrepl.tokens.options import CONTEXTS
from lmrepl.views import notices, terminal
from lmrepl.views.output import FORMATS, Output
from lmrepl.views.piped import fields


@dataclass(frozen=True)
class Setting:
    """The default of the option of the same name, in the commands that it applies to."""

    type: click.ParamType[Any]
    applies_to: Callable[[Command], bool]
    unset: str = "off"  # what holds where the option has no default value


def _only(*names: str) -> Callable[[Command], bool]:
    return lambda command: command.name in names


_writers = _only("write", "sample", "story")
SETTINGS = {
    "top": Setting(click.IntRange(0), _only("next", "compare", "similar"), "10"),
    "n": Setting(click.IntRange(1), _writers),
    "temperature": Setting(click.FloatRange(0, 1e30), _writers),
    "top-k": Setting(click.IntRange(0), _writers),
    "top-p": Setting(click.FloatRange(0, 1, min_open=True), _writers),
    "min-p": Setting(click.FloatRange(0, 1), _writers),
    "max-words": Setting(click.IntRange(1), _only("sample"), "200 a sentence"),
    "sentences": Setting(click.IntRange(1), _writers, "a paragraph"),
    "seed": Setting(click.IntRange(0), _writers, "random"),
    "novel": Setting(click.BOOL, _only("sample")),
    "readable": Setting(click.BOOL, _only("sample")),
    "keep-text": Setting(click.BOOL, _only("save", "train", "mix")),
    "context": Setting(
        click.Choice(CONTEXTS), _only("train"), "document for a network on prose, else sentence"
    ),
    "input": Setting(click.Choice(["tokens", "raw"]), lambda command: command.free_text, "raw"),
    "format": Setting(click.Choice(FORMATS), lambda command: True, "table"),
    "live": Setting(click.BOOL, _only(), "on"),  # the candidates under the prompt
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
        notices.notice(f"{option} is now {_in_effect(option, settings)}.")
        return
    values = {name: _in_effect(name, settings) for name in ([option] if option else SETTINGS)}
    marked = {name: value + "  (set)" * (name in settings) for name, value in values.items()}
    Output(None).show(
        fields.of_objects([{"option": name, "value": value} for name, value in values.items()]),
        lambda screen: terminal.facts.show_fields(screen, marked),
    )


def _in_effect(name: str, settings: dict[str, Any]) -> str:
    """The value that was set, or else the default, and that of each command which has another."""
    if name in settings:
        return _shown(settings[name])
    setting, by_default = SETTINGS[name], defaultdict(list)
    for each in filter(setting.applies_to, map(find_command, SHARED | REPL_ONLY)):
        if option := each.flags.get(f"--{name}" if len(name) > 1 else f"-{name}"):
            has_value = isinstance(option.default, str | int | float)
            by_default[_shown(option.default) if has_value else setting.unset].append(f":{each.name}")
    usual, *others = by_default or [setting.unset]
    return "; ".join([usual, *(f"{value} in {', '.join(by_default[value])}" for value in others)])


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
    return str(value)
