"""Where saved models, downloads and history live."""

import os
from pathlib import Path


def data_folder() -> Path:
    """`$LMREPL_HOME`, or the platform's folder for a user's data. It may not exist yet."""
    if moved := os.environ.get("LMREPL_HOME"):
        return Path(moved).expanduser()
    import platformdirs

    return platformdirs.user_data_path("lmrepl", appauthor=False)
