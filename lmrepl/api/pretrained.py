"""A model that somebody else trained: lmrepl reads its files, and never writes or changes it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from lmrepl.api.model import LanguageModel
from lmrepl.errors import OptionError
from lmrepl.formats import places
from lmrepl.formats.bundle import Bundle
from lmrepl.formats.pretrained import open_pretrained
from lmrepl.tokens.subword_codec import SubwordCodec

if TYPE_CHECKING:
    from lmrepl.corpus.corpus import Corpus
    from lmrepl.ids import Sentences
    from lmrepl.models.base import Model
    from lmrepl.reading.files import Source
    from lmrepl.results.facts import ModelInfo
    from lmrepl.results.prediction import Sample
    from lmrepl.tasks.writing.voice import Voice


class PretrainedModel(LanguageModel):
    is_pretrained = True

    def __init__(self, source: str | Path, *, progress: bool = False) -> None:
        """`source` is hf:ORG/NAME or a folder. `progress` draws a download's bars on a terminal."""
        opened = open_pretrained(source, progress=progress)
        start_id = opened.model.start_id
        self._codec = SubwordCodec(opened.subwords, start_id, opened.end_ids)
        super().__init__(Bundle(self._codec, opened.model))
        self.source, self._family, self._folder = source, opened.family.title, opened.folder
        self._book: Corpus | None = None
        self._voice: Voice | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return PretrainedModel, (self._folder.resolve(),), {"name": self.name}

    @property
    def title(self) -> str:
        return f"pretrained {super().title}"

    def info(self) -> ModelInfo:
        info = super().info()
        return replace(
            info,
            title=self.title,
            vocabulary=self.bundle.model.size,
            settings={"family": self._family} | info.settings,
            notes=(*info.notes, f"Its files are in {self._folder}."),
        )

    def attach(self, corpus: Corpus) -> bool:
        """Any text gives `write` its voice. None is the training text, so the answer is always False."""
        self._book, self._voice = corpus, None
        return False

    @property
    def material(self) -> Voice:
        from lmrepl.tasks.writing.voice import Voice

        self._voice = self._voice or Voice(self._codec, self.bundle.model, self._book, _count)
        return self._voice

    def samples(self, prefix: str = "", n: int = 1, **options: Any) -> Iterator[Sample]:
        if options.get("novel"):
            raise OptionError(f"--novel needs the training corpus, and that of {self.name} is not at hand.")
        return super().samples(prefix, n, **options)

    def count(self, text: str, *, input: str = "tokens", split: str = "auto") -> NoReturn:
        raise OptionError(f"{self.name} holds no counts; to count in a corpus, give -c without -m.")

    def save(self, name: Source, *, keep_text: bool | None = None) -> Path:
        raise OptionError(
            f"{self.name} is pretrained, so there is nothing to save; open it as {self.source}."
        )

    def export(self, file: Source, *, keep_text: bool | None = None) -> Path:
        kind = places.export_destination(file)[1]
        reason = {
            "arpa": "an ARPA file holds only n-grams",
            "vec": "a word2vec file cannot hold tokens with spaces in them",
        }.get(kind, f"its own files are in {self._folder}")
        raise OptionError(f"{self.name} is pretrained, and cannot be exported: {reason}.")


def _count(text: Sentences, size: int, order: int) -> Model:
    from lmrepl.models.base import Extras
    from lmrepl.models.ngram.model import NgramModel
    from lmrepl.models.ngram.options import NgramOptions

    return NgramModel.train(text, size, NgramOptions(order=order), Extras())
