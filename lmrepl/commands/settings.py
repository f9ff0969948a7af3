"""set: options that last until the REPL ends."""

from __future__ import annotations

from typing import Any

import click

from lmrepl.commands.group import command, find_command
from lmrepl.commands.query import Query, with_query
from lmrepl.errors import OptionError
from lmrepl.views import notices, sheets

# Each setting, and the commands whose option of that name it sets.
_WRITERS = ("write", "sample")
_READERS = (*_WRITERS, "next", "compare", "complete", "explain", "score", "count", "tokenize")
SETTINGS = {
    "top": ("next", "compare", "similar"),
    "n": _WRITERS,
    "temperature": _WRITERS,
    "top-k": _WRITERS,
    "top-p": _WRITERS,
    "min-p": _WRITERS,
    "max-words": ("sample",),
    "sentences": _WRITERS,
    "seed": _WRITERS,
    "novel": ("sample",),
    "readable": ("sample",),
    "keep-text": ("save", "train", "mix"),
    "input": _READERS,
    "format": (*_READERS, "eval", "filter", "pairs", "rank", "similar", "info", "models", "corpora"),
    "live": (),  # the candidates under the prompt
}
_RANGES: dict[str, click.ParamType[Any]] = {
    "top": click.IntRange(0),
    "n": click.IntRange(1),
    "temperature": click.FloatRange(0, 1e30),
    "top-k": click.IntRange(0),
    "top-p": click.FloatRange(0, 1, min_open=True),
    "min-p": click.FloatRange(0, 1),
    "keep-text": click.BOOL,
    "max-words": click.IntRange(1),
    "sentences": click.IntRange(1),
    "seed": click.IntRange(0),
    "live": click.BOOL,
}


def defaults_for(name: str, settings: dict[str, Any]) -> dict[str, Any]:
    return {key.replace("-", "_"): value for key, value in settings.items() if name in SETTINGS[key]}


@command("set", context={"ignore_unknown_options": True})  # so that a value may be negative
@click.argument("option", required=False, type=click.Choice(list(SETTINGS)), metavar="[OPTION")
@click.argument("value", required=False, metavar="VALUE]")
@with_query
def set_option(query: Query, option: str | None, value: str | None) -> None:
    """Keep an option until the REPL ends, or list them. The value `default` takes it back."""
    settings = query.workspace.settings
    if option and value is not None:
        if value == "default":
            settings.pop(option, None)
        else:
            settings[option] = _convert(option, value)
        notices.notice(f"{option} is now {_shown(settings.get(option))}.")
        return
    listed = {name: _shown(settings.get(name)) for name in ([option] if option else SETTINGS)}
    if query.output.is_table:
        from lmrepl.views.tables.facts import show_fields

        show_fields(query.screen, listed)
    else:
        query.output.sheet(
            sheets.of_objects([{"option": name, "value": shown} for name, shown in listed.items()])
        )


def _convert(option: str, value: str) -> Any:
    kind = _RANGES.get(option) or next(
        p.type for p in find_command(SETTINGS[option][0]).params if p.name == option
    )
    try:
        converted = kind.convert(value, None, None)
    except click.BadParameter as error:
        raise OptionError(f"Cannot set {option}: {error.message}") from None
    if converted != converted:
        raise OptionError(f"Cannot set {option}: {value} is not a number.")
    return converted


def _shown(value: object) -> str:
    return "default" if value is None else ("off", "on")[value] if isinstance(value, bool) else str(value)
