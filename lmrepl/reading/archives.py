"""The files in a zip or tar archive, and in the archives inside it. Nothing is written to disk."""

import io
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Protocol

from lmrepl.errors import LimitError
from lmrepl.reading.document import NOT_TEXT, File, NotText, damage_reported
from lmrepl.reading.files import decompressed, uncompressed_name
from lmrepl.reading.formats import foreign, registry, signatures
from lmrepl.reading.neighbours import Neighbours

MAX_DEPTH = 8

_BLOCK_BYTES = 4 << 20
_JUNK = ("__macosx", "thumbs.db", "desktop.ini")
# These are not even unpacked, so that a chat's videos do not count towards the limit.
_MEDIA = (
    *(".jpg", ".jpeg", ".png", ".gif", ".webp", ".heic", ".svg", ".ico", ".tgs"),
    *(".mp4", ".mov", ".webm", ".mkv", ".avi", ".3gp"),
    *(".mp3", ".m4a", ".aac", ".opus", ".ogg", ".wav", ".flac"),
    *(".ttf", ".otf", ".woff", ".woff2", ".vcf", ".css"),
)


class _Archive(Protocol):
    sizes: dict[str, int]  # of each regular file, unpacked

    def read(self, name: str) -> bytes: ...


def is_archive(file: File) -> bool:
    """Many kinds of document are zip files too. Each has a reader of its own, or is refused."""
    if signatures.is_zip(file):
        return registry.recognise_binary(file) is None and not foreign.is_binary(file)
    return signatures.is_tar(file) or (file.ending in (".zip", ".tar") and not foreign.is_binary(file))


def members(file: File, left_out: Counter[str], depth: int = 1) -> Iterator[File]:
    """One at a time, in the order of their names. Those that are skipped are counted in `left_out`."""
    if depth > MAX_DEPTH:
        raise LimitError(f"{file.label} is nested in over {MAX_DEPTH} archives; unpack it first.")
    archive = _open(file)
    names = worth_reading(sorted(archive.sizes), left_out)
    file.budget.require(sum(archive.sizes[name] for name in names), file.label)
    neighbours = Neighbours(lambda name: archive.read(name) if name in archive.sizes else None)
    for name in names:
        path = _path(name)
        shown = "".join(char if char.isprintable() else "?" for char in str(path))
        inner = uncompressed_name(path)
        member = replace(
            file, label=f"{file.label}/{shown}", ending=inner.suffix.lower(), data=archive.read(name)
        )
        member.path, member.neighbours = name, neighbours
        if inner != path:
            member.data = _decompressed(member)
        if not is_archive(member):
            yield member
            continue
        try:
            yield from members(member, left_out, depth + 1)
        except NotText:
            left_out["locked or damaged archive"] += 1


def _open(file: File) -> _Archive:
    from lmrepl.reading.zips import Zip

    is_tar = not signatures.is_zip(file) and (signatures.is_tar(file) or file.ending == ".tar")
    return _Tar(file) if is_tar else Zip(file, "a zip archive")


def worth_reading(names: list[str], left_out: Counter[str]) -> list[str]:
    """Of the paths in an archive or a folder, those that may hold text."""
    visible = [name for name in names if not any(map(_is_junk, _path(name).parts))]
    texts = [name for name in visible if _path(name).suffix.lower() not in _MEDIA]
    wanted = registry.texts_of_export(texts) or texts
    left_out += Counter({NOT_TEXT: len(visible) - len(texts), "other file": len(texts) - len(wanted)})
    return wanted


def _path(name: str) -> PurePosixPath:
    return PurePosixPath(name.replace("\\", "/"))  # some Windows programs write backslashes


def _is_junk(part: str) -> bool:
    return (part.startswith(".") and part != "..") or part.lower() in _JUNK


def _decompressed(member: File) -> bytes:
    """Measured before it is kept, as a compressed stream does not declare its size."""
    size = 0
    with decompressed(io.BytesIO(member.data), member.label) as stream:
        while block := stream.read(_BLOCK_BYTES):
            size += len(block)
            member.budget.require(size, member.label)
    member.budget.spend(size, member.label)
    with decompressed(io.BytesIO(member.data), member.label) as stream:
        return stream.read(size)


class _Tar:
    def __init__(self, file: File) -> None:
        import tarfile

        self._file = file
        self._errors = (tarfile.TarError, ValueError, IndexError, OverflowError, RecursionError)
        with damage_reported(file, "a tar archive", *self._errors):
            self._tar = tarfile.TarFile(fileobj=io.BytesIO(file.data), errors="surrogateescape")
            self._entries = {entry.name: entry for entry in self._tar if entry.isfile()}
            # tarfile takes a damaged header for the end, which is rightly marked by zeros.
            if set(file.data[self._tar.offset : self._tar.offset + tarfile.BLOCKSIZE]) - {0}:
                raise tarfile.ReadError
        self.sizes = {name: max(entry.size, 0) for name, entry in self._entries.items()}

    def read(self, name: str) -> bytes:
        self._file.budget.spend(self.sizes[name], self._file.label)
        with damage_reported(self._file, "a tar archive", *self._errors):
            stream = self._tar.extractfile(self._entries[name])
            return stream.read() if stream else b""
