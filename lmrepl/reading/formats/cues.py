"""SRT, WebVTT and SBV subtitles, in which each cue follows a line of its times."""

import html
import re
from collections.abc import Iterator

from lmrepl.reading.document import Document, File, Layout, damaged, tidy
from lmrepl.reading.formats.signatures import CUE_TIMING, SBV_TIMING, is_vtt
from lmrepl.reading.formats.subtitles import END_OF_VOICE, Cue, add_speech

_NEXT_NUMBER = re.compile(r"\n[ \t\ufeff]{0,9}\d{1,9}[ \t]{0,9}\n{1,2}\Z")
# An empty line ends a cue of WebVTT. A line of spaces is text, unless a note or the next cue's name follows.
_END_OF_CUE = re.compile(r"\n\n|\n[ \t]{1,80}\n(?=NOTE\b|STYLE\b)")
_NEXT_NAME = re.compile(r"\n[ \t]{1,80}\n.{1,200}\n\Z")
_BREAK = re.compile(r"\\N|\[br\]|<br ?/?>")
_VOICE = re.compile(r"<v(?:\.[\w.-]{1,80})? ([^<>\n]{1,80})>")
_TAG = re.compile(r"<rt>[^<]{0,80}|</?[A-Za-z][^<>\n]{0,200}>|<[\d:.]{5,13}>|\{\\[^{}\n]{0,200}\}")


def read(file: File) -> Document:
    _, *parts = re.split(CUE_TIMING, file.text)
    parts = parts or re.split(SBV_TIMING, file.text)[1:]
    if not parts and file.head and not is_vtt(file):
        raise damaged(file, "subtitles")
    document = Document(Layout.SEQUENCES)
    add_speech(_cues(parts, has_notes=is_vtt(file) or file.ending == ".vtt"), document)
    return document


def _cues(parts: list[str], has_notes: bool) -> Iterator[Cue]:
    """From starts, ends and what follows them, in turn."""
    bodies = parts[2::3]
    if has_notes:
        bodies[:-1] = [_NEXT_NAME.sub("\n", body) for body in bodies[:-1]]
        bodies = [_END_OF_CUE.split(body, maxsplit=1)[0] for body in bodies]
    else:
        bodies[:-1] = [_NEXT_NUMBER.sub("\n", body) for body in bodies[:-1]]
    for start, end, body in zip(parts[::3], parts[1::3], bodies, strict=True):
        text = _TAG.sub("", _VOICE.sub(rf"\n\1{END_OF_VOICE}", _BREAK.sub("\n", body)))
        yield Cue(_seconds(start), _seconds(end), tidy(html.unescape(text)).splitlines())


def _seconds(time: str) -> float:
    seconds = 0.0
    for part in time.replace(",", ".").split(":"):
        seconds = 60 * seconds + float(part)
    return seconds
