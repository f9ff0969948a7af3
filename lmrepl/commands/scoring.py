"""score."""

from __future__ import annotations

import sys
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import click

from lmrepl.api.model import LanguageModel
from lmrepl.commands import options
from lmrepl.commands.group import command
from lmrepl.commands.models import ModelChoice, warn_if_not_comparable
from lmrepl.commands.text import Text, asks_about_text
from lmrepl.errors import OptionError
from lmrepl.results.scores import ScoreBatch
from lmrepl.tasks.groups import SingleWordWatch
from lmrepl.tasks.score import ScoreOptions, Scorer
from lmrepl.views import terminal
from lmrepl.views.output import Output
from lmrepl.views.piped.scores import ScoreRows
from lmrepl.views.progress import ScoringProgress

if TYPE_CHECKING:
    from lmrepl.views.screen import Screen


@command("score", free_text=True)
@options.text
@click.option("--words", "by_word", is_flag=True, help="A row for each word.")
@click.option(
    "--align",
    type=click.Choice(["tokens", "spaces"]),
    help="spaces gives a row for each of your own space-separated words.",
)
@click.option(
    "--no-boundary-correction", is_flag=True, help="With --align spaces, simply sum the subwords of a word."
)
@click.option("--entropy", is_flag=True, help="Add the entropy before each word, and the word's rank.")
@click.option("--no-start", is_flag=True, help="The text does not begin a sentence.")
@click.option("--no-end", is_flag=True, help="The text does not end a sentence.")
@click.option(
    "--group",
    metavar="FIELD",
    multiple=True,
    help="Consecutive records that agree in this field are one text. Each gets its own bits in context.",
)
@click.option(
    "--regions", metavar="A,B,C", help="These fields of a record are one text. Each gets its bits in context."
)
@click.option("--given", metavar="TEXT", help="Score only what follows this text, and no end.")
@options.unknown
@asks_about_text(records=True, several_fields=True)
def score(
    choice: ModelChoice,
    text: Text,
    output: Output,
    by_word: bool,
    align: str | None,
    no_boundary_correction: bool,
    entropy: bool,
    no_start: bool,
    no_end: bool,
    group: tuple[str, ...],
    regions: str | None,
    given: str | None,
    unknown: str,
) -> None:
    """Score text by the chain rule.

    With no text it scores each line of stdin or --file, and row N is line N. --align and --entropy
    imply --words. Several --field are each scored alone.
    """
    settings = ScoreOptions(
        not no_start,
        not no_end,
        by_word,
        align=align or "tokens",
        entropy=entropy,
        unknown=unknown,
        boundary_correction=not no_boundary_correction,
        given=given,
    )
    if group or regions is not None:
        from lmrepl.commands.scoring_records import score_groups, score_regions

        flag = "--group" if group else "--regions"
        if by_word or align == "tokens":
            raise OptionError(f"{flag} gives a row for each record; leave out --words and --align.")
        if given is not None or (group and regions is not None):
            raise OptionError("--given, --group and --regions each say what the context is; give only one.")
        if regions is None:
            score_groups(choice, text, output, group, settings)
        else:
            score_regions(choice, text, output, [name.strip() for name in regions.split(",")], settings)
        return
    if no_boundary_correction and align != "spaces":
        raise OptionError(
            "--no-boundary-correction applies to whole words; add --align spaces, --group or --regions."
        )
    by_word = by_word or entropy or align is not None or (output.is_table and not text.is_stream)
    if len(text.fields) < 2:
        _score_lines(choice, text, output, replace(settings, words=by_word))
    elif by_word:
        raise OptionError("Several --field give a row for each record; for a row for each word, name one.")
    else:
        from lmrepl.commands.scoring_records import score_fields

        score_fields(choice, text, output, settings)


def _score_lines(choice: ModelChoice, text: Text, output: Output, settings: ScoreOptions) -> None:
    stream = text.stream()
    models = choice.all()
    warn_if_not_comparable(models)
    carried = stream.columns if output.format != "tsv" else ()
    rows = ScoreRows([model.name for model in models], settings.words, settings.entropy, carried)
    is_bulk = output.format == "tsv" and len(models) == 1 and not choice.workspace.in_repl
    settings = replace(settings, spans=not is_bulk)
    scorers = [Scorer(model.predictor(**text.reading), settings) for model in models]

    progress, first = ScoringProgress(rows.models, show_progress=not sys.stdout.isatty()), 1
    watch = SingleWordWatch(is_grouped=False)
    for batch in stream:
        scored = [replace(scorer.score(batch.texts), lines=batch.shown) for scorer in scorers]
        if is_bulk:
            output.header(rows.columns)
            output.text(rows.bulk(first, scored[0]))
        else:
            draw = partial(_show, models, scored, settings, first == 1, text.is_stream)
            output.show(rows.sheet(first, scored, batch.records), draw)
        first += len(batch.texts)
        progress.add(scored)
        if batch.records and settings.given is None:
            watch.add(scored[0])
    if output.format in ("tsv", "csv"):
        output.header(rows.columns)  # it is still due if there was no line
    if text.is_stream:
        progress.finish()
    for scorer in scorers:
        scorer.finish()


def _show(
    models: list[LanguageModel],
    scored: list[ScoreBatch],
    settings: ScoreOptions,
    heading: bool,
    spaced: bool,
    screen: Screen,
) -> None:
    names = [model.name for model in models] if len(models) > 1 else [""]
    by_line = [list(zip(names, scores, strict=True)) for scores in zip(*scored, strict=True)]
    if not settings.words:
        terminal.score.show_lines(screen, [each for line in by_line for each in line], heading)
        return
    model = models[0]
    are_pieces = model.is_pretrained and settings.align == "tokens"
    before: list[str] = []
    if settings.given is not None:
        context = model.predictor("raw").prefix(settings.given).tokens
        before = [model.codec.unit.as_typed(token, settings.given) or token.text for token in context]
    for line in by_line:
        if len(models) > 1:
            terminal.score.show_side_by_side(screen, line)
        else:
            is_document = bool(model.codec.breaks)
            terminal.score.show_chain(
                screen, line[0][1], model.reach, settings.start, are_pieces, is_document, before
            )
        if spaced:
            screen.blank()
