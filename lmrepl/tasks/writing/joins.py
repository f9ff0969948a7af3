"""What it costs to leave one passage for another at a word that they share.

"I shall write to Mr. Rucastle" and "Mr. Rucastle seemed to be" share two words, but they are an object in one
and a subject in the other. No grammar is known here. A join is trusted as far as the words around it play
alike roles in both passages, and it falls at an alike point of their clauses.
"""

from collections.abc import Sequence

import numpy as np

from lmrepl.ids import Array, Sentences
from lmrepl.tasks.lexicon import WORD
from lmrepl.tasks.writing.tuning import TUNED
from lmrepl.tokens.marks import STOPS

EDGE = 0  # the word before and after each sentence
_WORDS_AT_ONCE = 8192


class Roles:
    """Words play alike roles if they have alike neighbours, as "his" and "the" do."""

    def __init__(self, spellings: Sequence[str], text: Array) -> None:
        """text: (positions,) places in `spellings`"""
        self.counts = np.bincount(text, minlength=len(spellings))
        self.sizes = np.array([len(WORD.findall(each)) for each in spellings])  # in words; 0 for a mark
        self.is_stop = np.array([each[-1:] in STOPS for each in spellings]) & (self.sizes == 0)
        by_count = np.argsort(-self.counts, kind="stable")
        common = by_count[: TUNED.roles]
        ranks, width = np.argsort(by_count), TUNED.neighbours + 1
        near = np.minimum(ranks[text], TUNED.neighbours)  # all rarer neighbours count as one
        words, columns = np.append(text[1:], text[:-1]), np.append(near[:-1], width + near[1:])
        endings = np.unique([each[-2:] for each in spellings], return_inverse=True)[1]
        # Each word counts once towards its ending, or "the" would speak for "breathe".
        by_ending = _table(endings[words], columns, endings.max() + 1, 2 * width, 1 / self.counts[words])
        by_ending *= 2 * TUNED.ending_weight / np.maximum(by_ending.sum(axis=1, keepdims=True), 1e-9)

        def profiles(first: int, stop: int) -> Array:
            """(words, 2 × width) the square roots of their shares of each neighbour, left then right."""
            own, chosen = by_count[first:stop], (ranks[words] >= first) & (ranks[words] < stop)
            table = _table(ranks[words[chosen]] - first, columns[chosen], len(own), 2 * width)
            table += by_ending[endings[own]]
            roots: Array = np.sqrt(table / np.maximum(table.sum(axis=1, keepdims=True), 1e-9))
            return roots

        usual = profiles(0, TUNED.roles)
        mean = usual.mean(axis=0)
        axes = np.linalg.eigh((usual - mean).T @ (usual - mean))[1][:, -TUNED.role_size :]
        vectors = (usual - mean) @ axes  # (roles, role_size)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9
        nearest = [
            ((profiles(first, first + _WORDS_AT_ONCE) - mean) @ axes @ vectors.T).argmax(axis=1)
            for first in range(len(common), len(spellings), _WORDS_AT_ONCE)
        ]
        self.of = np.concatenate([np.arange(len(common)), *nearest])[ranks].astype(np.int32)  # (words,)
        self._unlikeness = np.clip(1 - vectors @ vectors.T, 0, 1)  # (roles, roles)

    def unlike(self, ones: Array, others: Array) -> Array:
        """From 0 for the same role to 1 for roles with nothing in common."""
        unlikeness: Array = self._unlikeness.take(ones * len(self._unlikeness) + others)
        return unlikeness


def _table(rows: Array, columns: Array, height: int, width: int, weights: Array | None = None) -> Array:
    cells = np.bincount(rows.astype(np.int64) * width + columns, weights, height * width)
    return cells.reshape(height, width).astype(np.float32)


class Places:
    """Each word of some sentences, and how it stands in its own. A clause is whatever lies between marks.

    All arrays are (positions,).
    """

    def __init__(self, text: Sentences, roles: Roles) -> None:
        self.roles, self.word, self.role = roles, text.ids, roles.of[text.ids]
        self.sentence = np.repeat(np.arange(len(text), dtype=np.int32), text.lengths)
        self.start, self.end = text.starts[self.sentence], text.bounds[1:][self.sentence] - 1  # at its edges
        self.count = np.cumsum(roles.sizes[text.ids], dtype=np.int32)  # words so far, this one included
        self.information = np.cumsum(np.log(roles.counts.sum() / np.maximum(roles.counts, 1))[text.ids])
        is_mark = roles.sizes[text.ids] == 0
        mark_before, mark_after = latest(is_mark), earliest(np.roll(is_mark, -1)) + 1
        self.depth = np.log1p(np.arange(len(text.ids)) - mark_before, dtype=np.float32)
        self.rest = np.log(mark_after - np.arange(len(text.ids)), dtype=np.float32)
        self.clause_opening = self.role.take(mark_before + 1, mode="clip")
        self.clause_end = self.word.take(mark_after, mode="clip")
        self.sentence_opening = self.role[earliest(~is_mark)[self.start]]
        stops = latest(roles.is_stop[text.ids])[self.end]
        self.stop = np.where(self.count[stops] == self.count[self.end], self.word[stops], EDGE)

    def cost(self, here: Array, there: Array, parted: Array) -> Array:
        """Of going on after each place `there` instead of `here`. It is -log of the trust in the join."""
        doubt = self.doubt_before(self, here, there) + self._doubt_after(here, there)
        left, right = (self.roles.unlike(self.role[here + side], self.role[there + side]) for side in (-1, 1))
        doubt += TUNED.both_sides * left * right
        doubt += TUNED.skipped * np.log1p(self.count[parted] - self.count[self.start[there]])
        doubt -= TUNED.shared * np.log1p(self.information[there] - self.information[parted])
        cost: Array = np.logaddexp(0, TUNED.join + doubt)
        return cost

    def doubt_before(self, other: "Places", here: Array, there: Array) -> Array:
        """How unlike what leads up to each of `other`'s places `here` is to what leads up to ours `there`."""
        unlike, starts, own_starts = self.roles.unlike, other.start[here], self.start[there]
        doubt: Array = TUNED.clause_depth * abs(other.depth[here] - self.depth[there])
        doubt += TUNED.clause_opening * unlike(other.clause_opening[here], self.clause_opening[there])
        doubt += TUNED.sentence_opening * unlike(other.sentence_opening[here], self.sentence_opening[there])
        for back, weight in enumerate(TUNED.before, 1):
            ones, others = np.maximum(here - back, starts), np.maximum(there - back, own_starts)
            doubt += weight * unlike(other.role[ones], self.role[others])
        return doubt

    def _doubt_after(self, here: Array, there: Array) -> Array:
        doubt: Array = TUNED.clause_rest * abs(self.rest[here] - self.rest[there])
        doubt += TUNED.clause_end * (self.clause_end[here] != self.clause_end[there])
        doubt += TUNED.stop * (self.stop[here] != self.stop[there])
        ends, own_ends = self.end[here], self.end[there]
        for ahead, weight in enumerate(TUNED.after, 1):
            ones, others = np.minimum(here + ahead, ends), np.minimum(there + ahead, own_ends)
            doubt += weight * self.roles.unlike(self.role[ones], self.role[others])
        return doubt

    def parted(self, other: "Places", here: Array, there: Array) -> Array:
        """Our last place before the words that are the same up to `other`'s `here` and our `there`."""
        back, same = np.zeros(len(here), int), np.arange(len(here))
        while len(same):
            ones, others = other.word[here[same] - back[same]], self.word[there[same] - back[same]]
            same = same[(ones == others) & (ones != EDGE)]
            back[same] += 1
        parted: Array = there - back
        return parted


def latest(is_so: Array) -> Array:
    """For each position, the last one up to it where `is_so`; 0 if there is none."""
    return np.maximum.accumulate(np.where(is_so, np.arange(len(is_so)), 0))


def earliest(is_so: Array) -> Array:
    """For each position, the first one from it on where `is_so`; the last of all if there is none."""
    return len(is_so) - 1 - latest(is_so[::-1])[::-1]
