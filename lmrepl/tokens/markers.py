"""<unk>, <s> and </s> as people type them, in any letter case."""

import re
from itertools import product

from lmrepl.ids import END, MARKERS, START

# Every sentence gets its own, so typed ones count as white space.
SENTENCE_MARKERS = (MARKERS[START], MARKERS[END])

# The marker that each spelling stands for: <s>, <S>, <Unk> and so on.
MARKER_OF = {
    "".join(letters): marker
    for marker in MARKERS
    for letters in product(*(sorted({char, char.upper()}) for char in marker))
}


def is_lower(line: str) -> bool:
    """Whether a line is typed in small letters, whatever the case of its markers."""
    if "<" in line:
        line = re.sub(r"(?i)</?s>|<unk>", lambda marker: marker[0].lower(), line)
    return line.islower()
