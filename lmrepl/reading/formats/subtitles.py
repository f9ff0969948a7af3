"""SRT and WebVTT subtitles: what is said, with a sentence that runs over several cues made whole."""

import html
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from lmrepl.reading.document import Document, File, Layout, damaged, tidy
from lmrepl.reading.formats.signatures import CUE_TIMING, is_vtt
from lmrepl.reading.wrapping import ends_sentence, join_lines

_MAX_PAUSE = 3.0  # seconds, within a sentence
_MAX_CUES = 20  # in a sentence
_MAX_ROLLING_LINES = 4

_NEXT_NUMBER = re.compile(r"\n[ \t\ufeff]{0,9}\d{1,9}[ \t]{0,9}\n{1,2}\Z")
_VOICE = re.compile(r"<v(?:\.[\w.-]{1,80})? ([^<>\n]{1,80})>")
_TAG = re.compile(r"<rt>[^<]{0,80}|</?[A-Za-z][^<>\n]{0,200}>|<[\d:.]{5,13}>|\{\\[^{}\n]{0,200}\}")
_SOUND = re.compile(r"\[[^][]{0,200}\]|\([^()]{0,200}\)|（[^（）]{0,200}）|(?m:^\*[^*\n]{1,80}\*$)")
_NEW_TURN = re.compile(r"[-–—‐](?![-\d]) ?|>>+ ?")
_NAME = re.compile(r"([^\W\d][\w.'’ -]{0,30}):(?: |\Z)")
_CREDIT = re.compile(
    r"(?i)\b(?:subtitle[sd]|captions?|captioning|sync(?:ed)?(?: \S+ corrected)?) by\b|opensubtitles"
)
_END_OF_VOICE = "\uffff"  # a non-character, so no text has it
_MUSIC = "♪♫"
_ELLIPSES = ("...", "…")
_RUNNING_ON = re.compile(r"(?:\.\.\.|…) (?:\.\.\.|…)")  # dots that end one cue and begin the next


class _Cue(NamedTuple):
    start: float
    end: float
    lines: list[str]


class _Speech(NamedTuple):
    """What one person says in one cue."""

    cue: _Cue
    lines: list[str]
    speaker: str | None
    is_new_turn: bool
    is_sung: bool


def read(file: File) -> Document:
    document = Document(Layout.SEQUENCES)
    cues = list(_cues(file, document))
    if not cues and file.head and not is_vtt(file):
        raise damaged(file, "subtitles")
    cues = _without_rolling(cues, document)
    # A meeting's transcript names the speaker of every cue; a film does so rarely, and in capitals.
    always_named = sum(bool(_NAME.match(cue.lines[0])) for cue in cues) > max(0.8 * len(cues), 1)
    speeches = [speech for cue in cues for speech in _speeches(cue, always_named, document)]
    for sentence in _sentences(speeches):
        text = join_lines([line for speech in sentence for line in speech.lines])
        document.add(_RUNNING_ON.sub(" ", text), sentence[0].speaker)
    return document


def _cues(file: File, document: Document) -> Iterator[_Cue]:
    """Those that have text, without tags. A line that had a voice's tag begins with its name."""
    _, *parts = re.split(CUE_TIMING, file.text)
    has_notes = is_vtt(file) or file.ending == ".vtt"
    bodies = parts[2::3]
    if not has_notes:
        bodies[:-1] = [_NEXT_NUMBER.sub("\n", body) for body in bodies[:-1]]
    for start, end, body in zip(parts[::3], parts[1::3], bodies, strict=True):
        document.leave_out("time stamp")
        if has_notes:  # a blank line ends the cue; then come notes, styles and the next cue's name
            body = "" if body.startswith("\n\n") else re.split(r"\n[ \t]*\n", body.strip(), maxsplit=1)[0]
        text = _TAG.sub("", _VOICE.sub(rf"\n\1{_END_OF_VOICE}", body.replace("\\N", "\n")))
        if _CREDIT.search(text):
            document.leave_out("credit")
        elif lines := tidy(html.unescape(text)).splitlines():
            yield _Cue(_seconds(start), _seconds(end), lines)


def _seconds(time: str) -> float:
    seconds = 0.0
    for part in time.replace(",", ".").split(":"):
        seconds = 60 * seconds + float(part)
    return seconds


def _without_rolling(cues: list[_Cue], document: Document) -> list[_Cue]:
    """Live and automatic captions show again the end of the cue before. In a film a repeat is said twice."""
    fresh = cues[:1] + [
        cue._replace(lines=_new_lines(before.lines, cue.lines)) for before, cue in pairwise(cues)
    ]
    repeats = [new for cue, new in zip(cues, fresh, strict=True) if new.lines != cue.lines]
    if len(repeats) < 0.3 * len(cues) or not any(cue.lines for cue in repeats):
        return cues
    document.leave_out("repeated caption", len(repeats))
    return [cue for cue in fresh if cue.lines]


def _new_lines(before: list[str], lines: list[str]) -> list[str]:
    text = "\n".join(lines)
    flat = " ".join(lines) + " "
    for count in range(min(len(before), _MAX_ROLLING_LINES), 0, -1):
        shown = " ".join(before[-count:]) + " "
        if flat.startswith(shown):
            return text[len(shown) :].splitlines()
    return lines


def _speeches(cue: _Cue, always_named: bool, document: Document) -> list[_Speech]:
    text, sounds = _SOUND.subn("", "\n".join(cue.lines))
    document.leave_out("sound cue", sounds)
    speeches: list[_Speech] = []
    for line in tidy(text).splitlines():
        speaker = None
        if turn := _NEW_TURN.match(line):
            line = line[turn.end() :]
        if _END_OF_VOICE in line:
            speaker, _, line = line.partition(_END_OF_VOICE)
        elif (name := _NAME.match(line)) and (name[1].isupper() or (always_named and not speeches)):
            speaker, line = name[1].strip(), line[name.end() :]
        is_sung = any(note in line for note in _MUSIC)
        if turn or speaker or not speeches or line.startswith(tuple(_MUSIC)):
            speeches.append(_Speech(cue, [], speaker, bool(turn), is_sung))
        line = line.strip(_MUSIC + " ").removeprefix(": ")
        if any(map(str.isalnum, line)):
            speeches[-1].lines.append(line)
    return [speech for speech in speeches if speech.lines]


def _sentences(speeches: list[_Speech]) -> list[list[_Speech]]:
    """Without stops, as in automatic captions, nothing says where a sentence ends, so each cue is one."""
    stops = sum(any(re.search(r"[.!?。！？।؟]", line) for line in speech.lines) for speech in speeches)
    is_punctuated = stops >= 0.1 * len(speeches)
    sentences: list[list[_Speech]] = []
    for speech in speeches:
        if is_punctuated and sentences and _continues(sentences[-1], speech):
            sentences[-1].append(speech)
        else:
            sentences.append([speech])
    return sentences


def _continues(sentence: list[_Speech], speech: _Speech) -> bool:
    before = sentence[-1]
    if speech.is_new_turn or speech.speaker not in (None, sentence[0].speaker) or len(sentence) >= _MAX_CUES:
        return False
    if before.is_sung or speech.is_sung or speech.cue.start - before.cue.end > _MAX_PAUSE:
        return False
    end, start = before.lines[-1], speech.lines[0]
    if end.endswith(_ELLIPSES):
        return start.startswith(_ELLIPSES) or start[0].islower()
    is_sign = " ".join(before.lines).isupper() and not start.isupper()  # such as "LONDON, 1984"
    return not (ends_sentence(end) or end.endswith(("--", "—")) or is_sign)
