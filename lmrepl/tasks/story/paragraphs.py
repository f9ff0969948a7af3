"""Where the paragraphs of a story in prose begin."""

import re

from lmrepl.tokens.characters import is_unspaced
from lmrepl.tokens.marks import CLOSERS, SPEECH, STRAIGHT_QUOTES, is_finished

_OPENS_SPEECH = re.compile(rf"""(?: |(?<=[。！？”」]))(?=[{"".join([*SPEECH, *STRAIGHT_QUOTES])}„]\w)""")


def gap_before_a_turn(story: str) -> str:
    """Each turn is a paragraph, unless it has a sentence to finish."""
    if not story:
        return ""
    return "\n\n" if is_finished(story) else "" if is_unspaced(story[-1]) else " "


def with_speech_apart(typed: str, written: str) -> str:
    """What was written, with a new paragraph wherever somebody begins to speak, or answers."""
    paragraph, done, parts = typed.rpartition("\n")[2], 0, []
    for gap in _OPENS_SPEECH.finditer(written):
        part = written[done : gap.start()]
        paragraph, done = paragraph + part, gap.end()
        # After '"No," said Ann.' more speech is still Ann's.
        goes_on = _OPENS_SPEECH.search(f" {paragraph}") and paragraph[-1] not in {*CLOSERS, *STRAIGHT_QUOTES}
        is_new = is_finished(paragraph) and not goes_on
        parts += [part, "\n\n" if is_new else gap[0]]
        paragraph = "" if is_new else paragraph + gap[0]
    return "".join(parts) + written[done:]
