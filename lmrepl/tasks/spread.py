"""How perplexity is spread over many lines: quantiles and a histogram, to choose a threshold by."""

import math
from fractions import Fraction

import numpy as np

from lmrepl.results.scores import Bin, FilterReport, Quantile
from lmrepl.tasks.spool import Spool

_PERCENTS = (0, 1, 10, 25, 50, 75, 90, 99, 100)
_MOST_EDGES = 12
# Round numbers that cut a power of ten into nearly equal ratios, finest first.
_STEPS = ((1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8), (1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3), (1,))


def lines_in_share(share: Fraction, lines: int) -> int:
    """The fewest lines that make up the share."""
    return math.ceil(share * lines)


def describe_spread(spool: Spool, seen: int) -> FilterReport:
    """`seen` also counts the lines that are out of the running."""
    if not spool.count:
        return FilterReport(0, seen, (), ())
    ranks = [max(lines_in_share(Fraction(percent, 100), spool.count), 1) for percent in _PERCENTS]
    values = spool.lowest(ranks)
    usual = [value for value in values[1:-1] if value < math.inf]  # a few outliers must not stretch the scale
    edges = [*(_round_edges(usual[0], usual[-1]) if usual else ()), math.inf]
    counts = np.zeros(len(edges), np.int64)
    examples: dict[float, tuple[int, str]] = {}
    first = 1
    for perplexities, lines in spool:
        running = perplexities[~np.isnan(perplexities)]
        counts += np.bincount(np.searchsorted(edges, running), minlength=len(edges))
        for value in set(values) - examples.keys():
            for row in np.flatnonzero(perplexities == value)[:1].tolist():
                examples[value] = first + row, lines[row]
        first += len(lines)
    bins = list(map(Bin, edges, counts.tolist(), (counts.cumsum() / spool.count).tolist()))
    quantiles = (
        Quantile(percent / 100, value, *examples[value])
        for percent, value in zip(_PERCENTS, values, strict=True)
    )
    histogram = bins if bins[-1].lines else bins[:-1]
    return FilterReport(spool.count, seen - spool.count, tuple(histogram), tuple(quantiles))


def _round_edges(low: float, high: float) -> list[float]:
    """Round numbers on a logarithmic scale, from the first that reaches `low`, as far as `high`."""
    high = min(high, low * 10**_MOST_EDGES)
    powers = range(math.floor(math.log10(low)), math.floor(math.log10(min(high, 1e308))) + 2)
    for steps in _STEPS:
        edges = [float(f"{step}e{power}") for power in powers for step in steps]
        edges = edges[int(np.searchsorted(edges, low)) : int(np.searchsorted(edges, high)) + 1]
        if len(edges) <= _MOST_EDGES:
            break
    return [edge for edge in edges if edge < math.inf]
