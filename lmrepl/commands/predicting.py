"""next, compare, complete and explain."""

from typing import Any

import click

from lmrepl.api.model import LanguageModel
from lmrepl.commands import options
from lmrepl.commands.corpus import CorpusRequest
from lmrepl.commands.group import command
from lmrepl.commands.models import ModelChoice
from lmrepl.commands.text import Text, asks_about_text
from lmrepl.commands.workspace import Workspace, pass_workspace
from lmrepl.tasks.unknown import watched
from lmrepl.views import notices, terminal
from lmrepl.views.output import Output
from lmrepl.views.piped import fields


@command("next", free_text=True)
@options.prefix
@options.top(10, "How many words; 0 is all.")
@click.option("--temperature", type=float, metavar="T", help="The table as sampling at T would see it.")
@asks_about_text(reads_stdin="if piped")
def next_words(choice: ModelChoice, text: Text, output: Output, top: int, temperature: float | None) -> None:
    """Show the likeliest next words.

    '' is the start of a sentence. Several -m stand side by side.
    """
    prefixes = text.lines()
    models = choice.all()
    # A table marks unknown words itself, but not the way to read them better.
    if not (output.is_table and text.reading["input"] == "raw"):
        prefixes = watched(models[0].predictor(**text.reading), prefixes)
    answered, settings = False, text.reading | {"temperature": temperature}
    for prefix in prefixes:
        _show_next(output, models, prefix, top, settings, labelled=text.is_stream)
        answered = True
    if not answered and not text.file:  # no prefix, and nothing on stdin either
        _show_next(output, models, "", top, settings, labelled=False)


@command("compare", free_text=True)
@options.prefix
@click.option(
    "-m",
    "--model",
    "names",
    type=options.MODEL,
    multiple=True,
    help="A model to show; repeatable.  [default: the latest that fit]",
)
@options.top(5, "How many words; 0 is all.")
@options.together(options.typing, options.output, pass_workspace)
def compare(
    workspace: Workspace,
    output: Output,
    words: tuple[str, ...],
    names: tuple[str, ...],
    input: str | None,
    top: int,
) -> None:
    """Put models side by side on a prefix. In a pipe, the default is every open model."""
    from lmrepl.views.pictures.panels import fitting_across

    if names:
        models = ModelChoice(workspace, names, CorpusRequest((), {})).all()
    else:
        room = max(fitting_across(output.screen.width), 2) if output.is_table else len(workspace.models)
        models = workspace.latest(room)
    _show_next(output, models, " ".join(words), top, {"input": input or "raw"}, labelled=False)
    if not names and len(models) < len(workspace.models):
        notices.notice(
            f"These are {len(models)} of {len(workspace.models)} open models; -m NAME picks others."
        )


def _show_next(
    output: Output,
    models: list[LanguageModel],
    prefix: str,
    top: int,
    settings: dict[str, Any],
    labelled: bool,
) -> None:
    results = [
        (model.name, model.next_words(prefix, top, endings=output.is_table, **settings)) for model in models
    ]
    output.show(
        fields.predictions(results, labelled), lambda screen: terminal.prediction.show_next(screen, results)
    )


@command("complete", free_text=True)
@options.text
@options.top(10, "How many suggestions.")
@click.option(
    "--max-words", type=int, metavar="N", help="The most tokens added.  [default: 4; 20 characters]"
)
@asks_about_text(reads_stdin="if piped")
def complete(choice: ModelChoice, text: Text, output: Output, top: int, max_words: int | None) -> None:
    """Suggest ways to go on, as a search box does.

    A half-typed last word is finished first; end the text with a space if it is whole.
    """
    lines = text.lines()
    model = choice.one()

    def show(line: str) -> None:
        completions = model.complete(line, top, max_words=max_words, **text.reading)
        output.show(
            fields.completions(model.name, line, completions),
            lambda screen: terminal.prediction.show_completions(screen, line, completions),
            lines=(each.text for each in completions),
        )

    for line in lines:
        show(line)


@command("explain", free_text=True)
@options.text
@click.option(
    "--layer", type=int, metavar="N", help="A transformer's attention in one layer.  [default: the mean]"
)
@click.option("--head", type=int, metavar="N", help="Its attention in one head.  [default: the mean]")
@click.option("--matrix", is_flag=True, help="Its attention from every token to every token.")
@asks_about_text()
def explain(choice: ModelChoice, text: Text, output: Output, **attention: Any) -> None:
    """Show why the last word got its probability."""
    lines = text.lines()
    model = choice.one()
    has_unknown = model.codec.unknown_id is not None

    def show(line: str) -> None:
        result = model.explain(line, **attention, **text.reading)
        output.show(
            fields.explanation(model.name, result),
            lambda screen: terminal.explanation.show_explanation(screen, result, has_unknown),
        )

    for line in watched(model.predictor(**text.reading), lines):
        if line.strip() or not text.is_stream:
            show(line)
