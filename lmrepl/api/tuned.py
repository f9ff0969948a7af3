"""A pretrained model that has learnt a text here, and the learning itself."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from lmrepl.api.corpora import CorpusLike, load_corpus, read_plain
from lmrepl.api.model import LanguageModel
from lmrepl.api.pretrained import PretrainedModel
from lmrepl.corpus.chat import Chat
from lmrepl.errors import CorpusError, LmreplError, ModelFileError, OptionError, TrainingInterrupted
from lmrepl.formats.bundle import Provenance
from lmrepl.formats.tuned import NOTES, Notes, write_tuned
from lmrepl.models.base import Extras, Model
from lmrepl.reading.options import ReadOptions
from lmrepl.tokens.edges import Edge

if TYPE_CHECKING:
    from lmrepl.corpus.address import Address
    from lmrepl.corpus.corpus import Corpus
    from lmrepl.corpus.plain import PlainText
    from lmrepl.formats.pretrained import Pretrained
    from lmrepl.ids import Sentences
    from lmrepl.models.neural.options import NetworkOptions
    from lmrepl.models.transformer.model import Transformer
    from lmrepl.reading.files import Source
    from lmrepl.results.training import Progress


class TunedModel(PretrainedModel):
    """Its corpus is the text that it learnt last."""

    storage = "folder"
    _ORIGIN = "fine-tuned"

    def __init__(self, opened: Pretrained) -> None:
        super().__init__(opened)
        try:
            chat = Chat.from_json(opened.notes.chat) if opened.notes.chat else None
        except (ValueError, LookupError, TypeError, OverflowError):
            raise ModelFileError(f"The speakers in {opened.folder}/{NOTES} are damaged.") from None
        self.bundle = replace(self.bundle, provenance=opened.trained_on, form=chat)
        self._keeps_lines = opened.model.settings.get("keep_lines") is True

    def __reduce__(self) -> tuple[Any, ...]:
        return TunedModel, (self.opened,), {"name": self.name}

    @property
    def corpus_at_hand(self) -> bool:
        return self._book is not None

    def trained_on(self, corpus: Corpus) -> bool:
        return self._hash_of(corpus) in {each.hash for each in self.bundle.provenance}

    def sentences_learnt(self, corpus: Corpus) -> int:
        for holdouts in sorted(
            {(), *(each.address.holdouts for each in self.bundle.provenance if each.address)}
        ):
            with suppress(CorpusError):  # it is too short to be that text
                if self.trained_on(part := _without(corpus, holdouts)):
                    return len(part.sentences)
        return 0

    def attach(self, corpus: Corpus) -> bool:
        """Keeps the corpus at hand, so that `write` copies nothing from it, if it is training text."""
        hash = self._hash_of(corpus)
        if found := any(each.hash == hash for each in self.bundle.provenance):
            self.keep_book(corpus, hash)
        return found

    def keep_book(self, corpus: Corpus, hash: str) -> None:
        from lmrepl.corpus.forms import form_of

        super().attach(corpus)
        trained_on = tuple(
            each.seen_as(corpus.name, corpus.address) if each.hash == hash else each
            for each in self.bundle.provenance
        )
        form = self.bundle.form or (None if corpus.speakers else form_of(corpus))
        self.bundle = replace(self.bundle, provenance=trained_on, form=form)

    def _hash_of(self, corpus: Corpus) -> str:
        return _hash(exact_text(corpus, self._keeps_lines))

    def _missing_texts(self) -> list[Provenance]:
        return [] if self.corpus_at_hand else list(self.bundle.provenance[-1:])

    def _attach_from(self, address: Address) -> bool:
        from lmrepl.corpus import loading

        try:
            corpus = loading.load_corpus(address.sources, address.read, keep_lines=self._keeps_lines)
            return self.attach(_without(corpus, address.holdouts))
        except LmreplError:
            return False

    def save(self, name: Source, *, keep_text: bool | None = None) -> Path:
        """Writes a folder that transformers opens too, under a path or a name, and returns its path."""
        path = LanguageModel.save(self, name, keep_text=keep_text)
        self.opened = replace(self.opened, source=path.resolve(), folder=path)
        return path

    def _write(self, folder: Path) -> None:
        opened = self.opened
        write_tuned(folder, opened.model, opened.family, opened.files, opened.notes.chat)


def fine_tune(
    base: PretrainedModel,
    corpus: CorpusLike,
    valid: CorpusLike | None,
    options: NetworkOptions,
    on_progress: Callable[[Progress], None] | None,
) -> TunedModel:
    from lmrepl.corpus.corpus import Corpus
    from lmrepl.models.tuning import tune

    book = corpus if isinstance(corpus, Corpus) else load_corpus(corpus)
    opened, keeps_lines = base.opened, book.options.keep_lines
    text = exact_text(book, keeps_lines)
    this_text = Provenance(book.name, _hash(text), book.words, address=book.address)
    trained_on = (*(each for each in base.bundle.provenance if each.hash != this_text.hash), this_text)
    chat = text.speakers.by_first_names().to_json() if text.speakers else None

    def documents(text: PlainText) -> Sentences:
        """Each ends with the end token, or the model would unlearn how to stop."""
        return opened.subwords.encode_lines(text.documents(), base.codec.start_id, base.codec.end_id)

    def finish(model: Model) -> TunedModel:
        learnt = cast("Transformer", model)
        learnt.settings |= {"base": base.name} | ({"keep_lines": True} if keeps_lines else {})
        unsaved = replace(opened, model=learnt, source=None, folder=None)
        tuned = TunedModel(replace(unsaved, notes=Notes(chat=chat), trained_on=trained_on))
        tuned.name = this_text.after(opened.model.name)
        tuned.keep_book(book, this_text.hash)
        return tuned

    held_out = None
    if valid is not None:
        other = valid if isinstance(valid, Corpus) else load_corpus(valid, keep_lines=keeps_lines)
        if _hash(unseen := exact_text(other, keeps_lines)) == this_text.hash:
            raise OptionError(
                "--valid is the training text; name another, or leave it out to hold a share out."
            )
        held_out = documents(unseen)
    line_ends = np.isin(np.arange(opened.model.size), list(opened.subwords.line_ends))
    try:
        extras = Extras(held_out, on_progress=on_progress)
        return finish(tune.fine_tune(opened.model, documents(text), line_ends, options, extras))
    except TrainingInterrupted as interrupt:
        raise TrainingInterrupted(finish(cast(Model, interrupt.model))) from None


def exact_text(corpus: Corpus, keep_lines: bool) -> PlainText:
    """A corpus keeps only its tokens, so its files are read again, as far as any held-out part."""
    from lmrepl.corpus.loading import load_plain

    if (address := corpus.address) is None:
        return read_plain(corpus, ReadOptions())
    text = load_plain(address.sources, replace(address.read, keep_lines=keep_lines), quiet=True)
    if not address.holdouts:
        return text
    # The last passage may run on into the held-out text.
    count = int(np.count_nonzero((corpus.edges > Edge.NONE) & (corpus.sentences.lengths > 2))) - 1
    if count < 1:
        return read_plain(corpus, ReadOptions())
    speakers = text.speakers and text.speakers.part(range(count))
    return replace(text, passages=text.passages[:count], edges=text.edges[:count], speakers=speakers)


def _without(corpus: Corpus, holdouts: tuple[float, ...]) -> Corpus:
    for share in holdouts:
        corpus = corpus.hold_out(share)[0]
    return corpus


def _hash(text: PlainText) -> str:
    from hashlib import sha256

    return sha256("\n".join(text.passages).encode(errors="replace")).hexdigest()
