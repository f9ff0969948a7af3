"""What is said in the cues of subtitles, with a sentence that runs over several cues made whole."""

import re
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from lmrepl.reading.document import Document, tidy
from lmrepl.reading.wrapping import ends_sentence, join_lines
from lmrepl.tokens.marks import ELLIPSIS, STOPS

_MAX_PAUSE = 3.0  # seconds, within a sentence
_MAX_CUES = 20  # in a sentence
_MAX_ROLLING_LINES = 4

END_OF_VOICE = "\uffff"  # after the name that opens a line; a non-character, so no text has it

_SOUND = r"\[[^][]{0,200}\]|\([^()]{0,200}\)|（[^（）]{0,200}）|^\*[^*\n]{1,80}\*$"
_VOICE_OR_SOUND = re.compile(rf"(?m)(^.*{END_OF_VOICE})|{_SOUND}")
_NEW_TURN = re.compile(r"[-–—‐](?![-\d]) ?|>>+ ?")
_NAME = re.compile(r"([^\W\d][\w.'’ -]{0,30}):(?: |\Z)")
_PARTICIPANT = re.compile(r"([^:\[(\s-][^:]{0,60}): ")  # such as "Roe, Ida (she/her): "
# A sentence that only begins like a credit ends with a word in small letters and a stop.
_CREDIT = re.compile(
    r"""(?imx) opensubtitles\.[a-z] | ^ \W{0,9} (?: (?:english|closed|original|re-?) \ ? )?
    (?: subtitle[sd] | subs | captions? | captioning | sync(?:ed)? )
    (?: ,? \  (?:and\ |&\ )? (?:correct\w{2,4}|edited|translated|provided|ripped|made\ possible) )?
    \ by\b (?! .{0,200} \ (?-i:[a-z]{1,30}) [.!?] $ )"""
)
_MUSIC = "♪♫"
_ELLIPSES = ("...", ELLIPSIS)
_RUNNING_ON = re.compile(r"(?:\.\.\.|…) (?:\.\.\.|…)")  # dots that end one cue and begin the next


class Cue(NamedTuple):
    start: float
    end: float
    lines: list[str]


class _Speech(NamedTuple):
    """What one person says in one cue."""

    cue: Cue
    lines: list[str]
    speaker: str | None
    is_new_turn: bool
    is_sung: bool


def add_speech(found: Iterable[Cue], document: Document) -> None:
    cues = []
    for cue in found:
        document.leave_out("time stamp")
        if _CREDIT.search("\n".join(cue.lines)):
            document.leave_out("credit")
        elif cue.lines:
            cues.append(cue)
    cues = _with_participants(_without_rolling(cues, document))
    speeches = [speech for cue in cues for speech in _speeches(cue, document)]
    for sentence in _sentences(speeches):
        text = join_lines([line for speech in sentence for line in speech.lines])
        document.add(_RUNNING_ON.sub(" ", text), sentence[0].speaker)


def _with_participants(cues: list[Cue]) -> list[Cue]:
    """A meeting's transcript names the speaker of every cue; a film does so rarely, and in capitals."""
    names = [None if END_OF_VOICE in cue.lines[0] else _PARTICIPANT.match(cue.lines[0]) for cue in cues]
    if sum(map(bool, names)) <= max(0.8 * len(cues), 1):
        return cues
    return [
        cue._replace(lines=[name[1] + END_OF_VOICE + cue.lines[0][name.end() :], *cue.lines[1:]])
        if name and not _is_shouted(name[1])
        else cue
        for cue, name in zip(cues, names, strict=True)
    ]


def _is_shouted(name: str) -> bool:
    """As in "IDA (softly)", whose brackets are no part of the name."""
    return name.partition("(")[0].isupper()


def _without_rolling(cues: list[Cue], document: Document) -> list[Cue]:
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


def _speeches(cue: Cue, document: Document) -> list[_Speech]:
    def without_sound(found: re.Match[str]) -> str:
        document.leave_out("sound cue", not found[1])
        return found[1] or ""

    text = _VOICE_OR_SOUND.sub(without_sound, "\n".join(cue.lines))
    speeches: list[_Speech] = []
    for line in tidy(text).splitlines():
        speaker = None
        if turn := _NEW_TURN.match(line):
            line = line[turn.end() :]
        if END_OF_VOICE in line:
            speaker, _, line = line.partition(END_OF_VOICE)
        elif (name := _NAME.match(line)) and name[1].isupper():
            speaker, line = name[1].strip(), line[name.end() :]
        is_sung = any(note in line for note in _MUSIC)
        if turn or speaker or not speeches or line.startswith(tuple(_MUSIC)):
            speeches.append(_Speech(cue, [], speaker, bool(turn), is_sung))
        elif speeches[-1].lines and ends_sentence(speeches[-1].lines[-1]):
            speeches.append(speeches[-1]._replace(lines=[], is_new_turn=False))
        line = line.strip(_MUSIC + " ").removeprefix(": ")
        if any(map(str.isalnum, line)):
            speeches[-1].lines.append(line)
    return [speech for speech in speeches if speech.lines]


def _sentences(speeches: list[_Speech]) -> list[list[_Speech]]:
    """Without stops, as in automatic captions, nothing says where a sentence ends, so each cue is one."""
    stops = sum(not STOPS.isdisjoint("".join(speech.lines)) for speech in speeches)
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
