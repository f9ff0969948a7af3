"""Finds damage in a pretrained model's files, which would otherwise give wrong scores unseen."""

import hashlib
import re
from pathlib import Path

from lmrepl.formats.model_folder import damaged


def check_download(path: Path) -> None:
    """The Hub's cache names a large file by its SHA-256, and a small one by its id in git."""
    blob = path.resolve()
    if blob.parent.name == "blobs" and re.fullmatch("[0-9a-f]{40}|[0-9a-f]{64}", blob.name):
        in_git = len(blob.name) == 40
        found = digest(blob, "sha1", b"blob %d\0" % blob.stat().st_size) if in_git else digest(blob)
        if found != blob.name:
            raise damaged(path)


def digest(path: Path, algorithm: str = "sha256", head: bytes = b"") -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.new(algorithm, head)).hexdigest()
