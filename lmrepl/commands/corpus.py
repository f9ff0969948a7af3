"""Loads a corpus for a command, and says what was read."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import wraps
from typing import TYPE_CHECKING, Any

from lmrepl.api.corpora import load_corpus
from lmrepl.commands import options
from lmrepl.errors import OptionError
from lmrepl.reading.options import ReadOptions
from lmrepl.views import notices, style

if TYPE_CHECKING:
    from lmrepl.api.model import LanguageModel
    from lmrepl.corpus.catalogue import Entry
    from lmrepl.corpus.corpus import Corpus

DEFAULT_CORPUS = "starter"
_LEFT_OUT = "left out "

Confirm = Callable[[str], bool]  # asks the person a question


@dataclass(frozen=True)
class CorpusRequest:
    """What to read, and how: the keywords of `load_corpus`, and a share to hold out."""

    sources: tuple[str, ...]
    options: dict[str, Any]
    holdout: float | None = None

    @property
    def read_options(self) -> ReadOptions:
        return ReadOptions(**options.READING_FLAGS.among(self.options))

    @property
    def split(self) -> str:
        return str(self.options.get("split", "auto"))

    def with_options(self, more: dict[str, Any]) -> CorpusRequest:
        return replace(self, options=self.options | more)

    def read_as(self, model: LanguageModel) -> CorpusRequest:
        if model.is_pretrained:
            raise OptionError(
                f"{model.name} is pretrained, with subwords of its own; name a model trained here."
            )
        return self.with_options(options.CORPUS_FLAGS.among(model.info().text_options))


@dataclass(frozen=True)
class LoadedCorpus:
    request: CorpusRequest
    whole: Corpus
    training: Corpus
    held_out: Corpus | None


def with_request(function: Callable[..., None]) -> Callable[..., None]:
    """Gives the command `request`, in place of `corpus_names` and the corpus and reading flags."""

    @wraps(function)
    def gathered(corpus_names: tuple[str, ...] = (), **values: Any) -> None:
        given = options.CORPUS_FLAGS.take(values) | options.READING_FLAGS.take(values)
        function(request=CorpusRequest(corpus_names, given), **values)

    return gathered


def load(request: CorpusRequest, confirm: Confirm, announce: bool = True) -> LoadedCorpus:
    from lmrepl.corpus import catalogue

    # The summary says what was left out, so the library's notice of it would be a repetition.
    hushed = notices.hiding_library_notice("Left out of ") if announce else nullcontext()
    try:
        with notices.working("Reading..."), hushed:
            whole = load_corpus(request.sources, **request.options)
    except catalogue.NotDownloaded as missing:
        entry = next(each for each in catalogue.entries() if each.name == missing.name)
        if not confirm(f"{entry.name} is not here yet. Terms: {entry.terms.rstrip('.')}. Download it?"):
            raise
        fetch(entry.name)
        return load(request, confirm, announce)
    training, held_out = (whole, None) if request.holdout is None else whole.hold_out(request.holdout)
    if announce:
        _summarise(whole, training, held_out)
    return LoadedCorpus(request, whole, training, held_out)


def _summarise(whole: Corpus, training: Corpus, held_out: Corpus | None) -> None:
    facts = [
        f"{style.plural(len(whole.sentences), 'sentence')}, "
        f"{style.corpus_size(whole.words, whole.options.unit)}, "
        f"vocabulary {len(training.codec.vocabulary) - 1:,}",
        whole.encoding,
        f"split {whole.split}",
        *(note for note in whole.notes if not note.startswith(_LEFT_OUT)),
    ]
    if omissions := [note.removeprefix(_LEFT_OUT) for note in whole.notes if note.startswith(_LEFT_OUT)]:
        facts.append(_LEFT_OUT + ", ".join(omissions))
    if held_out:
        facts.append(f"held out the last {style.plural(len(held_out.sentences), 'sentence')} for :eval")
    notices.notice(f"Read {whole.name}: {' · '.join(facts)}")
    if whole.is_word_list:
        notices.notice("Hint: this is a list of single words; --unit char makes new ones from its letters.")


def show_examples(loaded: LoadedCorpus) -> None:
    """A line each, so that markup or mojibake is seen before it is trained on."""
    from lmrepl.corpus.examples import examples

    for example in examples(loaded.whole):
        notices.excerpt(example)


def reread(loaded: LoadedCorpus, request: CorpusRequest, confirm: Confirm, announce: bool) -> LoadedCorpus:
    """The loaded corpus under other options, if they really differ."""
    have = vars(loaded.whole.options) | {name: on for name, on in loaded.request.options.items() if on}
    same = all(have.get(name) == value for name, value in request.options.items())
    return loaded if same else load(request, confirm, announce)


def attach(model: LanguageModel, request: CorpusRequest, confirm: Confirm) -> LoadedCorpus:
    """Reads the corpus as the model's training did, and puts it at hand."""
    if model.is_pretrained:
        loaded = load(request, confirm, announce=False)
        if not model.attach(loaded.training) and model.corpus_names:
            notices.warning(f"{loaded.whole.name} is not the text that {model.name} was trained on.")
        return loaded
    request = request.read_as(model)
    loaded = load(request, confirm, announce=False)
    if model.attach(loaded.training):
        return loaded
    if not model.bundle.provenance:
        notices.warning(
            f"{model.name} does not record its training text, so it cannot use {loaded.whole.name}."
        )
        return loaded
    if "-" not in request.sources:  # stdin can be read only once
        split = model.info().text_options["split"]
        if "split" not in request.options and split != loaded.whole.options.split:
            return attach(model, request.with_options({"split": split}), confirm)
        if len(request.sources) > 1 and _attach_each(model, request, confirm):
            return loaded
    notices.warning(f"{loaded.whole.name} is not the text that {model.name} was trained on.")
    return loaded


def _attach_each(model: LanguageModel, request: CorpusRequest, confirm: Confirm) -> bool:
    """Whether any source alone is training text: each part of a mixture may have its own."""
    unsplit = {name: value for name, value in request.options.items() if name != "split"}
    each = (load(CorpusRequest((source,), unsplit), confirm, announce=False) for source in request.sources)
    return any([model.attach(loaded.training) for loaded in each])  # noqa: C419 (all must be tried)


def fetch(name: str) -> Entry:
    from lmrepl.corpus import catalogue

    def show(file: str, done: int, total: int) -> None:
        notices.status(f"{notices.progress_bar(done / total if total else 0, 16)} {done / 1e6:.1f} MB {file}")

    with notices.working(f"Downloading {name}..."):
        return catalogue.fetch(name, show)
