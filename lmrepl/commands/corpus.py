"""Loads a corpus for a command, and says what was read."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from lmrepl.api.corpora import load_corpus
from lmrepl.corpus import catalogue
from lmrepl.views import notices, style

if TYPE_CHECKING:
    from lmrepl.api.model import LanguageModel
    from lmrepl.commands.workspace import Workspace
    from lmrepl.corpus.corpus import Corpus

DEFAULT_CORPUS = "starter"


@dataclass(frozen=True)
class CorpusRequest:
    """What to read, and how: the keywords of `load_corpus`, and a share to hold out."""

    sources: tuple[str, ...]
    options: dict[str, Any]
    holdout: float | None = None

    def with_options(self, options: dict[str, Any]) -> CorpusRequest:
        return replace(self, options=self.options | options)

    def read_as(self, model: LanguageModel) -> CorpusRequest:
        own = model.info().text_options
        return self.with_options({name: own[name] for name in ("unit", "keep_case", "pretokenized")})


@dataclass(frozen=True)
class LoadedCorpus:
    request: CorpusRequest
    whole: Corpus
    training: Corpus
    held_out: Corpus | None


def given(**options: Any) -> dict[str, Any]:
    """The corpus options that are not at their defaults."""
    return {name: value for name, value in options.items() if value and (name, value) != ("split", "auto")}


def load(workspace: Workspace, request: CorpusRequest, announce: bool = True) -> LoadedCorpus:
    try:
        with notices.working("Reading..."):
            whole = load_corpus(request.sources, **request.options)
    except catalogue.NotDownloaded as missing:
        entry = next(each for each in catalogue.entries() if each.name == missing.name)
        if not workspace.confirm(
            f"{entry.name} is not here yet. Terms: {entry.terms.rstrip('.')}. Download it?"
        ):
            raise
        fetch(entry.name)
        return load(workspace, request, announce)
    training, held_out = (whole, None) if request.holdout is None else whole.hold_out(request.holdout)
    if announce:
        facts = [
            f"{style.plural(len(whole.sentences), 'sentence')}, {style.plural(whole.words, 'word')}, "
            f"vocabulary {len(training.codec.vocabulary) - 1:,}",
            whole.encoding,
            f"split {whole.split}",
            *(note for note in whole.notes if not note.startswith("left out")),  # the library has said those
        ]
        if held_out:
            facts.append(f"held out the last {style.plural(len(held_out.sentences), 'sentence')} for :eval")
        notices.notice(f"Read {whole.name}: {' · '.join(facts)}")
        if whole.is_word_list:
            notices.notice(
                "Hint: this is a list of single words; --unit char makes new ones from its letters."
            )
    return LoadedCorpus(request, whole, training, held_out)


def reread(
    workspace: Workspace, loaded: LoadedCorpus, request: CorpusRequest, announce: bool
) -> LoadedCorpus:
    """The loaded corpus under other options, if they really differ."""
    have = vars(loaded.whole.options) | given(**loaded.request.options)
    same = all(have.get(name) == value for name, value in request.options.items())
    return loaded if same else load(workspace, request, announce)


def attach(workspace: Workspace, model: LanguageModel, request: CorpusRequest) -> LoadedCorpus:
    """Reads the corpus as the model's training did, and puts it at hand."""
    request = request.read_as(model)
    loaded = load(workspace, request, announce=False)
    if not model.attach(loaded.training):
        split = model.info().text_options["split"]
        retry = "split" not in request.options and split != loaded.whole.options.split
        if retry and "-" not in request.sources:
            return attach(workspace, model, request.with_options({"split": split}))
        if (
            len(request.sources) > 1
            and "-" not in request.sources
            and _attach_each(workspace, model, request)
        ):
            return loaded
        notices.warning(f"{loaded.whole.name} is not the text that {model.name} was trained on.")
    return loaded


def _attach_each(workspace: Workspace, model: LanguageModel, request: CorpusRequest) -> bool:
    """Whether any source alone is training text: each part of a mixture may have its own."""
    options = {name: value for name, value in request.options.items() if name != "split"}
    each = (load(workspace, CorpusRequest((source,), options), announce=False) for source in request.sources)
    return any([model.attach(loaded.training) for loaded in each])  # noqa: C419 (all must be tried)


def fetch(name: str) -> catalogue.Entry:
    def show(file: str, done: int, total: int) -> None:
        notices.status(f"{notices.progress_bar(done / total if total else 0, 16)} {done / 1e6:.1f} MB {file}")

    with notices.working(f"Downloading {name}..."):
        return catalogue.fetch(name, show)
