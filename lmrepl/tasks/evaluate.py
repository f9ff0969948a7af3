"""A corpus's pooled perplexity, and how well the model would guess its words."""

from dataclasses import replace
from functools import cache

import numpy as np

from lmrepl.corpus.corpus import Corpus
from lmrepl.corpus.plain import PlainText, rewritten, size_in_bytes
from lmrepl.errors import require_choice
from lmrepl.ids import Array, Sentences
from lmrepl.results.scores import BITS_PER_LOG10, Evaluation, perplexity
from lmrepl.tasks.predictor import Predictor, ranks
from lmrepl.tasks.unknown import CHARGES, UnknownWatch, penalise

_BATCH_POSITIONS = 1 << 18
_SUGGESTIONS = 3
_MOST_REWRITTEN = 300_000  # tokens; writing more out, only to count their bytes, would slow `eval` down


def evaluate(
    predictor: Predictor, corpus: Corpus, sentences: Sentences, accuracy: bool, charge: str
) -> Evaluation:
    """`sentences` is the corpus in the model's ids. `charge` is "model" or "penalty", for unknown words."""
    text_bytes = corpus.text_bytes
    if text_bytes is None and corpus.words <= _MOST_REWRITTEN:
        text_bytes = size_in_bytes(rewritten(corpus).passages)
    plain = _pooled(predictor, sentences, charge, len(corpus.sentences), text_bytes)
    flattering = {"lower-casing": corpus.options.folds_case, "unknown words": plain.unknown > 0}
    plain = replace(plain, incomparable=tuple(cause for cause, applies in flattering.items() if applies))
    if not accuracy:
        return plain
    if predictor.codec.subwords:
        return _with_accuracy(predictor, sentences, None, plain)
    letters = np.array([len(word) for word in corpus.codec.vocabulary.words])
    lengths = np.zeros(len(sentences.ids), int)
    lengths[~sentences.is_start] = letters[corpus.sentences.ids[~corpus.sentences.is_start]]
    return _with_accuracy(predictor, sentences, lengths, plain)


def evaluate_plain(predictor: Predictor, text: PlainText, accuracy: bool, charge: str) -> Evaluation:
    """For a model of subwords, which reads each passage as it stands."""
    sentences = predictor.encode(text.passages)[0]
    plain = _pooled(predictor, sentences, charge, len(sentences), size_in_bytes(text.passages))
    return _with_accuracy(predictor, sentences, None, plain) if accuracy else plain


def _pooled(
    predictor: Predictor, sentences: Sentences, charge: str, count: int, text_bytes: int | None
) -> Evaluation:
    require_choice("--unknown", charge, CHARGES)
    total = known = 0.0
    unknown = 0
    cuts = np.flatnonzero(np.diff(sentences.starts // _BATCH_POSITIONS)) + 1
    for rows in np.split(np.arange(len(sentences)), cuts):
        batch = sentences.take(rows)
        log10 = predictor.model.log_probs(batch)
        log10[np.isnan(log10)] = -np.inf
        is_unknown = predictor.is_unknown(batch.ids)
        if charge == "penalty":
            penalise(predictor, log10, is_unknown)
        log10 = log10.astype(np.float64)
        total += float(log10.sum())
        known += float(log10[~is_unknown].sum())
        unknown += int(is_unknown.sum())
    watch = UnknownWatch(predictor)
    watch.add(unknown, int(predictor.codec.count_words(sentences).sum()))
    watch.judge()
    tokens = sentences.predictions
    if predictor.codec.appends_end and not predictor.model.has_end:
        tokens -= len(sentences)
    perplexities = perplexity(total, tokens), perplexity(known, tokens - unknown)
    bits_per_byte = -total * BITS_PER_LOG10 / text_bytes if text_bytes else None
    return Evaluation(*perplexities, tokens, count, unknown, total, bits_per_byte=bits_per_byte)


def _with_accuracy(
    predictor: Predictor, sentences: Sentences, lengths: Array | None, plain: Evaluation
) -> Evaluation:
    """Adds top-1, top-5 and, given `lengths`, (positions,) each token's letters, keystrokes saved.

    <unk> is never a guess, so an unknown word is a miss. A word costs its letters and a space, or
    the letters typed before it is among three suggestions and one key to take it.
    """
    ids, words, ends = sentences.ids, predictor.vocabulary.words, predictor.ends
    ids_beginning = cache(predictor.codec.ids_beginning)
    first = fifth = saved = 0
    for positions, probs in predictor.model.distributions(sentences):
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
