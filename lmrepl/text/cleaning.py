"""What a book holds besides its text: licence, headings and speakers' names."""

import re
from collections import Counter

_START = r"\*\*\* ?START OF (?:THE|THIS) PROJECT GUTENBERG[^*]{0,300}\*\*\*"
_END = r"\*\*\* ?END OF (?:THE|THIS) PROJECT GUTENBERG"
_SIGN_OFF = r"(?im)^End of (?:the |this )?Project Gutenberg"
_CREDITS = r"(?i)\s*(?:Produced|E-?text prepared|Transcribed) (?:by|from) .*(?:\n.+)*"

_NUMBER = r"(?:[0-9]+|[IVXLC]+)\b"
_HEADING = re.compile(
    rf"""(?: (?:Chapter|Chapitre|Book|Part|Volume|Act|Scene)\ {_NUMBER} (?:[.:].*|\ [A-Z].*[^.!?"”])?
           | (?:CHAPTER|CHAPITRE)\ .*  |  [IVXLC]+\.?  |  [IVXLC]+\.\ .*[^.!?"”]
           | 第[0-9〇零一二三四五六七八九十百千]+[回章卷节](?:\s.*)?
           | \[(?:Illustration|Footnote|Sidenote).*
           | [-*=_~#·•—\s]+
         )\Z""",
    re.VERBOSE,
)
_MAX_HEADING = 200


def without_licence(text: str) -> str:
    """A Project Gutenberg book without its header, credits and licence; any other text as it is."""
    if "PROJECT GUTENBERG" not in text:
        return text
    header, *books = re.split(_START, text)
    bodies = []
    for book in books or [header]:
        body = re.split(_END, book, maxsplit=1)[0]
        if sign_off := re.compile(_SIGN_OFF).search(body, max(len(body) - 1000, 0)):
            body = body[: sign_off.start()]
        credits = re.match(_CREDITS, body) if books else None
        bodies.append(body[credits.end() :] if credits else body)
    return "\n\n".join(bodies)


def without_headings(paragraphs: list[str]) -> list[str]:
    """Without chapter headings, rules, and captions of missing pictures."""
    # Capitals mark a heading only where the rest is not in capitals.
    capitals_stand_out = sum(map(str.isupper, paragraphs)) < len(paragraphs) / 4
    return [
        paragraph
        for paragraph in paragraphs
        if not (
            (len(paragraph) <= _MAX_HEADING and _HEADING.match(paragraph))
            or (capitals_stand_out and paragraph.isupper() and _is_title(paragraph))
        )
    ]


def _is_title(paragraph: str) -> bool:
    return (
        paragraph[0].isalnum()
        and paragraph[-1] not in '.!?"”’'
        and paragraph[:20].swapcase().islower()
        and not (
            max(paragraph) >= "\u3000"  # one Latin capital makes a Chinese paragraph "upper case"
        )
    )


def without_speakers(lines: list[str]) -> list[str]:
    """A play without the lines that say who speaks; any other text as it is."""
    openers = [place for place, line in enumerate(lines) if line and not (place and lines[place - 1].strip())]
    named = {place for place in openers if len(lines[place]) <= 40 and lines[place].rstrip().endswith(":")}
    speeches = Counter(lines[place] for place in named)
    if len(named) < max(0.8 * len(openers), 10) or len(speeches) > len(named) / 2:
        return lines
    return [line for place, line in enumerate(lines) if place not in named]
