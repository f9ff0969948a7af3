"""sample."""

from __future__ import annotations

import sys
from typing import Any

import click

from lmrepl.api.model import LanguageModel
from lmrepl.api.streaming import watched
from lmrepl.commands import options
from lmrepl.commands.group import command
from lmrepl.commands.query import Query, asks_model
from lmrepl.views import sheets

_MOST_SHOWN_GROWING = 20


@command("sample", free_text=True)
@options.prefix
@click.option("-n", type=int, default=1, show_default=True, metavar="N", help="How many samples.")
@click.option(
    "--seed", type=int, metavar="N", help="The first sample's seed; the next ones count up from it."
)
@click.option("--temperature", type=float, default=1.0, show_default=True, metavar="T", help="0 is greedy.")
@click.option("--top-k", type=int, metavar="K", help="Draw from the K likeliest words.")
@click.option("--top-p", type=float, metavar="P", help="Draw from the likeliest words that add up to P.")
@click.option("--max-words", type=int, metavar="N", help="The most new tokens.  [default: 200 a sentence]")
@click.option("--sentences", type=int, default=1, show_default=True, metavar="N", help="Sentences a sample.")
@click.option("--novel", is_flag=True, help="Draw again where 8 tokens in a row are copied from the corpus.")
@options.file
@asks_model
def sample(query: Query, **settings: Any) -> None:
    """Continue a prefix at random.

    With no prefix it starts a sentence; --file gives a prefix a line.
    """
    prefixes = query.texts() if query.file else [query.text]
    model = query.model()
    for prefix in watched(model, prefixes, **query.reading):
        if query.output.is_table:
            _show_samples(query, model, prefix, settings)
            continue
        for each in model.samples(prefix, **settings, **query.reading, mark_copies=not query.output.is_plain):
            if query.output.is_plain:
                query.output.lines([each.text])
            else:
                query.output.sheet(sheets.sample(model.name, each))


def _show_samples(query: Query, model: LanguageModel, prefix: str, settings: dict[str, Any]) -> None:
    from lmrepl.views.tables.sample import Growing, show_legend, show_sample

    growing = Growing(query.screen)
    on_word = growing.show if sys.stdout.isatty() and settings["n"] <= _MOST_SHOWN_GROWING else None
    try:
        for each in model.samples(prefix, **settings, **query.reading, on_word=on_word):
            growing.clear()
            show_sample(query.screen, each)
    finally:
        growing.clear()
    show_legend(query.screen)
