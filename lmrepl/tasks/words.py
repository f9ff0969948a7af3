"""Joins the scores of tokens to the words as they were typed."""

import re
from collections.abc import Sequence
from itertools import chain, compress
from typing import NamedTuple, TypeAlias

import numpy as np

from lmrepl.ids import Array, Sentences
from lmrepl.results.scores import WordColumns
from lmrepl.tasks.boundaries import corrections
from lmrepl.tasks.predictor import Predictor, entropy_bits, ranks

# For each line, where each of its words starts and ends.
Spans: TypeAlias = Sequence[Sequence[tuple[int, int]]]

_SPACED_WORD = re.compile(r"\S+")


class TokenScores(NamedTuple):
    sentences: Sentences
    edges: Array  # (lines + 1,) line i has the positions edges[i] to edges[i + 1]
    counted: Array  # (positions,) bool
    log10: Array  # (positions,)
    log10_boundary: Array | None  # (positions,) to correct words that are made of subwords


def token_columns(
    predictor: Predictor, lines: Sequence[str], scores: TokenScores, spans: bool, entropy: bool
) -> WordColumns:
    """A row for each position that is counted."""
    sentences, edges, counted, log10, _ = scores
    typed, where = None if spans else _split_tokens(predictor, lines, sentences), None
    if typed is None:
        typed, where = typed_tokens(predictor, lines)
    if not (kept := counted[~sentences.is_start]).all():
        typed, where = list(compress(typed, kept)), None if where is None else where[kept]
    positions = np.flatnonzero(counted)
    extras = [column[positions] for column in _entropy_and_rank(predictor, sentences)] if entropy else []
    unknown = predictor.is_unknown(sentences.ids[positions])
    return WordColumns(positions.searchsorted(edges), typed, where, log10[positions], unknown, *extras)


def typed_tokens(predictor: Predictor, lines: Sequence[str]) -> tuple[list[str], Array]:
    """Each predicted token as it was typed, and (tokens, 2) where in its line."""
    typed: list[str] = []
    spans: list[int] = []
    codec = predictor.codec
    end_token, as_typed = predictor.vocabulary.word(codec.end_id), codec.unit.as_typed
    for line in lines:
        for sentence in predictor.align(line):
            end = 0
            for token in sentence:
                typed.append(as_typed(token, line))
                spans += token.start, (end := token.end)
            if codec.appends_end:
                typed.append(end_token)
                spans += end, end
    return typed, np.array(spans, np.int64).reshape(-1, 2)


def spaced_words(lines: Sequence[str], offsets: Array | None = None) -> Spans:
    """What stands between spaces, from each line's offset on."""
    firsts = [0] * len(lines) if offsets is None else offsets.tolist()
    return [
        [match.span() for match in _SPACED_WORD.finditer(line, first)]
        for line, first in zip(lines, firsts, strict=True)
    ]


def word_columns(
    predictor: Predictor, lines: Sequence[str], scores: TokenScores, tokens: WordColumns, words: Spans
) -> WordColumns:
    """A row for each word: its tokens' scores summed; its first one's entropy and rank.

    With the lines laid end to end, a token belongs to the first word that ends after it starts.
    """
    assert tokens.spans is not None
    positions = np.flatnonzero(scores.counted)
    offsets = np.cumsum([0, *map(len, lines)])[:-1]  # (lines,)
    starts = tokens.spans[:, 0] + np.repeat(offsets, np.diff(tokens.bounds))
    text_ends = offsets + np.array([len(line.rstrip()) for line in lines], np.int64)
    is_end = predictor.codec.end_positions(scores.sentences)[positions]
    rows = np.flatnonzero(
        ~is_end & (starts < np.repeat(text_ends, np.diff(tokens.bounds)))
    )  # those in a word
    log10 = tokens.log10[rows].astype(np.float64)
    if scores.log10_boundary is not None and (begins_word := predictor.codec.unit.word_starts) is not None:
        spaced = _laid_end_to_end(spaced_words(lines), offsets)
        owners = spaced[:, 1].searchsorted(starts[rows], "right")
        firsts, lasts = np.diff(owners, prepend=-1) > 0, np.diff(owners, append=len(spaced)) > 0
        firsts &= starts[rows] <= spaced[owners, 0]  # not where the word began in a given text
        ids = scores.sentences.ids
        log10 += corrections(ids, begins_word, scores.log10_boundary, positions[rows], firsts, lasts)

    spans = np.array(list(chain.from_iterable(words)), np.int64).reshape(-1, 2)
    word_starts, word_ends = _laid_end_to_end(words, offsets).T
    owners = word_ends.searchsorted(starts[rows], "right")
    owned, first_rows = np.unique(owners, return_index=True)

    def by_word(values: Array, missing: float) -> Array:
        """`values` has one for each word that owns a token."""
        column = np.full(len(spans), missing, values.dtype)
        column[owned] = values
        return column

    # Rounding can put a near certainty just above 1.
    sums = np.minimum(np.bincount(owners, log10, len(spans)).astype(np.float64), 0)
    # A word that lies wholly inside the last token of the word before has no figure of its own.
    token_ends = np.append(0, (starts + np.diff(tokens.spans).ravel())[rows])
    is_inside = token_ends[starts[rows].searchsorted(word_starts)] >= word_ends
    is_inside[owned] = False
    sums[is_inside] = np.nan
    return WordColumns(
        np.cumsum([0, *map(len, words)]),
        [line[start:end] for line, own in zip(lines, words, strict=True) for start, end in own],
        spans,
        sums,
        np.bincount(owners, tokens.unknown[rows], len(spans)) > 0,
        None if tokens.entropy is None else by_word(tokens.entropy[rows[first_rows]], np.nan),
        None if tokens.rank is None else by_word(tokens.rank[rows[first_rows]], 0),
    )


def _laid_end_to_end(words: Spans, offsets: Array) -> Array:
    """(words, 2) their spans, where line i begins at offsets[i]."""
    spans: Array = np.array(list(chain.from_iterable(words)), np.int64).reshape(-1, 2)
    spans += np.repeat(offsets, list(map(len, words)))[:, None]
    return spans


def _split_tokens(predictor: Predictor, lines: Sequence[str], sentences: Sentences) -> list[str] | None:
    """The quick way for pretokenized lines, unless markers in the text make them differ from their tokens."""
    if not predictor.codec.splits_at_spaces(predictor.raw):
        return None
    end = f" {predictor.vocabulary.word(predictor.codec.end_id)} "
    typed = (end.join(line for line in lines if line and not line.isspace()) + end).split()
    return typed if len(typed) == sentences.predictions else None


def _entropy_and_rank(predictor: Predictor, sentences: Sentences) -> tuple[Array, Array]:
    entropy, rank = np.zeros(len(sentences.ids)), np.zeros(len(sentences.ids), np.int64)
    for positions, probs in predictor.model.distributions(sentences):
        entropy[positions] = np.where(probs.any(axis=1), entropy_bits(probs), np.nan)
        rank[positions] = ranks(probs, sentences.ids[positions])
    return entropy, rank
