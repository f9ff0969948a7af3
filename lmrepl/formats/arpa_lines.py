"""An ARPA file as runs of entries between its headings, with line numbers for messages."""

from __future__ import annotations

import io
from pathlib import Path
from typing import BinaryIO

from lmrepl.errors import ModelFileError
from lmrepl.limits import MAX_LINE_BYTES
from lmrepl.text.files import open_bytes, recognise_encoding, without_boms

_BLOCK = 1 << 18
_SNIFFED_BYTES = 1 << 20


def arpa_encoding(path: Path) -> str:
    with open_bytes(path) as stream:
        head = stream.read(_SNIFFED_BYTES)
    if head.startswith(b"mmap lm "):
        raise ModelFileError(f"{path} is a KenLM binary; give the ARPA file that it was built from.")
    if len(head) == _SNIFFED_BYTES:  # stop between characters, and at an even byte for UTF-16
        head = head[: (head.rfind(b"\n") + 1) // 2 * 2]
    if (encoding := recognise_encoding(head)) is None:
        raise not_a_model(path)
    return encoding


def not_a_model(path: Path) -> ModelFileError:
    return ModelFileError(
        f"{path} is neither an lmrepl model nor an ARPA file; if it is a corpus, pass it with -c."
    )


class ArpaLines:
    def __init__(self, stream: BinaryIO, encoding: str, path: Path) -> None:
        self._text = io.TextIOWrapper(stream, encoding, errors="replace")
        self._path = path
        self._ahead = b""  # whole lines, in UTF-8
        self._position = 0
        self.number = 0  # lines consumed

    def place(self, number: int | None = None) -> str:
        return f"{self._path}, line {number or self.number}"

    def broken(self, cause: str, number: int | None = None) -> ModelFileError:
        return ModelFileError(f"{self.place(number)}: {cause}; mend the ARPA file or export it again.")

    def at_end(self) -> bool:
        return not self._fill()

    def _fill(self) -> bool:
        if self._position == len(self._ahead):
            text = self._text.read(_BLOCK)
            rest = self._text.readline(MAX_LINE_BYTES)
            if len(rest) == MAX_LINE_BYTES:
                raise self.broken("a line is over 16 MiB long", self.number + text.count("\n") + 1)
            text = without_boms(text + rest)
            self._ahead, self._position = (text + "\n" * (text[-1:] not in "\n")).encode(), 0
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
