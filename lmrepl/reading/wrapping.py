"""Lines that were broken to fit a screen or a page."""

import re
from itertools import pairwise

from lmrepl.tokens.characters import is_unspaced
from lmrepl.tokens.marks import is_finished

_FINAL_TITLE = re.compile(r"\b(?:Mrs?|Ms|Dr|Prof|Sra?|Mme|Mlle)\.\Z")


def ends_sentence(line: str) -> bool:
    return is_finished(line) and not _FINAL_TITLE.search(line[-8:])


def join_lines(lines: list[str]) -> str:
    """With a space at each break, except beside Chinese or Japanese. No line may be empty."""
    joined = " ".join(lines)
    if joined.isascii() or max([line[-1] for line in lines] + lines) < "\u3000":
        return joined  # no line begins or ends with Chinese
    # Chinese is wrapped anywhere, even inside a word.
    parts = lines[:1]
    for line, after in pairwise(lines):
        parts.append(after if is_unspaced(line[-1]) or is_unspaced(after[0]) else f" {after}")
    return "".join(parts)
