"""The entry point."""

import gc
import os
import sys
from collections.abc import Sequence

import click

from lmrepl._version import __version__
from lmrepl.commands import signals
from lmrepl.commands.group import (
    REPL_ONLY,
    SHARED,
    find_command,
    help_topics,
    reporting_errors,
    unknown_command,
)
from lmrepl.views import notices
from lmrepl.views.safe import finish_streams, prepare_streams

_OWN_FLAGS = ("-h", "--help", "--version")
_LEADING_OPTIONS = ("-m", "--model", "-c", "--corpus")
# Imports and reading make many objects that last, which Python's usual 700 would search again and again.
_ALLOCATIONS_BETWEEN_COLLECTIONS = 100_000


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return ["repl", *SHARED]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name == "repl":
            from lmrepl.repl.loop import repl

            return repl
        return find_command(cmd_name) if cmd_name in SHARED else None

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Puts the command first, choosing one if none is named."""
        if args and args[0] in _OWN_FLAGS:
            return super().parse_args(ctx, args)
        if (at := self._command_position(ctx, args)) is not None:
            return super().parse_args(ctx, [args[at], *args[:at], *args[at + 1 :]])
        if ctx.resilient_parsing:  # a shell is completing an option's value, or else a command
            wants_value = args and args[-1] in _options_with_values(find_command("score"))
            return super().parse_args(ctx, ["score", *args] if wants_value else [])
        at = 0
        while at < len(args) and args[at] in _LEADING_OPTIONS:
            at += 2
        if at >= len(args) or args[at].startswith("-"):
            piped = sys.stdin is None or not sys.stdin.isatty()
            reads_file = any(arg.partition("=")[0] == "--file" for arg in args)
            return super().parse_args(ctx, ["score" if piped or reads_file else "repl", *args])
        if args[at] in (*REPL_ONLY, "tour"):
            raise click.UsageError(f"{args[at]} belongs to the REPL; run lmrepl, and type :{args[at]}.")
        if args[at] == "help":
            from lmrepl.commands import help_pages

            if (topic := "".join(args[at + 1 : at + 2])) in help_pages.TOPICS:
                click.echo(help_pages.topic_page(topic, help_topics(), help_pages.page_width()))
                ctx.exit()
            return super().parse_args(ctx, [*args[at + 1 : at + 2], "--help"])
        raise unknown_command(args[at], self.list_commands(ctx), "", "`lmrepl --help` lists them.")

    def _command_position(self, ctx: click.Context, args: list[str]) -> int | None:
        """Where a command's name stands with only options before it: its own, or the default command's."""
        for at, arg in enumerate(args):
            command = self.get_command(ctx, arg)
            if command and at == 0:  # the usual case, which need not import the default command
                return at
            if command and any(_only_options(args[:at], each) for each in (command, find_command("score"))):
                return at
        return None


def _options_with_values(command: click.Command) -> set[str]:
    options = [each for each in command.params if isinstance(each, click.Option) and not each.is_flag]
    return {name for option in options for name in option.opts}


def _only_options(args: list[str], command: click.Command) -> bool:
    """Whether all are options, each with its value."""
    with_values, at = _options_with_values(command), 0
    while at < len(args) and args[at].startswith("-") and args[at] not in ("-", "--"):
        at += 2 if args[at] in with_values else 1
    return at == len(args)


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(__version__, prog_name="lmrepl", message="%(prog)s %(version)s")
def cli() -> None:
    """A language-model workbench for the terminal.

    With no command, `lmrepl [-m MODEL]... [-c CORPUS]...` opens the REPL, or scores piped lines.

    \b
    Try:
      lmrepl next i want to
      lmrepl write -c book.txt --contains violin
      lmrepl train ngram book.txt -o book
    """


def run(args: Sequence[str]) -> int:
    """Runs one command line, and gives its status."""

    def invoke() -> None:
        with cli.make_context("lmrepl", list(args)) as context:
            cli.invoke(context)
        sys.stdout.flush()

    with notices.showing_library_notices():
        return reporting_errors(invoke)


def main() -> None:
    if os.environ.get("_LMREPL_COMPLETE"):
        cli.main(prog_name="lmrepl")
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    prepare_streams()
    with signals.ending_in_order():
        try:
            status = run(sys.argv[1:])
        except BrokenPipeError:
            notices.clear_status()
            status = 0  # the reader has all that it wants
        if not signals.is_ending():  # which must not wait for a reader
            finish_streams()
    gc.freeze()  # or Python would search all that is left for cycles, only to exit
    sys.exit(status)
