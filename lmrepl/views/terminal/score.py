"""The chain rule for a line, and short rows for many lines."""

from collections.abc import Sequence

from lmrepl.ids import END, MARKERS
from lmrepl.results.scores import Score, WordScore, as_threshold
from lmrepl.tokens.edges import PARAGRAPH_END
from lmrepl.views import style
from lmrepl.views.pictures.heat import HeatMap
from lmrepl.views.safe import with_visible_breaks
from lmrepl.views.screen import Bar, Cell, Column, Screen, faint, join, text

_FACTORS_SHOWN = 3
_GIVEN_SHOWN = 12
_BLANK = "A blank line is no sentence."


def show_chain(
    screen: Screen,
    score: Score,
    reach: int | None,
    start: bool,
    are_pieces: bool = False,
    is_document: bool = False,
    before: Sequence[str] = (),
) -> None:
    """`reach` is the tokens that the model sees; `start` is false for a fragment.

    Pieces bring their own spaces. In a document, context runs past the end of a sentence. `before` has the
    tokens of a given text.
    """
    if not score.words:
        screen.line(faint(_BLANK))
        return
    show_heat(screen, [(word.word, word.bits) for word in score.words], style.HOTTEST_BITS)
    screen.blank()
    rows: list[list[Cell]] = []
    opening, between = ("<s> ", "") if are_pieces else ("<s>", " ")
    given = [opening, *before] if start else [*before]
    for word in score.words:
        shown = min(_GIVEN_SHOWN if reach is None else reach, _GIVEN_SHOWN)
        hidden = len(given) > shown == _GIVEN_SHOWN
        rows.append(
            [
                _marked(word),
                faint(("… " if hidden else "") + between.join(given[max(len(given) - shown, 0) :])),
                style.probability(word.log10),
                f"{word.bits:.1f}",
                Bar(word.bits / style.FULL_BAR_BITS, style.prob_colour(10**word.log10)),
                "" if word.entropy is None else f"{word.entropy:.1f}",
                "" if word.rank is None else f"{word.rank:,}",
            ]
        )
        given = [opening] if _is_end(word) and not is_document else [*given[-_GIVEN_SHOWN:], word.word]
    extras = ("", "") if score.words[0].entropy is None else ("entropy", "rank")
    columns = [
        Column("word", "cut"),
        Column("given", "tail", 1),
        Column("P"),
        Column("bits"),
        Column("", "bar", 2),
    ]
    screen.table([*columns, *map(Column, extras)], rows)
    screen.blank()
    _show_product(screen, score)


def _show_product(screen: Screen, score: Score) -> None:
    words = score.words
    end = words[-1] if _is_end(words[-1]) else None
    factors = words[:-1] if end else words
    product = " × ".join(style.probability(word.log10) for word in factors[:_FACTORS_SHOWN])
    if len(factors) > _FACTORS_SHOWN:
        product += " × …"
    total = style.probability(sum(word.log10 for word in factors))
    rows: list[list[Cell]] = [[faint("the words"), join([f"{product} = ", text(total, "bold")])]]
    if end:
        full = text(style.probability(score.log10), "bold")
        times_end = f"× P(</s>) {style.probability(end.log10)} = "
        rows.append([faint("as a full sentence"), join([times_end, full])])
    screen.table([Column(kind="wrap"), Column(kind="wrap")], rows)
    screen.line(
        f"log10 {score.log10:.2f} · perplexity ",
        text(style.figure(score.perplexity), "bold"),
        f" over {style.plural(score.tokens, 'prediction')}",
        faint(f" · {score.unknown:,} unknown (?)" if score.unknown else ""),
    )


def show_side_by_side(screen: Screen, by_model: Sequence[tuple[str, Score]]) -> None:
    """Each model's heat map of bits, and the totals in one table."""
    if not all(score.tokens for _, score in by_model):
        screen.line(faint(_BLANK))
        return
    for name, score in by_model:
        screen.line(text(name, f"bold {style.ACCENT}"), faint("  bits of surprisal"))
        show_heat(
            screen,
            [(style.marked(word.word, word.unknown), word.bits) for word in score.words],
            style.HOTTEST_BITS,
        )
    screen.blank()
    columns = [
        Column("log10"),
        Column("perplexity"),
        Column("known only", spare=2),
        Column("unknown", spare=1),
    ]
    rows: list[list[Cell]] = [
        [
            name,
            f"{s.log10:.2f}",
            style.figure(s.perplexity),
            style.figure(s.perplexity_known if s.unknown else s.perplexity),
            f"{s.unknown / s.tokens:.1%}",
        ]
        for name, s in by_model
    ]
    screen.table([Column("model", "cut"), *columns], rows)


def show_lines(screen: Screen, scored: Sequence[tuple[str, Score]], heading: bool) -> None:
    """A row a line, in columns of fixed width so that batches line up. The name may be empty."""
    numbers = [Column(spare=1), Column(), Column(spare=2), Column(spare=1)]
    rows: list[list[Cell]] = [
        [
            name,
            f"{s.log10:8.2f}" if s.tokens else " " * 8,
            f"{as_threshold(s.perplexity) if s.tokens else '':>10}",
            f"{s.tokens:6}",
            f"{s.unknown:7}",
            s.text,
        ]
        for name, s in scored
    ]
    if heading:
        rows.insert(0, [faint(name) for name in ("", "log10", "perplexity", "tokens", "unknown", "text")])
    screen.table([Column(kind="cut"), *numbers, Column(kind="cut")], rows)


def show_heat(screen: Screen, values: Sequence[tuple[str, float]], hottest: float) -> None:
    screen.picture(HeatMap(values, hottest))


def _marked(word: WordScore) -> Cell:
    return (
        text(word.word + "?", f"bold {style.BAD}")
        if word.unknown
        else text(with_visible_breaks(word.word), "bold")
    )


def _is_end(word: WordScore) -> bool:
    """A subword may have no width either: a space, or the first byte of a character."""
    return word.start == word.end and word.word in (MARKERS[END], PARAGRAPH_END)
