"""The commands, each defined once for the shell and the REPL, and what happens when one fails."""

import errno
import os
import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any

import click

from lmrepl.commands import effects, signals
from lmrepl.errors import LmreplError, OptionError
from lmrepl.views import notices

# Each command's module. Only the one that runs is imported.
SHARED = {
    "train": "training",
    "mix": "training",
    "next": "predicting",
    "complete": "predicting",
    "explain": "predicting",
    "write": "sampling",
    "sample": "sampling",
    "score": "scoring",
    "filter": "choosing",
    "rank": "choosing",
    "eval": "measuring",
    "sweep": "sweeping",
    "pairs": "measuring",
    "count": "inspecting",
    "tokenize": "inspecting",
    "similar": "inspecting",
    "info": "inspecting",
    "export": "storing",
    "models": "listing",
    "corpora": "storing",
}
REPL_ONLY = {
    "load": "session",
    "save": "session",
    "open": "session",
    "use": "session",
    "close": "session",
    "compare": "predicting",
    "story": "story",
    "retry": "story",
    "undo": "story",
    "figure": "figure",
    "set": "settings",
}

FAILURE, WRONG_CALL, INTERRUPTED = 1, 2, 130


class Command(click.Command):
    """With `free_text`, the REPL passes on what follows the options exactly as it was typed."""

    def __init__(self, *args: Any, free_text: bool = False, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.free_text = free_text

    @property
    def flags(self) -> dict[str, click.Option]:
        options = (each for each in self.get_params(click.Context(self, **self.context_settings)))
        return {
            flag: each
            for each in options
            if isinstance(each, click.Option)
            for flag in each.opts + each.secondary_opts
        }

    def get_help(self, ctx: click.Context) -> str:
        from lmrepl.commands.help_pages import command_page, page_width

        return command_page(self, ctx.command_path, help_topics(), page_width())

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if ctx.resilient_parsing:
            return super().parse_args(ctx, args)
        *_, typed = self.make_parser(ctx).parse_args(list(args))
        effects.refuse_repeated_flags(typed)
        may_be_slip = self.free_text and "--" not in args and sys.stdout.isatty()
        rest = super().parse_args(ctx, args)
        if may_be_slip and (words := ctx.params.get("words")) and isinstance(words, tuple):
            from lmrepl.commands.slips import file_for_text

            if slip := file_for_text(ctx.command_path, " ".join(words), self.flags):
                raise click.UsageError(slip)
        return rest

    def invoke(self, ctx: click.Context) -> Any:
        effects.refuse_idle_flags(ctx)
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            raise click.Abort from None  # or click would print a blank line to a piped stderr


def command(
    name: str, free_text: bool = False, context: dict[str, Any] | None = None
) -> Callable[[Callable[..., Any]], Command]:
    settings = {"help_option_names": ["-h", "--help"], **(context or {})}
    return click.command(name, cls=Command, free_text=free_text, context_settings=settings)


def find_command(name: str) -> Command:
    module = import_module(f"lmrepl.commands.{(SHARED | REPL_ONLY)[name]}")
    return next(each for each in vars(module).values() if isinstance(each, Command) and each.name == name)


def help_topics() -> dict[str, list[click.Option]]:
    """The options that have help pages of their own, by page."""
    from lmrepl.commands.help_pages import TOPICS

    flags = {name: find_command(topic.source).flags for name, topic in TOPICS.items()}
    return {name: [flags[name][f] for f in TOPICS[name].flags.split() if f in flags[name]] for name in TOPICS}


def unknown_command(name: str, known: list[str], mark: str, otherwise: str) -> click.UsageError:
    from difflib import get_close_matches

    nearest = [each for each in known if name and each.startswith(name)] or get_close_matches(name, known, 1)
    advice = f"did you mean {mark}{nearest[0]}?" if nearest else otherwise
    return click.UsageError(f"There is no command {mark}{name}; {advice}")


def reporting_errors(action: Callable[[], object]) -> int:
    """Runs `action` and gives its status. Whatever goes wrong becomes one line."""
    try:
        action()
    except click.exceptions.Exit as stop:
        return stop.exit_code
    except (click.Abort, KeyboardInterrupt):
        if not signals.is_ending():
            notices.notice("Stopped.")
        return INTERRUPTED
    except click.ClickException as error:
        notices.error(" ".join(error.format_message().split()))
        return error.exit_code
    except LmreplError as error:
        notices.error(str(error))
        return WRONG_CALL if isinstance(error, OptionError) else FAILURE
    except MemoryError:
        notices.error("Out of memory; use less text or a smaller model.")
        return FAILURE
    except BrokenPipeError:
        raise
    except OSError as error:
        if sys.platform == "win32" and error.errno == errno.EINVAL and error.filename is None:
            raise BrokenPipeError from None  # how Windows reports a write to a closed pipe
        notices.error(f"{error.strerror or error}{f': {error.filename}' if error.filename else ''}.")
        return FAILURE
    except Exception as error:
        if os.environ.get("LMREPL_DEBUG"):
            raise
        notices.error(
            f"Unexpected {type(error).__name__}: {error}. `info` checks a model for damage; "
            "LMREPL_DEBUG=1 shows a traceback to report."
        )
        return FAILURE
    return 0
