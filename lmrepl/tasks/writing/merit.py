"""How one draft of a sentence is judged against another."""

import numpy as np

from lmrepl.ids import Array
from lmrepl.tasks.writing.attested import Attested
from lmrepl.tasks.writing.drafts import Drafts
from lmrepl.tasks.writing.material import Material

# A draft's merit is the log2 probability of its tokens, with these corrections. They were chosen on
# Sherlock Holmes, by reading and by the measure in benchmarks/writing.py.
_RARITY_BONUS = 1.0  # times a word's unigram bits, or the blandest draft would win
_MOST_MERIT = 5.0  # for one token, or a few striking passages would come up again and again
_JOIN_COST = 0.7  # times log2 of the overlap's count, since "of the" says little of what may follow
_SHORT_JOIN_COST = 12.0  # for each token by which an overlap falls short
_PUNCTUATION_COST = 5.0  # or clauses would be strung together for ever
_MOOD_WEIGHT = 2.0  # times the log2 probability of a stop, given the sentence's first word


def merit_of_tokens(material: Material, drafts: Drafts, tokens: Array, probs: Array) -> Array:
    """(n,) the bits that each draft gains by its new token, to which the model gave `probs`."""
    traits = material.traits
    is_word = traits.lexical[tokens] | (traits.words[tokens] > 0)
    is_pause = ~is_word & ~traits.stops[tokens] & ~traits.special[tokens]
    merit: Array = np.minimum(np.log2(probs) + _RARITY_BONUS * material.rarity[tokens] * is_word, _MOST_MERIT)
    merit -= _PUNCTUATION_COST * is_pause
    merit += _MOOD_WEIGHT * material.moods.bits(drafts.first_word, tokens)
    return merit


def cost_of_joins(attested: Attested, least_overlap: int, before: Array, after: Array) -> Array:
    """(n,) the bits lost where a token leaves a passage. Both arrays are matches: (n, order)."""
    context = np.minimum((before >= 0).sum(axis=1), least_overlap + 1)
    overlap = (after >= 0).sum(axis=1) - 1
    cost: Array = _SHORT_JOIN_COST * np.maximum(np.minimum(context, least_overlap) - overlap, 0)
    joins = np.flatnonzero((overlap == least_overlap) & (context > overlap))
    cost[joins] += _JOIN_COST * np.log2(attested.counts[least_overlap - 1][before[joins, least_overlap - 1]])
    return cost
