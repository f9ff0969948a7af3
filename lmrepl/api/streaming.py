"""Work on streams, in batches that the caller makes and with results as columns: the fastest way through."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from lmrepl.api.model import LanguageModel
from lmrepl.tasks.predict import without_blank
from lmrepl.tasks.unknown import UnknownWatch

if TYPE_CHECKING:
    from lmrepl.tasks.filter import Limits, LineFilter
    from lmrepl.tasks.score import ScoreOptions, Scorer


def watched(model: LanguageModel, texts: Iterable[str], input: str, split: str) -> Iterator[str]:
    """Passes the texts on, and warns once if much of them is unknown to the model."""
    watch = UnknownWatch(model.predictor(input, split))
    for text in texts:
        yield text
        watch.add_text(without_blank(text))
    watch.judge()


def open_scorer(model: LanguageModel, options: ScoreOptions, input: str, split: str) -> Scorer:
    from lmrepl.tasks.score import Scorer

    return Scorer(model.predictor(input, split), options)


def open_filter(model: LanguageModel, limits: Limits, unknown: str, input: str, split: str) -> LineFilter:
    from lmrepl.tasks.filter import LineFilter

    return LineFilter(model.predictor(input, split), limits, unknown)
