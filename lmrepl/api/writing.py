"""Asking a model for text: exact samples, and text for reading."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from lmrepl.api.forms import Forms
from lmrepl.api.scalars import takes_numpy_scalars
from lmrepl.errors import OptionError

if TYPE_CHECKING:
    from lmrepl.results.prediction import Sample


class Writing(Forms):
    @takes_numpy_scalars
    def samples(
        self,
        prefix: str = "",
        n: int = 1,
        *,
        seed: int | None = None,
        temperature: float = 1.0,
        top_k: int | None = None,
        top_p: float | None = None,
        min_p: float | None = None,
        max_words: int | None = None,
        sentences: int = 1,
        novel: bool = False,
        readable: bool = False,
        stop: str | Sequence[str] = (),
        repetition_penalty: float = 1.0,
        input: str = "raw",
        split: str = "auto",
        mark_copies: bool = True,
        on_word: Callable[[Sample], None] | None = None,
    ) -> Iterator[Sample]:
        """`n` continuations, lazily: exact draws, or with `readable` drawn as `write` draws.

        Each ends before any text in `stop`. `on_word` sees it as it grows.
        """
        from lmrepl.tasks.draw import DrawOptions

        predictor, draw = self.predictor(input, split), DrawOptions(temperature, top_k, top_p, min_p)
        if novel and not self.find_corpus():
            raise OptionError("--novel needs the training corpus; name it with -c.")
        stops = (stop,) if isinstance(stop, str) else tuple(stop)
        if readable and (stops or repetition_penalty != 1):
            raise OptionError("--stop and --repetition-penalty are for exact samples; leave out --readable.")
        if readable:
            from lmrepl.tasks.writing.options import WriteOptions
            from lmrepl.tasks.writing.writer import Writer

            options = WriteOptions(sentences, max_tokens=max_words)
            return Writer(predictor, self.material, prefix, draw, options, on_word=on_word).texts(n, seed)
        from lmrepl.tasks.sample import Limits, Sampler

        copies = self.texts.copies if mark_copies or novel else None
        limits = Limits(sentences, max_words, stops, repetition_penalty)
        return Sampler(predictor, prefix, draw, limits, copies, on_word).samples(n, seed, novel)

    def sample(self, prefix: str = "", **options: Any) -> Sample:
        """One continuation. It takes the keywords of `samples`."""
        return next(self.samples(prefix, 1, **options))

    @takes_numpy_scalars
    def writings(
        self,
        text: str = "",
        n: int = 1,
        *,
        seed: int | None = None,
        sentences: int | None = None,
        lines: int | None = None,
        paragraphs: int | None = None,
        min_words: int | None = None,
        max_chars: int | None = None,
        contains: str | Sequence[str] = (),
        allow_copies: bool = False,
        voice: float | None = None,
        rhyme: str | None = None,
        speaker: str | None = None,
        temperature: float = 1.0,
        top_k: int | None = None,
        top_p: float | None = None,
        min_p: float | None = None,
        input: str = "raw",
        split: str = "auto",
        on_word: Callable[[Sample], None] | None = None,
    ) -> Iterator[Sample]:
        """`n` different texts for reading, lazily, each going on from `text`.

        `on_word` sees a pretrained model's text as it grows.
        """
        from lmrepl.tasks.draw import DrawOptions
        from lmrepl.tasks.forms.options import FormOptions

        draw = DrawOptions(temperature, top_k, top_p, min_p)
        words = (contains,) if isinstance(contains, str) else tuple(contains)
        limits = sentences, lines, paragraphs, min_words, max_chars
        options = FormOptions(*limits, words, allow_copies, voice, rhyme=rhyme, speaker=speaker)
        self.check_speaker(speaker)
        return self.composer.write(self.predictor(input, split), text, draw, options, n, seed, on_word)

    def write(self, text: str = "", **options: Any) -> Sample:
        """One paragraph, stanza, conversation or item. It takes the keywords of `writings`."""
        return next(self.writings(text, 1, **options))
