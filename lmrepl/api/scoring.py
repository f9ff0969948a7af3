"""Asking a model how likely a text is."""

from __future__ import annotations

import logging
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from lmrepl.api.core import ModelCore
from lmrepl.api.corpora import CorpusLike, read_as, read_plain
from lmrepl.api.texts import training_hash
from lmrepl.reading.options import ReadOptions

if TYPE_CHECKING:
    from lmrepl.corpus.plain import PlainText
    from lmrepl.reading.files import Source
    from lmrepl.results.scores import Evaluation, PairAccuracy, RecordScore, Score

log = logging.getLogger("lmrepl")


class Scoring(ModelCore):
    def score_lines(
        self,
        lines: Iterable[str],
        *,
        words: bool = True,
        start: bool = True,
        end: bool = True,
        align: str = "tokens",
        entropy: bool = False,
        input: str = "tokens",
        split: str = "auto",
        unknown: str = "model",
        boundary_correction: bool = True,
    ) -> Iterator[Score]:
        """A score for each line, lazily and in batches. `words=False` is several times as fast."""
        from lmrepl.tasks.choose import batches
        from lmrepl.tasks.score import ScoreOptions, Scorer

        options = ScoreOptions(
            start,
            end,
            words,
            align=align,
            entropy=entropy,
            unknown=unknown,
            boundary_correction=boundary_correction,
        )
        scorer = Scorer(self.predictor(input, split), options)
        for batch in batches(lines):
            yield from scorer.score(batch)
        scorer.finish()

    def score(self, text: str, **options: Any) -> Score:
        """The chain rule for one line. It takes the keywords of `score_lines`."""
        [score] = self.score_lines([text], **options)
        return score

    def score_records(
        self,
        records: Source | Iterable[Mapping[str, Any]],
        field: str,
        group: str | Sequence[str],
        *,
        input: str = "tokens",
        split: str = "auto",
        **options: Any,
    ) -> Iterator[RecordScore]:
        """Each record's score in context, lazily: consecutive records that agree in `group` are one text.

        `records` is a file or dictionaries. It takes the keywords of `score_lines`.
        """
        from lmrepl.api.records import score_records
        from lmrepl.tasks.groups import GroupScorer
        from lmrepl.tasks.score import ScoreOptions

        scorer = GroupScorer(self.predictor(input, split), ScoreOptions(**options))
        return score_records(scorer, records, field, [group] if isinstance(group, str) else group)

    def pairs(
        self,
        pairs: Source | Sequence[tuple[str, str]],
        *,
        input: str = "raw",
        split: str = "auto",
        unknown: str = "penalty",
    ) -> PairAccuracy:
        """Accuracy on (good, bad) sentences, or on a file of them."""
        from lmrepl.reading.pairs import read_pairs
        from lmrepl.tasks.choose import judge_pairs

        listed = read_pairs(pairs) if isinstance(pairs, str | os.PathLike) else pairs
        return judge_pairs(self.predictor(input, split), listed, unknown)

    def evaluate(
        self,
        corpus: CorpusLike | PlainText,
        *,
        accuracy: bool = False,
        input: str = "tokens",
        split: str = "auto",
        encoding: str | None = None,
        field: str | None = None,
        no_header: bool = False,
        file_format: str | None = None,
        speaker: str | None = None,
        unknown: str = "model",
    ) -> Evaluation:
        """Pooled perplexity and bits a byte; with `accuracy`, also top-1, top-5 and keystrokes saved."""
        from lmrepl.corpus.plain import PlainText
        from lmrepl.tasks.evaluate import evaluate, evaluate_plain

        predictor = self.predictor(input)
        read = ReadOptions(split, encoding, field, file_format, speaker, no_header)
        if self.is_pretrained or isinstance(corpus, PlainText):
            return evaluate_plain(predictor, read_plain(corpus, read), accuracy, unknown)
        codec = self.bundle.text_codec("eval")
        corpus = read_as(codec, corpus, read, predictor.raw)
        sentences = corpus.encode_for(codec)
        if training_hash(self.bundle, sentences):
            log.warning(
                "%s is the training text of %s, so this measures its memory, not how it does on new text.",
                corpus.name,
                self.name,
            )
        return evaluate(predictor, corpus, sentences, accuracy, unknown)
