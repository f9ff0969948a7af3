"""The model and the story that were saved last, for the next day's first screen."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Literal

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
