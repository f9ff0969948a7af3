"""A zip file in memory, unpacked within the budget: an archive, or the package of an EPUB, DOCX or XLSX."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager

from lmrepl.reading.document import File, NotText, damage_reported, too_complex

_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, NotImplementedError, OverflowError)
_ENCRYPTED_FLAG = 0x1
# Packed, a tag of a real document takes about a byte or more. A bomb packs a hundred into one.
_FREE_TAGS, _TAGS_PER_BYTE = 500_000, 4
_MEMORY_PER_TAG = 200
_MARKUP_ENDINGS = (".xml", ".rels")


class Zip:
    def __init__(self, file: File, kind: str) -> None:
        """`kind` is what to call the file if it is damaged, such as "an EPUB book"."""
        self.file, self.kind = file, kind
        self._tags_left = _FREE_TAGS + _TAGS_PER_BYTE * len(file.data)
        with self._damage_reported():
            self._zip = zipfile.ZipFile(io.BytesIO(file.data))
        entries = self._zip.infolist()
        self.sizes = {
            entry.filename: entry.file_size for entry in entries if not entry.filename.endswith("/")
        }

    def read(self, name: str) -> bytes:
        with self._damage_reported():
            entry = self._zip.getinfo(name)
            if entry.flag_bits & _ENCRYPTED_FLAG:
                raise NotText(f"{self.file.label} is locked with a password; unpack it first.")
            # zipfile sets no bound on what the other methods unpack in one step.
            if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise NotText(f"{self.file.label} is packed by a method other than Deflate; unpack it first.")
            self.file.budget.spend(entry.file_size, self.file.label)
            with self._zip.open(entry) as stream:
                return stream.read(entry.file_size)  # with no size, a false header could unpack gigabytes

    def read_markup(self, name: str) -> bytes:
        """Refuses far more tags than the file's size warrants, before any is parsed."""
        self.file.budget.require(self.sizes.get(name, 0), self.file.label)
        markup = self.read(name)
        tags = markup.count(b"<")
        self._tags_left -= tags
        if self._tags_left < 0:
            raise too_complex(self.file.label)
        self.file.budget.require(tags, self.file.label, _MEMORY_PER_TAG)
        return markup

    def xml_parts(self) -> Iterator[tuple[str, bytes]]:
        names = [name for name in self.sizes if name.endswith(_MARKUP_ENDINGS)]
        self.file.budget.require(sum(self.sizes[name] for name in names), self.file.label)
        return ((name, self.read_markup(name)) for name in names)

    def _damage_reported(self) -> AbstractContextManager[None]:
        return damage_reported(self.file, self.kind, *_ERRORS)
