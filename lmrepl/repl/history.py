"""The prompt's history, kept in the data folder where that can be written."""

from contextlib import suppress

from prompt_toolkit.history import FileHistory, History, InMemoryHistory

from lmrepl.home import data_folder
from lmrepl.views import notices


class _BestEffortHistory(FileHistory):
    def store_string(self, string: str) -> None:
        with suppress(OSError, UnicodeError):  # the disk may fill while the REPL runs
            super().store_string(string)


def open_history() -> History:
    path = data_folder() / "history"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.open("a+b").close()
    except OSError as error:
        notices.notice(f"History will not be kept: {path} cannot be written ({error.strerror}).")
        return InMemoryHistory()
    return _BestEffortHistory(path)
