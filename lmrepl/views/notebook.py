"""Each kind of result as HTML, by the views that the terminal and the figures use."""

from collections.abc import Sequence
from dataclasses import replace

from lmrepl.results.bigrams import BigramTable
from lmrepl.results.display import Displayed, Results
from lmrepl.results.experiments import Sweep, WordMap
from lmrepl.results.explanation import Explanation
from lmrepl.results.prediction import Prediction, Sample
from lmrepl.results.scores import Score
from lmrepl.views import style, terminal
from lmrepl.views.figures.page import Page
from lmrepl.views.pictures.heat import HeatMap
from lmrepl.views.screen import faint

_MOST_ROWS, _MOST_WORDS = 100, 2000  # more would stall the page


def to_html(result: Displayed) -> str:
    """A list of results shows each in turn if they have a view of their own, and else as one table."""
    several: Sequence[object] = result if isinstance(result, Results) else [result]
    pages = [page for each in several[:_MOST_ROWS] if (page := _page_of(each))]
    whole = Page()
    if pages:
        _show_left_out(whole, len(several) - _MOST_ROWS, "result")
    else:
        records = result.records()
        names = list(records[0]) if records else []
        terminal.rows.show_rows(whole, names, [[*map(each.get, names)] for each in records[:_MOST_ROWS]])
        _show_left_out(whole, len(records) - _MOST_ROWS, "row")
    return str(whole.fragment(*(page.fragment() for page in pages)))


def _page_of(result: object) -> Page | None:
    page = Page()
    match result:
        case Prediction():
            terminal.prediction.show_prediction(page, _shortened(result))
        case Score():
            _show_score(page, result)
        case Sample():
            terminal.sample.show_sample(page, result)
            terminal.sample.show_legend(page)
        case Explanation():
            terminal.explanation.show_explanation(page, result)
        case BigramTable():
            terminal.counts.show_bigrams(page, result)
        case Sweep():
            terminal.plots.show_sweep(page, result)
        case WordMap():
            terminal.plots.show_map(page, result)
        case _:
            return None
    return page


def _shortened(result: Prediction) -> Prediction:
    rest = result.next[_MOST_ROWS:]
    others, others_prob = result.others + len(rest), result.others_prob + sum(item.prob for item in rest)
    return replace(result, next=result.next[:_MOST_ROWS], others=others, others_prob=others_prob)


def _show_score(page: Page, score: Score) -> None:
    totals = (
        f"log10 {score.log10:.2f} · perplexity {style.figure(score.perplexity)} "
        f"over {style.plural(score.tokens, 'prediction')}"
    )
    if not score.words:
        page.line(score.text)
        page.line(faint(totals))
        return
    bits = [(style.marked(word.word, word.unknown), word.bits) for word in score.words[:_MOST_WORDS]]
    page.picture(HeatMap(bits, style.HOTTEST_BITS))
    _show_left_out(page, len(score.words) - _MOST_WORDS, "word")
    page.line(faint(f"bits of surprisal · {totals}"))


def _show_left_out(page: Page, count: int, noun: str) -> None:
    if count > 0:
        page.line(faint(f"… and {style.plural(count, noun)} more, in records()"))
