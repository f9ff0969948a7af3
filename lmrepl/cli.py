"""The entry point."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence

import click

from lmrepl._version import __version__
from lmrepl.commands.group import REPL_ONLY, SHARED, find_command, reporting_errors, unknown_command
from lmrepl.views import notices
from lmrepl.views.safe import prepare_streams

_OWN_FLAGS = ("-h", "--help", "--version")
_LEADING_OPTIONS = ("-m", "--model", "-c", "--corpus")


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
        if ctx.resilient_parsing or (args and args[0] in _OWN_FLAGS):
            return super().parse_args(ctx, args)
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
            return super().parse_args(ctx, [*args[at + 1 : at + 2], "--help"])
        if args[at] not in self.list_commands(ctx):
            raise unknown_command(args[at], self.list_commands(ctx), "", "`lmrepl --help` lists them.")
        return super().parse_args(ctx, [args[at], *args[:at], *args[at + 1 :]])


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
      lmrepl train ngram book.txt -o book
      lmrepl sample -m book -n 3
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
    prepare_streams()
    try:
        status = run(sys.argv[1:])
    except BrokenPipeError:
        notices.clear_status()
        status = 0  # the reader has all that it wants
    try:
        sys.stdout.flush()
    except OSError:  # or Python would try again as it exits, and complain
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(status)
