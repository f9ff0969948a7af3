"""filter and rank."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import TypeVar

import click

from lmrepl.commands import options
from lmrepl.commands.group import command
from lmrepl.commands.models import ModelChoice, find_model
from lmrepl.commands.text import Text, asks_about_text
from lmrepl.errors import OptionError
from lmrepl.reading.batches import Stream
from lmrepl.tasks.filter import Candidates, Limits, LineFilter
from lmrepl.views import notices
from lmrepl.views.output import Output
from lmrepl.views.piped import fields
from lmrepl.views.safe import printable

Batch = TypeVar("Batch")


@command("filter")
@click.option(
    "--keep", metavar="SHARE", help="Keep the best share, such as 0.3 or 30%, and report the threshold."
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
@options.unknown("penalty")
@asks_about_text(records=True)
def filter_lines(
    choice: ModelChoice,
    text: Text,
    output: Output,
    keep: str | None,
    invert: bool,
    report: bool,
    unknown: str,
    **limits: float | None,
) -> None:
    """Pass on the lines within the limits, byte for byte and in order.

    The perplexity compared is the one that score --unknown penalty prints. --keep and --report apply to the
    lines within the other limits, and hold the input in a temporary file. --format is for --report.
    """
    if report and (keep is not None or invert):
        raise OptionError("--report passes no lines on; leave out --keep and --invert.")
    if not report and output.is_chosen and not choice.workspace.in_repl:
        raise OptionError("filter passes lines on as they are; --format and --header are for --report.")
    within = Limits(**limits)
    stream = text.stream()
    model = choice.one(default=False)
    line_filter = LineFilter(model.predictor(**text.reading), within, unknown)
    if report:
        _report(output, model.name, line_filter, (batch.texts for batch in stream))
        return
    batches: Iterable[Candidates] = ((batch.texts, batch.sources()) for batch in stream)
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
    if output.is_table:
        from lmrepl.views.terminal.measures import show_report

        show_report(output.screen, model, report)
        return
    output.sheet(fields.filter_report(model, report))
    if report.left_out:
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
@options.unknown("penalty")
@asks_about_text(records=True)
def rank(
    choice: ModelChoice, text: Text, output: Output, top: int, against: str | None, unknown: str
) -> None:
    """Print the lines, most fluent first.

    The order is by bits a word.
    """
    stream = text.stream()
    model = choice.one(default=False)
    other = None if against is None else find_model(choice.workspace, against)
    records: list[str] = []

    def lines() -> Iterator[str]:
        for batch in stream:
            records.extend(batch.sources() if stream.fields else ())
            yield from batch.texts

    with notices.working("Ranking..."):
        ranked = model.rank(lines(), top, against=other, unknown=unknown, **text.reading)
    if output.is_table:
        from lmrepl.views.terminal.measures import show_ranked

        show_ranked(output.screen, ranked, difference=other is not None)
    elif not output.is_plain:
        objects = [{"model": model.name} | asdict(each) for each in ranked]
        output.sheet(fields.of_objects(objects, ("bits", "line", "text")))
    elif stream.fields:
        in_order = (records[each.line - 1].removesuffix("\n") + "\n" for each in ranked)
        _pass_on(stream, stream.preamble + "".join(in_order))
    else:
        output.text("".join(each.text + "\n" for each in ranked))


def _pass_on(stream: Stream, source: str) -> None:
    if sys.stdout.isatty():
        sys.stdout.write("\n".join(map(printable, stream.as_text(source).split("\n"))))
    elif source:
        sys.stdout.buffer.write(stream.as_read(source))
    sys.stdout.flush()
