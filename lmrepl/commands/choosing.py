"""filter and rank."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, TypeVar

import click

from lmrepl.commands import options
from lmrepl.commands.group import command
from lmrepl.commands.models import ModelChoice, find_model
from lmrepl.commands.text import Text, asks_about_text
from lmrepl.errors import OptionError
from lmrepl.reading.batches import Stream
from lmrepl.tasks.filter import Candidates, Limits, LineFilter
from lmrepl.tasks.predictor import Predictor
from lmrepl.tasks.rank import rank as rank_batches
from lmrepl.views import notices, terminal
from lmrepl.views.output import Output
from lmrepl.views.piped import fields, ranks
from lmrepl.views.safe import printable

Batch = TypeVar("Batch")


@command("filter")
@click.option(
    "--keep", metavar="SHARE", help="Keep the best share, such as 0.3 or 30%, and report the threshold."
)
@click.option(
    "--against", type=options.MODEL, help="Keep what is more like -m's corpus than like this model's."
)
@click.option("--max-perplexity", type=float, metavar="P", help="Keep lines of at most this perplexity.")
@click.option(
    "--min-perplexity", type=float, metavar="P", help="Drop lines below this: boilerplate and repetition."
)
@click.option(
    "--max-unknown", type=float, metavar="SHARE", help="Keep lines with at most this share unknown."
)
@click.option("--invert", is_flag=True, help="Pass on the other lines.")
@click.option("--report", is_flag=True, help="Pass nothing on; show how the lines' perplexities are spread.")
@options.unknown
@asks_about_text(records=True)
def filter_lines(
    choice: ModelChoice,
    text: Text,
    output: Output,
    keep: str | None,
    against: str | None,
    invert: bool,
    report: bool,
    unknown: str,
    **limits: float | None,
) -> None:
    """Pass on the lines within the limits, byte for byte and in order.

    The perplexity compared is the one that score prints. --keep, --against and --report apply to the lines
    within the other limits. --format is for --report.
    """
    if report and (keep is not None or invert or against):
        raise OptionError("--report passes no lines on; leave out --keep, --against and --invert.")
    if not report and output.is_chosen and not choice.workspace.in_repl:
        raise OptionError("filter passes lines on as they are; --format and --header are for --report.")
    within = Limits(**limits)
    stream = text.stream()
    model = choice.one(default=False)
    line_filter = LineFilter(model.predictor(**text.reading), within, unknown, _other(choice, text, against))
    if report:
        _report(output, model.name, line_filter, (batch.texts for batch in stream))
        return
    batches: Iterable[Candidates[str]] = ((batch.texts, batch.sources()) for batch in stream)
    if keep is not None or not sys.stdout.isatty():
        batches = _showing_progress(batches, line_filter)
    selected = line_filter.select(batches, keep, invert)
    _pass_on(stream, stream.preamble)
    kept = 0
    for sources in selected:
        _pass_on(stream, "".join(sources))
        kept += len(sources)
    notices.notice(f"Kept {kept:,}, dropped {line_filter.seen - kept:,}.")


def _report(output: Output, model: str, line_filter: LineFilter, batches: Iterable[list[str]]) -> None:
    report = line_filter.report(_showing_progress(batches, line_filter))
    sheet = fields.filter_report(model, report)
    output.show(sheet, lambda screen: terminal.measures.show_report(screen, model, report))
    if report.left_out and not output.is_table:
        notices.notice(f"Left out {report.left_out:,} blank or outside the limits.")


def _showing_progress(batches: Iterable[Batch], line_filter: LineFilter) -> Iterator[Batch]:
    for batch in batches:
        yield batch
        notices.status(f"{line_filter.seen:,} lines scored")
    notices.clear_status()


@command("rank")
@options.top(0, "How many lines; 0 is all.")
@click.option(
    "--against", type=options.MODEL, help="Put first what is like -m's corpus and unlike this model's."
)
@options.unknown
@asks_about_text(records=True)
def rank(
    choice: ModelChoice, text: Text, output: Output, top: int, against: str | None, unknown: str
) -> None:
    """Print the lines, most fluent first.

    The order is by bits a word.
    """
    stream = text.stream()
    model = choice.one(default=False)
    as_read = output.is_plain and bool(stream.fields)
    batches = ((each.texts, each.sources() if as_read else each.records or each.shown) for each in stream)
    with notices.working("Ranking..."):
        pairs = rank_batches(
            model.predictor(**text.reading), batches, top, _other(choice, text, against), unknown
        )
    items: list[Any] = [item for _, item in pairs]
    if as_read:
        _pass_on(stream, stream.preamble + "".join(map(_with_line_end, items)))
        return
    if stream.fields:
        ranked = [each for each, _ in pairs]
        sheet = ranks.of_records(model.name, ranked, list(map(stream.named, items)), stream.columns)
    else:  # a line that did not decode was scored as a blank one
        ranked = [each if each.text == line else replace(each, text=line) for each, line in pairs]
        sheet = ranks.of_lines(model.name, ranked)
    if output.is_plain:
        output.text("".join(each.text + "\n" for each in ranked))
    else:
        output.show(sheet, lambda screen: terminal.measures.show_ranked(screen, ranked, bool(against)))


def _other(choice: ModelChoice, text: Text, against: str | None) -> Predictor | None:
    return None if against is None else find_model(choice.workspace, against).predictor(**text.reading)


def _with_line_end(source: str) -> str:
    return source if source.endswith(("\n", "\r")) else source + "\n"


def _pass_on(stream: Stream, source: str) -> None:
    if sys.stdout.isatty():
        sys.stdout.write("\n".join(map(printable, stream.as_text(source).split("\n"))))
    elif source:
        sys.stdout.buffer.write(stream.as_read(source))
    sys.stdout.flush()
