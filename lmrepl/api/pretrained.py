"""A model that somebody else trained. lmrepl reads its files, and never changes them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from lmrepl.api.model import LanguageModel
from lmrepl.errors import OptionError
from lmrepl.formats import places
from lmrepl.formats.bundle import Bundle
from lmrepl.formats.pretrained import Pretrained, open_pretrained
from lmrepl.ids import END, MARKERS, START, Array, Sentences
from lmrepl.tokens.subword_codec import SubwordCodec

if TYPE_CHECKING:
    from lmrepl.corpus.corpus import Corpus
    from lmrepl.reading.files import Source
    from lmrepl.results.facts import ModelInfo
    from lmrepl.results.prediction import Sample
    from lmrepl.tasks.writing.voice import Voice


class PretrainedModel(LanguageModel):
    is_pretrained = True
    _ORIGIN = "pretrained"

    def __init__(self, opened: Pretrained) -> None:
        self._codec = SubwordCodec(opened.subwords, opened.model.start_id, opened.end_ids)
        super().__init__(Bundle(self._codec, opened.model))
        self.opened, self.has_chat_template = opened, opened.has_chat_template
        self._book: Corpus | None = None
        self._voice: Voice | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopened, (self.opened.source,), {"name": self.name}

    @property
    def source(self) -> str | Path | None:
        return self.opened.source

    @property
    def title(self) -> str:
        return f"{self._ORIGIN} {super().title}"

    def info(self) -> ModelInfo:
        info, folder = super().info(), self.opened.folder
        return replace(
            info,
            title=self.title,
            vocabulary=self.bundle.model.size,
            settings={"family": self.opened.family.title} | info.settings,
            notes=(*info.notes, f"Its files are in {folder}.") if folder else info.notes,
        )

    def attach(self, corpus: Corpus) -> bool:
        """Any text gives `write` its voice. None is the training text, so the answer is always False."""
        from lmrepl.corpus.forms import form_of

        self._book, self._voice = corpus, None
        if not self.bundle.provenance:  # what a fine-tuned model has learnt stays
            self.bundle = replace(self.bundle, form=form_of(corpus))
        return False

    @property
    def material(self) -> Voice:
        from lmrepl.tasks.writing.voice import Voice

        self.find_corpus()
        learnt = bool(self.bundle.provenance)
        self._voice = self._voice or Voice(self._codec, self.bundle.model, self._book, _count, learnt)
        return self._voice

    def samples(self, prefix: str = "", n: int = 1, **options: Any) -> Iterator[Sample]:
        if options.get("novel"):
            raise OptionError(
                f"--novel does not apply to {self.name}, which is {self._ORIGIN}; `write` copies nothing."
            )
        return super().samples(prefix, n, **options)

    def count(self, text: str | None = None, **options: Any) -> NoReturn:
        raise OptionError(f"{self.name} holds no counts; to count in a corpus, give -c without -m.")

    def save(self, name: Source, *, keep_text: bool | None = None) -> Path:
        raise OptionError(
            f"{self.name} is pretrained, so there is nothing to save; open it as {self.opened.source}."
        )

    def export(self, file: Source, *, keep_text: bool | None = None) -> Path:
        kind = places.export_destination(file)[1]
        reason = {
            "arpa": "an ARPA file holds only n-grams",
            "vec": "a word2vec file cannot hold tokens with spaces in them",
        }.get(kind, f"its own files are in {self.opened.folder or 'the folder that saving it writes'}")
        raise OptionError(f"{self.name} is {self._ORIGIN}, and cannot be exported: {reason}.")


def _reopened(source: str | Path) -> PretrainedModel:
    return PretrainedModel(open_pretrained(source))


def _count(tokens: list[int], size: int) -> Callable[[Array], Array]:
    """A 4-gram of a book in the model's own tokens. Its ids are moved up, to make room for its markers."""
    from lmrepl.models.base import Extras
    from lmrepl.models.ngram.model import NgramModel
    from lmrepl.models.ngram.options import NgramOptions

    shift, options = len(MARKERS), NgramOptions(order=4)
    text = Sentences.from_rows([[START, *(token + shift for token in tokens), END]])
    ngrams = NgramModel.train(text, size + shift, options, Extras())

    def table(contexts: Array) -> Array:
        state = ngrams.start(len(contexts))
        for column in contexts.T[1 - options.order :]:
            state = ngrams.advance(state, column.astype("int32") + shift)
        return ngrams.predict(state)[:, shift:]

    return table
