"""filter and rank."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import TypeVar

import click

from lmrepl.api.streaming import open_filter
from lmrepl.commands import options
from lmrepl.commands.group import command
from lmrepl.commands.query import Query, asks_model
from lmrepl.commands.scoring import unknown_option
from lmrepl.errors import OptionError
from lmrepl.reading.stream import LineStream, RecordStream
from lmrepl.tasks.filter import Limits, LineFilter
from lmrepl.views import notices, sheets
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
@unknown_option("penalty")
@options.file
@asks_model
def filter_lines(
    query: Query, keep: str | None, invert: bool, report: bool, unknown: str, **limits: float | None
) -> None:
    """Pass on the lines within the limits, byte for byte and in order.

    The perplexity compared is the one that score --unknown penalty prints. --keep and --report apply to the
    lines within the other limits, and hold the input in a temporary file. --format is for --report.
    """
    if report and (keep is not None or invert):
        raise OptionError("--report passes no lines on; leave out --keep and --invert.")
    if not report and (query.format or query.header) and not query.workspace.in_repl:
        raise OptionError("filter passes lines on as they are; --format and --header are for --report.")
    within = Limits(**limits)
    stream = query.stream()
    assert stream is not None
    model = query.model(default=False)
    line_filter = open_filter(model, within, unknown, **query.reading)
    if report:
        _report(query, model.name, line_filter, stream)
        return
    preamble, batches = _with_sources(stream, query.field)
    if keep is not None or not sys.stdout.isatty():
        batches = _showing_progress(batches, line_filter)
    selected = line_filter.select(batches, keep, invert)
    _pass_on(stream, preamble)
    kept = 0
    for sources in selected:
        _pass_on(stream, "".join(sources))
        kept += len(sources)
    notices.notice(f"Kept {kept:,}, dropped {line_filter.seen - kept:,}.")


def _report(query: Query, model: str, line_filter: LineFilter, stream: LineStream) -> None:
    from lmrepl.views.filter_report import report_sheet, show_report

    report = line_filter.report(_showing_progress(stream.texts(query.field), line_filter))
    if query.output.is_table:
        show_report(query.screen, model, report)
        return
    query.output.sheet(report_sheet(model, report))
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
@unknown_option("penalty")
@options.file
@asks_model
def rank(query: Query, top: int, against: str | None, unknown: str) -> None:
    """Print the lines, most fluent first.

    The order is by bits a word.
    """
    stream = query.stream()
    assert stream is not None
    model = query.model(default=False)
    other = None if against is None else query.named_model(against)
    preamble, batches = _with_sources(stream, query.field)
    records: list[str] = []

    def lines() -> Iterator[str]:
        for texts, sources in batches:
            records.extend(sources if query.field else ())
            yield from texts

    with notices.working("Ranking..."):
        ranked = model.rank(lines(), top, against=other, unknown=unknown, **query.reading)
    if query.output.is_table:
        from lmrepl.views.tables.measures import show_ranked

        show_ranked(query.screen, ranked, difference=other is not None)
    elif not query.output.is_plain:
        objects = [{"model": model.name} | asdict(each) for each in ranked]
        query.output.sheet(sheets.of_objects(objects, ("bits", "line", "text")))
    elif query.field:
        _pass_on(
            stream, preamble + "".join(records[each.line - 1].removesuffix("\n") + "\n" for each in ranked)
        )
    else:
        query.output.text("".join(each.text + "\n" for each in ranked))


def _with_sources(stream: LineStream, field: str | None) -> tuple[str, Iterator[tuple[list[str], list[str]]]]:
    """A table's header, and batches of texts with the exact lines that each came from."""
    if field is None:
        return "", ((batch.lines, batch.source_lines()) for batch in stream)
    records = RecordStream(stream, field)
    return records.preamble, (([r.text for r in batch], [r.source for r in batch]) for batch in records)


def _pass_on(stream: LineStream, source: str) -> None:
    if sys.stdout.isatty():
        sys.stdout.write("\n".join(map(printable, source.split("\n"))))
    elif source:
        sys.stdout.buffer.write(stream.as_read(source))
    sys.stdout.flush()
