"""Tables that measure models or lines: perplexity, minimal pairs, ranks and neighbours."""

import math
from collections.abc import Sequence

from lmrepl.results.facts import Neighbour
from lmrepl.results.scores import Evaluation, FilterReport, PairAccuracy, Ranked, as_threshold
from lmrepl.views import style
from lmrepl.views.safe import with_visible_breaks
from lmrepl.views.screen import Bar, Cell, Column, Screen, faint, text

_NARROWEST_WITH_EXAMPLES_BESIDE = 56


def show_evaluations(screen: Screen, corpus: str, by_model: Sequence[tuple[str, Evaluation]]) -> None:
    first = by_model[0][1]
    sizes = style.plural(first.sentences, "sentence"), style.plural(first.tokens, "prediction")
    screen.line(faint(f"{corpus}: {', '.join(sizes)}"))
    screen.table(
        [
            Column("model", "cut"),
            Column("perplexity"),
            Column("known only"),
            Column("unknown", spare=1),
            Column("bits a byte", spare=2),
        ],
        [
            [
                name,
                text(style.figure(r.perplexity), "bold"),
                style.figure(r.perplexity_known),
                f"{r.unknown_share:.1%}",
                "" if r.bits_per_byte is None else f"{r.bits_per_byte:.3f}{'*' if r.incomparable else ' '}",
            ]
            for name, r in by_model
        ],
    )
    if causes := dict.fromkeys(cause for _, r in by_model if r.bits_per_byte for cause in r.incomparable):
        screen.line(faint(f"* flattered by {' and '.join(causes)}, so not comparable across vocabularies"))
    if first.top1 is not None:
        shares = ((name, r.top1, r.top5, r.keystrokes_saved) for name, r in by_model)
        screen.table(
            [Column("model", "cut"), Column("top-1"), Column("top-5"), Column("keys saved")],
            [[name, *("" if share is None else f"{share:.1%}" for share in rest)] for name, *rest in shares],
        )


def show_pairs(screen: Screen, by_model: Sequence[tuple[str, PairAccuracy]]) -> None:
    rows: list[list[Cell]] = [
        [
            name,
            text(f"{r.accuracy:.1%}", "bold"),
            Bar(r.accuracy, style.ACCENT),
            f"{r.pairs:,}",
            f"{r.ties:,}",
            f"{r.with_unknown:.1%}",
        ]
        for name, r in by_model
    ]
    counts = [Column("pairs", spare=1), Column("ties", spare=2), Column("with unknown")]
    screen.table([Column("model", "cut"), Column("accuracy"), Column("", "bar", 3), *counts], rows)


def show_ranked(screen: Screen, ranked: Sequence[Ranked], difference: bool) -> None:
    columns = [
        Column("line", spare=1),
        Column("bits less" if difference else "bits a word"),
        Column("text", "wrap"),
    ]
    sign = -1 if difference else 1
    screen.table(columns, [[faint(f"{r.line:,}"), f"{sign * r.bits:.2f}", r.text] for r in ranked])


def show_neighbours(screen: Screen, neighbours: Sequence[Neighbour]) -> None:
    rows: list[list[Cell]] = [
        [text(with_visible_breaks(each.word), "bold"), f"{each.cosine:.3f}", Bar(each.cosine, style.ACCENT)]
        for each in neighbours
    ]
    screen.table([Column("word", "cut"), Column("cosine"), Column("", "bar")], rows)


def show_report(screen: Screen, model: str, report: FilterReport) -> None:
    left_out = f"; left out {report.left_out:,} blank or outside the limits" if report.left_out else ""
    screen.line(faint(f"{model}: {style.plural(report.lines, 'line')}{left_out}"))
    if not report.lines:
        return
    screen.blank()
    _show_histogram(screen, report)
    screen.blank()
    _show_quantiles(screen, report)


def _show_histogram(screen: Screen, report: FilterReport) -> None:
    tallest = max(each.lines for each in report.histogram)
    rows: list[list[Cell]] = [
        [
            "higher" if math.isinf(each.perplexity) else f"to {each.perplexity:,.8g}",
            Bar(each.lines / tallest, style.ACCENT),
            f"{each.lines:,}",
            faint(f"{each.share:.1%}"),
        ]
        for each in report.histogram
    ]
    screen.table([Column("perplexity"), Column("", "bar"), Column("lines"), Column("so far", spare=1)], rows)


def _show_quantiles(screen: Screen, report: FilterReport) -> None:
    columns = [Column("best"), Column("perplexity"), Column("line", spare=1)]
    rows: list[list[Cell]] = [
        [
            f"{each.share:.0%}" if each.share else "first",
            text(as_threshold(each.perplexity), "bold"),
            faint(f"{each.line:,}"),
        ]
        for each in report.quantiles
    ]
    examples = [each.text.strip() for each in report.quantiles]
    if screen.width >= _NARROWEST_WITH_EXAMPLES_BESIDE:
        beside = [[*row, example] for row, example in zip(rows, examples, strict=True)]
        screen.table([*columns, Column("example", "cut")], beside)
        return
    heading, *figures = screen.layout(columns, rows, screen.width)
    screen.lines([heading])
    for line, example in zip(figures, examples, strict=True):
        screen.lines([line])
        screen.table([Column(kind="cut")], [[f"  {example}"]])
