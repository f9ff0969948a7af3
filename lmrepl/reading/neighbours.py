"""The other files of an export, which a reader may need: a list of members, or the rest of long tweets."""

import posixpath
from collections.abc import Callable
from typing import Any, TypeVar

_Parsed = TypeVar("_Parsed")


class Neighbours:
    """Shared by the files of one folder or archive, so that each is parsed only once."""

    def __init__(self, read: Callable[[str], bytes | None] = lambda path: None) -> None:
        """`read` gives None for a file that is not there."""
        self._read = read
        self._parsed: dict[str, Any] = {}

    def parsed(self, beside: str, name: str, parse: Callable[[bytes], _Parsed]) -> _Parsed | None:
        """`name` is relative to the folder of the file `beside`."""
        path = posixpath.normpath(posixpath.join(posixpath.dirname(beside), name))
        if path not in self._parsed:
            data = self._read(path)
            self._parsed[path] = None if data is None else parse(data)
        found: _Parsed | None = self._parsed[path]
        return found
