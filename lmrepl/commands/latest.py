"""The model and the story that were saved last, for the next day's first screen."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Literal

from lmrepl.formats import places
from lmrepl.home import data_folder, private_file

Kept = Literal["model", "story"]


def note(what: Kept, path: Path) -> None:
    with suppress(OSError):  # the save itself has worked
        private_file(f"latest-{what}").write_bytes(os.fsencode(path.absolute()))


def noted(what: Kept) -> Path | None:
    """Where it was saved, if it is still there."""
    with suppress(OSError, ValueError):
        written = (data_folder() / f"latest-{what}").read_bytes()
        if written and (path := Path(os.fsdecode(written))).exists():
            return path
    return None


def way_back() -> str | None:
    """One line with the commands that open them again."""
    model, story = noted("model"), noted("story")
    steps = [f":open {_as_argument(_saved_name(model) or model)}"] if model else []
    steps += [f":story --file {_as_argument(story)}"] if story else []
    return f"Back to your latest work: {', then '.join(steps)}" if steps else None


def _saved_name(path: Path) -> str | None:
    name = places.model_name(path)
    saved = places.saved_models().get(name)
    return name if saved and saved.absolute() == path else None


def _as_argument(target: Path | str) -> str:
    """As short as the prompt can read it."""
    text = str(target)
    if isinstance(target, Path):
        with suppress(OSError, RuntimeError):  # the working folder may be gone, or the home unknown
            if target.is_relative_to(Path.cwd()):
                text = str(target.relative_to(Path.cwd()))
                text = text if places.is_path(text) and text[0] not in "-~'\"" else f"./{text}"
            elif target.is_relative_to(Path.home()):
                text = f"~/{target.relative_to(Path.home())}"
    return text.replace(" ", "\\ ")
