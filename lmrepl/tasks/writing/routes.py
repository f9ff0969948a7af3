"""Plans sentences as routes through the corpus: a few passages, joined where they share a word.

No passage may be long enough to be a copy. The search is a beam search with one step for each join, so that
a passage is left at the best of all its places, and only for one that leads to a proper end.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lmrepl.ids import Array, Sentences, ranges
from lmrepl.tasks.copies import COPY_LENGTH
from lmrepl.tasks.lexicon import Lexicon, lexicon_of, words_in
from lmrepl.tasks.writing.joins import EDGE, Places, Roles, latest
from lmrepl.tasks.writing.tuning import TUNED
from lmrepl.tokens.marks import CLOSERS, SPEECH
from lmrepl.tokens.traits import Traits

Indexes = list[tuple[Array, Array]]  # for each of two orders, places and their sorted keys


@dataclass
class Goal:
    """What a route must be. The constraints narrow it."""

    openings: Array  # (sentences,) how likely each is to give the first words
    typed: Sentences | None  # the sentence so far, as one row with its markers
    in_speech: bool  # whether a quote is open
    topics: list[int]  # the text's tokens so far
    min_words: int
    max_words: int
    max_characters: float
    longest_run: int  # of words from one passage
    sources: Array | None  # (sentences,) bool: those that may give passages
    endings: Array | None  # (sentences,) bool: those that may give the last one
    waypoints: tuple[Array, ...]  # positions; the route passes one of each array


class Routes(NamedTuple):
    """A row for each route. It has entered its last passage, and not yet left it."""

    path: Array  # (n, 2 × joins) the first and last position of each passage before that
    first: Array  # (n,) the position that it goes on with
    run: Array  # (n,) the words before that which the passage has too
    words: Array  # (n,) before that
    characters: Array  # (n,)
    cost: Array  # (n,)
    missing: Array  # (n, waypoints) bool

    def take(self, rows: Array) -> "Routes":
        return Routes(*(column[rows] for column in self))


class Planner:
    def __init__(self, text: Sentences, lexicon: Lexicon, traits: Traits, unknown_id: int | None) -> None:
        self._tokens, self._lexicon, self._traits = text.ids, lexicon, traits
        self._roles = Roles(lexicon.spellings, lexicon.words.ids)
        self.places = places = Places(lexicon.words, self._roles)
        self._characters = np.cumsum(traits.characters[text.ids])[lexicon.firsts[1:] - 1]  # like places.count
        self._is_writable = np.ones(len(text), bool)  # (sentences,)
        self._is_writable[text.bounds.searchsorted(np.flatnonzero(text.ids == unknown_id), "right") - 1] = (
            False
        )
        # Two orders of the places. In each, a word's places are adjacent, and those in alike company closest.
        word, size = places.word.astype(np.int64) * TUNED.roles, TUNED.roles
        self._keys = [
            (word + np.roll(places.role, side)) * size + np.roll(places.role, 2 * side) for side in (1, -1)
        ]
        self._words_left = places.count[places.end] - places.count
        inner = np.flatnonzero((places.word != EDGE) & (self._words_left > 0))
        self._orders = [inner[np.argsort(keys[inner], kind="stable")] for keys in self._keys]
        self._usual_indexes: dict[int, Indexes] = {}

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {spelling: number for number, spelling in enumerate(self._lexicon.spellings)}

    @cached_property
    def _in_speech(self) -> Array:
        """(positions,) whether the latest quote was an opening one."""
        word, spellings = self.places.word, self._lexicon.spellings
        is_straight = np.array([each == '"' for each in spellings])[word]
        opens = np.array([each in SPEECH for each in spellings])[word]
        opens |= is_straight & (self._lexicon.is_spaced | (np.roll(word, 1) == EDGE))
        closes = np.array([each in CLOSERS for each in spellings])[word] | is_straight
        closes |= (word == EDGE) & np.roll(opens, -1)  # each paragraph of a long speech opens it again
        in_speech: Array = opens[latest(opens | closes)]
        return in_speech

    @cached_property
    def _interrupts(self) -> Array:
        """(positions,) whether it lies at or in a break of a speech, whose halves need each other."""
        speech = self._in_speech
        is_outside = ~(speech & np.roll(speech, -1) & np.roll(speech, -2))
        interrupts: Array = is_outside & (latest(speech)[self.places.end - 1] > np.arange(len(speech)) + 2)
        return interrupts

    @cached_property
    def _is_topic(self) -> Array:
        """(tokens,) whether it is a rare word that comes in bursts, as people and things do."""
        counts = np.bincount(self._tokens, minlength=len(self._traits.lexical))
        order = np.argsort(self._tokens, kind="stable")
        soon_again = (np.diff(self._tokens[order]) == 0) & (np.diff(order) < 100)
        bursts = np.bincount(self._tokens[order[1:][soon_again]], minlength=len(counts))
        by_chance = counts * counts * 100 / len(self._tokens)
        is_topic: Array = self._traits.lexical & (bursts > 2 * by_chance + 1)
        return is_topic

    def occurrences(self, phrase: str) -> Array:
        """The positions at which its words end."""
        wanted, spellings = words_in(phrase), self._lexicon.spellings
        if not wanted:
            return np.flatnonzero(self.places.word == self._numbers.get(phrase.strip(), -1))
        lasts = [n for n, each in enumerate(spellings) if wanted[-1] in each and wanted[-1] in words_in(each)]
        found: Array = np.flatnonzero(np.isin(self.places.word, lasts))
        if len(wanted) == 1:
            return found
        before = (self.places.word[max(end - len(wanted), 0) : end + 1].tolist() for end in found.tolist())
        texts = (" ".join(spellings[word] for word in words) for words in before)
        return found.compress([words_in(text)[-len(wanted) :] == wanted for text in texts])

    def plan(self, goal: Goal, rng: np.random.Generator, noise: float) -> tuple[list[Array], Array]:
        """The tokens and costs of the cheapest routes that are found. `noise` blurs which those are."""
        usable = self._is_writable & (True if goal.sources is None else goal.sources)
        indexes, found = self._indexes(goal, usable), []
        for _ in range(TUNED.searches):
            found += self._search(self._begun(goal, usable, rng), goal, indexes, rng, noise)
            if any(cost <= TUNED.most_cost for cost, _ in found):
                break
        different = {tokens.tobytes(): (cost, tokens) for cost, tokens in sorted(found, key=lambda x: -x[0])}
        best = sorted(different.values(), key=lambda each: each[0])[: TUNED.routes]
        return [tokens for _, tokens in best], np.array([cost for cost, _ in best])

    def _search(
        self, routes: Routes, goal: Goal, indexes: tuple[Indexes, ...], rng: np.random.Generator, noise: float
    ) -> list[tuple[float, Array]]:
        places, (anywhere, closings) = self.places, indexes
        unjoined = self._finished(routes, goal, rng, noise)  # copies, unless typed words come before them
        found = [] if goal.typed is None else unjoined
        # A later passage adds about three words less than its run, since it begins with the shared ones.
        joins_needed = (goal.min_words - goal.longest_run) // (goal.longest_run - 3) + 1 + len(goal.waypoints)
        for joins in range(joins_needed + 3):
            left = self._left(routes, goal)
            if not len(left.first) or (joins >= joins_needed and len(found) >= TUNED.routes):
                break
            near_the_end = left.words + goal.longest_run > goal.min_words
            ending = self._joined(left.take(np.flatnonzero(near_the_end)), closings)
            found += self._finished(ending, goal, rng, noise)
            if joins + 1 < joins_needed or len(found) < TUNED.routes:
                routes = self._joined(left, anywhere)
                ahead = places.count[routes.first - 1] + goal.longest_run - routes.run
                promise = routes.cost - TUNED.progress * routes.words + noise * rng.gumbel(size=len(ahead))
                missing = self._missing(routes, goal, places.count.searchsorted(ahead))
                promise += TUNED.detour * missing.sum(axis=1)
                routes = routes.take(np.argsort(promise)[: TUNED.beam])
        return found or (unjoined if goal.longest_run >= COPY_LENGTH else [])

    def _indexes(self, goal: Goal, usable: Array) -> tuple[Indexes, ...]:
        """Where a route may enter a passage, and where its last one."""

        def indexes(allowed: Array) -> Indexes:
            orders = [order[allowed[order]] for order in self._orders]
            return [
                (order, keys[order]) for order, keys in zip(orders, self._keys, strict=True) if len(order)
            ]

        def within(words: int, sentences: Array, is_usual: bool) -> Indexes:
            if is_usual and words in self._usual_indexes:
                return self._usual_indexes[words]
            found = indexes(sentences[self.places.sentence] & (self._words_left < words))
            return self._usual_indexes.setdefault(words, found) if is_usual else found

        endings = usable & (True if goal.endings is None else goal.endings)
        anywhere = within(len(self._tokens), usable, goal.sources is None)
        closings = within(goal.longest_run, endings, goal.sources is None and goal.endings is None)
        if goal.waypoints:
            leading = np.zeros(len(self.places.word), bool)
            leading[
                np.concatenate(goal.waypoints)[:, None] - np.arange(1, goal.longest_run) % len(leading)
            ] = 1
            anywhere = anywhere + indexes(leading & usable[self.places.sentence])
            closings = closings + indexes(
                leading & endings[self.places.sentence] & (self._words_left < goal.longest_run)
            )
        return anywhere, closings

    def _begun(self, goal: Goal, usable: Array, rng: np.random.Generator) -> Routes:
        """At the starts of sentences, or at the places that are most like the end of what is typed."""
        places, starts = self.places, self._lexicon.words.starts
        if goal.typed is None:
            fits = self._in_speech[starts] == goal.in_speech
            chances = usable * goal.openings * np.where(fits, 1, 1e-6)
            for positions in goal.waypoints:  # a name often opens its sentence
                early = positions[positions - places.start[positions] < goal.longest_run]
                chances[places.sentence[early]] += (
                    usable[places.sentence[early]] * chances.sum() / len(positions)
                )
            drawn = np.cumsum(chances).searchsorted(rng.random(TUNED.openings) * chances.sum(), "right")
            entries = starts[np.unique(drawn[drawn < len(starts)])]
            run, cost = np.zeros(len(entries), int), np.zeros(len(entries))
        else:
            own = lexicon_of(goal.typed, self._traits)
            rarest = int(
                np.where(self._roles.sizes * self._roles.counts, self._roles.counts, np.inf).argmin()
            )
            words = [self._numbers.get(own.spellings[word], EDGE) or rarest for word in own.words.ids[1:-1]]
            typed = Places(Sentences.from_rows([[EDGE, *words, EDGE]]), self._roles)
            # Any rare word may stand in for one that the corpus lacks.
            is_last = (
                self._roles.counts[places.word] == 1 if words[-1] == rarest else places.word == words[-1]
            )
            entries = np.flatnonzero(is_last & usable[places.sentence] & (self._words_left > 0))
            last = np.full(len(entries), len(words))
            cost = places.doubt_before(typed, last, entries) + (self._in_speech[entries] != goal.in_speech)
            best = np.argsort(cost + 0.3 * rng.gumbel(size=len(cost)))[: TUNED.openings]
            entries, cost = entries[best], cost[best]
            run = places.count[entries] - places.count[places.parted(typed, last[best], entries)]
        zeros, missing = np.zeros(len(entries), int), np.ones((len(entries), len(goal.waypoints)), bool)
        return Routes(np.zeros((len(entries), 0), int), entries + 1, run, zeros, zeros, cost, missing)

    def _to(self, routes: Routes, lasts: Array, goal: Goal) -> Routes:
        """Each route, having left its passage after `lasts`; without those that break a limit."""
        count, before = self.places.count, routes.first - 1
        added = count[lasts] - count[before]
        characters = routes.characters + self._characters[lasts] - self._characters[before]
        path, words = np.column_stack([routes.path, routes.first, lasts]), routes.words + added
        missing = self._missing(routes, goal, lasts)
        longer = Routes(path, lasts + 1, routes.run + added, words, characters, routes.cost, missing)
        fits = (longer.run <= goal.longest_run) & (words <= goal.max_words)
        return longer.take(np.flatnonzero(fits & (characters <= goal.max_characters)))

    def _missing(self, routes: Routes, goal: Goal, lasts: Array) -> Array:
        missing: Array = routes.missing.copy()
        for column, positions in enumerate(goal.waypoints):
            missing[:, column] &= positions.searchsorted(routes.first) == positions.searchsorted(
                lasts, "right"
            )
        return missing

    def _left(self, routes: Routes, goal: Goal) -> Routes:
        """Each route at each place where it may leave its passage."""
        room = np.minimum(self.places.end[routes.first - 1] - routes.first, goal.longest_run + 3)
        return self._to(routes.take(np.repeat(np.arange(len(room)), room)), ranges(routes.first, room), goal)

    def _joined(self, routes: Routes, indexes: Indexes) -> Routes:
        """Each route in some of the other passages that have the word at which it left its own."""
        places, lasts = self.places, routes.first - 1
        word, rows, there = places.word[lasts].astype(np.int64), np.zeros(0, int), np.zeros(0, int)
        for number, (order, keys) in enumerate(indexes):  # the word's places that are nearest in each order
            own = keys.searchsorted(np.stack([word, word + 1]) * TUNED.roles**2)
            nearest = keys.searchsorted(self._keys[number % 2][lasts])
            first, stop = np.clip(nearest + np.array([[-1], [1]]) * (TUNED.partners // 4), *own)
            # A rare word's places were all found in the first order.
            sizes = (stop - first) * ((own[1] - own[0] > TUNED.partners // 4) | (number % 2 == 0))
            rows = np.append(rows, np.repeat(np.arange(len(lasts)), sizes))
            there = np.append(there, order[ranges(first, sizes)])
        here = lasts[rows]
        # Where the next word is the same too, the passages have not parted yet.
        parts = (places.word[here + 1] != places.word[there + 1]) & (self._words_left[here] > 0)
        parts &= self._in_speech[here] == self._in_speech[there]
        parts &= ~self._interrupts[here] & ~self._interrupts[there]
        parts &= places.start[here] != places.start[there]
        routes, here, there = routes.take(rows[parts]), here[parts], there[parts]
        parted = places.parted(places, here, there)
        run, cost = places.count[there] - places.count[parted], places.cost(here, there, parted)
        return routes._replace(first=there + 1, run=run, cost=routes.cost + cost)

    def _finished(
        self, routes: Routes, goal: Goal, rng: np.random.Generator, noise: float
    ) -> list[tuple[float, Array]]:
        """The cheapest that can follow their passage to the end of its sentence: costs and tokens."""
        routes = self._to(routes, self.places.end[routes.first - 1] - 1, goal)
        fits = (routes.words >= goal.min_words) & ~routes.missing.any(axis=1)
        if goal.endings is not None:
            fits &= goal.endings[self.places.sentence[routes.first]]
        routes = routes.take(np.flatnonzero(fits))
        costs, firsts = routes.cost + noise * rng.gumbel(size=len(routes.cost)), self._lexicon.firsts
        topics = {token for token in goal.topics if self._is_topic[token]}
        found = []
        for row in np.argsort(costs)[: 3 * TUNED.routes].tolist():
            passages = routes.path[row].reshape(-1, 2).tolist()
            tokens = np.concatenate(
                [self._tokens[firsts[first] : firsts[last + 1]] for first, last in passages]
            )
            found.append((costs[row] - TUNED.topic * (not topics.isdisjoint(tokens.tolist())), tokens))
        return found
