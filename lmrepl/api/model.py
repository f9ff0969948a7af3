"""A model of any kind, and all that can be asked of it.

Each method imports its own task, so that a command starts in the time that its own work needs.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

from lmrepl.api.choosing import Choosing
from lmrepl.api.corpora import same_tokens
from lmrepl.api.predicting import Predicting
from lmrepl.api.scalars import takes_numpy_scalars
from lmrepl.api.scoring import Scoring
from lmrepl.api.texts import TextsAtHand, training_hash
from lmrepl.api.writing import Writing
from lmrepl.errors import OptionError
from lmrepl.formats import places
from lmrepl.formats.bundle import Bundle
from lmrepl.formats.files import read_bundle, write_bundle

if TYPE_CHECKING:
    from pathlib import Path

    from lmrepl.corpus.corpus import Corpus
    from lmrepl.ids import Array, Sentences
    from lmrepl.reading.files import Source
    from lmrepl.results.facts import ModelInfo


class LanguageModel(Predicting, Writing, Scoring, Choosing):
    """Made by `train`, `mix` or `load_model`.

    Throughout, `input` is "tokens" or "raw" (ordinary typing for a pretokenized model), and
    `split="lines"` keeps a line as one sentence.
    """

    @classmethod
    def with_texts(cls, bundle: Bundle, texts: Mapping[str, Array], keep_text: bool) -> LanguageModel:
        """A new model with its training texts at hand, by hash. With `keep_text` its file holds them too."""
        model = cls(bundle)
        model.texts = TextsAtHand(bundle, texts)
        model.bundle = model._with_text(keep_text)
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

    def attach(self, corpus: Corpus) -> bool:
        """Keeps the corpus at hand, to write from and to show copies and sources, if it is training text."""
        if (text := self._in_own_ids(corpus)) is None:
            return False
        if hash := training_hash(self.bundle, text):
            genre = corpus.codec.genre if len(self.bundle.provenance) == 1 else None
            self.texts = TextsAtHand(self.bundle, self.texts.ids | {hash: text.ids}, genre)
        return hash is not None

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
        """Writes the model file under a path or a saved name, and returns its path.

        `keep_text` says whether the file holds the corpus at hand; by default, as `info` has it.
        """
        path = places.model_destination(name)
        bundle = self.bundle if keep_text is None else self._with_text(keep_text)
        write_bundle(bundle, path, "safetensors")
        self.bundle = bundle
        return path

    def _in_own_ids(self, corpus: Corpus) -> Sentences | None:
        """None if the corpus was cut into other tokens than the model's."""
        if not same_tokens(self.codec, corpus.codec):
            return None
        return corpus.encode_for(self.bundle.text_codec("A loaded corpus"))

    def _with_text(self, keep_text: bool) -> Bundle:
        if keep_text and not self.corpus_at_hand:
            raise OptionError(f"--keep-text needs the corpus of {self.name}; name it with -c, or :load it.")
        return replace(self.bundle, texts=self.texts.ids if keep_text else {})

    def export(self, file: Source) -> Path:
        """Writes .arpa, .arpa.gz, .vec or .safetensors, by the file's ending."""
        path, kind = places.export_destination(file)
        write_bundle(self.bundle, path, kind)
        return path


def load_model(
    name: Source, *, verify: bool = False, mapped: bool = False, progress: bool = False
) -> LanguageModel:
    """Opens a model file, an ARPA file, a saved name, or a pretrained model: hf:ORG/NAME or a folder.

    A model on the Hub is downloaded the first time; `progress` draws bars for that on a terminal.

    `mapped` opens a large file at once, but then the file must not be written to while the model is in
    use. `verify` overrules it, so that the checksum is checked.
    """
    if (source := places.find_pretrained(name)) is not None:
        from lmrepl.api.pretrained import PretrainedModel

        return PretrainedModel(source, progress=progress)
    path = places.find_model(name)
    return LanguageModel(read_bundle(path, verify, mapped=mapped), places.model_name(path))
