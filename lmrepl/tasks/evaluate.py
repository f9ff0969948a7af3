"""A text's pooled perplexity, on the scorer's rules, and how well the model would guess its words."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from lmrepl.corpus.corpus import Corpus
from lmrepl.corpus.plain import PlainText, rewritten, size_in_bytes
from lmrepl.ids import Array, Sentences
from lmrepl.models.progress import listening
from lmrepl.models.threads import blas_threads
from lmrepl.results.scores import BITS_PER_LOG10, Evaluation, perplexity
from lmrepl.tasks.predictor import Predictor, ranks
from lmrepl.tasks.score import ScoreOptions, Scorer
from lmrepl.tasks.unknown import UnknownWatch
from lmrepl.tokens.codec import Codec

_BATCH_POSITIONS = 1 << 18
_SUGGESTIONS = 3
_MOST_REWRITTEN = 300_000  # tokens; writing more out, only to count their bytes, would slow `eval` down
_OPENING = 1000  # tokens, to tell raw text by


class EncodedText(NamedTuple):
    """A text as one model reads it."""

    sequences: Sentences
    sentences: int
    size: int | None  # in bytes
    opening: list[str]  # its first words
    letters: Array | None = None  # (positions,) of each token, if tokens are what a person would type


def encode_corpus(corpus: Corpus, codec: Codec, sequences: Sentences) -> EncodedText:
    """`sequences` is the corpus in the codec's tokens."""
    words, ids = corpus.codec.vocabulary.words, corpus.sentences.ids
    size = corpus.text_bytes
    if size is None and corpus.words <= _MOST_REWRITTEN:
        size = size_in_bytes(rewritten(corpus).passages, corpus.options)
    opening = [words[id] for id in ids[:_OPENING].tolist() if id not in codec.special_ids]
    letters = None
    if codec.unit.word_starts is None:
        letters = np.zeros(len(sequences.ids), np.int32)
        letters[~sequences.is_start] = np.array(list(map(len, words)))[ids[~corpus.sentences.is_start]]
    return EncodedText(sequences, len(corpus.sentences), size, opening, letters)


def encode_plain(text: PlainText, predictor: Predictor) -> EncodedText:
    sequences = predictor.encode(text.documents())[0]
    return EncodedText(sequences, len(text.passages), size_in_bytes(text.transcript()), [])


class _Progress:
    """Turns counts of positions into the share of the work that is done, and follows the machine's load."""

    def __init__(
        self, total: int, on_progress: Callable[[float], None] | None, adapt_threads: Callable[[], None]
    ) -> None:
        self._total, self._on_progress, self._adapt_threads = total, on_progress, adapt_threads
        self._done = self._step = self._in_step = 0

    def begin(self, positions: int) -> None:
        """Ends a step, and begins one of so many positions."""
        self._done, self._step, self._in_step = self._done + self._step, positions, 0
        self.add(0)

    def add(self, positions: int) -> None:
        self._adapt_threads()
        self._in_step += positions
        if self._in_step > self._step:  # the next network of a mixture reads the same positions
            self._in_step -= self._step
        if self._on_progress:
            self._on_progress(min((self._done + self._in_step) / self._total, 1))


def evaluate(
    predictor: Predictor,
    text: EncodedText,
    accuracy: bool,
    charge: str,
    on_progress: Callable[[float], None] | None = None,
) -> Evaluation:
    """`charge` is "model" or "penalty", for unknown words."""
    total = text.sequences.predictions * (2 if accuracy else 1)
    with blas_threads(None) as adapt_threads:
        progress = _Progress(total, on_progress, adapt_threads)
        result = _pooled(predictor, text, charge, progress)
        if accuracy:
            progress.begin(text.sequences.predictions)
            result = _with_accuracy(predictor, text.sequences, text.letters, result, progress)
        progress.begin(0)
    return result


def _pooled(predictor: Predictor, text: EncodedText, charge: str, progress: _Progress) -> Evaluation:
    sequences, scorer = text.sequences, Scorer(predictor, ScoreOptions(unknown=charge))
    watch = UnknownWatch(predictor)
    watch.refuse_raw_text(text.opening)
    total = known = 0.0
    tokens = unknown = 0
    cuts = np.flatnonzero(np.diff(sequences.starts // _BATCH_POSITIONS)) + 1
    for rows in np.split(np.arange(len(sequences)), cuts):
        batch = sequences.take(rows)
        counted, is_unknown = predictor.scored(batch), predictor.is_unknown(batch.ids)
        progress.begin(batch.predictions)
        with listening(progress.add):
            log10 = scorer.log_probs(batch, counted).astype(np.float64)
        total += float(log10.sum())
        known += float(log10[~is_unknown].sum())
        tokens += int(counted.sum())
        unknown += int(is_unknown.sum())
    watch.add(unknown, int(predictor.codec.count_words(sequences).sum()))
    watch.judge()
    flattering = {"lower-casing": predictor.codec.options.folds_case, "unknown words": unknown > 0}
    return Evaluation(
        perplexity(total, tokens),
        perplexity(known, tokens - unknown),
        tokens,
        text.sentences,
        unknown,
        total,
        bits_per_byte=-total * BITS_PER_LOG10 / text.size if text.size else None,
        incomparable=tuple(cause for cause, applies in flattering.items() if applies),
    )


def _with_accuracy(
    predictor: Predictor, sentences: Sentences, lengths: Array | None, plain: Evaluation, progress: _Progress
) -> Evaluation:
    """Adds top-1, top-5 and, given `lengths`, (positions,) each token's letters, keystrokes saved.

    <unk> is never a guess, so an unknown word is a miss. A word costs its letters and a space, or
    the letters typed before it is among three suggestions and one key to take it.
    """
    ids, words, ends = sentences.ids, predictor.vocabulary.words, predictor.ends
    ids_beginning = cache(predictor.codec.ids_beginning)
    first = fifth = saved = 0
    for positions, probs in predictor.model.distributions(sentences):
        progress.add(len(positions))
        probs = predictor.without_unknown(probs)
        targets = ids[positions]
        possible = probs[np.arange(len(targets)), targets] > 0
        places = np.where(possible, ranks(probs, targets), predictor.model.size + 5)
        first += int((places == 1).sum())
        fifth += int((places <= 5).sum())
        if lengths is None:
            continue
        for row in np.flatnonzero(possible & ~np.isin(targets, ends)).tolist():
            target, table = int(targets[row]), probs[row]
            word, typed = words[target], 0
            ahead = places[row] - 1
            ahead -= sum(table[end] >= table[target] for end in ends)  # a sentence's end is no suggestion
            while ahead >= _SUGGESTIONS and typed < len(word):
                typed += 1
                fitting = ids_beginning(word[:typed])
                theirs = table[fitting]
                wins_tie = (theirs == table[target]) & (fitting < target)
                ahead = np.count_nonzero((theirs > table[target]) | wins_tie)
            saved += len(word) - typed
    ranked = replace(plain, top1=first / plain.tokens, top5=fifth / plain.tokens)
    if lengths is None:
        return ranked
    typed_in_full = ~np.isin(ids, ends)
    typed_in_full[sentences.starts] = False
    keys = int((lengths[typed_in_full] + 1).sum())
    return replace(ranked, keystrokes_saved=saved / keys)
