"""models: the open and the saved ones, each with what tells it from its neighbours."""

from dataclasses import dataclass
from pathlib import Path

from lmrepl.commands import options
from lmrepl.commands.group import command
from lmrepl.commands.workspace import OpenModel, Origin, Workspace, pass_workspace
from lmrepl.formats import places
from lmrepl.formats.outline import Outline, read_outline
from lmrepl.views import notices, style, terminal
from lmrepl.views.output import Output
from lmrepl.views.piped import fields

_MOST_DIFFERENCES = 4


@dataclass(frozen=True)
class _Listed:
    name: str
    status: str  # current, open or saved
    outline: Outline
    path: Path | None = None  # of a saved one
    is_unsaved: bool = False

    @property
    def fields(self) -> dict[str, str]:
        on = f", on {self.outline.corpus}" if self.outline.corpus else ""
        about = self.path or self.outline.title + on + " (not saved)" * self.is_unsaved
        return {"name": self.name, "status": self.status, "about": str(about)}


@command("models")
@options.together(options.output, pass_workspace)
def models(workspace: Workspace, output: Output) -> None:
    """List the saved models and, in the REPL, the open ones."""
    opened = [_of_open(each, workspace) for each in workspace.models.values()]
    paths = places.saved_models()
    saved = [_Listed(name, "saved", read_outline(path), path) for name, path in paths.items()]
    if not opened + saved:
        notices.notice("No model is saved yet; `train KIND CORPUS -o NAME` saves one.")
        return
    shown = opened + [each for each in saved if not _is_open(each, workspace)]
    rows = [(each.name, each.status, _about(each, shown)) for each in shown]
    output.show(
        fields.of_objects([each.fields for each in opened + saved]),
        lambda screen: terminal.facts.show_listing(screen, rows),
    )
    if output.is_table:
        for folder in dict.fromkeys(path.parent for path in paths.values()):
            notices.notice(f"Saved in {folder}", wrap=False)


def _of_open(opened: OpenModel, workspace: Workspace) -> _Listed:
    model, is_unsaved = opened.model, opened.unsaved_seconds is not None
    status = "current" if model is workspace.current else "open"
    return _Listed(model.name, status, Outline.of(model.bundle, model.title), is_unsaved=is_unsaved)


def _is_open(saved: _Listed, workspace: Workspace) -> bool:
    opened = workspace.models.get(saved.name)
    return bool(opened and saved.path and Origin.of(saved.path) in opened.origins)


def _about(listed: _Listed, everything: list[_Listed]) -> str:
    """With the settings that differ among the models of its title and corpus."""
    outline = listed.outline
    alike = [each.outline for each in everything if each.outline[:2] == outline[:2]]
    differing = [
        name for name, value in outline.settings.items() if any(o.settings.get(name) != value for o in alike)
    ]
    parts = (
        outline.title,
        outline.corpus and f"{outline.corpus}, {style.tokens(outline.tokens, outline.unit)}",
        style.settings({name: outline.settings[name] for name in differing}, _MOST_DIFFERENCES),
        "not saved" * listed.is_unsaved,
    )
    return " · ".join(filter(None, parts))
