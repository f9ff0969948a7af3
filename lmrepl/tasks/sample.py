"""Continues a prefix by drawing one word after another."""

import logging
import math
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from lmrepl.errors import OptionError
from lmrepl.ids import Array
from lmrepl.limits import MAX_CONTEXT
from lmrepl.models.base import State
from lmrepl.results.prediction import Sample, SampleWord
from lmrepl.tasks.copies import COPY_LENGTH, CopyFinder, Span
from lmrepl.tasks.draw import DrawOptions, draw, seeds_for
from lmrepl.tasks.predict import without_blank
from lmrepl.tasks.predictor import Predictor
from lmrepl.tokens.token import Written

log = logging.getLogger("lmrepl")

_NOVEL_TRIES = 50
_BATCH_CELLS = 1 << 22  # rows × vocabulary
_SENTENCE_WORDS = 200
_MOST_WATCHED = 500  # tokens; showing each means writing all before it again


@dataclass(frozen=True)
class Limits:
    sentences: int = 1
    max_words: int | None = None
    stops: Sequence[str] = ()
    repetition_penalty: float = 1.0

    def __post_init__(self) -> None:
        if self.sentences < 1 or (self.max_words is not None and self.max_words < 1):
            raise OptionError("--sentences and --max-words must be at least 1.")
        if not 0 < self.repetition_penalty < math.inf:
            raise OptionError("--repetition-penalty must be above 0; 1 is none, and 1.2 is usual.")
        if not all(self.stops):
            raise OptionError("--stop needs some text.")


@dataclass
class _Draft:
    seed: int
    ends: Sequence[int]
    ids: list[int] = field(default_factory=list)  # with one of `ends` wherever a sentence ended
    log10s: list[float] = field(default_factory=list)
    ended: int = 0
    unmarked_ends: int = 0  # of those, the sentences that no token ended
    begun: int = 0  # where in `ids` the latest sentence begins
    cut: int | None = None  # where its text has reached a --stop

    def __post_init__(self) -> None:
        self.uniform = random.Random(self.seed).random  # its own stream, so that the seed alone repeats it

    def sentences(self) -> list[list[int]]:
        sentences: list[list[int]] = [[]]
        for word in self.ids:
            if word in self.ends:
                sentences.append([])
            else:
                sentences[-1].append(word)
        return sentences if sentences[-1] or len(sentences) == 1 else sentences[:-1]


class Sampler:
    def __init__(
        self,
        predictor: Predictor,
        prefix: str,
        options: DrawOptions,
        limits: Limits,
        copies: CopyFinder | None = None,
        on_word: Callable[[Sample], None] | None = None,
    ) -> None:
        sentences, max_words = limits.sentences, limits.max_words
        self._stops, self._penalty = limits.stops, limits.repetition_penalty
        self._predictor, self._options, self._copies, self._on_word = predictor, options, copies, on_word
        self._text = without_blank(prefix)
        self._prefix = predictor.prefix(self._text)
        self._sentences, self._model, self._ends = sentences, predictor.model, predictor.ends
        self._max_words = max_words or sentences * _SENTENCE_WORDS * predictor.codec.unit.tokens_per_word
        self._say_once = cache(log.info)

    def samples(self, n: int, seed: int | None, novel: bool) -> Iterator[Sample]:
        """Sample i has the seed `seed + i`."""
        return self._batches(seeds_for(n, seed), novel)

    def _batches(self, seeds: range, novel: bool) -> Iterator[Sample]:
        rows = 1 if self._on_word else min(max(_BATCH_CELLS // self._model.size, 1), 512)
        for first in range(0, len(seeds), rows):
            # With --novel a try may be thrown away, so none is shown while it grows.
            batch = self._generate(seeds[first : first + rows], watched=not novel)
            yield from self._without_copies(batch, len(seeds)) if novel else batch

    def _without_copies(self, samples: list[Sample], stride: int) -> list[Sample]:
        def copied(sample: Sample) -> int:
            return sum(end - start for start, end in sample.copied or ())

        first_seeds = [sample.seed for sample in samples]
        for attempt in range(1, 1 if self._options.greedy else _NOVEL_TRIES):
            rows = [row for row, sample in enumerate(samples) if sample.copied]
            retries = self._generate([first_seeds[row] + attempt * stride for row in rows], watched=False)
            for row, retry in zip(rows, retries, strict=True):
                samples[row] = min(samples[row], retry, key=copied)
        if any(sample.copied for sample in samples):
            self._say_once(
                f"Some samples still copy a whole sentence or {COPY_LENGTH} words in a row; "
                "try a lower --order, or `write`."
            )
        return samples

    def _generate(self, seeds: Sequence[int], watched: bool) -> list[Sample]:
        drafts = [_Draft(seed, self._ends) for seed in seeds]
        active, state = drafts, self._predictor.state_after(self._prefix.ids)
        opening = self._predictor.forbids_end(self._prefix)
        # Each round writes one more sequence of every draft that needs it: a sentence, or a whole document.
        while active:
            states = self._model.select(state, np.zeros(len(active), int))
            self._write_sequence(active, states, np.full(len(active), opening), watched)
            active = [draft for draft in active if draft.ended < self._sentences and self._has_room(draft)]
            state, opening = self._model.start(1), True
        return [self._finish(draft, close=True) for draft in drafts]

    def _has_room(self, draft: _Draft) -> bool:
        return draft.cut is None and len(draft.ids) - draft.ended + draft.unmarked_ends < self._max_words

    def _write_sequence(self, drafts: list[_Draft], state: State, opening: Array, watched: bool) -> None:
        """opening: (drafts,) true where a sentence may not end, as it has no word yet."""
        breaks = self._predictor.codec.breaks
        while drafts:
            probs = self._choices(state, opening)
            weights = probs if self._penalty == 1 else self._penalised(probs, state, drafts)
            words = draw(weights, np.array([draft.uniform() for draft in drafts]), self._options)
            chosen = probs[np.arange(len(drafts)), words].tolist()
            going = []
            for row, (draft, word, prob) in enumerate(zip(drafts, words.tolist(), chosen, strict=True)):
                if self._ends_sentence_before(draft, word):
                    draft.begun, draft.unmarked_ends = len(draft.ids), draft.unmarked_ends + 1
                    draft.ended += 1
                    if draft.ended == self._sentences:
                        continue
                after_break = (draft.ids or self._prefix.ids)[-1] in breaks
                draft.ids.append(word)
                draft.log10s.append(math.log10(prob))
                if word in self._ends and not after_break:  # a blank line is not counted
                    draft.ended += 1
                if word in self._ends:
                    draft.begun = len(draft.ids)
                if self._stops and self._reaches_stop(draft):
                    continue
                goes_on = word not in self._ends or (word in breaks and draft.ended < self._sentences)
                if goes_on and self._has_room(draft):
                    going.append(row)
            if watched and self._on_word and len(drafts[0].ids) <= _MOST_WATCHED:
                self._on_word(self._finish(drafts[0], close=False))
            drafts = [drafts[row] for row in going]
            opening = np.isin(words[going], self._ends if self._predictor.codec.empty_ends else [])
            if drafts:
                state = self._model.advance(self._model.select(state, np.array(going)), words[going])

    def _ends_sentence_before(self, draft: _Draft, word: int) -> bool:
        """Where the only end is that of a whole text, the next token shows that a sentence is over."""
        before = "" if draft.begun else self._text
        return self._predictor.codec.ends_sentence_before(before, draft.ids[draft.begun :], word)

    def _reaches_stop(self, draft: _Draft) -> bool:
        """If it does, the draft learns where its text is to be cut."""
        text, spans = self._written(draft, close=False)
        new = min(len(self._text), spans[0][0] if spans else len(text))
        draft.cut = min((place for stop in self._stops if (place := text.find(stop, new)) >= 0), default=None)
        return draft.cut is not None

    def _penalised(self, probs: Array, state: State, drafts: list[_Draft]) -> Array:
        """The logit of each token so far is divided by the penalty, or multiplied by it if below 0."""
        breaks, seen = self._predictor.codec.breaks, self._prefix.ids
        pairs = [(row, id) for row, each in enumerate(drafts) for id in {*seen, *each.ids} - {*breaks}]
        rows, ids = np.array([pair for pair in pairs if probs[pair] > 0], np.intp).reshape(-1, 2).T
        logits = self._model.logits_of(state, rows, ids).astype(float)
        with np.errstate(divide="ignore"):
            log_weights = np.log(probs, dtype=float)
        log_weights[rows, ids] += (
            np.where(logits < 0, logits * self._penalty, logits / self._penalty) - logits
        )
        weights: Array = np.exp(log_weights - log_weights.max(axis=1, keepdims=True))
        return weights

    def _choices(self, state: State, opening: Array) -> Array:
        """(n, V) probabilities of what may be written: never <unk>, and never an empty sentence."""
        probs = self._allowed(state, opening)
        stuck = np.flatnonzero(probs[:, self._ends[0]] == 0)  # seldom any, which spares a pass over every row
        stuck = stuck[~probs[stuck].any(axis=1)]
        if len(stuck):
            self._say_once("The corpus has nothing to follow that context, so sampling shortened it.")
            state = self._model.select(state, stuck)
            for _ in range(self._model.reach or MAX_CONTEXT):  # a cache has no reach, but its n-gram has
                state = self._model.shorten(state)
                shorter = self._allowed(state, opening[stuck])
                probs[stuck] = np.where(probs[stuck].any(axis=1, keepdims=True), probs[stuck], shorter)
            probs[stuck[~probs[stuck].any(axis=1)], self._ends[0]] = 1
        return probs

    def _allowed(self, state: State, opening: Array) -> Array:
        probs = self._predictor.choices(state)
        probs[np.flatnonzero(opening)[:, None], self._predictor.codec.line_ends] = 0
        return probs

    def _written(self, draft: _Draft, close: bool) -> Written:
        codec = self._predictor.codec
        line_ends = [codec.separator_of(word) for word in draft.ids if word in self._ends]
        separators = {number: each for number, each in enumerate(line_ends, 1) if each}
        return codec.write(draft.sentences(), self._text, close=close, separators=separators)

    def _finish(self, draft: _Draft, close: bool) -> Sample:
        text, spans = self._written(draft, close and draft.cut is None)
        ids, places = draft.ids, [place for place, word in enumerate(draft.ids) if word not in self._ends]
        if (cut := draft.cut) is not None:
            spans = [(start, min(end, cut)) for start, end in spans if start < cut]
            text, places = text[:cut], places[: len(spans)]
            ids = ids[: places[-1] + 1] if places else []
        log10s = draft.log10s[: len(ids)]
        return Sample(
            text=text,
            new_tokens=tuple(map(self._predictor.vocabulary.word, ids)),
            log10=math.fsum(log10s),
            seed=draft.seed,
            words=tuple(SampleWord(*span, log10s[place]) for span, place in zip(spans, places, strict=True)),
            copied=self._copies.find(text, self._sentence_spans(draft, spans), len(self._text))
            if self._copies
            else None,
        )

    def _sentence_spans(self, draft: _Draft, spans: list[Span]) -> Iterator[Span]:
        """From the spans of the new tokens. The first sentence may have begun in the prefix."""
        finished, unfinished = self._predictor.codec.split_context(self._prefix.ids[1:])
        first = 0
        for sentence in draft.sentences():
            if own := spans[first : first + len(sentence)]:
                yield self._prefix.tokens[len(finished)].start if unfinished else own[0][0], own[-1][1]
            first, unfinished = first + len(sentence), []
