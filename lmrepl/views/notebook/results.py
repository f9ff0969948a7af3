"""Each kind of result as HTML."""

from collections.abc import Sequence
from functools import singledispatch
from itertools import pairwise
from typing import Any

from lmrepl.results.display import Displayed, Record, Results
from lmrepl.results.experiments import Sweep, WordMap
from lmrepl.results.explanation import Explanation
from lmrepl.results.prediction import Prediction, PrefixWord, Sample
from lmrepl.results.scores import Score
from lmrepl.views import style
from lmrepl.views.notebook import markup, plots
from lmrepl.views.notebook.markup import Html, bar, bold, element, faint, heat_map, join, line, table, tinted
from lmrepl.views.safe import token_label

_MOST_ROWS, _MOST_WORDS = 100, 2000  # more would stall the page


def to_html(result: Displayed) -> str:
    return str(markup.whole(_drawn(result)))


@singledispatch
def _drawn(result: Displayed) -> Html:
    return _records(result.records()[:_MOST_ROWS])


_drawn.register(Sweep, plots.sweep_html)
_drawn.register(WordMap, plots.map_html)


@_drawn.register(Results)
def _several(results: Results[Any]) -> Html:
    shown = Results(results[:_MOST_ROWS])
    if any(isinstance(each, Prediction | Score | Sample | Explanation | Sweep | WordMap) for each in shown):
        parts = [markup.whole(_drawn(each)) for each in shown]
    else:
        parts = [_records(shown.records())]
    return join([*parts, _more(len(results) - _MOST_ROWS, "result")])


def _records(records: Sequence[Record]) -> Html:
    if not records:
        return line(faint("Nothing to show."))
    names = [name for name in records[0] if any(each.get(name) is not None for each in records)]
    rows = ([_cell(each.get(name)) for name in names] for each in records)
    return table(names, rows, [at for at, name in enumerate(names) if isinstance(records[0][name], str)])


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.4g}" if abs(value) < 100 else f"{value:,.1f}"
    return "" if value is None else str(value)


def _more(left_out: int, noun: str) -> str:
    return line(faint(f"… and {style.plural(left_out, noun)} more, in records()")) if left_out > 0 else ""


def _lit_prefix(prefix: str, words: Sequence[PrefixWord]) -> Html:
    """What the model sees is bold, and an unknown word has a ? after it."""
    parts, done = [], 0
    for word in words:
        if word.seen:
            typed = style.marked(prefix[max(done, word.start) : word.end], word.unknown)  # pieces may overlap
            parts += [
                faint(prefix[done : word.start]),
                bold(tinted(typed, style.BAD) if word.unknown else typed),
            ]
            done = word.end
    return join([*parts, faint(prefix[done:].rstrip())])


@_drawn.register
def _prediction(result: Prediction) -> Html:
    heading = line(_lit_prefix(result.prefix, result.words), " ___")
    if not result.next:
        return join([heading, line(faint("No answer: this context never occurs in the corpus."))])
    rows = [
        [
            join([bold(item.spelling), faint(item.ending)]),
            style.percent(item.prob),
            bar(item.prob / result[0].prob, style.prob_colour(item.prob)),
            "" if item.count is None else faint(f"{item.count:,} of {result.context_count:,}"),
        ]
        for item in result[:_MOST_ROWS]
    ]
    if others := result.others + len(result[_MOST_ROWS:]):
        share = result.others_prob + sum(item.prob for item in result[_MOST_ROWS:])
        rows.append([faint(style.plural(others, "other")), faint(style.percent(share)), "", ""])
    headings = ["word", "P", "", "" if result.context_count is None else "count"]
    return join([heading, table(headings, rows), line(faint(f"entropy {result.entropy:.1f} bits"))])


@_drawn.register
def _score(score: Score) -> Html:
    words = score.words[:_MOST_WORDS]
    cells = ((style.marked(word.word, word.unknown), word.bits, f"{word.bits:.1f}") for word in words)
    totals = (
        f"log10 {score.log10:.2f} · perplexity {style.figure(score.perplexity)} "
        f"over {style.plural(score.tokens, 'prediction')}"
    )
    if not words:
        return join([line(score.text), line(faint(totals))])
    more = _more(len(score.words) - _MOST_WORDS, "word")
    return join([heat_map(cells, style.HOTTEST_BITS), more, line(faint(f"bits of surprisal · {totals}"))])


@_drawn.register
def _sample(sample: Sample) -> Html:
    """A word is tinted by its probability, and what is copied from the corpus is underlined."""
    copied = sample.copied or ()
    probs = {at: 10**word.log10 for word in sample.words for at in range(word.start, word.end)}
    spans = [*copied, *((word.start, word.end) for word in sample.words), (0, len(sample.text))]
    parts = []
    for start, end in pairwise(sorted({edge for span in spans for edge in span})):
        part = sample.text[start:end]
        if start in probs:
            part = tinted(part, style.prob_colour(probs[start]), style.percent(probs[start]))
        parts.append(element("u", part) if any(first <= start < last for first, last in copied) else part)
    legend = (join([" ", tinted(name, style.prob_colour(prob))]) for name, prob in style.PROB_BANDS.items())
    note = " · underlined text is copied from the corpus" if copied else ""
    footer = element("small", faint(f"seed {sample.seed} · P:", *legend, note))
    return join([line(*parts), line(footer)])


@_drawn.register
def _explanation(result: Explanation) -> Html:
    word = bold(style.marked(token_label(result.word), result.unknown))
    parts = [line(_lit_prefix(result.prefix, result.words), " ", tinted(word, style.ACCENT))]
    if result.steps:  # shortest context first, as each line's result goes into the next
        steps = (
            [" ".join(step.context) or faint("none"), step.formula, f"{step.prob:.4g}", bar(step.prob)]
            for step in reversed(result.steps)
        )
        parts.append(table(["context", "formula", "P", ""], steps, (0, 1)))
    if result.stages:
        stages = ([bold(s.name), " × ".join(f"{n:,}" for n in s.shape), s.formula] for s in result.stages)
        parts.append(table(["stage", "shape", "formula"], stages, (0, 1, 2)))
    if result.parts:
        shares = (
            [part.model, f"{part.weight:.2f}", f"{part.prob:.4g}", style.percent(part.share), bar(part.share)]
            for part in result.parts
        )
        parts.append(table(["part", "weight", "P", "share", ""], shares))
    if result.attention:
        parts.append(_attention(result))
    if result.influence:
        bits = [(each.word, each.bits, f"{round(each.bits, 1) + 0.0:.1f}") for each in result.influence]
        parts.append(line(faint("Influence: the bits that each token adds to the answer")))
        parts.append(heat_map(bits, max(1.0, *(each.bits for each in result.influence))))
    parts.append(line("P(", word, f") = {result.prob:.4g} = ", bold(style.percent(result.prob))))
    parts += (line(faint(note)) for note in result.notes)
    for source in result.sources:
        text, start, end = source.text, source.start, source.end
        parts.append(line(faint("In the corpus: "), text[:start], bold(text[start:end]), text[end:]))
    return join(parts)


def _attention(result: Explanation) -> Html:
    """The start token would wash the colours out, so it does not set their scale."""
    weights = [(each.word, each.weight, f"{each.weight:.0%}") for each in result.attention]
    typed = weights[-sum(word.seen for word in result.words) :]
    heading = f"Attention ({style.attention_source(result.layer, result.head)}): where the last token looks"
    hottest = max(weight for _, weight, _ in typed) or 1.0
    return join([line(faint(heading)), heat_map(weights, hottest), line(faint(style.ATTENTION_CAUTION))])
