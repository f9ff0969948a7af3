"""Where a command's model goes: checked before the work, saved after it, and rescued if that fails."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from lmrepl.api.model import LanguageModel
from lmrepl.commands import latest
from lmrepl.commands.models import ModelChoice
from lmrepl.commands.rescue import report_saved, rescue_costly_models
from lmrepl.commands.workspace import OpenModel, Origin, Workspace
from lmrepl.errors import LmreplError, OptionError
from lmrepl.formats import places
from lmrepl.views import notices


def input_paths(choice: ModelChoice, *sources: str | None) -> list[Path]:
    """The files behind -m, -c and `sources`, which -o must not replace."""
    paths = [Path(source) for source in (*choice.request.sources, *sources) if source]
    for name in choice.names:
        if not choice.workspace.find(name):
            with suppress(LmreplError):
                paths.append(places.find_model(name))
    return paths


def check_result(
    inputs: ModelChoice,
    target: str | None,
    name: str | None,
    *other_inputs: str | None,
    storage: str = "safetensors",
) -> Path | None:
    """Checks -o and --name, and gives the path to save at."""
    workspace = inputs.workspace
    if not workspace.in_repl and (target is None or name is not None):
        raise OptionError("Say where the model goes with -o PATH or -o NAME; --name is for the REPL.")
    workspace.check_name(name)
    if target is None:
        return None
    path = places.model_destination(target, storage)
    check_destination(workspace, path, storage, input_paths(inputs, *other_inputs))
    return path


def check_destination(workspace: Workspace, path: Path, kind: str, inputs: Iterable[Path]) -> None:
    """Refuses a path that cannot be written. At the prompt, asks before anything is replaced."""
    places.check_writable(path, kind, inputs)
    if workspace.interactive and not may_replace(workspace, path, kind):
        raise LmreplError("Nothing was done; give -o another name.")


def may_replace(workspace: Workspace, path: Path, kind: str) -> bool:
    if not places.replaced_by(path, kind):
        return True
    if not places.has_saved_name(path, kind):
        return workspace.confirm(f"Replace {path}?")
    name = places.model_name(path)
    return workspace.confirm(f"Replace the saved {name}? It would be kept as {name}{places.PREVIOUS}.")


def keep(
    workspace: Workspace, model: LanguageModel, seconds: float, path: Path | None, name: str | None
) -> OpenModel:
    """Opens a new model and saves it. This comes before any report, which might block or fail."""
    opened = OpenModel(model, unsaved_seconds=seconds)
    workspace.add(opened, name)
    if path:
        try:
            save(workspace, opened, path, renames=name is None)
        except Exception:
            if not workspace.in_repl:  # which rescues it on the way out, unless the person saves it
                rescue_costly_models(workspace)
            raise
    return opened


def save(
    workspace: Workspace, opened: OpenModel, path: Path, keep_text: bool | None = None, renames: bool = True
) -> None:
    opened.model.save(path, keep_text=keep_text)
    opened.unsaved_seconds = None
    opened.origins.add(Origin.of(path))
    latest.note("model", path)
    if renames:
        workspace.give_name(opened, places.model_name(path))


def report(verb: str, model: LanguageModel, seconds: float, path: Path | None) -> None:
    info = model.info()
    kept = [epoch.valid_perplexity for epoch in info.history if epoch.kept and epoch.valid_perplexity]
    notices.notice(
        f"{verb} {model.name} ({info.title}; {info.parameters:,} parameters) in {notices.duration(seconds)}"
        + (f"; validation perplexity {kept[-1]:,.2f}" if kept else "")
    )
    if path:
        report_saved(path, info.keeps_text)
