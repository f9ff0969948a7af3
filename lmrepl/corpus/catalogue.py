"""Corpora that have names: the bundled ones, and those that can be downloaded."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from lmrepl.corpus import downloads
from lmrepl.errors import CorpusError
from lmrepl.home import data_folder

PYTHON_DOCS = "python-docs"

_OWN_TERMS = "Part of lmrepl"
_BUNDLED = {
    "everyday": ("Plain, varied English, a sentence a line (model-written)", _OWN_TERMS),
    "everyday-zh": ("Plain, varied Chinese, a sentence a line (model-written)", _OWN_TERMS),
    "starter": ("Small stories, and all of everyday; the default (model-written)", _OWN_TERMS),
    "names": ("Given names, one a line, for --unit char (model-written)", _OWN_TERMS),
    "verse": ("Light verse in four-line stanzas (model-written)", _OWN_TERMS),
    "chat": ("A family's group chat in three voices (model-written)", _OWN_TERMS),
    "students": ('"The students opened their ___", decided by a word far back (generated)', _OWN_TERMS),
    "gaps": ("A word decides another a few words on; for :tour (generated)", _OWN_TERMS),
    "long-gaps": ("The same, with many idle words between; for :tour (generated)", _OWN_TERMS),
    "lists": ("Lists that are said twice; for :tour (generated)", _OWN_TERMS),
    PYTHON_DOCS: ("The prose of this Python's help topics", "Python Software Foundation License"),
}
_SEVERAL_FILES = {"starter": ("everyday", "starter/town", "starter/tales")}
_TIMEOUT_SECONDS = 20


@dataclass(frozen=True)
class Entry:
    name: str
    description: str
    terms: str
    status: str  # "bundled", "downloaded" or "available"


class NotDownloaded(CorpusError):
    """The corpus is in the catalogue, and `fetch(error.name)` would get it."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.name = name

    def __str__(self) -> str:
        return f"{self.name} is not downloaded yet; get it with `lmrepl corpora get {self.name}`."


def entries() -> list[Entry]:
    bundled = [Entry(name, *about, "bundled") for name, about in _BUNDLED.items()]
    return bundled + [_remote_entry(name) for name in downloads.REMOTES]


def names() -> list[str]:
    """Every name that can be loaded, with the NAME:valid and NAME:test parts."""
    parts = [(name, part) for name, remote in downloads.REMOTES.items() for part in remote.parts]
    return [*_BUNDLED, *(name if part == "train" else f"{name}:{part}" for name, part in parts)]


def locate(name: str) -> tuple[list[Path], bool]:
    """The files behind one of `names()` other than PYTHON_DOCS, and whether they are pretokenized."""
    if name in _BUNDLED:
        package = Path(__file__).parents[1]
        in_wheel = package / "_corpora"
        folder = in_wheel if in_wheel.is_dir() else package.parent / "corpora"
        return [folder / f"{file}.txt" for file in _SEVERAL_FILES.get(name, (name,))], False
    name, _, part = name.partition(":")
    path = _download_path(name, part or "train")
    if not path.is_file():
        raise NotDownloaded(name)
    return [path], downloads.REMOTES[name].pretokenized


def is_bundled(name: str) -> bool:
    return name in _BUNDLED


def suggestion(name: str) -> str:
    """The end of a message about a name that is not in the catalogue."""
    from difflib import get_close_matches

    nearest = get_close_matches(name.lower(), names(), 1) or [
        known for known in names() if name and name in known
    ]
    return f"did you mean {nearest[0]}?" if nearest else "`lmrepl corpora` lists the names."


def fetch(name: str, on_progress: Callable[[str, int, int], None] | None = None) -> Entry:
    """Download every part of a corpus that is missing or damaged.

    `on_progress` gets the file's name, the bytes so far, and the bytes in all (0 if unknown).
    """
    if name not in names():
        raise CorpusError(f"There is no corpus named {name!r}; {suggestion(name)}")
    if name in _BUNDLED:
        return Entry(name, *_BUNDLED[name], "bundled")
    from pooch import HTTPDownloader, get_logger, retrieve  # type: ignore[attr-defined, unused-ignore]

    get_logger().setLevel(logging.ERROR)
    name = name.partition(":")[0]
    remote = downloads.REMOTES[name]
    for part, sha256 in remote.parts.items():
        path = _download_path(name, part)
        progress = on_progress and _Progress(path.name, on_progress)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            retrieve(
                f"{downloads.HOST}/{remote.path.format(part=part)}",
                f"sha256:{sha256}",
                fname=path.name,
                path=path.parent,
                downloader=HTTPDownloader(progress or False, chunk_size=1 << 16, timeout=_TIMEOUT_SECONDS),
            )
        except (OSError, ValueError) as error:
            raise CorpusError(f"Cannot download {name}: {_cause(error, path.parent)}.") from None
    return _remote_entry(name)


def _cause(error: Exception, folder: Path) -> str:
    if not isinstance(error, OSError):
        return "what arrived does not match its checksum, and was discarded; try again"
    if not hasattr(error, "response"):  # every network error has one, if only None
        return f"{folder} cannot be written ({error.strerror}); $LMREPL_HOME moves it"
    if error.response is not None:
        return f"the server answered {error.response.status_code}"
    return "the server cannot be reached; check that you are online"


def _download_path(name: str, part: str) -> Path:
    return data_folder() / "corpora" / (f"{name}.txt" if part == "train" else f"{name}.{part}.txt")


def _remote_entry(name: str) -> Entry:
    remote = downloads.REMOTES[name]
    here = all(_download_path(name, part).is_file() for part in remote.parts)
    return Entry(name, remote.description, remote.terms, "downloaded" if here else "available")


class _Progress:
    """The part of tqdm's interface that pooch calls."""

    def __init__(self, file: str, report: Callable[[str, int, int], None]) -> None:
        self.total = 0
        self._file, self._report, self._done = file, report, 0

    def update(self, count: int) -> None:
        self._done += count  # pooch counts a whole block even for the short last one
        self._report(self._file, min(self._done, self.total or self._done), self.total)

    def reset(self) -> None:
        self._done = 0

    def close(self) -> None:
        pass
