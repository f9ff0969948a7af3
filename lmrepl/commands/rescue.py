"""Saves the models and the story that would otherwise end with the process."""

import os
import re
import time
from contextlib import suppress
from itertools import count
from pathlib import Path

from lmrepl.commands import signals
from lmrepl.commands.storing import report_saved
from lmrepl.commands.workspace import OpenModel, Workspace
from lmrepl.errors import LmreplError
from lmrepl.formats import places
from lmrepl.home import data_folder
from lmrepl.views import notices

_LONGEST_STEM = 50  # characters, of up to 4 bytes each; a file's name has 255 bytes


def rescue_costly_models(workspace: Workspace) -> None:
    with signals.uninterrupted():
        for name in workspace.costly_unsaved():
            rescue(workspace.models[name])


def rescue_story(workspace: Workspace) -> None:
    if workspace.story is None or not workspace.has_unsaved_story:
        return
    path = data_folder() / f"story-{time.strftime('%Y-%m-%d-%H%M%S')}-{os.getpid()}.txt"
    with signals.uninterrupted():
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(workspace.story.text + "\n", "utf-8", "replace")
        except OSError as error:
            notices.warning(f"The story could not be rescued: {error}")
            return
        workspace.saved_story = workspace.story.text
        notices.notice(f"Saved the story as {path}", wrap=False)


def rescue(opened: OpenModel) -> None:
    """Saves a model as NAME-rescued. A failure is only reported, so that other models get their turn."""
    path = None
    try:
        path = _claim_free_path(re.sub(r"[^\w-]", "-", opened.model.name)[:_LONGEST_STEM] + "-rescued")
        opened.model.save(path)
    except (LmreplError, OSError) as error:
        notices.warning(f"{opened.model.name} could not be rescued: {error}")
        if path:
            with suppress(OSError):
                path.unlink()
        return
    opened.unsaved_seconds = None
    report_saved(path)


def _claim_free_path(name: str) -> Path:
    """Creates the file, because closing a window ends the REPLs of all its tabs at the same moment."""
    numbers = count(2)
    path = places.model_destination(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    while True:
        try:
            path.touch(exist_ok=False)
        except FileExistsError:
            path = places.model_destination(f"{name}-{next(numbers)}")
        else:
            return path
