"""A word a row: records are scored as one text, and each gets back the scores of its own words."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from lmrepl.results.scores import RecordScore, ScoreBatch
from lmrepl.tasks.predictor import Predictor
from lmrepl.tasks.score import ScoreOptions, Scorer

if TYPE_CHECKING:
    from lmrepl.reading.groups import Member

_FEWEST_TEXTS = 3  # to judge by
_NEARLY_ALL = 0.9
_MOST_TOKENS = 3  # of one word with its punctuation; Chinese has whole sentences without a space


class GroupScorer:
    def __init__(self, predictor: Predictor, options: ScoreOptions) -> None:
        self._scorer = Scorer(predictor, replace(options, words=True, align="spaces"))

    def score(self, groups: Sequence[Sequence[Member]]) -> tuple[list[RecordScore], ScoreBatch]:
        """A score for each record, in order, and the scores of the joined texts."""
        members = [each for group in groups for each in group]
        texts = [" ".join(filter(None, (each.text.strip() for each in group))) for group in groups]
        batch = self._scorer.score(texts)
        words = batch.words
        assert words is not None
        counts = np.array([len(each.text.split()) for each in members])  # (records,)
        owners = np.repeat(np.arange(len(members)), counts)  # (words,)
        log10 = np.bincount(owners, words.log10, len(members)).astype(float).tolist()
        unknown = np.bincount(owners[words.unknown], minlength=len(members)).tolist()
        first_words = (counts.cumsum() - counts).tolist()
        scores = []
        for row, (each, first) in enumerate(zip(members, first_words, strict=True)):
            entropy = rank = None
            if words.entropy is not None and words.rank is not None and counts[row]:
                entropy, rank = float(words.entropy[first]), int(words.rank[first])
            scores.append(RecordScore(each.record, each.text, log10[row], unknown[row], entropy, rank))
        return scores, batch

    def finish(self) -> None:
        self._scorer.finish()


class SingleWordWatch:
    """Warns once if the texts made from records are single words: their scores look plausible, but are not
    surprisals in context."""

    def __init__(self, is_grouped: bool) -> None:
        self._is_grouped = is_grouped
        self._texts = self._single = 0
        self._warned = False

    def add(self, batch: ScoreBatch) -> None:
        if self._warned:
            return
        self._texts += int(np.count_nonzero(batch.word_counts))
        short = np.flatnonzero((batch.word_counts > 0) & (batch.word_counts <= _MOST_TOKENS))
        self._single += sum(len(batch.lines[row].split()) == 1 for row in short.tolist())
        if self._texts < _FEWEST_TEXTS or self._single < _NEARLY_ALL * self._texts:
            return
        self._warned = True
        logging.getLogger("lmrepl").warning(
            "The groups are single words, so none has a context; put each text's records together, in order."
            if self._is_grouped
            else "The records are single words, and each is scored as a sentence of its own; for surprisal "
            "in context, add --group with the field that names the sentence or story."
        )
