"""How few n-grams a corpus has: its commonest, the zeros among its bigrams, and what new text adds."""

import re

import numpy as np

from lmrepl.errors import LimitError, OptionError
from lmrepl.ids import NO_START, Array, Sentences
from lmrepl.limits import MAX_CONTEXT
from lmrepl.models.base import Model
from lmrepl.models.ngram.counts import count_ngrams
from lmrepl.results.bigrams import BigramTable
from lmrepl.results.facts import NgramCount
from lmrepl.tasks.predictor import Predictor, likeliest
from lmrepl.tokens.codec import Codec

_USUAL_TOP = 10
_MOST_WORDS = 30  # in a table of bigrams


def commonest_in_corpus(
    codec: Codec, corpus: Sentences, order: int | None, top: int | None
) -> list[NgramCount]:
    order = _checked(order)
    counted = count_ngrams(corpus, len(codec.vocabulary.words), order)
    counts = counted.counts[-1]
    return _commonest(codec, counted.trie.spell_out(order, np.arange(len(counts))), counts, top)


def commonest_in_model(codec: Codec, model: Model, order: int | None, top: int | None) -> list[NgramCount]:
    order = _checked(order)
    if (counts := model.ngram_counts(order)) is None:
        raise OptionError(f"This model holds no counts of {order}-grams; name its corpus with -c.")
    return _commonest(codec, model.ngrams(order), counts, top)


def _checked(order: int | None) -> int:
    if order is not None and not 1 <= order <= MAX_CONTEXT:
        raise OptionError(f"--order must be from 1 to {MAX_CONTEXT}.")
    return order or 1


def _commonest(codec: Codec, ngrams: Array, counts: Array, top: int | None) -> list[NgramCount]:
    """Those with a marker in them are left out. ngrams: (n, order) ids; counts: (n,)"""
    has_marker = np.isin(ngrams, [*codec.special_ids, *codec.breaks]).any(axis=1)
    chosen = likeliest(np.where(has_marker, 0, counts), _USUAL_TOP if top is None else top)
    listed = zip(ngrams[chosen].tolist(), counts[chosen].tolist(), strict=True)
    return [NgramCount(tuple(map(codec.vocabulary.word, ids)), count) for ids, count in listed]


def bigram_table(predictor: Predictor, corpus: Sentences | None, text: str) -> BigramTable:
    """The counts are those of `corpus`, or else the model's own."""
    model, start = predictor.model, predictor.codec.start_id
    if corpus is None and model.ngram_counts(2) is None:
        raise OptionError("This model holds no counts of bigrams; name its corpus with -c.")
    ids = _distinct_ids(predictor, text)
    counts, probs = [], []
    for first in ids:
        if corpus is None:
            counts.append(tuple(model.count(np.array([first, second])) or 0 for second in ids))
        else:
            followers = corpus.ids[1:][(corpus.ids[:-1] == first) & ~corpus.is_start[1:]]
            counts.append(tuple(np.bincount(followers, minlength=max(ids) + 1)[ids].tolist()))
        state = model.start(1)
        if first != start:
            state = model.advance(
                model.start(1, NO_START) if model.reads_fragments else state, np.array([first])
            )
        probs.append(tuple(model.predict(state)[0, ids].tolist()))
    words = tuple(map(predictor.vocabulary.word, ids))
    return BigramTable(words, tuple(counts), tuple(probs), model.describe().title, model.reach not in (0, 1))


def _distinct_ids(predictor: Predictor, text: str) -> list[int]:
    """Those of the text's tokens, among which the markers of a sentence's start and end may be."""
    codec = predictor.codec
    markers = {codec.vocabulary.word(id): id for id in (codec.start_id, codec.end_id)}
    ids = []
    for part in re.split(f"({'|'.join(map(re.escape, markers))})", text):
        if part in markers:
            ids.append(markers[part])
            continue
        for token in (token for sentence in predictor.align(part) for token in sentence):
            if not token.is_listed:
                raise predictor.not_in_vocabulary(token.text)
            ids.append(token.id)
    if not ids:
        raise OptionError("--matrix needs some words, as in: count --matrix the students opened their")
    if len(set(ids)) > _MOST_WORDS:
        raise LimitError(f"A table of bigrams takes at most {_MOST_WORDS} words; give fewer.")
    return list(dict.fromkeys(ids))


def chosen_counts(counts: list[NgramCount], order: int | None, top: int | None) -> list[NgramCount]:
    """Of a text's own n-grams, those of one order, and the `top` commonest."""
    if order is not None:
        order = _checked(order)
        counts = [each for each in counts if len(each.ngram) == order]
    if top is None:
        return counts
    return [counts[at] for at in likeliest(np.array([each.count + 1 for each in counts]), top)]


def unseen_shares(training: Sentences, held_out: Sentences, size: int, highest: int) -> list[float | None]:
    """For each order from 1, the share of the held-out n-grams that `training` does not have.

    An n-gram lies within a sentence and its markers. None stands where no sentence is long enough.
    """
    counted = count_ngrams(training, size, highest)
    ids, is_start = held_out.ids, held_out.is_start
    # For each n-gram of the order in hand: where it ends, its node in the trie, and whether it has one.
    ends, nodes, seen = np.arange(len(ids)), ids.astype(np.int64), counted.counts[0][ids] > 0
    shares: list[float | None] = [float(np.mean(~seen[~is_start]))]
    goes_on = ~np.roll(is_start, -1)
    for keys in counted.trie.keys[1:]:
        longer = goes_on[ends]
        ends = ends[longer] + 1
        wanted = nodes[longer] << counted.trie.shift | ids[ends]
        nodes = keys.searchsorted(wanted)
        seen = seen[longer] & (np.append(keys, -1)[nodes] == wanted)
        shares.append(float(np.mean(~seen)) if len(seen) else None)
    return shares
