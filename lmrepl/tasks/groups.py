"""Records or fields are scored as one text, and each gets back the scores of its own words."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from math import isnan
from operator import and_
from typing import TYPE_CHECKING

import numpy as np

from lmrepl.results.scores import RecordScore, RegionScores, ScoreBatch
from lmrepl.tasks.predictor import Predictor
from lmrepl.tasks.score import ScoreOptions, Scorer
from lmrepl.tasks.words import spaced_words

if TYPE_CHECKING:
    from lmrepl.reading.groups import Member

_FEWEST_TEXTS = 3  # to judge by
_NEARLY_ALL = 0.9
_MOST_TOKENS = 3  # of one word with its punctuation; Chinese has whole sentences without a space


class GroupScorer:
    def __init__(self, predictor: Predictor, options: ScoreOptions) -> None:
        self._predictor = predictor
        self._scorer = Scorer(predictor, replace(options, words=True, align="spaces"))

    def score(self, groups: Sequence[Sequence[Member]]) -> tuple[list[RecordScore], ScoreBatch]:
        """A score for each member, in order, and the scores of the joined texts."""
        members = [each for group in groups for each in group]
        joined = [self._joined([each.text.strip() for each in group]) for group in groups]
        batch = self._scorer.score([text for text, _ in joined], [words for _, words in joined])
        words = batch.words
        assert words is not None
        counts = np.array([len(each.text.split()) for each in members])  # (members,)
        owners = np.repeat(np.arange(len(members)), counts)  # (words,)
        has_token = ~np.isnan(words.log10)  # a word has none if the word before took a token that both share
        log10 = np.bincount(owners[has_token], words.log10[has_token], len(members)).astype(float)
        log10[(counts > 0) & (np.bincount(owners[has_token], minlength=len(members)) == 0)] = np.nan
        # Bytes that did not decode spoil the context of all that follows them.
        is_sound = [each for group in groups for each in accumulate((m.has_decoded for m in group), and_)]
        log10[~np.array(is_sound)] = np.nan
        unknown = np.bincount(owners[words.unknown], minlength=len(members)).tolist()
        first_words = (counts.cumsum() - counts).tolist()
        scores = []
        for row, (each, own, first) in enumerate(zip(members, log10.tolist(), first_words, strict=True)):
            entropy = rank = None
            if words.entropy is not None and words.rank is not None and counts[row] and not isnan(own):
                entropy, rank = float(words.entropy[first]), int(words.rank[first])
            scores.append(RecordScore(each.record, each.text, own, unknown[row], entropy, rank))
        return scores, batch

    def score_regions(
        self, groups: Sequence[Sequence[Member]], names: Sequence[str]
    ) -> tuple[list[RegionScores], ScoreBatch]:
        """As `score`, where each group is one record, with a member for each of the regions named."""
        scores, batch = self.score(groups)
        by_record = zip(*[iter(scores)] * len(names), strict=True)
        return [RegionScores(own[0].record, dict(zip(names, own, strict=True))) for own in by_record], batch

    def _joined(self, parts: list[str]) -> tuple[str, list[tuple[int, int]]]:
        """Their text, and the spans of their words in it."""
        pieces: list[str] = []
        words: list[tuple[int, int]] = []
        length = 0
        for gap, part, own in zip(
            self._predictor.gaps_between(parts), parts, spaced_words(parts), strict=True
        ):
            pieces += gap, part
            length += len(gap)
            words += ((start + length, end + length) for start, end in own)
            length += len(part)
        return "".join(pieces), words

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
