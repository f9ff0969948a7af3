"""write and sample."""

import sys
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from lmrepl.api.model import LanguageModel
from lmrepl.commands import corpus, options
from lmrepl.commands.group import command
from lmrepl.commands.models import ModelChoice
from lmrepl.commands.text import Text, asks_about_text
from lmrepl.results.prediction import Sample
from lmrepl.tasks.unknown import watched
from lmrepl.views import notices, terminal
from lmrepl.views.output import Output
from lmrepl.views.piped import fields

if TYPE_CHECKING:
    from lmrepl.views.screen import Screen

_MOST_SHOWN_GROWING = 20

View = Callable[["Screen", Sample], None]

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
@click.option("--rhyme", metavar="SCHEME", help="Such as AABB, or none.  [default: the corpus's]")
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
    """Write new text for reading: a paragraph, a stanza, a conversation or an item of a list.

    It goes on from TEXT. --speaker picks one person of a chat.
    """
    if settings["lines"] is not None and options.comes_from_set("sentences"):
        settings["sentences"] = None
    prefixes = text.lines()
    model, settings["speaker"] = _model_and_speaker(choice)
    gap: list[str] = []
    for prefix in prefixes:
        texts = partial(model.writings, prefix, **settings, **text.reading)
        if output.is_table:
            notices.status("Writing...")
            _show(output, model, texts, terminal.sample.show_writing, watched=True)
        else:
            _print(output, model, texts(), gap)


def _model_and_speaker(choice: ModelChoice) -> tuple[LanguageModel, str | None]:
    """--speaker picks one of a model's own speakers. If it has none, it picks that person's part of -c."""
    request, others = choice.request, dict(choice.request.options)
    speaker = others.pop("speaker", None)
    if speaker is None or (request.sources and not choice.names):
        return choice.one(), None
    model = replace(choice, request=replace(request, sources=())).one()
    if not request.sources:
        return model, speaker
    is_own = bool(model.speakers)
    corpus.attach(model, replace(request, options=others) if is_own else request, choice.workspace.confirm)
    return model, None if not is_own and (model.corpus_at_hand or model.is_pretrained) else speaker


@command("sample", free_text=True)
@options.prefix
@_drawing
@click.option("--max-words", type=int, metavar="N", help="The most new tokens.  [default: 200 a sentence]")
@click.option("--sentences", type=int, default=1, show_default=True, metavar="N", help="Sentences a sample.")
@click.option("--novel", is_flag=True, help="Draw again where a sentence or 8 words are copied.")
@click.option("--stop", multiple=True, metavar="TEXT", help="End a sample before TEXT; repeatable.")
@click.option(
    "--repetition-penalty", type=float, default=1.0, metavar="P", help="Above 1, tokens recur less often."
)
@click.option("--readable/--exact", help="Draw as `write` does, or exactly.  [default: exact]")
@asks_about_text(reads_stdin="never", quick=False, raw=True)
def sample(choice: ModelChoice, text: Text, output: Output, **settings: Any) -> None:
    """Continue a prefix at random.

    With no prefix it starts a sentence; --file gives a prefix a line.
    """
    prefixes = text.lines()
    model = choice.one()
    gap: list[str] = []
    for prefix in watched(model.predictor(**text.reading), prefixes):
        samples = partial(model.samples, prefix, **settings, **text.reading, mark_copies=not output.is_plain)
        if output.is_table:
            _show(output, model, samples, terminal.sample.show_sample, settings["n"] <= _MOST_SHOWN_GROWING)
        else:
            _print(output, model, samples(), gap)
    if output.format == "table":
        terminal.sample.show_legend(output.screen)


def _print(output: Output, model: LanguageModel, samples: Iterable[Sample], gap: list[str]) -> None:
    """In a pipe a text is its own lines. `gap` holds the blank one that is due after a text of several."""
    for each in samples:
        if not output.is_plain:
            output.sheet(fields.sample(model.name, each))
            continue
        lines = each.lines
        output.lines([*gap, *lines])
        gap[:] = [""] if len(lines) > 1 else []


def _show(
    output: Output, model: LanguageModel, texts: Callable[..., Iterable[Sample]], view: View, watched: bool
) -> None:
    """At a terminal each text appears as it grows, and Ctrl-C leaves what there is of it."""
    growing = terminal.sample.Growing(output.screen, coloured=view is terminal.sample.show_sample)

    def grow(sample: Sample) -> None:
        notices.clear_status()
        growing.show(sample)

    def keep(sample: Sample) -> None:
        notices.clear_status()
        growing.clear()
        output.show(fields.sample(model.name, sample), lambda screen: view(screen, sample))

    try:
        for each in texts(
            on_word=grow if watched and output.format == "table" and sys.stdout.isatty() else None
        ):
            keep(each)
    except KeyboardInterrupt:
        if growing.latest:
            keep(growing.latest)
        raise
    finally:
        growing.clear()
