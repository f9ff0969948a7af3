"""Makes texts a sentence at a time, asking for less each time that a try at one fails."""

import logging
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, reduce
from typing import NamedTuple

import numpy as np

from lmrepl.errors import LmreplError, OptionError
from lmrepl.ids import Array, Sentences
from lmrepl.results.prediction import Sample
from lmrepl.tasks.copies import COPY_LENGTH
from lmrepl.tasks.draw import DrawOptions, draw, seeds_for
from lmrepl.tasks.predict import without_blank
from lmrepl.tasks.predictor import Predictor
from lmrepl.tasks.writing.accept import count_words, has_phrase, is_new
from lmrepl.tasks.writing.constraints import (
    Attested,
    Boundary,
    Constraint,
    Drafts,
    Length,
    NoLoops,
    Place,
    Quotes,
    Rules,
    Wanted,
    share,
)
from lmrepl.tasks.writing.decode import Finished, Proposal, Search, decode
from lmrepl.tasks.writing.material import Material
from lmrepl.tasks.writing.options import WriteOptions
from lmrepl.tasks.writing.proposals import Likeliest, Passages
from lmrepl.tasks.writing.routes import Goal
from lmrepl.tasks.writing.text import Prefix, Text
from lmrepl.tasks.writing.tuning import TUNED

log = logging.getLogger("lmrepl")

_TRIES_FOR_ANOTHER_TEXT = 8


class Attempt(NamedTuple):
    times: int
    routes: bool = False  # it follows passages, if the corpus is at hand
    usual_length: bool = False  # or else it may be as short as it likes, and longer
    defers: bool = False  # a wanted word is left to the next sentence, if there is one
    widens: bool = False  # it draws from more of the model's table, and keeps every draft
    relaxed: bool = False  # quotes need not pair up, and the caller's constraints may be spared
    any_end: bool = False  # no stop is needed
    copies: bool = False  # it may copy, and repeat itself, as a tiny corpus must


SCHEDULE = (
    Attempt(2, routes=True, usual_length=True),
    Attempt(3, routes=True),
    Attempt(1, routes=True, defers=True),
    Attempt(3),
    Attempt(4, widens=True),
    Attempt(2, widens=True, relaxed=True, defers=True),
    Attempt(1, widens=True, relaxed=True, any_end=True),
    Attempt(3, routes=True, relaxed=True, copies=True),
    Attempt(2, widens=True, relaxed=True, any_end=True, copies=True),
)
_ATTEMPTS = [attempt for attempt in SCHEDULE for _ in range(attempt.times)]


class Writer:
    def __init__(
        self,
        predictor: Predictor,
        material: Material,
        prefix: str,
        draw: DrawOptions,
        options: WriteOptions,
        rules: Rules | None = None,
        on_word: Callable[[Sample], None] | None = None,
    ) -> None:
        """`rules` gives further constraints for each sentence. `on_word` sees a slow model's text grow."""
        if options.voice is not None and not material.has_voice:
            raise OptionError("--voice is for a pretrained model and a corpus, as in -m hf:gpt2 -c book.txt.")
        self._predictor, self._material, self._draw, self._options = predictor, material, draw, options
        self._rules, self._on_word = rules, on_word if material.is_slow else None
        self._prefix = Prefix.of(without_blank(prefix), predictor)
        for phrase in options.contains + options.recalls:
            for token in predictor.codec.word_tokens(phrase):
                if token.id == predictor.codec.unknown_id:
                    raise predictor.not_in_vocabulary(token.text)
        lacking = [
            each for each in options.contains if not has_phrase(prefix, each, material.writes_one_word)
        ]
        self._wanted = [Wanted(material, [each]) for each in dict.fromkeys([*lacking, *options.recalls])]
        options.check_room(self._prefix.text, lacking, spaced=bool(material.traits.characters.max() > 1))
        self._say_once, self._has_repeated = cache(log.info), False

    def texts(self, n: int, seed: int | None) -> Iterator[Sample]:
        """Text i has the seed `seed + i`, unless that repeats an earlier text."""
        return self._different(seeds_for(n, seed))

    def _different(self, seeds: range) -> Iterator[Sample]:
        material, seen = self._material, set()
        if material.has_own_text and material.copies is None and not self._options.allow_copies:
            material.say_once("Copies were not checked: name the corpus with -c.")
        for first in range(0, len(seeds), material.texts_at_once):
            for sample in self._write(seeds[first : first + material.texts_at_once]):
                # Once trying again has failed, it would be slow and in vain for every later text.
                for _ in range(0 if self._draw.greedy or self._has_repeated else _TRIES_FOR_ANOTHER_TEXT):
                    if sample.text in seen:
                        (sample,) = self._write([sample.seed + len(seeds)])
                if sample.text in seen:
                    self._has_repeated, greedy = True, self._draw.greedy
                    cause = "greedy writing has only one" if greedy else "the corpus and the limits allow few"
                    self._say_once(f"Some texts are the same, because {cause}.")
                if sample.copied and not self._options.allow_copies:
                    self._say_once(
                        "The corpus is too small for anything new here, so some text is copied from it."
                    )
                seen.add(sample.text)
                yield sample

    def _write(self, seeds: Sequence[int]) -> Iterator[Sample]:
        """Each round tries for one more sentence of every text that needs it."""
        asked = self._predictor, self._material, self._options, self._prefix
        texts = {Text(*asked, 0 if self._draw.greedy else seed): seed for seed in seeds}
        failures = dict.fromkeys(texts, 0)
        for first, seed in texts.items():
            first.seed = seed
            while first.to_come:
                searches = {text: self._search(text, failures[text]) for text in texts if text.to_come}
                if on_word := self._on_word:
                    searches[first].on_token = lambda *draft, text=first: on_word(text.sample(*draft))
                decode(self._predictor.model, list(searches.values()))
                for text, search in searches.items():
                    draft = self._best(text, search, _ATTEMPTS[failures[text]])
                    failures[text] = 0 if draft else failures[text] + 1
                    if draft:
                        text.add(draft)
                    elif failures[text] == len(_ATTEMPTS):
                        raise self._cannot_write()
            yield first.sample()

    def _search(self, text: Text, failures: int) -> Search:
        material, attempt, options = self._material, _ATTEMPTS[failures], self._draw
        if options.greedy and failures:  # a greedy draft that failed would fail again
            options = DrawOptions(temperature=0.5)
        if options.min_p is None:
            options = replace(options, min_p=TUNED.min_p / 10 if attempt.widens else TUNED.min_p)
        length, words = self._length(text, attempt)
        constraints = [length, *self._constraints(text, attempt, failures)]
        proposal = self._passages(text, attempt, constraints, length, words) if attempt.routes else None
        if proposal:
            length.min_tokens, length.max_tokens = 1, math.inf  # the planner has seen to that
        else:
            offers = [token for constraint in constraints for token in constraint.offers()]
            voice = TUNED.voice if self._options.voice is None else self._options.voice
            proposal = Likeliest(material, text.read, offers, voice, resamples=not attempt.widens)
            constraints += [Boundary(self._first_tokens(text)), Attested(material, text.read)]
        drafts = Drafts.empty(len(proposal.head_starts), material.traits, text.text[text.start :])
        return Search(material, proposal, constraints, text.state, drafts, options, text.rng)

    def _length(self, text: Text, attempt: Attempt) -> tuple[Length, int]:
        """The sentence's share of what the limits still ask for, and the fewest words that suit it."""
        material, options = self._material, self._options
        min_words = max(math.ceil(share(options.min_words or 0, text.words, text.to_come)), 0)
        max_characters = share(options.max_chars, len(text.text) + 1, text.to_come)
        short, long, longest = material.usual
        # Mostly near the short end, as every further passage needs another join.
        words = round(short + (long - short) * text.rng.random() ** 2) if attempt.usual_length else short // 2
        words = int(min(words - len(text.text[text.start :].split()), max_characters / TUNED.word_characters))
        # Where lines are kept the model knows how long one is, and what is typed may be a whole one.
        least = (
            0 if text.unfinished and text.to_come > 1 and material.is_label(text.text[text.start :]) else 1
        )
        if not material.keeps_lines and not material.writes_one_word:
            least = max(least, words * material.tokens_per_word // (2 if material.is_slow else 1))
        room = (
            longest + 2 * min_words + TUNED.spare_words[not attempt.usual_length]
        ) * material.tokens_per_word
        is_prose = material.genre == "prose" and not material.keeps_lines
        must_stop = material.has_stops and not attempt.any_end and (is_prose or text.separator_after != "\n")
        return Length(material, least, room, min_words, max_characters, must_stop), max(words, min_words, 1)

    def _constraints(self, text: Text, attempt: Attempt, failures: int) -> Iterator[Constraint]:
        material, new = self._material, text.text[len(self._prefix.text) :]
        yield NoLoops(material, [] if attempt.copies or material.keeps_lines else text.earlier)
        if not attempt.relaxed and not material.keeps_lines:
            yield Quotes(material.codec.closers, text.open_part)
        # The wanted words are spread over the sentences, and each try takes them in another order.
        if missing := [wanted for wanted in self._wanted if not wanted.accepts(new)]:
            count = math.ceil(len(missing) / text.to_come) - (attempt.defers and text.to_come > 1)
            yield from (missing * 2)[failures % len(missing) :][:count]
        if self._rules:
            yield from self._rules(
                Place(text.paragraph, attempt.routes and not attempt.relaxed, attempt.relaxed)
            )

    def _first_tokens(self, text: Text) -> Array:
        """(V,) those that join no typed word, and have a space just where one is due."""
        material, traits = self._material, self._material.traits
        if len(text.read) == 1 or material.is_end[text.read[-1]]:
            return traits.opens_line
        is_in_a_word = traits.ends_in_word[text.read[-1]] and not (
            material.writes_one_word or material.keeps_lines
        )
        return ~traits.continues_word if is_in_a_word or not text.unfinished else np.ones_like(traits.special)

    def _passages(
        self, text: Text, attempt: Attempt, constraints: list[Constraint], length: Length, words: int
    ) -> Proposal | None:
        material, codec = self._material, self._material.codec
        if not (planner := material.planner) or not length.min_tokens:
            return None
        openings = material.openings(self._predictor.model.predict(text.state)[0], text.read)
        if material.keeps_lines and not text.unfinished and (label := material.label(openings, text.rng)):
            return Passages([np.array(label)], np.zeros(1), codec.end_id)
        typed = Sentences.from_rows([[codec.start_id, *text.unfinished, codec.end_id]])
        goal = Goal(
            openings=openings,
            typed=typed if material.traits.lexical[text.unfinished].any() else None,
            in_speech=bool(codec.closers(text.open_part + text.text[text.start :])),
            topics=text.earlier,
            min_words=words,
            max_words=max(material.usual[-1], words + TUNED.spare_words[0]),
            max_characters=length.max_characters,
            longest_run=2 * COPY_LENGTH if self._options.allow_copies or attempt.copies else COPY_LENGTH - 1,
            sources=_all_of([each.sources() for each in constraints]),
            endings=_all_of([each.endings() for each in constraints]),
            waypoints=tuple(found for each in constraints if (found := each.waypoints()) is not None),
        )
        routes, costs = planner.plan(goal, text.rng, TUNED.noise * self._draw.temperature)
        return Passages(routes, costs, codec.end_id) if routes else None

    def _best(self, text: Text, search: Search, attempt: Attempt) -> Finished | None:
        """The first draft that will do, in an order that is drawn by their merits."""
        drafts = list({tuple(draft.tokens): draft for draft in search.finished}.values())
        while drafts:
            merits = np.array([[draft.merit for draft in drafts]])
            chances = np.exp(TUNED.sharpness * (merits - merits.max()))
            draft = drafts.pop(draw(chances, text.rng.random(1), self._draw)[0])
            if self._will_do(text, draft.tokens, search.constraints, attempt):
                return draft
        return None

    def _will_do(
        self, text: Text, tokens: list[int], constraints: Sequence[Constraint], attempt: Attempt
    ) -> bool:
        material, options = self._material, self._options
        whole = text.with_sentence(tokens).text
        sentence = whole[text.start :]
        if not all(constraint.accepts(sentence) for constraint in constraints):
            return False
        is_label = material.is_label(sentence)
        if not attempt.copies:
            is_repeated = sentence.strip() in (text.text[start:end].strip() for start, end in text.sentences)
            if text.separator_after in (None, "\n\n") if is_label else is_repeated:
                return False
            copies = None if options.allow_copies else material.copies
            if copies and not is_new(copies, whole, len(text.text), None if is_label else sentence):
                return False
        if text.to_come > 1 or not (options.min_words or options.max_chars):
            return True
        written = text.with_sentence(tokens, close=True)  # until now the lengths were estimates
        words = text.words + count_words(written) - len(text.text.split())
        return words >= (options.min_words or 0) and len(written.text) <= (options.max_chars or math.inf)

    def _cannot_write(self) -> LmreplError:
        if limits := self._options.limits():
            return LmreplError(f"No text was found that meets {limits}; ease a limit, or use more text.")
        return LmreplError("This model found no way to end a sentence; train it on text that has sentences.")


def _all_of(masks: list[Array | None]) -> Array | None:
    given = [mask for mask in masks if mask is not None]
    return reduce(np.logical_and, given) if given else None
