"""Writes texts for reading: finished, new, and within the limits asked for."""

import logging
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import chain

from lmrepl.errors import LmreplError, OptionError
from lmrepl.ids import Sentences
from lmrepl.results.prediction import Sample, SampleWord
from lmrepl.tasks.draw import DrawOptions, seeds_for
from lmrepl.tasks.predict import without_blank
from lmrepl.tasks.predictor import Predictor
from lmrepl.tasks.writing.drafts import Request, Target, Task
from lmrepl.tasks.writing.fluent import Fluent
from lmrepl.tasks.writing.manuscript import Brief, Manuscript
from lmrepl.tasks.writing.material import Material
from lmrepl.tasks.writing.options import WriteOptions
from lmrepl.tasks.writing.search import DRAFTS, Search
from lmrepl.tasks.writing.voice import Voice

log = logging.getLogger("lmrepl")

_BATCH_CELLS = 1 << 24  # drafts × vocabulary
_MOST_TEXTS_AT_ONCE = 128
_TRIES_FOR_ANOTHER_TEXT = 8
_MOST_TARGETS = 20


class Writer:
    def __init__(
        self, predictor: Predictor, material: Material, prefix: str, draw: DrawOptions, options: WriteOptions
    ) -> None:
        self._predictor, self._material, self._draw, self._options = predictor, material, draw, options
        voice = material if isinstance(material, Voice) else None
        if options.voice is not None and not (voice and voice.has_book):
            raise OptionError("--voice is for a pretrained model and a corpus, as in -m hf:gpt2 -c book.txt.")
        self._drafter = (
            partial(Fluent, predictor, voice, draw, options)
            if voice
            else partial(Search, predictor, material, draw)
        )
        self._can_copy = voice is None or voice.has_book
        prefix = without_blank(prefix)
        typed = [token.id for sentence in predictor.align(prefix) for token in sentence]
        targets = self._targets(typed)
        self._check_limits(prefix, targets)
        parts = self._at_last_sentence(predictor.prefix(prefix).ids[1:])
        self._brief = Brief(predictor, material, options, draw.greedy, prefix, typed, *parts, targets)
        self._say_once, self._has_repeated = cache(log.info), False

    def texts(self, n: int, seed: int | None) -> Iterator[Sample]:
        return self._batches(seeds_for(n, seed))

    def _at_last_sentence(self, ids: list[int]) -> tuple[list[int], list[int]]:
        """What is typed of a sentence that has not ended, and all that the model remembers before it."""
        breaks = self._predictor.codec.breaks
        first = max((place + 1 for place, id in enumerate(ids) if id in breaks), default=0)
        if not self._has_ended(ids[first:]):
            return ids[first:], ids[:first]
        return [], [*ids, *self._material.end_of("")] if self._material.has_memory else []

    def _has_ended(self, sentence: list[int]) -> bool:
        traits = self._material.traits
        telling = [token for token in sentence if not traits.closes[token]]
        if self._predictor.by_character:
            telling = [token for token in telling if not traits.words[token]]  # without its spaces
        return bool(telling and traits.stops[telling[-1]])

    def _targets(self, typed: list[int]) -> tuple[Target, ...]:
        """What --contains asks for and the prefix lacks."""
        if len(self._options.contains) > _MOST_TARGETS:
            raise OptionError(f"--contains can be given at most {_MOST_TARGETS} times.")
        targets = []
        for text in dict.fromkeys(self._options.contains + self._options.recalls):
            # Where characters spell words, the space keeps "art" from being found in "heart".
            spaced = self._material.word_length > 1 or self._predictor.codec.subwords is not None
            tokens = [*chain(*self._predictor.align(f"a {text}" if spaced else text))]
            if not text.strip() or not tokens:
                raise OptionError("--contains needs a word.")
            for token in tokens:
                if token.id == self._predictor.codec.unknown_id:
                    raise self._predictor.not_in_vocabulary(token.text)
            ids = [token.id for token in (tokens[1:] if spaced else tokens)]
            is_typed = any(typed[start : start + len(ids)] == ids for start in range(len(typed)))
            if not is_typed or text in self._options.recalls:
                targets.append(Target(text, ids, self._material.attested, self._predictor.ends))
        return tuple(targets)

    def _check_limits(self, prefix: str, targets: Sequence[Target]) -> None:
        options = self._options
        sentences = (options.sentences or options.lines or 1) * (options.paragraphs or 1)
        words = max((options.min_words or 0) - len(prefix.split()), sentences, len(targets))
        spaces = words - 1 if self._material.traits.characters.max() > 1 else 0
        least = len(prefix) + max(words, sum(len(target.text) for target in targets)) + spaces
        if options.max_chars and least > options.max_chars:
            asked = f"{options.limits()} after this prefix" if prefix else options.limits()
            raise OptionError(f"No text can meet {asked}: it takes at least {least:,} characters.")

    def _batches(self, seeds: range) -> Iterator[Sample]:
        if self._can_copy and self._material.copies is None and not self._options.allow_copies:
            log.info("Copies were not checked: name the corpus with -c, or train with --keep-text.")
        seen: set[str] = set()
        size = min(max(_BATCH_CELLS // (DRAFTS * self._predictor.model.size), 1), _MOST_TEXTS_AT_ONCE)
        if self._material.has_memory:
            size = 1  # each text has its own context, so they cannot be drafted together
        first = 0
        while first < len(seeds):
            # The first text goes alone where it may prove the limits impossible.
            count = 1 if not first and self._is_constrained else size
            yield from self._different(self._write(seeds[first : first + count]), seen, stride=len(seeds))
            first += count

    @property
    def _is_constrained(self) -> bool:
        return bool(self._options.max_chars or self._brief.targets or (self._options.min_words or 0) > 30)

    def _different(self, samples: list[Sample], seen: set[str], stride: int) -> list[Sample]:
        """With each repeated text written again, under a seed that no other text of the call has."""
        repeated = list(range(len(samples)))
        for attempt in range(1 if self._draw.greedy or self._has_repeated else _TRIES_FOR_ANOTHER_TEXT):
            if attempt:
                retries = self._write([samples[row].seed + stride for row in repeated])
                for row, retry in zip(repeated, retries, strict=True):
                    samples[row] = retry
            rows, repeated = repeated, []
            for row in rows:
                if samples[row].text in seen:
                    repeated.append(row)
                seen.add(samples[row].text)
            if not repeated:
                return samples
        self._has_repeated = True  # trying again for every later text would be slow, and in vain
        cause = "greedy writing has only one" if self._draw.greedy else "the corpus and the limits allow few"
        self._say_once(f"Some texts are the same, because {cause}.")
        return samples

    def _write(self, seeds: Sequence[int]) -> list[Sample]:
        manuscripts = [Manuscript(self._brief, seed) for seed in seeds]
        # Each round tries for one more sentence of every text that needs it.
        while unfinished := [each for each in manuscripts if not each.is_finished]:
            if any(each.is_stuck for each in unfinished):
                raise self._cannot_write()
            by_task: dict[Task, dict[Manuscript, list[Request]]] = defaultdict(dict)
            for manuscript in unfinished:
                requests = manuscript.requests()
                by_task[requests[0].task][manuscript] = requests
            for task, asked in by_task.items():
                search = self._drafter([*chain(*asked.values())])
                found = iter(search.run())
                for manuscript, requests in asked.items():
                    manuscript.consider(task, [draft for _ in requests for draft in next(found)])
        if any(each.has_copied for each in manuscripts) and not self._options.allow_copies:
            self._say_once("The corpus is too small for anything new here, so some text is copied from it.")
        return self._samples(manuscripts)

    def _cannot_write(self) -> LmreplError:
        if limits := self._options.limits():
            return LmreplError(f"No text was found that meets {limits}; ease a limit, or use more text.")
        return LmreplError("This model found no way to end a sentence; train it on text that has sentences.")

    def _samples(self, manuscripts: list[Manuscript]) -> list[Sample]:
        """The texts, scored by the model itself."""
        rows = [self._rows(each) for each in manuscripts]
        joined = Sentences.from_rows(chain(*rows))
        log10 = self._predictor.model.log_probs(joined).tolist()
        by_row = (
            log10[first + 1 : stop] for first, stop in zip(joined.starts, joined.bounds[1:], strict=True)
        )
        typed = len(self._brief.finished) + len(self._brief.unfinished)
        return [
            self._sample(each, [*chain(*(next(by_row) for _ in own))][typed:])
            for each, own in zip(manuscripts, rows, strict=True)
        ]

    def _rows(self, manuscript: Manuscript) -> list[list[int]]:
        """A text as the model reads it: a row for each sentence, or one in all if it has a memory."""
        rows = [sentence + end for sentence, end in zip(manuscript.sentences, manuscript.ends, strict=True)]
        rows[0] = self._brief.finished + self._brief.unfinished + rows[0]
        start = self._predictor.codec.start_id
        return [[start, *row] for row in ([[*chain(*rows)]] if self._material.has_memory else rows)]

    def _sample(self, manuscript: Manuscript, log10s: list[float]) -> Sample:
        """`log10s` has one for each new token, the end tokens included."""
        sentences: list[list[int]] = []
        ids: list[int] = []
        places: list[int] = []  # those of the words among the ids
        room = self._options.max_tokens or math.inf
        for sentence, end in zip(manuscript.sentences, manuscript.ends, strict=True):
            if room > 0:
                sentences.append(sentence[: int(min(room, len(sentence)))])
                places += range(len(ids), len(ids) + len(sentences[-1]))
                ids += sentences[-1] if len(sentence) >= room else sentence + end
                room -= len(sentence)
        log10s = [-math.inf if math.isnan(value) else value for value in log10s[: len(ids)]]
        text, spans = manuscript.written(sentences)
        copied = None
        if copies := self._material.copies:
            may_have = manuscript.has_copied or self._options.allow_copies
            found = copies.find(sentences, self._brief.unfinished) if may_have else []
            copied = tuple((spans[first][0], spans[last][1]) for first, last in found)
        return Sample(
            text=text,
            new_tokens=tuple(map(self._predictor.vocabulary.word, ids)),
            log10=math.fsum(log10s),
            seed=manuscript.seed,
            words=tuple(SampleWord(*span, log10s[place]) for span, place in zip(spans, places, strict=True)),
            copied=copied,
        )
