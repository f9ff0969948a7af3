"""Drafts sentences out of what the corpus has said, with the model to choose and to judge.

A token is drawn, by the model's probability, from those that followed the last few tokens in the
corpus. So a sentence is passages of the corpus, joined where they overlap. Several drafts of it grow
side by side; after each token, copies of the best take the places of the worst and the finished.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lmrepl.ids import Array
from lmrepl.tasks.draw import DrawOptions, draw_among
from lmrepl.tasks.predictor import Predictor
from lmrepl.tasks.writing.drafts import MEMORY, NOTHING, Drafts, Request
from lmrepl.tasks.writing.material import Material
from lmrepl.tasks.writing.merit import cost_of_joins, merit_of_tokens
from lmrepl.tokens.traits import NO_PAIR

DRAFTS = 6  # of each sentence
_REPLACED = 1  # of those, after each token
_ENOUGH_FINISHED = 3
# All drafts of a sentence begin with the same few tokens, or the best opening would win every time.
_SHARED_OPENING = 2
# The chance of staying in a passage, where leaving it would be a join with the least overlap.
_STAY = 0.6
_LOOP_WORDS = 3  # this many tokens in a row, and the next, never come twice
# With no n-grams to keep it on known ground, a model draws only from its likelier words.
_MIN_P_WITHOUT_NGRAMS = 0.02
_CACHE_WEIGHT, _FEWEST_TOPICS = 0.3, 4  # a lone topic gets no more than it would among so many
_LEAST_PROBABILITY = 1e-9  # an unsmoothed model can give zero to a word that the corpus allows
_URGENCY = 1.5  # times the log2 chance of reaching a target, when drafts are compared on the way


class Candidates(NamedTuple):
    """Tokens that drafts may go on with."""

    rows: Array  # (m,) the draft of each
    tokens: Array  # (m,)
    pull: Array  # (m,) towards the next target: a factor on the model's probability


def _merged(several: list[Candidates]) -> Candidates:
    """Sorted by row."""
    rows, tokens, pull = map(np.concatenate, zip(*several, strict=True))
    by_row = np.argsort(rows, kind="stable")
    return Candidates(rows[by_row], tokens[by_row], pull[by_row])


class Search:
    """Drafts the sentences of requests that have one task."""

    def __init__(
        self, predictor: Predictor, material: Material, options: DrawOptions, requests: Sequence[Request]
    ) -> None:
        self._predictor, self._material, self._requests = predictor, material, requests
        self._task, self._traits = requests[0].task, material.traits
        steerable = all(target.is_attested for target in self._task.targets)
        self._attested = material.attested if steerable else None
        options = self._task.drawing(options)
        if self._attested is None and options.min_p is None:
            options = replace(options, min_p=_MIN_P_WITHOUT_NGRAMS)
        self._options = options
        self._limits = {  # each is (requests,)
            name: np.array([getattr(request, name) for request in requests])
            for name in ("min_tokens", "max_tokens", "min_words", "max_characters", "must_stop")
        }
        self._model = predictor.model
        self._is_end = np.zeros(self._model.size + 1, bool)  # the last is for NOTHING
        self._is_end[predictor.ends] = True  # any of them ends a draft; which one stands is settled later
        self._topics: Array | None = None  # (requests, V)
        if any(request.earlier for request in requests):
            self._topics = np.zeros((len(requests), self._model.size), np.float32)
            for topics, request in zip(self._topics, requests, strict=True):
                topics[request.earlier] = material.interest[request.earlier]
                topics *= _CACHE_WEIGHT / max(topics.sum(), _FEWEST_TOPICS)
        self._step = 0  # tokens drafted so far

    def run(self) -> list[list[list[int]]]:
        """For each request, its finished drafts without the end token, best first. There may be none."""
        finished: list[list[tuple[float, list[int]]]] = [[] for _ in self._requests]
        drafts = self._start()
        while len(drafts.request):
            tokens, probs = self._draw(drafts)
            drafts.merit += merit_of_tokens(self._material, drafts, tokens, probs)
            if self._attested:
                before, drafts.matches = drafts.matches, self._attested.advance(drafts.matches, tokens)
                drafts.merit -= cost_of_joins(self._attested, self._material.overlap, before, drafts.matches)
            for row in np.flatnonzero(self._is_end[tokens]).tolist():
                merit = float(drafts.merit[row]) / (self._step + 1)
                finished[drafts.request[row]].append((merit, drafts.history[row, MEMORY:].tolist()))
            wanted = np.array([len(each) < _ENOUGH_FINISHED for each in finished])
            going = ~self._is_end[tokens] & (tokens != NOTHING) & wanted[drafts.request]
            rows = self._survivors(drafts, tokens, going)
            drafts = drafts.take(rows, self._model)
            if len(rows):
                self._advance(drafts, tokens[rows])
        return [[ids for _, ids in sorted(each, reverse=True)] for each in finished]

    @property
    def _width(self) -> int:
        """How many drafts each request has now."""
        is_opening = self._task.is_strict and self._step < _SHARED_OPENING * self._material.word_length
        return 1 if is_opening else DRAFTS

    def _start(self) -> Drafts:
        requests, opening, read = self._requests, self._task.opening, self._task.read
        history = np.full((len(requests), MEMORY), NOTHING, np.int32)
        for row, request in zip(history, requests, strict=True):
            row[max(MEMORY - len(request.earlier), 0) :] = request.earlier[-MEMORY:]
        if self._material.has_memory and not self._task.selects:  # any sentence's opening will now do
            matched = [self._predictor.codec.end_id, *opening[1:]]
        else:
            matched = read
        zeros = np.zeros(len(requests), int)
        first_word = next((token for token in opening if self._traits.lexical[token]), NOTHING)
        drafts = Drafts(
            request=np.arange(len(requests)),
            history=history,
            last=np.full_like(zeros, matched[-1]),
            matches=self._attested.read(matched)[zeros] if self._attested else zeros,
            state=self._model.select(self._predictor.state_after(read), zeros),
            open_marks=np.array([request.open_marks for request in requests]),
            stop=np.full_like(zeros, NOTHING),
            first_word=np.full_like(zeros, first_word),
            words=zeros,
            characters=zeros,
            found=zeros,
            owed=zeros,
            merit=zeros.astype(float),
        )
        return drafts.take(np.repeat(drafts.request, self._width), self._model)

    def _draw(self, drafts: Drafts) -> tuple[Array, Array]:
        """(n,) each draft's next token, or NOTHING if it has no way on, and the model's probability of it."""
        # A request has its own random numbers, so that its seed alone gives its text again.
        requests = (self._requests[index] for index in drafts.request[:: self._width])
        uniforms = [request.rng.random((self._width, 2)) for request in requests]
        for_context, for_token = np.concatenate(uniforms).T
        if self._attested:
            rows, tokens, pull = self._attested_candidates(drafts, for_context)
        else:
            rows, tokens, pull = self._likely_candidates(drafts)
        drawn, drawn_probs = np.full(len(drafts.request), NOTHING), np.ones(len(drafts.request))
        if len(rows):
            probs = self._model.probs_of(drafts.state, rows, tokens) + np.float64(_LEAST_PROBABILITY)
            probs += self._recalled(drafts, rows, tokens)
            is_first = np.diff(rows, prepend=-1) > 0
            asking = np.cumsum(is_first) - 1  # the rows that have candidates, numbered from 0
            chosen = draw_among(asking, probs * pull, for_token[rows[is_first]], self._options)
            drawn[rows[chosen]], drawn_probs[rows[chosen]] = tokens[chosen], probs[chosen]
        return drawn, drawn_probs

    def _recalled(self, drafts: Drafts, rows: Array, tokens: Array) -> Array | float:
        """(m,) what a cache of the text's people and things adds to each probability, once in a sentence."""
        if self._topics is None:
            return 0.0
        added: Array = self._topics[drafts.request[rows], tokens]
        topical = np.flatnonzero(added)
        own = drafts.history[rows[topical], MEMORY - min(len(self._task.opening) - 1, MEMORY) :]
        added[topical[(own == tokens[topical, None]).any(axis=1)]] = 0
        return added

    def _attested_candidates(self, drafts: Drafts, uniforms: Array) -> Candidates:
        """What followed each draft's context. A context with nothing allowed after it is shortened."""
        assert self._attested is not None
        lengths = np.where(drafts.owed > 0, NOTHING, self._context_lengths(drafts, uniforms))
        found = [self._owed_tokens(drafts)]
        shortest = self._material.overlap if self._task.is_strict else 1
        if self._step == 0 and len(self._task.opening) > 1:
            shortest = 0  # any word at all may follow a prefix that the corpus has no way on from
        elif self._step < self._material.overlap:
            shortest = 1
        while len(asking := np.flatnonzero(lengths >= shortest)):
            rows, tokens = self._attested.followers(drafts.matches[asking], lengths[asking])
            found.append(self._allowed(drafts, asking[rows], tokens))
            lengths[asking] -= 1
            lengths[found[-1].rows] = NOTHING
        return _merged(found)

    def _context_lengths(self, drafts: Drafts, uniforms: Array) -> Array:
        """(n,) the longest context that offers a choice, or else the longest that occurred."""
        assert self._attested is not None
        choices = self._attested.choices(drafts.matches)  # (n, order - 1)
        lengths: Array = np.arange(1, choices.shape[1] + 1)
        longest = (lengths * (choices > 0)).max(axis=1)
        with_choice = (lengths * (choices > 1)).max(axis=1)
        overlap = self._material.overlap
        too_short = with_choice < (overlap if self._task.is_strict else 1)
        stays = too_short | ((with_choice <= overlap) & (uniforms < _STAY))
        # The way to a target is found by the shortest contexts, so a draft that seeks one keeps those open.
        limit = np.where(drafts.found < len(self._task.targets), overlap, longest)
        chosen: Array = np.minimum(np.where(stays, longest, with_choice), limit)
        return chosen

    def _likely_candidates(self, drafts: Drafts) -> Candidates:
        """The head of the model's own table, for where there are no n-grams."""
        probs = self._predictor.choices(drafts.state)  # (n, V)
        likely = probs >= probs.max(axis=1, keepdims=True) * (self._options.min_p or 0)
        for number, target in enumerate(self._task.targets):
            likely[drafts.found == number, target.head[0]] = True
        likely[drafts.owed > 0] = False
        return _merged([self._owed_tokens(drafts), self._allowed(drafts, *np.nonzero(likely))])

    def _owed_tokens(self, drafts: Drafts) -> Candidates:
        """The one candidate of each draft that is in the middle of a target."""
        rows = np.flatnonzero(drafts.owed)
        tokens = [self._task.targets[drafts.found[row] - 1].ids[-drafts.owed[row]] for row in rows]
        return Candidates(rows, np.array(tokens, int), np.ones(len(rows)))

    def _allowed(self, drafts: Drafts, rows: Array, tokens: Array) -> Candidates:
        """The candidates that break no rule, each with its pull towards the next target."""
        goes_on = self._may_go_on(drafts)[rows] & ~self._traits.special[tokens]
        allowed = np.where(self._is_end[tokens], self._may_end(drafts)[rows], goes_on)
        allowed &= ~self._loops(drafts, rows, tokens)
        if self._material.genre == "prose" and not self._material.keeps_lines:
            # "Why?" said he, but never "Yes." said he
            is_over = (drafts.stop != NOTHING) & self._traits.full_stops[drafts.stop]
            allowed &= ~(is_over[rows] & self._traits.lexical[tokens])
        marks = np.flatnonzero(self._traits.pair[tokens] != NO_PAIR)
        allowed[marks] &= self._pairs_up(drafts, rows[marks], tokens[marks])
        if (copies := self._material.copies) and not self._task.may_copy:
            allowed &= ~copies.completes(drafts.history[:, 1 - copies.length :], rows, tokens)
        if subwords := self._predictor.codec.subwords:  # "art" must not grow into "artful"
            for target in self._task.targets:
                ending = target.ids[-MEMORY:]
                has_it = (drafts.history[:, -len(ending) :] == ending).all(axis=1)
                allowed &= ~(has_it[rows] & subwords.continues_word[tokens])
        pull = allowed.astype(float)
        for number, target in enumerate(self._task.targets):
            seeking = np.flatnonzero(drafts.found[rows] == number)
            if self._attested:
                pull[seeking] *= target.chances(drafts, rows[seeking], tokens[seeking])
            else:  # with no paths to follow, the word grows likelier until it is taken
                pull[seeking[tokens[seeking] == target.head[0]]] *= 3.0 ** min(self._step, 30)
        kept = np.flatnonzero(pull)
        return Candidates(rows[kept], tokens[kept], pull[kept])

    def _limit(self, name: str, drafts: Drafts) -> Array:
        return self._limits[name][drafts.request]

    def _may_go_on(self, drafts: Drafts) -> Array:
        fits = drafts.characters < self._limit("max_characters", drafts)
        may: Array = fits & (self._step < self._limit("max_tokens", drafts))
        return may

    def _may_end(self, drafts: Drafts) -> Array:
        may: Array = (
            (self._step >= self._limit("min_tokens", drafts))
            & (drafts.words >= self._limit("min_words", drafts))
            & (drafts.characters <= self._limit("max_characters", drafts))
            & ((drafts.stop != NOTHING) | ~self._limit("must_stop", drafts))
            & (self._material.ends_lines[drafts.last] | (not self._task.is_strict))
            & (drafts.found == len(self._task.targets))
            & ~(drafts.open_marks & self._traits.must_close).any(axis=1)
        )
        return may

    def _loops(self, drafts: Drafts, rows: Array, tokens: Array) -> Array:
        """(m,) whether each token has followed its draft's last few tokens before."""
        history, length = drafts.history, _LOOP_WORDS * self._material.word_length
        # Each earlier place of the latest token, and then only those where the ones before it match too.
        looping, places = np.nonzero(history[:, length - 1 : -1] == drafts.last[:, None])
        earlier = history[looping[:, None], places[:, None] + np.arange(length + 1)]  # (places, length + 1)
        same = (earlier[:, :-1] == history[looping, -length:]).all(axis=1)
        loops = np.zeros(len(rows), bool)
        for row, token in zip(looping[same], earlier[same, -1], strict=True):
            own = slice(*rows.searchsorted([row, row + 1]))
            loops[own] |= tokens[own] == token
        return loops

    def _pairs_up(self, drafts: Drafts, rows: Array, marks: Array) -> Array:
        """(m,) whether each quote or bracket closes one that is open, or opens one that is not."""
        traits = self._traits
        opens, closes = traits.opens[marks], traits.closes[marks]
        if self._predictor.by_character:  # a straight quote opens after a space, and closes elsewhere
            after_space = (traits.words[drafts.last[rows]] > 0) | traits.special[drafts.last[rows]]
            opens, closes = opens & (after_space | ~closes), closes & ~(after_space & opens)
        return np.where(drafts.open_marks[rows, traits.pair[marks]], closes, opens)

    def _survivors(self, drafts: Drafts, tokens: Array, going: Array) -> Array:
        """Ends the step, and gives the rows to go on with: for each request, the best of those going."""
        # A draft that is on course to be too long gives way to those that are not.
        words_to_come = np.maximum(self._limit("min_words", drafts) - drafts.words, 1)
        excess = drafts.characters + 5 * words_to_come - self._limit("max_characters", drafts)
        promise = drafts.merit - 3 * np.maximum(excess, 0)
        for number, target in enumerate(self._task.targets if self._attested else ()):
            rows = np.flatnonzero(going & (drafts.found <= number))
            chances = target.chances(drafts, rows, tokens[rows])
            promise[rows] += _URGENCY * np.log2(np.where(drafts.found[rows] == number, chances, 0) + 1e-9)
        promise = np.where(going, promise, -np.inf).reshape(-1, self._width)
        ranked = np.argsort(-promise, axis=1, kind="stable")  # (requests, width)
        replaced = _REPLACED if self._task.selects else 0
        kept = np.minimum(going.reshape(ranked.shape).sum(axis=1), DRAFTS - replaced)
        live = np.flatnonzero(kept)[:, None]
        self._step += 1
        chosen: Array = live * ranked.shape[1] + ranked[live, np.arange(self._width) % kept[live]]
        return chosen.ravel()

    def _advance(self, drafts: Drafts, tokens: Array) -> None:
        seeking = np.where(drafts.owed > 0, NOTHING, drafts.found)
        drafts.owed = np.maximum(drafts.owed - 1, 0)
        for number, target in enumerate(self._task.targets):
            reached = (seeking == number) & target.reached(drafts.history, np.arange(len(tokens)), tokens)
            drafts.found[reached] += 1
            drafts.owed[reached] = len(target.ids) - len(target.head)
        drafts.add(tokens, self._traits)
        drafts.state = self._model.advance(drafts.state, tokens.astype(np.int32))
