"""Joins the scores of tokens to the words as they were typed."""

import re
from collections.abc import Sequence
from itertools import compress

import numpy as np

from lmrepl.ids import Array, Sentences
from lmrepl.results.scores import WordColumns
from lmrepl.tasks.boundaries import corrections
from lmrepl.tasks.predictor import Predictor, entropy_bits, ranks
from lmrepl.tokens.characters import SPACE

_SPACED_WORD = re.compile(r"\S+")


def word_columns(
    predictor: Predictor,
    lines: Sequence[str],
    sentences: Sentences,
    edges: Array,
    counted: Array,
    log10: Array,
    *,
    spans: bool,
    by_spaces: bool,
    entropy: bool,
    log10_boundary: Array | None = None,
) -> WordColumns:
    """A row for each `counted` position. Line i has the positions edges[i] to edges[i + 1].

    `log10_boundary` corrects words that are made of subwords; see boundaries.py.
    """
    predicted = np.ones(len(counted), bool)
    predicted[sentences.starts] = False
    typed, where = None if spans or by_spaces else _split_tokens(predictor, lines, sentences), None
    if typed is None:
        typed, where = _aligned_tokens(predictor, lines)
    if not (kept := counted[predicted]).all():
        typed, where = list(compress(typed, kept)), None if where is None else where[kept]
    positions = np.flatnonzero(counted)
    extras = [column[positions] for column in _entropy_and_rank(predictor, sentences)] if entropy else []
    unknown = predictor.is_unknown(sentences.ids[positions])
    tokens = WordColumns(positions.searchsorted(edges), typed, where, log10[positions], unknown, *extras)
    if not by_spaces:
        return tokens
    is_end = predictor.codec.appends_end & np.isin(sentences.ids[positions], predictor.ends)
    rows = np.flatnonzero(~is_end & ~_is_trailing_space(lines, tokens))
    words, owners = _by_spaces(lines, tokens, rows)
    if log10_boundary is not None and (subwords := predictor.codec.subwords):
        owned, first_rows, lengths = np.unique(owners, return_index=True, return_counts=True)
        firsts, lasts = positions[rows[first_rows]], positions[rows[first_rows + lengths - 1]]
        words.log10[owned] += corrections(sentences.ids, subwords.begins_word, log10_boundary, firsts, lasts)
        np.minimum(words.log10, 0, out=words.log10)  # rounding can put a near certainty just above 1
    return words


def _is_trailing_space(lines: Sequence[str], tokens: WordColumns) -> Array:
    """(rows,) the tokens that begin after their line's last word, and so belong to none."""
    assert tokens.spans is not None
    text_ends = np.array([len(line.rstrip()) for line in lines], np.int64)
    trailing: Array = tokens.spans[:, 0] >= np.repeat(text_ends, np.diff(tokens.bounds))
    return trailing


def _split_tokens(predictor: Predictor, lines: Sequence[str], sentences: Sentences) -> list[str] | None:
    """The quick way for pretokenized lines, unless markers in the text make them differ from their tokens."""
    if not predictor.codec.splits_at_spaces(predictor.raw):
        return None
    end = f" {predictor.vocabulary.word(predictor.codec.end_id)} "
    typed = (end.join(line for line in lines if line and not line.isspace()) + end).split()
    return typed if len(typed) == sentences.predictions else None


def _aligned_tokens(predictor: Predictor, lines: Sequence[str]) -> tuple[list[str], Array]:
    typed: list[str] = []
    spans: list[int] = []
    end_token = predictor.vocabulary.word(predictor.codec.end_id)
    are_pieces = predictor.codec.subwords is not None  # several may share one typed character
    for line in lines:
        for sentence in predictor.align(line):
            end = 0
            for _, text, start, end, _ in sentence:
                typed.append(text if are_pieces or text == SPACE else line[start:end])
                spans += start, end
            if predictor.codec.appends_end:
                typed.append(end_token)
                spans += end, end
    return typed, np.array(spans, np.int64).reshape(-1, 2)


def _entropy_and_rank(predictor: Predictor, sentences: Sentences) -> tuple[Array, Array]:
    entropy, rank = np.zeros(len(sentences.ids)), np.zeros(len(sentences.ids), np.int64)
    for positions, probs in predictor.model.distributions(sentences):
        entropy[positions] = np.where(probs.any(axis=1), entropy_bits(probs), np.nan)
        rank[positions] = ranks(probs, sentences.ids[positions])
    return entropy, rank


def _by_spaces(lines: Sequence[str], tokens: WordColumns, real: Array) -> tuple[WordColumns, Array]:
    """A row for each space-separated word: its tokens' scores summed; its first one's entropy and rank.

    `real` has the rows of `tokens` that were typed. The second result is (real,) the word of each.
    """
    assert tokens.spans is not None
    found = [list(_SPACED_WORD.finditer(line)) for line in lines]
    words = [match for matches in found for match in matches]
    bounds = np.cumsum([0, *map(len, found)])
    spans = np.array([match.span() for match in words], np.int64).reshape(-1, 2)

    # With the lines laid end to end, a token belongs to the first word that ends after it starts.
    offsets = np.cumsum([0, *map(len, lines)])[:-1]
    token_starts = (tokens.spans[:, 0] + np.repeat(offsets, np.diff(tokens.bounds)))[real]
    owners = (spans[:, 1] + np.repeat(offsets, np.diff(bounds))).searchsorted(token_starts, "right")

    def of_first_token(column: Array | None, missing: float) -> Array | None:
        if column is None:
            return None
        values = np.full(len(words), missing, column.dtype)
        rows, firsts = np.unique(owners, return_index=True)
        values[rows] = column[real[firsts]]
        return values

    columns = WordColumns(
        bounds,
        [match.group() for match in words],
        spans,
        np.bincount(owners, tokens.log10[real], len(words)).astype(np.float64),
        np.bincount(owners, tokens.unknown[real], len(words)) > 0,
        of_first_token(tokens.entropy, np.nan),
        of_first_token(tokens.rank, 0),
    )
    return columns, owners
