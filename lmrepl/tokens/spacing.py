"""Where a corpus sets spaces beside its punctuation, which the tokens do not show."""

import re

# A habit is named by the spaces that it sets: " ?", "« ", and these for the dash.
SPACED_DASH = " — "
SPACED_OPENING_DASH = "— "  # at the start of a speech
DASHES_AS_BRACKETS = " —…— "  # as in Spanish: "Ven —dijo ella— y mira"

_DASH = "(?:—|--)"
# Each habit's pattern, and the pattern of doing without it.
_HABITS = {
    **{f" {mark}": (rf"\s[{mark}](?=[\s.,»]|$)(?!\.\.)", rf"\S[{mark}](?=[\s.,»]|$)") for mark in "?!:;%»"},
    "« ": (r"(?<!\S)«\s", r"«\w"),
    SPACED_DASH: (rf"\S[^\S\n]{_DASH}\s", rf"\S[^\S\n]?{_DASH}\w"),
    SPACED_OPENING_DASH: (rf"^{_DASH}\s", rf"^{_DASH}\S"),
    DASHES_AS_BRACKETS: (rf"[^\s.][^\S\n]{_DASH}\w", rf"\S[^\S\n]{_DASH}\s|\w{_DASH}\w"),
}


def learn_spacing(sample: str) -> tuple[str, ...]:
    """The habits that a text keeps more often than not."""

    def count(pattern: str) -> int:
        return len(re.findall(pattern, sample, re.MULTILINE))

    return tuple(habit for habit, (kept, broken) in _HABITS.items() if count(kept) > count(broken))
