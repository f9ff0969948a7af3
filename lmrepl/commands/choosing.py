"""filter and rank."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from dataclasses import asdict
from itertools import compress

import click

from lmrepl.api.streaming import open_filter
from lmrepl.commands import options
from lmrepl.commands.group import command
from lmrepl.commands.query import Query, asks_model, model_options, with_query
from lmrepl.text.stream import LineStream, RecordStream
from lmrepl.views import notices, sheets
from lmrepl.views.safe import printable


@command("filter")
@click.option("--max-perplexity", type=float, metavar="P", help="Keep lines of at most this perplexity.")
@click.option(
    "--max-unknown", type=float, metavar="SHARE", help="Keep lines with at most this share unknown."
)
@click.option("--invert", is_flag=True, help="Pass on the other lines.")
@options.file
@options.together(model_options, options.typing, with_query)
def filter_lines(query: Query, max_perplexity: float | None, max_unknown: float | None, invert: bool) -> None:
    """Pass on the lines within the limits, byte for byte.

    An unknown word is charged at most 1 / (10 x vocabulary), so that junk is not flattered.
    """
    stream = query.stream()
    assert stream is not None
    line_filter = open_filter(
        query.model(default=False), max_perplexity, max_unknown, invert, **query.reading
    )
    preamble, batches = _with_sources(stream, query.field)
    _pass_on(stream, preamble)
    kept = seen = 0
    for texts, sources in batches:
        passes = line_filter.passes(texts)
        _pass_on(stream, "".join(compress(sources, passes.tolist())))
        kept, seen = kept + int(passes.sum()), seen + len(texts)
        if not sys.stdout.isatty():
            notices.status(f"{kept:,} kept of {seen:,}")
    line_filter.finish()
    notices.notice(f"Kept {kept:,}, dropped {seen - kept:,}.")


@command("rank")
@options.top(0, "How many lines; 0 is all.")
@click.option(
    "--against", type=options.MODEL, help="Put first what is like -m's corpus and unlike this model's."
)
@options.file
@asks_model
def rank(query: Query, top: int, against: str | None) -> None:
    """Print the lines, most fluent first.

    The order is by bits a word, with unknown words charged as in filter.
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
        ranked = model.rank(lines(), top, against=other, **query.reading)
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
