"""Counts n-grams: those of a text, or all of a corpus."""

from collections.abc import Callable

import numpy as np

from lmrepl.corpus.corpus import Corpus
from lmrepl.corpus.examples import examples
from lmrepl.errors import OptionError
from lmrepl.ids import Sentences
from lmrepl.limits import MAX_CONTEXT
from lmrepl.models.ngram.counts import count_ngrams
from lmrepl.results.facts import CorpusInfo, NgramCount, OrderInfo
from lmrepl.tasks.copies import occurrences
from lmrepl.tasks.predictor import Predictor, likeliest
from lmrepl.tokens.codec import Token

_SURVEYED_ORDERS, _COMMONEST = 5, 8
_MOST_TOKENS = 1000


def count_in_corpus(corpus: Sentences, sentences: list[list[Token]]) -> list[NgramCount]:
    return _count(sentences, lambda ids: len(occurrences(corpus, ids)))


def count_in_model(predictor: Predictor, text: str) -> list[NgramCount]:
    """The counts that an n-gram model kept, which stop at its order."""
    model = predictor.model
    if model.count(np.array([predictor.codec.end_id])) is None:
        raise OptionError("This model holds no counts; name its corpus with -c.")
    return _count(predictor.sequences(text), lambda ids: model.count(np.array(ids)))


def _count(sentences: list[list[Token]], count: Callable[[list[int]], int | None]) -> list[NgramCount]:
    """Each distinct n-gram once, shortest first."""
    if not 0 < sum(map(len, sentences)) <= _MOST_TOKENS:
        raise OptionError(f"count takes a text of 1 to {_MOST_TOKENS:,} tokens.")
    counts: dict[tuple[str, ...], int | None] = {}
    for order in range(1, MAX_CONTEXT + 1):
        for sentence in sentences:
            for start in range(len(sentence) - order + 1):
                tokens = sentence[start : start + order]
                ngram = tuple(token.text for token in tokens)
                # The count of <unk> belongs to no particular unknown word.
                absent = any(not token.is_listed for token in tokens)
                if absent or counts.get(ngram[:-1]) == 0:
                    counts[ngram] = 0
                elif ngram not in counts:
                    counts[ngram] = count([token.id for token in tokens])
    return [NgramCount(ngram, found) for ngram, found in counts.items() if found is not None]


def survey(corpus: Corpus) -> CorpusInfo:
    codec, vocabulary = corpus.codec, corpus.codec.vocabulary
    counted = count_ngrams(corpus.sentences, len(vocabulary), _SURVEYED_ORDERS)
    orders = []
    by_order = zip(counted.counts, counted.starts_sentence(), strict=True)
    for order, (counts, at_start) in enumerate(by_order, 1):
        of_words = np.where(counted.trie.words(order, slice(None)) == codec.end_id, 0, counts)
        of_words[at_start] = 0
        if order == 1:
            counts = np.delete(counts, [codec.start_id, codec.end_id])
        nodes = likeliest(of_words, _COMMONEST)
        commonest = tuple(
            NgramCount(tuple(map(vocabulary.word, ids)), int(of_words[node]))
            for node, ids in zip(nodes, counted.trie.spell_out(order, nodes).tolist(), strict=True)
        )
        if distinct := int(np.count_nonzero(counts)):
            orders.append(OrderInfo(order, distinct, int((counts == 1).sum()) / distinct, commonest))
    return CorpusInfo(
        corpus.name,
        len(corpus.sentences),
        corpus.words,
        len(vocabulary) - 1,
        corpus.encoding,
        corpus.split,
        corpus.notes,
        tuple(orders),
        examples(corpus),
        unit=corpus.options.unit,
    )
