"""The REPL: at a terminal, or from a script on standard input."""

import sys
from collections.abc import Iterator
from dataclasses import replace

import click

from lmrepl._version import __version__
from lmrepl.commands import corpus, latest, signals
from lmrepl.commands.group import command
from lmrepl.commands.models import ModelChoice, chooses_models
from lmrepl.commands.opening import origin_of
from lmrepl.commands.rescue import rescue_costly_models, rescue_story
from lmrepl.commands.session import adopt, find_small_corpus, refuse_stdin
from lmrepl.commands.text import stdin_is_terminal
from lmrepl.commands.workspace import OpenModel, Workspace
from lmrepl.reading.stream import LineStream
from lmrepl.repl.lines import Quit, run_line


@command("repl")
@chooses_models
def repl(choice: ModelChoice) -> None:
    """Open the REPL, or run a piped script of its lines.

    A script asks nothing, and stops at its first error with status 1.
    """
    workspace = choice.workspace
    workspace.in_repl, workspace.interactive = True, stdin_is_terminal() and sys.stdout.isatty()
    _open_first_models(choice)
    left_willingly = False
    try:
        if workspace.interactive:
            # A closed terminal reads as Ctrl-D, and may send no SIGHUP.
            left_willingly = _converse(workspace) and stdin_is_terminal()
        else:
            _run_script(workspace)
            left_willingly = True
    finally:
        if signals.is_ending() or not left_willingly:
            rescue_costly_models(workspace)
            rescue_story(workspace)


def _run_script(workspace: Workspace) -> None:
    try:
        for line in _script():
            if status := run_line(workspace, line):
                raise click.exceptions.Exit(status if status > 2 else 1)
    except Quit:
        pass


def _open_first_models(choice: ModelChoice) -> None:
    workspace, request = choice.workspace, choice.request
    refuse_stdin(request)
    if not choice.names:
        named = bool(request.sources)
        request = request if named else replace(request, sources=(corpus.DEFAULT_CORPUS,))
        loaded = corpus.load(request, workspace.confirm, announce=named)
        if named:
            corpus.show_examples(loaded)
        adopt(workspace, loaded, announce=False)
        workspace.corpus_origin = "loaded" if named else "demo"
        return
    models = replace(choice, request=replace(request, sources=())).all()
    for model, name in zip(models, choice.names, strict=True):
        workspace.add(OpenModel(model, origins={origin_of(name)}))
        if request.sources:
            workspace.corpus = corpus.attach(model, request, workspace.confirm)
        find_small_corpus(model)


def _script() -> Iterator[str]:
    return (line for batch in LineStream("-", None) for line in batch.lines)


def _converse(workspace: Workspace) -> bool:
    """Whether the person agreed to leave whatever is not saved."""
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
    if way_back := latest.way_back():
        screen.line(faint(way_back))
    prompt = Prompt(workspace)
    while not signals.is_ending():
        try:
            if (line := prompt.read()).strip() or workspace.in_story:
                run_line(workspace, line)
                screen.blank()
        except KeyboardInterrupt:
            continue
        except (EOFError, Quit):
            try:
                if _may_leave(workspace):
                    return True
            except click.Abort as abort:
                click.echo()
                if isinstance(abort.__context__, EOFError):  # a second Ctrl-D, or the terminal is gone
                    break
    return False


def _may_leave(workspace: Workspace) -> bool:
    unsaved = workspace.costly_unsaved() + (["the story"] if workspace.has_unsaved_story else [])
    return not unsaved or workspace.confirm(f"Not saved: {', '.join(unsaved)}. Leave anyway?")
