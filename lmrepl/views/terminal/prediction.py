"""The next-word table, for one model or several side by side, and completions."""

from collections.abc import Sequence

from rich.text import Text

from lmrepl.results.prediction import Completion, NextWord, Prediction, PrefixWord
from lmrepl.views import style
from lmrepl.views.pictures.panels import Panel, Panels
from lmrepl.views.screen import Bar, Cell, Column, Screen, faint, join, tail, text


def lit_prefix(
    prefix: str, words: Sequence[PrefixWord], context: Sequence[str], only_seen: bool = False
) -> Text:
    """The prefix with what the model sees in brackets, and a ? after each unknown word."""
    seen = [word for word in words if word.seen]
    start = seen[0].start if seen else len(prefix.rstrip())
    end = seen[-1].end if seen else start
    before = prefix[:start] if seen or not start else prefix[:start] + " "
    parts = [faint("" if only_seen else before), faint("[")]
    if context[:1] == ("<s>",):
        parts.append(faint("<s> " if seen else "<s>"))
    for word in seen:
        own = prefix[max(start, word.start) : word.end]  # subwords may share a character
        typed = text(own, f"bold underline {style.BAD}" if word.unknown else "bold")
        parts += [text(prefix[start : word.start]), typed, text("?" if word.unknown else "", style.BAD)]
        start = word.end
    return join([*parts, faint("]"), faint("" if only_seen else prefix[end:].rstrip())])


def show_next(screen: Screen, by_model: Sequence[tuple[str, Prediction]]) -> None:
    if len(by_model) > 1:
        show_comparison(screen, by_model)
    else:
        show_prediction(screen, by_model[0][1])


def show_prediction(screen: Screen, result: Prediction) -> None:
    heading = lit_prefix(result.prefix, result.words, result.context) + text(" ___", style.ACCENT)
    screen.line(tail(heading, 3 * screen.width))
    if not result.next:
        return
    top = result.next[0].prob
    rows: list[list[Cell]] = []
    for place, item in enumerate(result, 1):
        count = "" if item.count is None else f"{item.count:,}"
        if place == 1 and result.context_count is not None:
            count += f" of {result.context_count:,}"
        bar = Bar(item.prob / top, style.prob_colour(item.prob))
        word = _finished(item, "bold")
        rows.append([faint(str(place)), word, style.percent(item.prob), bar, faint(count)])
    if result.others:
        rows.append(
            [
                "",
                faint(style.plural(result.others, "other")),
                faint(style.percent(result.others_prob)),
                "",
                "",
            ]
        )
    columns = [
        Column(spare=2),
        Column(kind="cut"),
        Column(),
        Column(kind="bar"),
        Column(kind="label", spare=1),
    ]
    screen.table(columns, rows)
    screen.line(faint(" · ".join(_footnotes(result))))


def _finished(item: NextWord, look: str = "") -> Text:
    return join([text(item.spelling, look), faint(item.ending)])


def _footnotes(result: Prediction) -> list[str]:
    notes = [f"entropy {result.entropy:.1f} bits"]
    if result.temperature is not None:
        notes.insert(0, f"temperature {result.temperature:g}")
    if result.counted_context is not None and result.counted_context != result.context:
        where = f'after "{" ".join(result.counted_context)}"' if result.counted_context else "of single words"
        notes.append(f"new context, so counts are {where}")
    if any(word.unknown and word.seen for word in result.words):
        notes.append("? marks an unknown word")
    if any(item.ending for item in result):
        notes.append("a dim ending is the likeliest rest of a piece")
    return notes


def show_comparison(screen: Screen, by_model: Sequence[tuple[str, Prediction]]) -> None:
    screen.line(tail(join([by_model[0][1].prefix.rstrip(), text(" ___", style.ACCENT)]), 3 * screen.width))
    columns = [Column(kind="cut"), Column(), Column(kind="bar")]
    screen.picture(Panels(columns, [_panel(name, result) for name, result in by_model]))


def _panel(name: str, result: Prediction) -> Panel:
    """Bars are on one scale, so that they can be compared across panels."""
    rows: list[list[Cell]] = [
        [_finished(item), style.percent(item.prob), Bar(item.prob, style.prob_colour(item.prob))]
        for item in result
    ]
    context = lit_prefix(result.prefix, result.words, result.context, only_seen=True)
    return Panel(
        text(name, f"bold {style.ACCENT}"), context, rows, faint("" if rows else "no answer: 0 of 0")
    )


def show_completions(screen: Screen, typed: str, completions: Sequence[Completion]) -> None:
    if not completions:
        screen.line(faint("The model has no way to go on from there."))
        return
    rows: list[list[Cell]] = [
        [faint(str(place)), join([typed, text(each.text[len(typed) :], "bold")]), f"{each.log10:.2f}"]
        for place, each in enumerate(completions, 1)
    ]
    screen.table([Column(), Column("completion", "tail"), Column("log10")], rows)
