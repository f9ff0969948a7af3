"""The white space that begins a line, as characters that survive splitting the line at white space."""

import re

# Unicode keeps these two noncharacters for a program's own use. One for one, so that spans stay right.
SPACE_MARK, TAB_MARK = "\ufdd0", "\ufdd1"
_MARKS = str.maketrans(" \t", SPACE_MARK + TAB_MARK)
_INDENTATION = re.compile(r"\A[ \t]+(?=\S)")


def with_marked_indentation(line: str) -> str:
    return _INDENTATION.sub(lambda found: found[0].translate(_MARKS), line)
