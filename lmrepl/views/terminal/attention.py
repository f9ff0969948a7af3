"""Where a transformer's tokens look."""

from lmrepl.results.explanation import Explanation
from lmrepl.views import style
from lmrepl.views.pictures.grid import Grid
from lmrepl.views.screen import Screen, faint
from lmrepl.views.terminal.score import show_heat

_MOST_SHOWN = 100


def show_attention_matrix(screen: Screen, result: Explanation) -> None:
    """As in `show_attention`, the start token does not set the scale of the colours."""
    rows = [[*row[: at + 1], *[None] * (len(row) - at - 1)] for at, row in enumerate(result.attention_matrix)]
    hottest = max((weight for row in result.attention_matrix for weight in row[1:]), default=0) or 1.0
    source = style.attention_source(result.layer, result.head)
    screen.line(faint(f"Where each row's token looks, in percent ({source}):"))
    screen.picture(
        Grid(result.context, rows, lambda weight: f"{100 * weight:.0f}", lambda weight: weight / hottest)
    )


def show_attention(screen: Screen, result: Explanation) -> None:
    """The start token takes whatever attention a head has no use for, so it would wash the colours out."""
    attention = result.attention
    has_start = len(attention) > sum(word.seen for word in result.words)
    tokens = attention[1:] if has_start else attention
    if not tokens:
        return
    shown = tokens[-_MOST_SHOWN:]
    screen.blank()
    source = style.attention_source(result.layer, result.head)
    screen.line(faint(f"The last token's attention, in percent ({source}):"))
    shares = [(each.word, 100 * each.weight) for each in shown]
    show_heat(screen, shares, max(share for _, share in shares) or 1.0)
    if has_start:
        screen.line(faint(f"The start token has {attention[0].weight:.0%}, and is left out of the colours."))
    if earlier := tokens[: -len(shown)]:
        screen.line(faint(f"{len(earlier):,} earlier tokens have {sum(e.weight for e in earlier):.0%}."))
