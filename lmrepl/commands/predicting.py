"""next, compare, complete and explain."""

from __future__ import annotations

import click

from lmrepl.api.model import LanguageModel
from lmrepl.api.streaming import watched
from lmrepl.commands import options
from lmrepl.commands.group import command
from lmrepl.commands.query import Query, asks_model, with_query
from lmrepl.views import sheets


@command("next", free_text=True)
@options.prefix
@options.top(10, "How many words; 0 is all.")
@options.file
@asks_model
def next_words(query: Query, top: int) -> None:
    """Show the likeliest next words.

    '' is the start of a sentence. Several -m stand side by side.
    """
    prefixes = query.texts(empty_is_text=True)
    models = query.models()
    # A table marks unknown words itself, but not the way to read them better.
    if not (query.output.is_table and query.reading["input"] == "raw"):
        prefixes = watched(models[0], prefixes, **query.reading)
    answered = False
    for prefix in prefixes:
        _show_next(query, models, prefix, top, labelled=query.reads_stream)
        answered = True
    if not answered and not query.file:  # no prefix, and nothing on stdin either
        _show_next(query, models, "", top, labelled=False)


@command("compare", free_text=True)
@options.prefix
@options.top(5, "How many words; 0 is all.")
@options.together(options.typing, options.output, with_query)
def compare(query: Query, top: int) -> None:
    """Put every open model side by side on a prefix."""
    query.workspace.require_current()
    _show_next(
        query, [each.model for each in query.workspace.models.values()], query.text, top, labelled=False
    )


def _show_next(query: Query, models: list[LanguageModel], prefix: str, top: int, labelled: bool) -> None:
    results = [(model.name, model.next_words(prefix, top, **query.reading)) for model in models]
    if not query.output.is_table:
        query.output.sheet(sheets.predictions(results, labelled))
        return
    from lmrepl.views.tables.prediction import show_comparison, show_prediction

    if len(results) > 1:
        show_comparison(query.screen, results)
    else:
        show_prediction(query.screen, results[0][1])


@command("complete", free_text=True)
@options.text
@options.top(10, "How many suggestions.")
@click.option(
    "--max-words", type=int, metavar="N", help="The most tokens added.  [default: 4; 20 characters]"
)
@options.file
@asks_model
def complete(query: Query, top: int, max_words: int | None) -> None:
    """Suggest ways to go on, as a search box does.

    A half-typed last word is finished first; end the text with a space if it is whole.
    """
    texts = query.texts(empty_is_text=True)
    model = query.model()
    for text in texts:
        completions = model.complete(text, top, max_words=max_words, **query.reading)
        if query.output.is_table:
            from lmrepl.views.tables.prediction import show_completions

            show_completions(query.screen, text, completions)
        elif query.output.is_plain:
            query.output.lines(each.text for each in completions)
        else:
            query.output.sheet(sheets.completions(model.name, text, completions))


@command("explain", free_text=True)
@options.text
@options.file
@asks_model
def explain(query: Query) -> None:
    """Show why the last word got its probability."""
    texts = query.texts()
    model = query.model()
    for text in watched(model, texts, **query.reading):
        if query.reads_stream and not text.strip():
            continue
        explanation = model.explain(text, **query.reading)
        if query.output.is_table:
            from lmrepl.views.tables.explanation import show_explanation

            show_explanation(query.screen, explanation)
        else:
            query.output.sheet(sheets.explanation(model.name, explanation))
