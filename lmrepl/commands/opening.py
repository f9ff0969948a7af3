"""Opens a model for a command, and speaks up before a download."""

import sys

from lmrepl.api.loading import load_model
from lmrepl.api.model import LanguageModel
from lmrepl.commands.workspace import OpenModel, Origin, Workspace
from lmrepl.errors import LmreplError
from lmrepl.formats import places
from lmrepl.views import notices


def origin_of(name: str) -> Origin:
    return Origin.of(places.find_pretrained(name) or places.find_model(name))


def already_open(workspace: Workspace, source: str) -> OpenModel | None:
    try:
        origin = origin_of(source)
    except LmreplError:
        return workspace.find(source)
    return next((each for each in workspace.models.values() if origin in each.origins), None)


def open_in(workspace: Workspace, source: str) -> LanguageModel:
    """The open model that the name stands for. It is opened first if need be."""
    if not (opened := workspace.find(source) or already_open(workspace, source)):
        opened = OpenModel(open_by_name(workspace, source), origins={origin_of(source)})
        workspace.add(opened)
    return opened.model


def open_by_name(workspace: Workspace, name: str, mapped: bool = False) -> LanguageModel:
    model = _load(workspace, name, mapped)
    if model.has_chat_template and sys.stderr.isatty():
        notices.notice(f"{model.name} can chat, but lmrepl continues text and does not answer questions.")
    return model


def _load(workspace: Workspace, name: str, mapped: bool) -> LanguageModel:
    if (source := places.find_pretrained(name)) is not None:
        from lmrepl.formats.pretrained import download_size

        if size := download_size(source):
            _agree_to_download(workspace, name, size)
            return load_model(name, progress=True)
    with notices.working("Opening..."):
        return load_model(name, mapped=mapped)


def _agree_to_download(workspace: Workspace, name: str, size: int) -> None:
    shown = f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:,.0f} MB"
    if not workspace.interactive:
        notices.notice(f"Downloading {name} ({shown}) from the Hugging Face Hub, once.")
    elif not workspace.confirm(f"{name} is not here yet. Download {shown} from the Hugging Face Hub?"):
        raise LmreplError(f"{name} was not downloaded.")
