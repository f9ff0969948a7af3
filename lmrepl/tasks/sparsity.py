"""How much of new text a corpus's n-grams fail to cover."""

import numpy as np

from lmrepl.ids import Sentences
from lmrepl.models.ngram.counts import count_ngrams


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
