"""A zip file in memory, unpacked within the budget: an archive, or the package of an EPUB, DOCX or XLSX."""

import io
import zipfile
import zlib
from contextlib import AbstractContextManager

from lmrepl.reading.document import File, NotText, damage_reported

_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, NotImplementedError, OverflowError)
_ENCRYPTED_FLAG = 0x1
# Office wraps a document that has a password in the container of its old formats.
_OLD_OFFICE_MAGIC = b"\xd0\xcf\x11\xe0"


class Zip:
    def __init__(self, file: File, kind: str) -> None:
        """`kind` is what to call the file if it is damaged, such as "an EPUB book"."""
        self.file, self.kind = file, kind
        if file.data.startswith(_OLD_OFFICE_MAGIC):
            raise NotText(
                f"{file.label} is locked with a password, or in Office's old format; "
                "save it again as .docx or .xlsx, without a password."
            )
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

    def _damage_reported(self) -> AbstractContextManager[None]:
        return damage_reported(self.file, self.kind, *_ERRORS)
