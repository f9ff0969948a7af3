"""write and sample."""

import sys
from collections.abc import Iterable
from typing import Any

import click

from lmrepl.api.model import LanguageModel
from lmrepl.commands import options
from lmrepl.commands.group import command
from lmrepl.commands.models import ModelChoice
from lmrepl.commands.text import Text, asks_about_text
from lmrepl.results.prediction import Sample
from lmrepl.tasks.unknown import watched
from lmrepl.views import notices
from lmrepl.views.output import Output
from lmrepl.views.piped import fields

_MOST_SHOWN_GROWING = 20

_drawing = options.together(
    click.option("-n", type=int, default=1, show_default=True, metavar="N", help="How many texts."),
    click.option(
        "--seed", type=int, metavar="N", help="The first text's seed; the next ones count up from it."
    ),
    click.option(
        "--temperature", type=float, default=1.0, show_default=True, metavar="T", help="0 is greedy."
    ),
    click.option("--top-k", type=int, metavar="K", help="Draw from the K likeliest words."),
    click.option("--top-p", type=float, metavar="P", help="Draw from the likeliest words that add up to P."),
    click.option(
        "--min-p", type=float, metavar="P", help="Draw from words at least P times as likely as the best."
    ),
)


@command("write", free_text=True)
@options.text
@click.option("--contains", multiple=True, metavar="WORD", help="A word that it must have; repeatable.")
@click.option("--sentences", type=int, metavar="N", help="Sentences in a paragraph.")
@click.option("--lines", type=int, metavar="N", help="Lines in a stanza, or items of a list.")
@click.option("--paragraphs", type=int, metavar="N", help="Paragraphs or stanzas.  [default: 1]")
@click.option("--min-words", type=int, metavar="N", help="The fewest words in the whole text.")
@click.option("--max-chars", type=int, metavar="N", help="The most characters; it still ends properly.")
@click.option(
    "--allow-copies", is_flag=True, help="Let it repeat long runs and whole sentences of the corpus."
)
@click.option(
    "--voice",
    type=float,
    metavar="X",
    help="For a pretrained model: how much it sounds like -c, from 0 to 1.  [default: 0.5]",
)
@_drawing
@asks_about_text(reads_stdin="never", quick=False, raw=True)
def write(choice: ModelChoice, text: Text, output: Output, **settings: Any) -> None:
    """Write new text for reading: a paragraph of prose, a stanza of verse, or an item of a list.

    It goes on from TEXT; --file gives one a line. It reads best with the corpus at hand, by -c or
    `train --keep-text`.
    """
    if settings["lines"] is not None and options.comes_from_set("sentences"):
        settings["sentences"] = None
    prefixes = text.lines()
    model = choice.one()
    for prefix in prefixes:
        texts = model.writings(prefix, **settings, **text.reading)
        if not output.is_table:
            _print(output, model, texts)
            continue
        from lmrepl.views.terminal.sample import show_writing

        notices.status("Writing...")
        for each in texts:
            notices.clear_status()
            show_writing(output.screen, each)


@command("sample", free_text=True)
@options.prefix
@_drawing
@click.option("--max-words", type=int, metavar="N", help="The most new tokens.  [default: 200 a sentence]")
@click.option("--sentences", type=int, default=1, show_default=True, metavar="N", help="Sentences a sample.")
@click.option("--novel", is_flag=True, help="Draw again where a sentence or 8 tokens in a row are copied.")
@click.option(
    "--readable/--exact",
    default=None,
    help="Draw as `write` does, or from the model's own table.  [default: exact; readable at the prompt]",
)
@asks_about_text(reads_stdin="never", quick=False)
def sample(choice: ModelChoice, text: Text, output: Output, readable: bool | None, **settings: Any) -> None:
    """Continue a prefix at random.

    With no prefix it starts a sentence; --file gives a prefix a line.
    """
    prefixes = text.lines()
    model = choice.one()
    by_default = readable is None and choice.workspace.interactive
    settings["readable"] = bool(readable) or by_default
    for prefix in watched(model.predictor(**text.reading), prefixes):
        if output.is_table:
            _show_samples(output, model, prefix, settings | text.reading)
        else:
            marked = not output.is_plain
            _print(output, model, model.samples(prefix, **settings, **text.reading, mark_copies=marked))
    if by_default:
        notices.notice("Drawn to be readable; --exact draws from the model's own table.")


def _print(output: Output, model: LanguageModel, samples: Iterable[Sample]) -> None:
    """In a pipe a text is its own lines, and a blank one follows a text that has several."""
    gap: list[str] = []
    for each in samples:
        if not output.is_plain:
            output.sheet(fields.sample(model.name, each))
            continue
        lines = each.lines
        output.lines([*gap, *lines])
        gap = [""] if len(lines) > 1 else []


def _show_samples(output: Output, model: LanguageModel, prefix: str, settings: dict[str, Any]) -> None:
    from lmrepl.views.terminal.sample import Growing, show_legend, show_sample

    growing = Growing(output.screen)
    on_word = growing.show if sys.stdout.isatty() and settings["n"] <= _MOST_SHOWN_GROWING else None
    try:
        for each in model.samples(prefix, **settings, on_word=on_word):
            growing.clear()
            show_sample(output.screen, each)
    finally:
        growing.clear()
    show_legend(output.screen)
