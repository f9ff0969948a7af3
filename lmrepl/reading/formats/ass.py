"""SubStation Alpha subtitles, ASS and SSA, through pysubs2."""

import re
import warnings

import pysubs2

from lmrepl.reading.document import Document, File, Layout, damage_reported, damaged, tidy
from lmrepl.reading.formats.subtitles import END_OF_VOICE, Cue, add_speech

_KIND = "ASS subtitles"
# pysubs2 has `plaintext` and `is_drawing`, but they take quadratic time on a line of many braces.
_OVERRIDE = re.compile(r"\{[^{}]*\}")
_DRAWING = re.compile(r"\\p[1-9]")
_NO_NAMES = ("", "ntp", "default")


def read(file: File) -> Document:
    # It must be told the format: it guesses by the section of styles, which a file need not have.
    version = "ssa" if "[v4 styles]" in file.head.lower() else "ass"
    errors = (ValueError, LookupError, TypeError, OverflowError, pysubs2.Pysubs2Error)
    with damage_reported(file, _KIND, *errors), warnings.catch_warnings(action="ignore"):
        events = pysubs2.SSAFile.from_string(file.text, version).events
    if not events:
        raise damaged(file, _KIND)
    document = Document(Layout.SEQUENCES)
    cues = {}  # by start and text, as a line is repeated on several layers for its outline
    for event in sorted(events, key=lambda event: event.start):
        if event.is_comment or _DRAWING.search(event.text):
            document.leave_out("comment" if event.is_comment else "drawing")
            continue
        text = tidy(re.sub(r"\\[Nn]", "\n", _OVERRIDE.sub("", event.text)).replace(r"\h", " "))
        voice = "" if event.name.strip().lower() in _NO_NAMES or not text else event.name + END_OF_VOICE
        cues[event.start, text] = Cue(event.start / 1000, event.end / 1000, (voice + text).splitlines())
    add_speech(cues.values(), document)
    return document
