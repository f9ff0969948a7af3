"""Saves the models and the story that would otherwise end with the process."""

import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path

from lmrepl.commands import latest, signals
from lmrepl.commands.workspace import OpenModel, Workspace
from lmrepl.errors import LmreplError
from lmrepl.formats import places
from lmrepl.home import PRIVATE_FILE, PRIVATE_FOLDER, data_folder, private_folder
from lmrepl.views import notices

_LONGEST_STEM = 50  # characters, of up to 4 bytes each; a file's name has 255 bytes


def report_saved(path: Path, with_text: bool = False) -> None:
    size = sum(file.stat().st_size for file in (path.iterdir() if path.is_dir() else [path]))
    shown = f"{size / 1e6:,.1f} MB" if size >= 1e5 else f"{size / 1e3:.0f} kB"
    kept = ", with the text of its corpus" if with_text else ""
    notices.notice(f"Saved {path} ({shown}{kept})", wrap=False)


def rescue_costly_models(workspace: Workspace) -> None:
    with signals.uninterrupted():
        for name in workspace.costly_unsaved():
            rescue(workspace.models[name])


def rescue(opened: OpenModel) -> None:
    """Saves a model as NAME-rescued. A failure is only reported, so that other models get their turn."""
    model = opened.model
    stem = re.sub(r"[^\w-]", "-", model.name)[:_LONGEST_STEM] + "-rescued"

    def reserve(folder: Path) -> Path:
        """Creates it at once, because closing a window ends the REPLs of all its tabs at the same moment."""
        for name in (stem if number == 1 else f"{stem}-{number}" for number in count(1)):
            path = places.stored_at(folder, name, model.storage)
            if not places.saved_as(folder, name):
                with suppress(FileExistsError):
                    if model.storage == "folder":
                        path.mkdir(PRIVATE_FOLDER)
                    else:
                        path.touch(PRIVATE_FILE, exist_ok=False)
                    break
        return path

    if path := _write_somewhere(model.name, places.name_folders(), reserve, model.save):
        opened.unsaved_seconds = None
        latest.note("model", path)
        report_saved(path, bool(model.bundle.texts))


def rescue_story(workspace: Workspace) -> None:
    if workspace.story is None or not workspace.has_unsaved_story:
        return
    text = workspace.story.text

    def reserve(folder: Path) -> Path:
        path = folder / f"story-{time.strftime('%Y-%m-%d-%H%M%S')}-{os.getpid()}.txt"
        path.touch(PRIVATE_FILE, exist_ok=False)
        return path

    def write(path: Path) -> None:
        path.write_text(text + "\n", "utf-8", "replace")

    with signals.uninterrupted():
        if path := _write_somewhere("The story", [data_folder()], reserve, write):
            workspace.saved_story = text
            latest.note("story", path)
            notices.notice(f"Saved the story as {path}", wrap=False)


def _write_somewhere(
    what: str, usual: list[Path], reserve: Callable[[Path], Path], write: Callable[[Path], object]
) -> Path | None:
    """Writes into the first folder that takes it, and gives the path."""
    failures = []
    for folder in _folders(usual):
        path = None
        try:
            path = reserve(folder)
            write(path)
        except (LmreplError, OSError) as error:
            failures.append(error)
            if path:
                with suppress(OSError):
                    path.rmdir() if path.is_dir() else path.unlink()
        else:
            return path
    notices.warning(f"{what} could not be rescued: {failures[0]}")
    return None


def _folders(usual: list[Path]) -> Iterator[Path]:
    """The usual ones, then the working folder, the person's home, and the folder of temporary files."""
    import tempfile

    with suppress(OSError):
        private_folder("models")
    yield from usual
    for find in (Path.cwd, Path.home, tempfile.gettempdir):
        try:
            folder = Path(find())
        except (OSError, RuntimeError):
            continue
        yield folder
