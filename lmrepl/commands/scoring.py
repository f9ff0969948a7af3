"""score."""

import sys
from dataclasses import replace

import click

from lmrepl.api.model import LanguageModel
from lmrepl.commands import options
from lmrepl.commands.group import command
from lmrepl.commands.models import ModelChoice, warn_if_not_comparable
from lmrepl.commands.text import Text, asks_about_text
from lmrepl.errors import OptionError
from lmrepl.results.scores import ScoreBatch, as_threshold
from lmrepl.tasks.groups import SingleWordWatch
from lmrepl.tasks.score import ScoreOptions, Scorer
from lmrepl.views import style
from lmrepl.views.output import Output
from lmrepl.views.piped.scores import ScoreRows
from lmrepl.views.progress import ScoringProgress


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
@options.unknown("model")
@asks_about_text(records=True)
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
    unknown: str,
) -> None:
    """Score text by the chain rule.

    With no text it scores each line of stdin or --file, and row N is line N. --align and --entropy
    imply --words. With --unknown penalty, the perplexity is the one that filter compares.
    """
    settings = ScoreOptions(
        not no_start,
        not no_end,
        by_word,
        align=align or "tokens",
        entropy=entropy,
        unknown=unknown,
        boundary_correction=not no_boundary_correction,
    )
    if group:
        from lmrepl.commands.grouping import score_groups

        if by_word or align == "tokens":
            raise OptionError("--group gives a row for each record; leave out --words and --align.")
        score_groups(choice, text, output, group, settings)
        return
    if no_boundary_correction and align != "spaces":
        raise OptionError("--no-boundary-correction applies to whole words; add --align spaces or --group.")
    stream = text.stream()
    models = choice.all()
    warn_if_not_comparable(models)
    by_word = by_word or entropy or align is not None or (output.is_table and not text.is_stream)
    carried = stream.columns if output.format != "tsv" else ()
    rows = ScoreRows(output, [model.name for model in models], by_word, entropy, carried)
    settings = replace(settings, words=by_word, spans=not rows.is_bulk)
    scorers = [Scorer(model.predictor(**text.reading), settings) for model in models]

    progress, first = ScoringProgress(rows.models, show_progress=not sys.stdout.isatty()), 1
    watch = SingleWordWatch(is_grouped=False)
    for batch in stream:
        lines, records = batch.shown, batch.records
        scored = [scorer.score(lines) for scorer in scorers]
        if output.is_table:
            _show(output, models, scored, settings, heading=first == 1, spaced=text.is_stream)
        else:
            rows.write(first, scored, records)
        first += len(lines)
        progress.add(scored)
        if records:
            watch.add(scored[0])
    if first == 1 and output.format in ("tsv", "csv"):
        output.header(rows.columns)
    if text.is_stream:
        progress.finish()
    for scorer in scorers:
        scorer.finish()


def _show(
    output: Output,
    models: list[LanguageModel],
    scored: list[ScoreBatch],
    settings: ScoreOptions,
    heading: bool,
    spaced: bool,
) -> None:
    from lmrepl.views.terminal.score import show_chain, show_lines, show_side_by_side

    figure = as_threshold if settings.unknown == "penalty" else style.figure
    names = [model.name for model in models] if len(models) > 1 else [""]
    by_line = [list(zip(names, scores, strict=True)) for scores in zip(*scored, strict=True)]
    if not settings.words:
        show_lines(output.screen, [each for line in by_line for each in line], heading, figure)
        return
    are_pieces = models[0].is_pretrained and settings.align == "tokens"
    for line in by_line:
        if len(models) > 1:
            show_side_by_side(output.screen, line, figure)
        else:
            reach, is_document = models[0].reach, bool(models[0].codec.breaks)
            show_chain(output.screen, line[0][1], reach, settings.start, figure, are_pieces, is_document)
        if spaced:
            output.screen.blank()
