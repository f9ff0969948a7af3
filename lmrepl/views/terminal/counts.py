"""Counts of n-grams: a text's, the commonest, and the table of bigrams."""

import math
from collections.abc import Sequence

from lmrepl.results.bigrams import BigramTable
from lmrepl.results.facts import NgramCount
from lmrepl.views import style
from lmrepl.views.pictures.grid import Grid
from lmrepl.views.safe import token_label
from lmrepl.views.screen import Bar, Cell, Column, Screen, faint, text

_COOLEST_LOG10 = -4  # of a probability that is still tinted


def show_counts(screen: Screen, counts: Sequence[NgramCount]) -> None:
    if not counts:
        screen.line(faint("There are no counts of n-grams that long."))
        return
    rows: list[list[Cell]] = []
    for index, each in enumerate(counts):
        opens_order = not index or len(each.ngram) != len(counts[index - 1].ngram)
        look = "" if each.count else style.FAINT
        order = faint(f"{len(each.ngram)}-grams" if opens_order else "")
        rows.append([order, text(f"{each.count:,}", look), text(" ".join(each.ngram), look)])
    screen.table([Column(kind="label"), Column(), Column(kind="wrap")], rows)


def show_commonest(screen: Screen, counts: Sequence[NgramCount]) -> None:
    if not counts:
        screen.line(faint("No sentence is that long."))
        return
    rows: list[list[Cell]] = [
        [
            faint(str(place)),
            text(" ".join(map(token_label, each.ngram)), "bold"),
            f"{each.count:,}",
            Bar(each.count / counts[0].count, style.ACCENT),
        ]
        for place, each in enumerate(counts, 1)
    ]
    heading = f"{len(counts[0].ngram)}-gram"
    screen.table([Column(spare=2), Column(heading, "wrap"), Column("count"), Column("", "bar", 1)], rows)


def show_bigrams(screen: Screen, table: BigramTable) -> None:
    """Tints are on a log scale, since a few bigrams are far commoner than the rest."""
    counts = [count for row in table.counts for count in row]
    hottest = math.log1p(max(counts)) or 1
    zeros = f"{counts.count(0):,} of {len(counts):,} are zero"
    screen.line(faint(f"How often the column's word follows the row's ({zeros}):"))
    screen.picture(Grid(table.words, table.counts, "{:,}".format, lambda count: math.log1p(count) / hottest))
    screen.blank()
    screen.line(faint(f"P(column | row) in the model ({table.model}):"))
    screen.picture(Grid(table.words, table.probs, _probability, _heat))
    if table.sees_more:
        screen.line(faint("The model sees one word of context here, and often more in a sentence."))


def _probability(prob: float) -> str:
    return f"{prob:.2g}" if prob >= 1e-4 or not prob else f"{prob:.0e}".replace("e-0", "e-")


def _heat(prob: float) -> float:
    return 1 - math.log10(prob) / _COOLEST_LOG10 if prob else 0
