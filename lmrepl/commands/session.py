"""The REPL's own commands for its corpus and models: load, save, open, use and close."""

from dataclasses import replace

import click

from lmrepl.api.model import LanguageModel
from lmrepl.api.training import train
from lmrepl.commands import corpus, keeping, options, signals
from lmrepl.commands.corpus import CorpusRequest, with_request
from lmrepl.commands.group import command
from lmrepl.commands.opening import already_open, open_by_name, origin_of
from lmrepl.commands.rescue import report_saved
from lmrepl.commands.workspace import OpenModel, Origin, Workspace, pass_workspace
from lmrepl.errors import LmreplError, OptionError
from lmrepl.formats import places
from lmrepl.views import notices

_A_MOMENT_WORDS, _AN_INSTANT_WORDS = 3_000_000, 500_000


@command("load")
@click.argument("corpus_names", nargs=-1, required=True, type=options.CORPUS, metavar="CORPUS...")
@click.option("--holdout", type=float, metavar="SHARE", help="Keep the last share back, for :eval.")
@options.together(options.CORPUS_FLAGS, options.READING_FLAGS, with_request, pass_workspace)
def load(workspace: Workspace, request: CorpusRequest, holdout: float | None) -> None:
    """Load a corpus, and train the default n-gram if that takes only a moment."""
    refuse_stdin(request)
    loaded = corpus.load(replace(request, holdout=holdout), workspace.confirm)
    corpus.show_examples(loaded)
    adopt(workspace, loaded, announce=True)


def refuse_stdin(request: CorpusRequest) -> None:
    if "-" in request.sources:
        raise OptionError("The REPL's own lines come from stdin; name a file instead of -.")


def adopt(workspace: Workspace, loaded: corpus.LoadedCorpus, announce: bool) -> None:
    """Makes a corpus the loaded one, with its default model."""
    workspace.corpus, workspace.corpus_origin, text = loaded, "loaded", loaded.training
    for opened in workspace.models.values():
        opened.model.attach(text)
    if text.words > _A_MOMENT_WORDS:
        still = (
            f"{workspace.current.name} is still the current model"
            if workspace.current
            else "no model is open"
        )
        notices.notice(f"That is a large corpus, so nothing was trained and {still}; use :train ngram.")
        return
    model, moved = train("ngram", text), ""
    if (earlier := workspace.models.get(model.name)) and earlier.is_automatic:
        workspace.rename(earlier, workspace.free_name(earlier.model.bundle.provenance[0].after(model.name)))
        moved = f"; the earlier one is now {earlier.model.name}"
    workspace.add(OpenModel(model, unsaved_seconds=0, is_automatic=True))
    if announce:
        notices.notice(f"Trained {model.name} ({model.title}){moved}.")


@command("save")
@click.argument("name", required=False, type=options.MODEL)
@click.option("--force", is_flag=True, help="Replace a saved model without asking.")
@click.option(
    "--keep-text/--no-keep-text",
    default=None,
    help="Put the corpus in the file, for anyone to read.",
)
@pass_workspace
def save(workspace: Workspace, name: str | None, force: bool, keep_text: bool | None) -> None:
    """Save the current model under a name or a path; its own name by default."""
    model = workspace.require_current()
    opened = workspace.models[model.name]
    path = places.model_destination(model.name.replace(".", "-") if name is None else name, model.storage)
    places.check_writable(path, model.storage)
    is_its_own = path.exists() and Origin.of(path) in opened.origins
    if not (force or is_its_own or keeping.may_replace(workspace, path, model.storage)):
        raise LmreplError(f"{path} exists and was kept; use another name, or :save --force.")
    with signals.uninterrupted():
        keeping.save(workspace, opened, path, keep_text)
        report_saved(path, model.info().keeps_text)


@command("open")
@click.argument("source", type=options.MODEL, metavar="MODEL")
@click.option("--name", metavar="NAME", help="What to call it.")
@pass_workspace
def open_model(workspace: Workspace, source: str, name: str | None) -> None:
    """Open a saved model, an ARPA file or a pretrained model such as hf:gpt2."""
    workspace.check_name(name)
    if name is None and (opened := already_open(workspace, source)):
        workspace.current = opened.model
        _announce("Using", opened.model)
        return
    model = open_by_name(workspace, source)
    workspace.add(OpenModel(model, origins={origin_of(source)}), name)
    # A pretrained model takes on the voice of any corpus, and nobody chose the demo's.
    if workspace.corpus and not (model.is_pretrained and workspace.corpus_origin == "demo"):
        model.attach(workspace.corpus.training)
    find_small_corpus(model)
    _announce("Opened", model)


def find_small_corpus(model: LanguageModel) -> None:
    """For the sources that `explain` shows, and the copies that `sample` marks. `write` reads any corpus."""
    if sum(each.words for each in model.bundle.provenance) <= _AN_INSTANT_WORDS:
        with notices.working("Reading its corpus..."):
            model.find_corpus()


@command("use")
@click.argument("name", type=options.OPEN_MODEL, metavar="NAME")
@pass_workspace
def use(workspace: Workspace, name: str) -> None:
    """Make an open model the current one."""
    workspace.current = workspace.require(name).model
    _announce("Using", workspace.current)


@command("close")
@click.argument("names", nargs=-1, type=options.OPEN_MODEL, metavar="[NAME]...")
@pass_workspace
def close(workspace: Workspace, names: tuple[str, ...]) -> None:
    """Close open models; the current one by default. A saved model stays saved."""
    closing = {
        each.model.name: each for each in map(workspace.require, names or [workspace.require_current().name])
    }
    unsaved = ", ".join(name for name in workspace.costly_unsaved() if name in closing)
    if unsaved and workspace.interactive and not workspace.confirm(f"Not saved: {unsaved}. Close anyway?"):
        return
    for opened in closing.values():
        workspace.close(opened)
    left = f"the current model is {workspace.current.name}" if workspace.current else "no model is open"
    notices.notice(f"Closed {', '.join(closing)}; {left}.")


def _announce(verb: str, model: LanguageModel) -> None:
    info = model.info()
    trained = f", trained on {info.corpus}" if info.corpus else ""
    notices.notice(f"{verb} {model.name} ({info.title}){trained}.")
