"""Asking a model how likely a text is."""

from __future__ import annotations

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, TypedDict, Unpack

import numpy as np

from lmrepl.api.core import ModelCore
from lmrepl.api.corpora import CorpusLike, read_as, read_plain, same_tokens
from lmrepl.api.texts import training_hash
from lmrepl.errors import OptionError
from lmrepl.ids import END, START, Sentences
from lmrepl.reading.options import ReadOptions

if TYPE_CHECKING:
    from lmrepl.api.records import RecordsLike
    from lmrepl.corpus.corpus import Corpus
    from lmrepl.corpus.plain import PlainText
    from lmrepl.formats.bundle import Bundle
    from lmrepl.reading.files import Source
    from lmrepl.results.scores import Evaluation, PairAccuracy, RecordScore, RegionScores, Score

log = logging.getLogger("lmrepl")


class ScoreKeywords(TypedDict, total=False):
    """The keywords of `score_lines` that the other ways of scoring take too."""

    start: bool
    end: bool
    align: str
    entropy: bool
    unknown: str
    boundary_correction: bool


class Scoring(ModelCore):
    def score_lines(
        self,
        lines: Iterable[str],
        *,
        words: bool = True,
        given: str | None = None,
        start: bool = True,
        end: bool = True,
        align: str = "tokens",
        entropy: bool = False,
        unknown: str = "penalty",
        boundary_correction: bool = True,
        input: str | None = None,
        split: str = "auto",
    ) -> Iterator[Score]:
        """A score for each line, lazily and in batches. `words=False` is several times as fast.

        With `given`, it is that of the line's own tokens after that text, with no end.
        """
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
            given=given,
        )
        scorer = Scorer(self.predictor(input, split), options)
        for batch in batches(lines):
            yield from scorer.score(batch)
        scorer.finish()

    def score(
        self,
        text: str,
        *,
        words: bool = True,
        given: str | None = None,
        input: str = "raw",
        split: str = "auto",
        **options: Unpack[ScoreKeywords],
    ) -> Score:
        """The chain rule for one line, as in `score_lines`."""
        if isinstance(text, list | tuple):
            raise OptionError("score takes one string; score_lines takes a list of them.")
        [score] = self.score_lines([text], words=words, given=given, input=input, split=split, **options)
        return score

    def score_records(
        self,
        records: RecordsLike,
        field: str,
        group: str | Sequence[str],
        *,
        input: str | None = None,
        split: str = "auto",
        **options: Unpack[ScoreKeywords],
    ) -> Iterator[RecordScore]:
        """Each record's score in context, lazily: consecutive records that agree in `group` are one text.

        `records` is a file or dictionaries.
        """
        from lmrepl.api.records import score_records
        from lmrepl.tasks.groups import GroupScorer
        from lmrepl.tasks.score import ScoreOptions

        scorer = GroupScorer(self.predictor(input, split), ScoreOptions(**options))
        return score_records(scorer, records, field, [group] if isinstance(group, str) else group)

    def score_regions(
        self,
        records: RecordsLike,
        regions: str | Sequence[str],
        *,
        input: str | None = None,
        split: str = "auto",
        **options: Unpack[ScoreKeywords],
    ) -> Iterator[RegionScores]:
        """Each region's score in context, lazily: those fields of a record are one text, in that order."""
        from lmrepl.api.records import score_regions
        from lmrepl.tasks.groups import GroupScorer
        from lmrepl.tasks.score import ScoreOptions

        scorer = GroupScorer(self.predictor(input, split), ScoreOptions(**options))
        return score_regions(scorer, records, regions.split(",") if isinstance(regions, str) else regions)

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

    def sentences_learnt(self, corpus: Corpus) -> int:
        """How many of the corpus's first sentences it was trained on, and so cannot be tested on."""
        if self.is_pretrained or not same_tokens(self.codec, corpus.codec):
            return 0
        return _sentences_learnt(self.bundle, corpus.encode_for(self.bundle.text_codec("eval")))

    def evaluate(
        self,
        corpus: CorpusLike | PlainText,
        *,
        accuracy: bool = False,
        input: str | None = None,
        split: str = "auto",
        encoding: str | None = None,
        field: str | None = None,
        no_header: bool = False,
        file_format: str | None = None,
        speaker: str | None = None,
        unknown: str = "penalty",
        on_progress: Callable[[float], None] | None = None,
    ) -> Evaluation:
        """Pooled perplexity and bits a byte; with `accuracy`, also top-1, top-5 and keystrokes saved.

        `on_progress` is told the share of the work that is done.
        """
        from lmrepl.corpus.plain import PlainText
        from lmrepl.tasks.evaluate import encode_corpus, encode_plain, evaluate

        predictor = self.predictor(input)
        read = ReadOptions(split, encoding, field, file_format, speaker, no_header)
        if self.is_pretrained or isinstance(corpus, PlainText):
            text = encode_plain(read_plain(corpus, read), predictor)
        else:
            codec = self.bundle.text_codec("eval")
            corpus = read_as(codec, corpus, read, predictor.raw)
            text = encode_corpus(corpus, codec, corpus.encode_for_test(codec))
            if learnt := _sentences_learnt(self.bundle, text.sequences):
                log.warning(
                    "%s is %sthe training text of %s, so this measures its memory, not its skill.",
                    corpus.name,
                    "" if learnt == text.sentences else "in part ",
                    self.name,
                )
        return evaluate(predictor, text, accuracy, unknown, on_progress)


def _sentences_learnt(bundle: Bundle, text: Sentences) -> int:
    """How many of its first sentences are a training text: all, none, or those before a held-out share."""
    if not bundle.provenance:
        return 0
    text = bundle.codec.by_sentence(text)
    so_far = np.cumsum(text.lengths - len((START, END)))
    counts = sorted(
        {int(so_far.searchsorted(each.words, "right")) for each in bundle.provenance}, reverse=True
    )
    beginnings = ((n, Sentences(text.ids[: text.bounds[n]], text.bounds[: n + 1])) for n in counts if n)
    return next((count for count, beginning in beginnings if training_hash(bundle, beginning)), 0)
