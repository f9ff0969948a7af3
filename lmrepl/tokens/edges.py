"""The edges between sentences, and sentences joined into documents and parted again."""

from __future__ import annotations

from collections.abc import Iterable
from enum import IntEnum

import numpy as np

from lmrepl.ids import END, START, Array, Sentences

# It takes the place of </s> where a paragraph ends. Its name has a space, so no word of any text is it.
PARAGRAPH_END = "<new paragraph>"


class Edge(IntEnum):
    """What comes before a sentence. Where several meet, the greatest stands for them all."""

    NONE = 0  # it runs on from the sentence before, be there a wrapped line's end between them or not
    LINE = 1
    PARAGRAPH = 2
    DOCUMENT = 3  # the start of a file, of a record, or of the corpus


def join_sentences(sentences: Sentences, opens: Array, ends: Array) -> Sentences:
    """A row for each document. Both arrays are (sentences,): whether it opens one, and the id to end it."""
    ids = sentences.ids.copy()
    ids[sentences.bounds[1:] - 1] = ends
    starts_dropped = np.cumsum(~opens)
    ids = np.delete(ids, sentences.starts[~opens])
    return Sentences(ids, np.append((sentences.starts - starts_dropped)[opens], len(ids)))


def part_sentences(documents: Sentences, ends: Iterable[int]) -> Sentences:
    """A row for each sentence, from <s> to </s>. `ends` are the ids that end one."""
    is_end = np.isin(documents.ids, list(ends))
    ids = np.where(is_end, END, documents.ids).astype(np.int32, copy=False)
    is_end[documents.bounds[1:] - 1] = False
    ids = np.insert(ids, np.flatnonzero(is_end) + 1, START)
    return Sentences(ids, np.append(np.flatnonzero(ids == START), len(ids)))
