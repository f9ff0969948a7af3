"""The chain rule: a line's log probability is the sum of its words', each given those before it."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lmrepl.errors import OptionError, require_choice
from lmrepl.ids import NO_START, Array, Sentences
from lmrepl.results.scores import ScoreBatch
from lmrepl.tasks.predictor import Predictor
from lmrepl.tasks.unknown import CHARGES, UnknownWatch, penalise
from lmrepl.tasks.words import word_columns

log = logging.getLogger("lmrepl")


@dataclass(frozen=True)
class ScoreOptions:
    start: bool = True  # the line begins a sentence
    end: bool = True  # the line ends one
    words: bool = False
    spans: bool = True  # words come with where they were typed
    align: str = "tokens"
    entropy: bool = False
    unknown: str = "model"  # or "penalty"
    boundary_correction: bool = True  # for words that are made of subwords

    def __post_init__(self) -> None:
        require_choice("--unknown", self.unknown, CHARGES)
        if self.align not in ("tokens", "spaces"):
            raise OptionError("--align must be tokens or spaces.")


class Scorer:
    """Scores batch after batch, and gives each notice once for them all."""

    def __init__(self, predictor: Predictor, options: ScoreOptions) -> None:
        if not options.start and not predictor.model.reads_fragments:
            raise OptionError("This model always reads its start token first; leave out --no-start.")
        self._predictor, self._options = predictor, options
        self._watch = UnknownWatch(predictor)
        self._named_a_zero = False

    def score(self, lines: Sequence[str]) -> ScoreBatch:
        predictor, options = self._predictor, self._options
        sentences, first_sentence = predictor.encode(lines)  # first_sentence: (lines + 1,)
        edges = sentences.bounds[first_sentence]  # line i has the positions edges[i] to edges[i + 1]
        filled = np.flatnonzero(np.diff(edges))
        counted = np.ones(len(sentences.ids), bool)
        counted[sentences.starts] = False
        if not options.start:
            sentences.ids[edges[filled]] = NO_START
        if predictor.codec.appends_end and not predictor.model.has_end:
            counted[sentences.bounds[1:] - 1] = False
        elif predictor.codec.appends_end and not options.end:
            counted[edges[filled + 1] - 1] = False

        log10, log10_boundary = self._log_probs(sentences)
        log10[~counted] = 0
        if not np.isfinite(log10).all():
            self._name_zero(lines, sentences, edges, log10)
            log10[np.isnan(log10)] = -np.inf
        unknown = predictor.is_unknown(sentences.ids)
        if options.unknown == "penalty":
            penalise(predictor, log10, unknown)

        def by_line(values: Array, dtype: type) -> Array:
            sums: Array = np.zeros(len(lines), dtype)
            sums[filled] = np.add.reduceat(values, edges[filled], dtype=dtype)
            return sums

        word_counts = np.diff(np.append(0, predictor.codec.count_words(sentences).cumsum())[first_sentence])
        unknown_counts = by_line(unknown, np.int64)
        self._watch.add(int(unknown_counts.sum()), int(word_counts.sum()))
        words = None
        if options.words:
            words = word_columns(
                predictor,
                lines,
                sentences,
                edges,
                counted,
                log10,
                spans=options.spans,
                by_spaces=options.align == "spaces",
                entropy=options.entropy,
                log10_boundary=log10_boundary,
            )
        totals = by_line(log10, np.float64), by_line(counted, np.int64), unknown_counts
        return ScoreBatch(lines, *totals, word_counts, words)

    def _log_probs(self, sentences: Sentences) -> tuple[Array, Array | None]:
        """(positions,) log10 P of each token and, if words need it, of a word's boundary after it."""
        options, model, subwords = self._options, self._predictor.model, self._predictor.codec.subwords
        if subwords and options.words and options.align == "spaces" and options.boundary_correction:
            return model.log_probs_and_next_in(sentences, subwords.begins_word)
        return model.log_probs(sentences), None

    def finish(self) -> None:
        self._watch.judge()

    def _name_zero(self, lines: Sequence[str], sentences: Sentences, edges: Array, log10: Array) -> None:
        if self._named_a_zero:
            return
        self._named_a_zero = True
        position = int(np.flatnonzero(~np.isfinite(log10))[0])
        line = int(edges.searchsorted(position, "right")) - 1
        codec = self._predictor.codec
        tokens = []
        for sequence in self._predictor.sequences(lines[line]):
            tokens += [codec.vocabulary.word(codec.start_id), *(token.text for token in sequence)]
            if codec.appends_end:
                tokens.append(codec.vocabulary.word(codec.end_id))
        first = int(sentences.bounds[sentences.bounds.searchsorted(position, "right") - 1])
        if sentences.ids[first] == NO_START:
            first += 1
        first = max(first, position - (self._predictor.model.reach or 0))
        context = " ".join(tokens[first - edges[line] : position - edges[line]])
        word = tokens[position - edges[line]]
        if np.isnan(log10[position]):
            cause = f'its context "{context}" never occurs'
        else:
            cause = f'it never follows "{context}"' if context else "it never occurs"
        log.info('"%s" makes the probability zero: %s in the corpus. Smoothing mends that.', word, cause)
