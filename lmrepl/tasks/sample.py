"""Continues a prefix by drawing one word after another."""

import logging
import math
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import takewhile

import numpy as np

from lmrepl.errors import OptionError
from lmrepl.ids import Array
from lmrepl.limits import MAX_CONTEXT
from lmrepl.models.base import State
from lmrepl.results.prediction import Sample, SampleWord
from lmrepl.tasks.copies import COPY_LENGTH, CopyFinder
from lmrepl.tasks.draw import DrawOptions, draw, seeds_for
from lmrepl.tasks.predict import without_blank
from lmrepl.tasks.predictor import Predictor

log = logging.getLogger("lmrepl")

_NOVEL_TRIES = 50
_BATCH_CELLS = 1 << 22  # rows × vocabulary
_TOKENS_JUDGED = 8  # enough for a last word and its marks, which show whether a sentence ends
_SENTENCE_WORDS, _SENTENCE_CHARACTERS = 200, 1000


@dataclass
class _Draft:
    seed: int
    ends: Sequence[int]
    ids: list[int] = field(default_factory=list)  # with one of `ends` wherever a sentence ended
    log10s: list[float] = field(default_factory=list)
    ended: int = 0
    unmarked_ends: list[int] = field(default_factory=list)  # where in `ids` a sentence ended with no token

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
        *,
        sentences: int,
        max_words: int | None,
        copies: CopyFinder | None,
        on_word: Callable[[Sample], None] | None,
    ) -> None:
        if sentences < 1 or (max_words is not None and max_words < 1):
            raise OptionError("--sentences and --max-words must be at least 1.")
        self._predictor, self._options, self._copies, self._on_word = predictor, options, copies, on_word
        self._text = without_blank(prefix)
        self._prefix = predictor.prefix(self._text)
        self._sentences, self._model, self._ends = sentences, predictor.model, predictor.ends
        longest = _SENTENCE_CHARACTERS if predictor.by_character else _SENTENCE_WORDS
        self._max_words = max_words or sentences * longest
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
                f"Some samples still copy a whole sentence or {COPY_LENGTH} tokens in a row; "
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
        return len(draft.ids) - draft.ended + len(draft.unmarked_ends) < self._max_words

    def _write_sequence(self, drafts: list[_Draft], state: State, opening: Array, watched: bool) -> None:
        """opening: (drafts,) true where a sentence may not end, as it has no word yet."""
        breaks = self._predictor.codec.breaks
        while drafts:
            probs = self._choices(state, opening)
            words = draw(probs, np.array([draft.uniform() for draft in drafts]), self._options)
            chosen = probs[np.arange(len(drafts)), words].tolist()
            going = []
            for row, (draft, word, prob) in enumerate(zip(drafts, words.tolist(), chosen, strict=True)):
                if self._ends_sentence_before(draft, word):
                    draft.unmarked_ends.append(len(draft.ids))
                    draft.ended += 1
                    if draft.ended == self._sentences:
                        continue
                after_break = (draft.ids or self._prefix.ids)[-1] in breaks
                draft.ids.append(word)
                draft.log10s.append(math.log10(prob))
                if word in self._ends and not after_break:  # a blank line is not counted
                    draft.ended += 1
                goes_on = word not in self._ends or (word in breaks and draft.ended < self._sentences)
                if goes_on and self._has_room(draft):
                    going.append(row)
            if watched and self._on_word and len(drafts[0].ids) <= _SENTENCE_WORDS:
                self._on_word(self._finish(drafts[0], close=False))
            drafts = [drafts[row] for row in going]
            opening = np.isin(words[going], [] if self._predictor.has_blank_lines else self._ends)
            if drafts:
                state = self._model.advance(self._model.select(state, np.array(going)), words[going])

    def _ends_sentence_before(self, draft: _Draft, word: int) -> bool:
        """Where the only end is that of a whole text, the next token shows that a sentence is over."""
        codec = self._predictor.codec
        if codec.appends_end or not codec.subwords or word in self._ends:
            return False
        from lmrepl.tokens.subword_traits import sentence_ends_between

        start = max([0, len(draft.ids) - _TOKENS_JUDGED, *draft.unmarked_ends[-1:]])
        while any(id in self._ends for id in draft.ids[start:]):
            start += 1
        sentence = codec.write([draft.ids[start:]]).text
        before = "" if start else self._text.rstrip(" ")
        return bool(sentence.strip()) and sentence_ends_between(before + sentence, codec.subwords.show(word))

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
        probs[np.flatnonzero(opening)[:, None], self._ends] = 0
        if opening.any() and (subwords := self._predictor.codec.subwords):
            probs[np.flatnonzero(opening)[:, None], list(subwords.line_ends)] = 0
        return probs

    def _finish(self, draft: _Draft, close: bool) -> Sample:
        predictor, sentences = self._predictor, draft.sentences()
        breaks = predictor.codec.breaks
        line_ends = [breaks[word] for word in draft.ids if word in breaks]
        separators = {number: each for number, each in enumerate(line_ends, 1) if each}
        text, spans = predictor.codec.write(sentences, self._text, close=close, separators=separators)
        log10s = (
            log10 for word, log10 in zip(draft.ids, draft.log10s, strict=True) if word not in self._ends
        )
        copied = None
        if self._copies:
            begun = list(takewhile(lambda id: id not in breaks, reversed(self._prefix.ids[1:])))[::-1]
            found = self._copies.find(sentences, begun)
            copied = tuple((spans[first][0], spans[last][1]) for first, last in found)
        return Sample(
            text=text,
            new_tokens=tuple(map(predictor.vocabulary.word, draft.ids)),
            log10=math.fsum(draft.log10s),
            seed=draft.seed,
            words=tuple(SampleWord(*span, log10) for span, log10 in zip(spans, log10s, strict=True)),
            copied=copied,
        )
