"""The REPL: at a terminal, or from a script on standard input."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from dataclasses import replace

import click

from lmrepl._version import __version__
from lmrepl.commands import corpus, signals
from lmrepl.commands.group import command
from lmrepl.commands.query import Query, model_options, stdin_is_terminal, with_query
from lmrepl.commands.rescue import rescue_costly_models
from lmrepl.commands.session import adopt
from lmrepl.commands.workspace import OpenModel, Workspace
from lmrepl.errors import OptionError
from lmrepl.reading.stream import LineStream
from lmrepl.repl.lines import Quit, run_line


@command("repl")
@model_options
@with_query
def repl(query: Query) -> None:
    """Open the REPL, or run a piped script of its lines.

    A script asks nothing, and stops at its first error with status 1.
    """
    workspace = query.workspace
    workspace.in_repl, workspace.interactive = True, stdin_is_terminal() and sys.stdout.isatty()
    _open_first_models(query)
    by_choice = not workspace.interactive
    try:
        if workspace.interactive:
            _converse(workspace)
            by_choice = stdin_is_terminal()  # a closed terminal reads as Ctrl-D, and may send no SIGHUP
        else:
            _run_script(workspace)
    finally:
        if signals.is_ending() or not by_choice:
            rescue_costly_models(workspace)


def _run_script(workspace: Workspace) -> None:
    try:
        for line in _script():
            if status := run_line(workspace, line):
                raise click.exceptions.Exit(status if status > 2 else 1)
    except Quit:
        pass


def _open_first_models(query: Query) -> None:
    workspace, request = query.workspace, query.corpus_request()
    if "-" in request.sources:
        raise OptionError("The REPL's own lines come from stdin; name a file instead of -.")
    if not query.model_names:
        named = bool(request.sources)
        request = request if named else replace(request, sources=(corpus.DEFAULT_CORPUS,))
        adopt(workspace, corpus.load(workspace, request, announce=named), announce=False)
        workspace.corpus_origin = "loaded" if named else "demo"
        return
    for model in replace(query, corpus_names=()).models():
        workspace.add(OpenModel(model))
        if request.sources:
            workspace.corpus = corpus.attach(workspace, model, request)


def _script() -> Iterator[str]:
    return (line for batch in LineStream("-", None) for line in batch.lines)


def _converse(workspace: Workspace) -> None:
    from lmrepl.repl.history import open_history
    from lmrepl.repl.panel import describe
    from lmrepl.repl.prompt import Prompt
    from lmrepl.views.screen import Screen, faint, text

    screen = Screen()
    name, names = f"lmrepl {__version__}", " · ".join(describe(workspace))
    if len(f"{name} · {names}") <= screen.width:
        screen.line(text(name, "bold"), f" · {names}")
    else:
        screen.line(text(name, "bold"))
        screen.line(names)
    screen.line(
        faint(
            "Type the start of a sentence, or :write for a paragraph. For a real book, :load a file, "
            "or :load alice to fetch one. :help lists commands, and :tour explains the models."
        )
    )
    prompt = Prompt(workspace, open_history())
    while not signals.is_ending():
        try:
            if (line := prompt.read()).strip():
                run_line(workspace, line)
                screen.blank()
        except KeyboardInterrupt:
            continue
        except (EOFError, Quit):
            if _may_leave(workspace):
                return


def _may_leave(workspace: Workspace) -> bool:
    if not (unsaved := workspace.costly_unsaved()):
        return True
    try:
        return workspace.confirm(f"Not saved: {', '.join(unsaved)}. Leave anyway?")
    except click.Abort as abort:
        click.echo()
        return isinstance(abort.__context__, EOFError)  # a second Ctrl-D, or the terminal is gone
