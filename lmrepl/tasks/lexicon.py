"""A corpus as whole words and marks, whether its tokens are words, characters or subwords."""

import re
from typing import NamedTuple

import numpy as np

from lmrepl.ids import Array, Sentences, ranges
from lmrepl.tokens.traits import Traits

HASH_BASE = np.uint64(0x9E3779B97F4A7C15)  # a hash is numbers as digits in this odd base, modulo 2^64
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # Japanese and Chinese
_ACCENTS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff\u0e31-\u0e4e"  # \w lacks these
_LETTER = rf"(?:[^\W_{_UNSPACED}]|[{_ACCENTS}])"
# The most words that a reader could count: "half-past" and "don't" are two each.
WORD = re.compile(rf"[{_UNSPACED}]|{_LETTER}+")
_INSIDE_A_WORD = re.compile(rf"{_LETTER}|['’\ufffd-]")  # U+FFFD is what part of a character decodes to


class Lexicon(NamedTuple):
    spellings: list[str]  # each different word or mark, in small letters; a marker's is empty
    words: Sentences  # the text, as places in `spellings`
    firsts: Array  # (words + 1,) where each word's tokens begin in the corpus
    is_spaced: Array  # (words,) whether a space comes before it


def words_in(text: str) -> list[str]:
    return [word.casefold() for word in WORD.findall(text)]


def lexicon_of(text: Sentences, traits: Traits) -> Lexicon:
    ids, size = text.ids, len(traits.utf8)
    pieces = [content.decode(errors="replace") for content in traits.utf8]
    has_space = np.array([piece[:1].isspace() for piece in pieces])
    begins = np.ones(len(ids), bool)
    if not (has_space | traits.special).all():  # a word may take several tokens
        is_blank = np.array([piece.isspace() for piece in pieces])
        opens, closes = (
            np.array([bool(_INSIDE_A_WORD.match(piece[edge])) for piece in pieces])
            for edge in (slice(1), slice(-1, None))
        )
        after_blank = is_blank[ids[:-1]] & ~traits.special[ids[1:]]
        begins[1:] = ~(closes[ids[:-1]] & opens[ids[1:]] | after_blank)
    firsts = np.append(np.flatnonzero(begins), len(ids))
    runs = ids[firsts[:-1]]  # a run of one token is known by its id, and longer ones are numbered after those
    if len(long := np.flatnonzero(np.diff(firsts) > 1)):
        lengths = firsts[long + 1] - firsts[long]
        hashes = hash_rows(Sentences.from_lengths(ids[ranges(firsts[long], lengths)], lengths))
        _, examples, numbers = np.unique(hashes, return_index=True, return_inverse=True)
        runs[long] = size + numbers
        for word in long[examples].tolist():
            tokens = ids[firsts[word] : firsts[word + 1]].tolist()
            pieces.append(b"".join(traits.utf8[token] for token in tokens).decode(errors="replace"))
    known = {"": 0}
    numbered = np.array([known.setdefault(each.strip().lower(), len(known)) for each in pieces], np.int32)
    words = Sentences(numbered[runs], firsts.searchsorted(text.bounds))
    return Lexicon(list(known), words, firsts, has_space[ids[firsts[:-1]]])


def hash_rows(rows: Sentences) -> Array:
    """(rows,) uint64"""
    places = np.arange(len(rows.ids)) - np.repeat(rows.starts, rows.lengths)
    terms = (rows.ids.astype(np.uint64) + np.uint64(1)) * HASH_BASE ** places.astype(np.uint64)
    hashes: Array = np.diff(np.append(np.uint64(0), np.cumsum(terms))[rows.bounds])
    return hashes
