"""One text as it grows: what is written so far, and what the model has read of it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lmrepl.results.prediction import Sample, SampleWord
from lmrepl.tasks.predictor import Predictor
from lmrepl.tasks.writing.accept import count_words
from lmrepl.tasks.writing.decode import Finished
from lmrepl.tasks.writing.material import Material
from lmrepl.tasks.writing.options import WriteOptions
from lmrepl.tokens.marks import is_finished
from lmrepl.tokens.token import Written

_TOKENS_REMEMBERED = 128  # for loops and topics
_CHARACTERS_OF_SPEECH = 1000  # how far back a quote may have opened
_LEAST_LINES_IN_A_STANZA = 2


class Prefix(NamedTuple):
    text: str
    finished: list[int]  # the ids of its sentences that have ended, as far as the model still reads them
    unfinished: list[int]  # those of its last one, unless that has ended
    last_start: int  # where in the text the unfinished one begins
    tokens: list[int]  # all of it, without ends

    @classmethod
    def of(cls, text: str, predictor: Predictor) -> "Prefix":
        codec, context = predictor.codec, predictor.prefix(text).tokens
        if context and text.endswith(" ") and codec.traits.utf8[context[-1].id] == b" ":
            return cls.of(text.rstrip(" "), predictor)  # the next word brings its own space
        tokens = [token.id for sentence in predictor.align(text) for token in sentence]
        finished, unfinished = codec.split_context([token.id for token in context])
        if unfinished and not is_finished(text) and not text.rstrip(" \t").endswith("\n"):
            start = max(context[len(finished)].start, text.rfind("\n") + 1)
            return cls(text, finished, unfinished, start, tokens)
        read = [*finished, *unfinished, *(codec.end_for("") if unfinished else [])]
        return cls(text, codec.carried(read), [], len(text), tokens)


class Text:
    def __init__(
        self, predictor: Predictor, material: Material, options: WriteOptions, prefix: Prefix, seed: int
    ) -> None:
        self._predictor, self._material, self._options, self._prefix = predictor, material, options, prefix
        self.seed, self.rng, self._codec = seed, np.random.default_rng(seed), predictor.codec
        self.text, self.words = prefix.text, len(prefix.text.split())
        genre = "scene" if material.keeps_lines else material.genre
        # What goes before each sentence, and None after the last.
        self._separators = [*options.separators(genre, self.rng.random(), self.words, len(self.text)), None]
        if not self.text or prefix.unfinished or self.text.rstrip(" \t").endswith("\n"):
            self._separators[0] = ""
        self.unfinished, self.start = prefix.unfinished, prefix.last_start  # of the next sentence
        self.earlier = prefix.tokens[-_TOKENS_REMEMBERED:]
        self.sentences: list[tuple[int, int]] = []  # where each new one stands
        # The finished lines and new sentences of this paragraph.
        self.paragraph = self.text[: self.start].rpartition("\n\n")[2].strip().splitlines()
        self._settled = max(len(self.text) - _CHARACTERS_OF_SPEECH, self.text.rfind("\n\n"), 0)
        self._ids: list[int] = []  # the new ones, ends included
        self._log10s: list[float] = []
        self._spans: dict[int, tuple[int, int]] = {}  # of those that are text, by their place among the ids
        lead = material.lead(self.rng, prefix.text, options.contains)
        opening = self._codec.end_for(self._separators[0]) if self._separators[0] and not lead else []
        opening = [] if self._codec.end_for("") else opening  # an id has ended the prefix's last line already
        self.read = [self._codec.start_id, *lead, *prefix.finished, *opening, *prefix.unfinished]
        self.state = predictor.state_after(self.read)

    @property
    def to_come(self) -> int:
        return len(self._separators) - len(self.sentences) - 1

    @property
    def separator_before(self) -> str:
        return self._separators[len(self.sentences)] or ""

    @property
    def separator_after(self) -> str | None:
        """What is to follow the next sentence; None if that is the last."""
        return self._separators[len(self.sentences) + 1]

    @property
    def open_part(self) -> str:
        """The end of the text, from before any quote that is still open up to the next sentence."""
        return "" if self.separator_before == "\n\n" else self.text[self._settled : self.start]

    def with_sentence(self, tokens: Sequence[int], close: bool = False) -> Written:
        """The whole text and the spans of these tokens. With `close`, whatever is left open is closed."""
        recent = self.text[self._settled :]
        if self.unfinished or not recent:
            text, spans = self._codec.write([tokens], recent, close=close)
        else:
            line_ends = {1: self.separator_before}
            text, spans = self._codec.write([[], tokens], recent, close=close, separators=line_ends)
        text += self._codec.closers(text) if close else ""
        shifted = [(start + self._settled, end + self._settled) for start, end in spans]
        return Written(self.text[: self._settled] + text, shifted)

    def add(self, draft: Finished) -> None:
        codec, model = self._codec, self._predictor.model
        if self._material.keeps_lines and self._draws_a_blank_line(draft):
            self._separators[len(self.sentences) + 1] = "\n\n"
        separator = self.separator_after
        written = self.with_sentence(draft.tokens, close=separator in (None, "\n\n"))
        self._spans |= dict(enumerate(written.spans, len(self._ids)))
        self.words += count_words(Written(written.text, written.spans)) - len(self.text.split())
        start = self.start if self.unfinished or not written.spans else written.spans[0][0]
        if (
            not codec.closers(self.text[self._settled : start])
            or start - self._settled > _CHARACTERS_OF_SPEECH
        ):
            self._settled = start
        self.text, self.unfinished, self.start = written.text, [], len(written.text)
        self.sentences.append((start, len(self.text)))
        self.paragraph = [] if separator == "\n\n" else [*self.paragraph, self.text[start:].strip()]
        self.earlier = (self.earlier + draft.tokens)[-_TOKENS_REMEMBERED:]

        state, probs, ends = draft.state, list(draft.probs), codec.end_for(separator or "")
        for end in ends:
            probs.append(float(model.predict(state)[0, end]))
            state = model.advance(state, np.array([end], np.int32))
        self._ids += draft.tokens + ends
        self._log10s += map(_log10, probs)
        remembered = codec.carried([*self.read[1:], *draft.tokens, *ends])
        self.read, self.state = [codec.start_id, *remembered], state if remembered else model.start(1)

    def _draws_a_blank_line(self, draft: Finished) -> bool:
        """Where lines were kept, the model says when a stanza or a speech is over, unless it was told."""
        codec, model = self._codec, self._predictor.model
        *first, last = codec.end_for("\n\n")
        has_room = self.to_come > _LEAST_LINES_IN_A_STANZA + 1 and not self._options.paragraphs
        if not has_room or [*first, last] == codec.end_for("\n"):
            return False
        probs = model.predict(model.read(draft.state, np.array(first, np.int32)) if first else draft.state)[0]
        # Among characters a blank line is a second line end. Among words it is an end of another kind.
        return bool(self.rng.random() * (1 if first else probs[codec.ends].sum()) < probs[last])

    def sample(self, tokens: Sequence[int] = (), probs: Sequence[float] = ()) -> Sample:
        """The text so far, and then some tokens of an unfinished draft."""
        text, spans = self.with_sentence(tokens) if tokens else (self.text, [])
        ids, log10s = [*self._ids, *tokens], [*self._log10s, *map(_log10, probs)]
        places = [*self._spans.items(), *enumerate(spans, len(self._ids))]
        if (most := self._options.max_tokens) and len(places) >= most:
            last, (_, end) = places[most - 1]
            text, places, ids = text[:end] + self._codec.closers(text[:end]), places[:most], ids[: last + 1]
        copies = self._material.copies
        return Sample(
            text=text,
            new_tokens=tuple(map(self._codec.vocabulary.word, ids)),
            log10=math.fsum(log10s[: len(ids)]),
            seed=self.seed,
            words=tuple(SampleWord(*span, log10s[place]) for place, span in places),
            copied=copies.find(text, self._unlabelled(), len(self._prefix.text)) if copies else None,
        )

    def _unlabelled(self) -> list[tuple[int, int]]:
        return [span for span in self.sentences if not self._material.is_label(self.text[slice(*span)])]


def _log10(prob: float) -> float:
    return math.log10(prob) if prob > 0 else -math.inf
