"""Replaces a file all at once, or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from lmrepl.formats.places import unwritable


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a temporary path to fill, and renames it over `path`, or over what `path` links to."""
    target = path.resolve()
    temporary = target.with_name(f".lmrepl-{os.urandom(8).hex()}.tmp")
    try:
        temporary.touch(exist_ok=False)
        mode = (target if target.exists() else temporary).stat().st_mode
        yield temporary
        with temporary.open("r+b") as file:
            os.fsync(file.fileno())  # or a power cut could leave the new name on an empty file
        temporary.chmod(mode)  # safetensors leaves its files private
        temporary.replace(target)
    except OSError as error:
        raise unwritable(path, error) from None
    finally:
        with suppress(OSError):
            temporary.unlink()
