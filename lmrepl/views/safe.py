"""Keeps people's text from acting as anything but text."""

import codecs
import io
import json
import locale
import os
import re
import sys
from typing import TextIO

# Every replacement is one character, so that spans into the text stay right.
_SPACES = dict.fromkeys((9, 10, 11, 12, 13, 0x1C, 0x1D, 0x1E, 0x1F, 0x85, 0x2028, 0x2029), " ")
_VISIBLE = (
    {code: chr(0x2400 + code) for code in range(32)}
    | dict.fromkeys((*range(0x7F, 0xA0), *range(0x202A, 0x202F), *range(0x2066, 0x206A)), "\ufffd")
    | dict.fromkeys(range(0xD800, 0xE000), "\ufffd")
    | _SPACES
)
_NUMBER = r"(?i) *[+-](?:[.,]?\d[\d.,]*(?:e[+-]?\d+)? ?%?|inf(?:inity)?|nan)? *"  # or a lone sign, for none
_BREAKS = str.maketrans("\n\r\t", "↵␍⇥")
_ASCII = str.maketrans("×−·…─│▁▂▃▄▅▆▇█›“”‘’—–␣", "x-|~-|_.-=+*%#>\"\"''--_")


def printable(text: str) -> str:
    """With no tab, line end, escape or change of direction. Its length is unchanged."""
    return text if text.isprintable() else text.translate(_VISIBLE)


def with_visible_breaks(token: str) -> str:
    """A subword may be a line end or a tab, which `printable` would make a space."""
    return token if token.isprintable() else token.translate(_BREAKS)


def token_label(token: str) -> str:
    """A token for a cell of its own: without the space that begins a word, and never blank."""
    shown = with_visible_breaks(token)
    return shown.removeprefix(" ") if token.strip() else shown.replace(" ", "␣")


class Carried(str):
    """A cell of the person's own table. Parquet's cells need not be text, and are spelt as in JSON."""

    def __new__(cls, cell: object) -> "Carried":
        if not isinstance(cell, str):
            cell = "" if cell is None else json.dumps(cell, ensure_ascii=False)
        return super().__new__(cls, cell)


def defused(cell: str) -> str:
    """A CSV cell that a spreadsheet will not run as a formula. A number that is carried stays one."""
    if not cell.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r")):
        return cell
    return cell if isinstance(cell, Carried) and re.fullmatch(_NUMBER, cell) else "'" + cell


def to_ascii(text: str) -> str:
    return text.translate(_ASCII)


def is_utf8(stream: TextIO) -> bool:
    return (stream.encoding or "utf-8").lower().replace("-", "").startswith("utf8")


def prepare_streams() -> None:
    """A pipe gets UTF-8 and LF. A terminal gets its own encoding, with stand-ins for what that lacks."""
    codecs.register_error("lmrepl", _stand_in)
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # closed, as by 2>&-
            setattr(sys, name, open(os.devnull, "w"))  # noqa: PTH123, SIM115 (open for the whole run)
    for stream in (sys.stdout, sys.stderr):
        if not isinstance(stream, io.TextIOWrapper):
            continue
        if not stream.isatty():
            stream.reconfigure(encoding="utf-8", errors="lmrepl", newline="\n")
        elif sys.flags.utf8_mode and sys.platform != "win32" and is_utf8(stream):
            # Python turns UTF-8 mode on by itself in the C locale, where the terminal is not UTF-8.
            stream.reconfigure(encoding=locale.getencoding(), errors="lmrepl")
        else:
            stream.reconfigure(errors="lmrepl")


def finish_streams() -> None:
    """Drops what can no longer be written, or Python would try again as it exits, and fail."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _stand_in(error: UnicodeError) -> tuple[bytes, int]:
    assert isinstance(error, UnicodeEncodeError)
    return to_ascii(error.object[error.start : error.end]).encode("ascii", "replace"), error.end
