"""What trainers share when each row of their text is a whole document."""

from collections.abc import Sequence

import numpy as np

from lmrepl.ids import Array, Sentences

_ENOUGH_OPENINGS = 50


def openings(documents: Sentences, ends: Sequence[int]) -> Array:
    """The positions inside documents after which a text might as well have begun.

    A book has one beginning, which cannot teach how texts begin. So where documents are few, each paragraph
    stands in for one, or failing that each line or sentence. `ends` are the ids of those edges, least first.
    """
    is_inside = np.ones(len(documents.ids), bool)
    is_inside[documents.bounds[1:] - 1] = False
    found = np.zeros(len(documents.ids), bool)
    for end in reversed(ends):
        if len(documents) + np.count_nonzero(found) >= _ENOUGH_OPENINGS:
            break
        found |= is_inside & (documents.ids == end)
    return np.flatnonzero(found)


def cut_after(documents: Sentences, positions: Array, start_id: int) -> Sentences:
    """The same predictions in more rows: a new one begins with `start_id` after each of the positions."""
    is_start = np.insert(documents.is_start, positions + 1, True)
    ids = np.insert(documents.ids, positions + 1, start_id)
    unlisted = None if documents.unlisted is None else np.insert(documents.unlisted, positions + 1, False)
    return Sentences(ids, np.append(np.flatnonzero(is_start), len(ids)), unlisted)
