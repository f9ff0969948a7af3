"""What a document holds besides its text: a licence, headings, speakers' names."""

import re
from collections import Counter
from itertools import dropwhile

from lmrepl.tokens.characters import is_unspaced
from lmrepl.tokens.marks import DASH, PAIRS, SPEECH, STOPS, STRAIGHT_QUOTES

_START = r"\*\*\* ?START OF (?:THE|THIS) PROJECT GUTENBERG[^*]{0,300}\*\*\*"
_END = r"\*\*\* ?END OF (?:THE|THIS) PROJECT GUTENBERG"
_SIGN_OFF = r"(?im)^End of (?:the |this )?Project Gutenberg"
_CREDITS = r"(?i)\s*(?:Produced|E-?text prepared|Transcribed) (?:by|from) .*(?:\n.+)*"

# These make a heading of a line, even with the text right below it. A comma or a small letter after
# the number shows a sentence that only begins like one.
_CHAPTER = r"""(?x) \s{0,80} (?:
      (?:CHAPTER|CHAPITRE) \ [0-9A-Z]+\b (?!,?\ [a-z]|,\ I\ |['’]s\ ) .{0,60}
    | (?:Chapter|Chapitre) \ (?:[0-9]+|[IVXLC]+) \.?\s{0,80}
    | 第[0-9〇零一二三四五六七八九十百千]{1,9}[回章] (?:\s[^。，]{0,40})? ) \Z"""
# These do so only as a paragraph of their own.
_HEADING = r"""(?x) (?:
      (?:Chapter|Chapitre|Book|Part|Volume|Act|Scene) \ (?:[0-9]+|[IVXLC]+) (?:\.|[.:]?\ [A-Z].*[^.!?"”])?
    | [IVXLC]+\.? | [IVXLC]+\.\ .*[^.!?"”] | \[Illustration.* | [-*=_~\#·•—\s]+ ) \Z"""
_MAX_HEADING = 200
_SENTENCE_ENDINGS = (*STOPS, *STRAIGHT_QUOTES, *(PAIRS[quote] for quote in SPEECH), DASH, *":;,")

# A line of its own, such as "[Verse 2: Ann]". The bracket comes first, which makes the search quick.
_SECTION_LABEL = r"""(?imx) \[ (?<![^\n]\[) (?:pre|post)?[-\ ]?
    (?: verse|chorus|intro|outro|bridge|hook|refrain|interlude|instrumental|breakdown|(?:guitar\ )?solo
      | couplet|pont|strophe|verso|coro|estribillo|puente|refrão|ritornello|strofa|куплет|припев|nakarat )
    (?![^\W\d]) [^]\n]{0,80} \] [ \t]* $"""


def split_at_end_marks(text: str) -> list[str]:
    """The documents of a text that was prepared for GPT-2."""
    if "<|endoftext|>" not in text:
        return [text]
    parts = text.replace("<|startoftext|>", "").split("<|endoftext|>")
    return [part.strip("\n") for part in parts if part.strip()]


def without_section_labels(text: str) -> tuple[str, int]:
    """Lyrics with a blank line in place of each label, and how many there were."""
    return re.subn(_SECTION_LABEL, "", text) if "[" in text else (text, 0)


def without_licence(text: str) -> list[str]:
    """Each Project Gutenberg book without its header, credits and licence; any other text as it is."""
    if "PROJECT GUTENBERG" not in text:
        return [text]
    header, *books = re.split(_START, text)
    bodies = []
    for book in books or [header]:
        body = re.split(_END, book, maxsplit=1)[0]
        if sign_off := re.compile(_SIGN_OFF).search(body, max(len(body) - 1000, 0)):
            body = body[: sign_off.start()]
        credits = re.match(_CREDITS, body) if books else None
        bodies.append(body[credits.end() :] if credits else body)
    return bodies


def without_chapter_lines(lines: list[str]) -> list[str]:
    """With a blank line in place of each chapter's heading."""
    is_heading = re.compile(_CHAPTER).match
    return [
        "" if ("HAP" in line or "hap" in line or "第" in line) and is_heading(line) else line
        for line in lines
    ]


def without_headings(paragraphs: list[str], title_page: bool) -> list[str]:
    """Without headings, rules and captions of missing pictures, and perhaps all before the first sentence."""
    # Capitals mark a heading only where the rest is not in capitals.
    capitals_stand_out = sum(map(str.isupper, paragraphs)) < len(paragraphs) / 4
    matches_heading = re.compile(_HEADING).match

    def is_heading(paragraph: str) -> bool:
        if len(paragraph) <= _MAX_HEADING and matches_heading(paragraph):
            return True
        opening = paragraph[:20]  # one Latin capital would make Chinese "upper case"
        shouts = opening.isupper() and opening[0].isalnum() and not is_unspaced(max(opening))
        return capitals_stand_out and shouts and not paragraph.endswith(_SENTENCE_ENDINGS)

    kept = [paragraph for paragraph in paragraphs if not is_heading(paragraph)]
    if title_page:
        kept = list(dropwhile(lambda paragraph: not paragraph.endswith(_SENTENCE_ENDINGS), kept))
    return kept or paragraphs


def without_speakers(lines: list[str]) -> list[str]:
    """A play without the lines that say who speaks; any other text as it is."""
    firsts = [place for place, line in enumerate(lines) if line and not (place and lines[place - 1].strip())]
    named = {place for place in firsts if len(lines[place]) <= 40 and lines[place].rstrip().endswith(":")}
    speeches = Counter(lines[place] for place in named)
    if len(named) < max(0.8 * len(firsts), 10) or len(speeches) > len(named) / 2:
        return lines
    return [line for place, line in enumerate(lines) if place not in named]
