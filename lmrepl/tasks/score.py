"""The chain rule: a line's log probability is the sum of its words', each given those before it."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from lmrepl.errors import OptionError, require_choice
from lmrepl.ids import NO_START, Array, Sentences
from lmrepl.models.unknown import CHARGES, penalise
from lmrepl.results.scores import ScoreBatch, WordColumns
from lmrepl.tasks.predictor import Predictor
from lmrepl.tasks.unknown import UnknownWatch
from lmrepl.tasks.words import Spans, TokenScores, spaced_words, token_columns, typed_tokens, word_columns

log = logging.getLogger("lmrepl")


@dataclass(frozen=True)
class ScoreOptions:
    start: bool = True  # the line begins a sentence
    end: bool = True  # the line ends one
    words: bool = False
    spans: bool = True  # words come with where they were typed
    align: str = "tokens"
    entropy: bool = False
    unknown: str = "penalty"  # or "model"
    boundary_correction: bool = True  # for words that are made of subwords
    given: str | None = None  # read before each line, and not scored; then no end is scored either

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

    def score(self, lines: Sequence[str], words: Spans | None = None) -> ScoreBatch:
        """A line with no tokens has no figure. `words` replaces the words between spaces, to align with."""
        predictor, options = self._predictor, self._options
        texts = lines if options.given is None else [self._after_given(line) for line in lines]
        self._watch.refuse_raw_text(texts)
        sentences, first_sentence = predictor.encode(texts)  # first_sentence: (lines + 1,)
        edges = sentences.bounds[first_sentence]  # line i has the positions edges[i] to edges[i + 1]
        filled = np.flatnonzero(np.diff(edges))
        if not options.start:
            sentences.ids[edges[filled]] = NO_START
        counted = predictor.scored(sentences)
        if predictor.codec.appends_end and (not options.end or options.given is not None):
            counted[edges[filled + 1] - 1] = False
        offsets = None  # (lines,) where each begins in its text
        if options.given is not None:
            offsets = np.array([len(text) - len(line) for text, line in zip(texts, lines, strict=True)], int)
            # An end has no width, so that of the given text's last sentence is left out too.
            ends = typed_tokens(predictor, texts)[1][:, 1]  # (predictions,)
            predicted = ~sentences.is_start
            counted[predicted] &= ends > len(options.given.rstrip(" "))

        log10, log10_boundary = self._log_probs(sentences, counted)
        if not np.isfinite(log10).all():
            self._name_zero(texts, sentences, edges, log10)
            log10[np.isnan(log10)] = -np.inf
        unknown = predictor.is_unknown(sentences.ids) & counted

        def by_line(values: Array, dtype: type) -> Array:
            sums: Array = np.zeros(len(lines), dtype)
            sums[filled] = np.add.reduceat(values, edges[filled], dtype=dtype)
            return sums

        totals, tokens, unknown_counts = (
            by_line(log10, np.float64),
            by_line(counted, np.int64),
            by_line(unknown, np.int64),
        )
        totals[tokens == 0] = np.nan
        word_counts = np.diff(np.append(0, predictor.codec.count_words(sentences).cumsum())[first_sentence])
        self._watch.add(int(unknown_counts.sum()), int(word_counts.sum()))
        columns = None
        if options.words:
            scores = TokenScores(sentences, edges, counted, log10, log10_boundary)
            columns = self._columns(texts, scores, words, offsets)
        of_unknown = float(log10[unknown].sum(dtype=np.float64))
        return ScoreBatch(lines, totals, tokens, unknown_counts, word_counts, of_unknown, columns)

    def log_probs(self, sentences: Sentences, counted: Array) -> Array:
        """(positions,) log10 P of each token that is counted, and 0 for the others."""
        log10 = self._log_probs(sentences, counted)[0]
        log10[np.isnan(log10)] = -np.inf
        return log10

    def finish(self) -> None:
        self._watch.judge()

    def _after_given(self, line: str) -> str:
        """It ends with the line, whose leading spaces give way to the one that joins them."""
        given, own = (self._options.given or "").rstrip(" "), line.lstrip(" ")
        return given + self._predictor.gaps_between([given, own])[1] + own if own.strip() else ""

    def _log_probs(self, sentences: Sentences, counted: Array) -> tuple[Array, Array | None]:
        """(positions,) log10 P of each token and, if words need it, of a word's boundary after it."""
        options, model, word_starts = self._options, self._predictor.model, None
        if options.words and options.align == "spaces" and options.boundary_correction:
            word_starts = self._predictor.codec.unit.word_starts
        if word_starts is None:
            log10, log10_boundary = model.log_probs(sentences), None
        else:
            log10, log10_boundary = model.log_probs_and_next_in(sentences, word_starts)
        if options.unknown == "penalty":
            penalise(model, sentences, log10)
        log10[~counted] = 0
        return log10, log10_boundary

    def _columns(
        self, texts: Sequence[str], scores: TokenScores, words: Spans | None, offsets: Array | None
    ) -> WordColumns:
        predictor, options = self._predictor, self._options
        by_spaces = options.align == "spaces"
        columns = token_columns(predictor, texts, scores, options.spans or by_spaces, options.entropy)
        if by_spaces:
            columns = word_columns(predictor, texts, scores, columns, words or spaced_words(texts, offsets))
        if offsets is None or columns.spans is None:
            return columns
        in_line = columns.spans - np.repeat(offsets, np.diff(columns.bounds))[:, None]
        return replace(columns, spans=np.maximum(in_line, 0))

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
