"""Whether a hyphen at a line's end belongs to its word, judged by the rest of the same document."""

import re
from collections import Counter
from itertools import pairwise

from lmrepl.reading.wrapping import join_lines

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_WORD_OR_HALVES = re.compile(rf"{_WORD.pattern}(?:-\n{_WORD.pattern})*")
_MAX_WORD = 80  # characters


class Hyphenation:
    def __init__(self, lines: list[str]) -> None:
        found = _WORD_OR_HALVES.findall("\n".join(lines).casefold())
        self._words = Counter(word for word in found if "\n" not in word)
        # Such as "ill" and "well", with the number of compounds that each begins.
        self._openers = Counter(word.partition("-")[0] for word in self._words if "-" in word)

    def rejoin(self, lines: list[str]) -> str:
        """The lines of a paragraph as one."""
        runs: list[list[str]] = [[]]  # the lines of a run join with no space
        for line, after in pairwise([*lines, ""]):
            is_broken = bool(after) and line.endswith("-") and line[-2:-1].isalnum()
            ends_in_closed_dash = line.endswith(("—", "--")) and not line.endswith((" —", " --"))
            runs[-1].append(line[:-1] if is_broken and not self._belongs(line[:-1], after) else line)
            if not (is_broken or ends_in_closed_dash):
                runs.append([])
        return join_lines(["".join(run) for run in runs if run])

    def _belongs(self, before: str, after: str) -> bool:
        second = _WORD.match(after)
        if not before[-1].isalpha() or second is None or (before[-1].islower() and after[0].isupper()):
            return True
        start, rest = _WORD.findall(before[-_MAX_WORD:])[-1].casefold(), second[0].casefold()
        joined, hyphenated = self._words[start + rest], self._words[f"{start}-{rest}"]
        if joined or hyphenated:
            return hyphenated > joined
        if "-" in start + rest:  # typesetters break a compound only at its hyphens
            return True
        return self._openers[start] >= 2 and rest in self._words
