"""The spread of perplexities that `filter --report` shows."""

import math

from lmrepl.results.scores import FilterReport, as_threshold
from lmrepl.views import style
from lmrepl.views.screen import Bar, Cell, Column, Screen, faint, text

_NARROWEST_WITH_EXAMPLES_BESIDE = 56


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
