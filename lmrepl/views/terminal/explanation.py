"""Why a word got its probability."""

from collections.abc import Sequence

from lmrepl.results.explanation import Explanation, Step
from lmrepl.views import style
from lmrepl.views.safe import token_label
from lmrepl.views.screen import Bar, Cell, Column, Screen, faint, tail, text
from lmrepl.views.terminal.attention import show_attention, show_attention_matrix
from lmrepl.views.terminal.prediction import lit_prefix
from lmrepl.views.terminal.score import show_heat


def show_explanation(screen: Screen, result: Explanation, has_unknown: bool = True) -> None:
    word = text(style.marked(token_label(result.word), result.unknown), f"bold {style.ACCENT}")
    screen.line(tail(lit_prefix(result.prefix, result.words, result.context) + " " + word, 3 * screen.width))
    if result.attention_matrix:
        show_attention_matrix(screen, result)
    else:
        _show_reasons(screen, result, has_unknown)
        screen.blank()
    read_as = faint(", read as <unk>" if result.unknown else "")
    screen.line("P(", word, f") = {result.prob:.4g} = ", text(style.percent(result.prob), "bold"), read_as)
    for note in () if result.attention_matrix else result.notes:
        screen.line(faint(note))
    if result.sources:
        screen.blank()
        screen.line(faint("In the corpus:"))
        for source in result.sources:
            line = text(source.text)
            line.stylize("bold", source.start, source.end)
            screen.table([Column(), Column(kind="wrap")], [[faint("›"), line]])


def _show_reasons(screen: Screen, result: Explanation, has_unknown: bool) -> None:
    if result.steps:
        _show_steps(screen, result.steps)
    if result.stages:
        screen.blank()
        stages: list[list[Cell]] = [
            [text(stage.name, "bold"), faint(" × ".join(f"{n:,}" for n in stage.shape)), stage.formula]
            for stage in result.stages
        ]
        screen.table([Column(kind="label"), Column(kind="label"), Column(kind="wrap")], stages)
    if result.parts:
        screen.blank()
        parts: list[list[Cell]] = [
            [p.model, f"{p.weight:.2f}", f"{p.prob:.4g}", style.percent(p.share), Bar(p.share, style.ACCENT)]
            for p in result.parts
        ]
        columns = [
            Column("part", "cut"),
            Column("weight"),
            Column("P"),
            Column("share"),
            Column("", "bar", 1),
        ]
        screen.table(columns, parts)
    if result.attention:
        show_attention(screen, result)
    if result.influence:
        screen.blank()
        unit, other = ("word", "<unk> in its place") if has_unknown else ("token", "leaving it out")
        screen.line(faint(f"Bits that each {unit} adds to the answer, against {other}:"))
        hottest = max(1.0, *(each.bits for each in result.influence))
        show_heat(screen, [(each.word, each.bits) for each in result.influence], hottest)
        if result.attention:
            screen.line(faint(style.ATTENTION_CAUTION))


def _show_steps(screen: Screen, steps: Sequence[Step]) -> None:
    """Shortest context first, as each line's result goes into the next."""
    screen.blank()
    for step in reversed(steps):
        context = f'after "{" ".join(step.context)}"' if step.context else "with no context"
        facts = [] if step.count is None else [f"{step.count:,} of {step.context_count:,}"]
        if step.adjusted != step.count:
            facts.append(f"adjusted {step.adjusted:,}")
        if step.discount:
            facts.append(f"discount {step.discount:.4g}")
        if step.backoff:
            facts.append(f"back-off {step.backoff:.4g}")
        screen.line(text(context, "bold"), faint(f": {', '.join(facts)}" if facts else ""))
        screen.line(f"{step.formula} = {step.prob:.4g}", indent=2)
