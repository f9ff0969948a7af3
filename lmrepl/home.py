"""The data folder, where saved models, downloads and history live. Only its owner may read them."""

import os
from contextlib import suppress
from pathlib import Path

PRIVATE_FILE, PRIVATE_FOLDER = 0o600, 0o700
_OWN_ENTRIES = ("models", "corpora", "sources", "history", "latest-*", "story-*.txt")


def data_folder() -> Path:
    """`$LMREPL_HOME`, or the platform's folder for a user's data. It may not exist yet."""
    if moved := os.environ.get("LMREPL_HOME"):
        return Path(moved).expanduser()
    import platformdirs

    return platformdirs.user_data_path("lmrepl", appauthor=False)


def private_folder(name: str = "") -> Path:
    """The data folder, or one inside it, ready to be written to and closed to other users."""
    root = data_folder()
    root.mkdir(PRIVATE_FOLDER, parents=True, exist_ok=True)
    (root / name).mkdir(PRIVATE_FOLDER, exist_ok=True)
    if root.stat().st_mode & 0o077:
        # $LMREPL_HOME may name a folder with other uses, such as /tmp, which is not ours to close.
        entries = list(root.iterdir())
        own = [entry for entry in entries if any(map(entry.match, _OWN_ENTRIES))]
        for path in [*own, root] if own == entries else own:
            with suppress(OSError):  # it may be someone else's
                path.chmod(path.stat().st_mode & ~0o077)
    return root / name


def private_file(name: str) -> Path:
    """A file in the data folder that only its owner may read. A new one is empty."""
    path = private_folder() / name
    path.touch(PRIVATE_FILE)
    return path
