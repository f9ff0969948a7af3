"""A model of any kind, and all that can be asked of it.

Each method imports its own task, so that a command starts in the time that its own work needs.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

from lmrepl.api.choosing import Choosing
from lmrepl.api.predicting import Predicting
from lmrepl.api.scalars import takes_numpy_scalars
from lmrepl.api.scoring import Scoring
from lmrepl.api.texts import TextsAtHand, training_hash
from lmrepl.api.writing import Writing
from lmrepl.errors import OptionError
from lmrepl.formats import places, provenance
from lmrepl.formats.bundle import Bundle
from lmrepl.formats.files import saving, write_bundle

if TYPE_CHECKING:
    from pathlib import Path

    from lmrepl.corpus.corpus import Corpus
    from lmrepl.ids import Array
    from lmrepl.reading.files import Source
    from lmrepl.results.facts import ModelInfo


class LanguageModel(Predicting, Writing, Scoring, Choosing):
    """Made by `train`, `mix` or `load_model`.

    Throughout, `input` is "tokens" or "raw" (ordinary typing for a pretokenized model), and
    `split="lines"` keeps a line as one sentence.
    """

    storage = "safetensors"  # or "folder"
    has_chat_template = False
    _saves_text = False  # it was trained or mixed with `keep_text`

    @classmethod
    def with_texts(cls, bundle: Bundle, texts: Mapping[str, Array], keep_text: bool) -> LanguageModel:
        """A new model with its training texts at hand, by hash. With `keep_text` its file holds them too."""
        model = cls(bundle)
        model.texts = TextsAtHand(bundle, texts)
        model.bundle, model._saves_text = model._with_text(keep_text), keep_text
        return model

    def __reduce__(self) -> tuple[Any, ...]:
        return LanguageModel, (self.bundle, self.name)

    def __repr__(self) -> str:
        return f"<LanguageModel {self.name}: {self.title}>"

    @property
    def corpus_names(self) -> list[str]:
        """The corpora that it was trained on."""
        return [each.corpus for each in self.bundle.provenance]

    @property
    def kind(self) -> str:
        return self.bundle.model.kind

    @property
    def title(self) -> str:
        return self.bundle.model.describe().title

    @property
    def reach(self) -> int | None:
        """How many earlier tokens a prediction sees; None for the whole sentence or document."""
        return self.bundle.model.reach

    def trained_on(self, corpus: Corpus) -> bool:
        return (text := self._in_own_ids(corpus)) is not None and bool(training_hash(self.bundle, text))

    def info(self) -> ModelInfo:
        from lmrepl.results.facts import ModelInfo

        codec, model, trained_on = self.codec, self.bundle.model, self.bundle.provenance
        about = model.describe()
        limits = {name: getattr(each, name) for each in trained_on[:1] for name in ("min_count", "max_vocab")}
        return ModelInfo(
            kind=model.kind,
            title=about.title,
            vocabulary=model.size - 1,
            parameters=about.parameters,
            settings=about.settings | limits,
            # Without the rules, which are found from a corpus and are no option of loading it.
            text_options={name: value for name, value in asdict(codec.options).items() if name != "rules"},
            corpus=", ".join(self.corpus_names) or None,
            corpus_words=sum(each.words for each in trained_on) or None,
            blocks=about.blocks,
            history=about.history,
            notes=about.notes,
            keeps_text=bool(self.bundle.texts),
        )

    @takes_numpy_scalars
    def save(self, name: Source, *, keep_text: bool | None = None) -> Path:
        """Saves the model under a path or a name, and returns its path.

        The file holds the corpus only if `keep_text` is given here, or was to `train` or `mix`. A model
        that had the name before is kept as NAME.previous.
        """
        path = places.model_destination(name, self.storage)
        bundle = self._with_text(self._saves_text if keep_text is None else keep_text)
        if self.storage == "folder":
            with saving(path, "folder") as folder:
                self._write(folder)
                provenance.write_folder(bundle.provenance, folder)
        else:
            write_bundle(bundle, path, "safetensors")
        provenance.remember(bundle.provenance)
        self.bundle = bundle
        return path

    def _write(self, folder: Path) -> None:
        """Fills an empty folder, for a model whose `storage` is one."""
        raise NotImplementedError

    def _with_text(self, keep_text: bool) -> Bundle:
        if not keep_text:
            return replace(self.bundle, texts={})
        if self.storage == "folder":
            raise OptionError("A fine-tuned model's folder cannot hold its corpus; leave out --keep-text.")
        if not self.find_corpus():
            raise OptionError(f"--keep-text needs the corpus of {self.name}; name it with -c, or :load it.")
        return replace(self.bundle, texts=self.texts.ids)

    def export(self, file: Source, *, keep_text: bool | None = None) -> Path:
        """Writes .arpa, .arpa.gz, .vec or .safetensors, by the file's ending. `keep_text` is as in `save`."""
        path, kind = places.export_destination(file)
        if kind == "safetensors":
            return self.save(path, keep_text=keep_text)
        if keep_text:
            raise OptionError(f"Only a {places.SUFFIX} file can hold the corpus; leave out --keep-text.")
        write_bundle(self.bundle, path, kind)
        return path
