"""An ARPA file as runs of entries between its headings, with line numbers for messages."""

import codecs
import io
from pathlib import Path
from typing import BinaryIO, cast

from lmrepl.errors import ModelFileError
from lmrepl.limits import MAX_LINE_BYTES
from lmrepl.reading.files import without_boms

_BLOCK = 1 << 18


def not_a_model(path: Path) -> ModelFileError:
    return ModelFileError(
        f"{path} is neither an lmrepl model nor an ARPA file; if it is a corpus, pass it with -c."
    )


class ArpaLines:
    """Words are bytes, as they are to KenLM. Only a file with UTF-16's BOM is converted."""

    def __init__(self, stream: BinaryIO, path: Path) -> None:
        head = cast(io.BufferedReader, stream).peek()
        if head.startswith(b"mmap lm "):
            raise ModelFileError(f"{path} is a KenLM binary; give the ARPA file that it was built from.")
        if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            self._text = io.TextIOWrapper(stream, "utf-16", errors="replace")
        else:
            self._text = io.TextIOWrapper(stream, "utf-8", errors="surrogateescape")
        self._path = path
        self._ahead = b""  # whole lines
        self._position = 0
        self.number = 0  # lines consumed

    def place(self, number: int | None = None) -> str:
        return f"{self._path}, line {number or self.number}"

    def broken(self, cause: str, number: int | None = None) -> ModelFileError:
        return ModelFileError(f"{self.place(number)}: {cause}; mend the ARPA file or export it again.")

    def at_end(self) -> bool:
        return not self._fill()

    def skip_rest(self) -> None:
        """A compressed file's checksum comes last, and is checked only by reading that far."""
        while self._text.buffer.read(_BLOCK):
            pass

    def _fill(self) -> bool:
        if self._position == len(self._ahead):
            text = self._text.read(_BLOCK)
            rest = self._text.readline(MAX_LINE_BYTES)
            if len(rest) == MAX_LINE_BYTES:
                raise self.broken("a line is over 16 MiB long", self.number + text.count("\n") + 1)
            text = without_boms(text + rest)
            if text and not text.endswith("\n"):
                text += "\n"
            self._ahead, self._position = text.encode(errors="surrogateescape"), 0
        return bool(self._ahead)

    def next_line(self) -> bytes | None:
        """The next line that is not blank, stripped; None at the end."""
        while self._fill():
            end = self._ahead.index(b"\n", self._position) + 1
            line, self._position = self._ahead[self._position : end].strip(), end
            self.number += 1
            if line:
                return line
        return None

    def next_entries(self) -> bytes:
        """Whole lines, stopping before one that begins with a backslash; empty there and at the end."""
        if not self._fill():
            return b""
        ahead, start = self._ahead, self._position
        end = start
        while (slash := ahead.find(b"\\", end)) >= 0:
            line_start = ahead.rfind(b"\n", 0, slash) + 1
            if not ahead[line_start:slash].strip():
                end = line_start
                break
            end = ahead.index(b"\n", slash) + 1
        else:
            end = len(ahead)
        self._position = end
        self.number += ahead.count(b"\n", start, end)
        return ahead[start:end]
