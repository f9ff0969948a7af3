"""What was found, and what was left out, while the files of one corpus were read."""

from collections import Counter
from dataclasses import dataclass, field

_SPEAKERS_IN_A_NOTE = 6


@dataclass
class Summary:
    left_out: Counter[str] = field(default_factory=Counter)  # by a noun whose plural adds "s", or "the ..."
    formats: Counter[str] = field(default_factory=Counter)  # files, by their format's title; not plain text
    speakers: Counter[str] = field(default_factory=Counter)  # passages, before --speaker chose among them
    record_fields: list[str] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)  # why each file with words in it was skipped

    def findings(self, speaker: str | None) -> list[str]:
        notes = [f"taken for {', '.join(self.formats)}"] if self.formats else []
        notes += (f"text from the field {name}" for name in dict.fromkeys(self.record_fields))
        if self.speakers:
            names = self.speaker_names(_SPEAKERS_IN_A_NOTE)
            notes.append(f"speakers {names}" if speaker is None else f"only {speaker}, of {names}")
        return notes

    def omissions(self) -> list[str]:
        return [_counted(what, count) for what, count in self.left_out.items() if count]

    def speaker_names(self, most: int) -> str:
        """Those who say most come first."""
        names = ", ".join(name for name, _ in self.speakers.most_common(most))
        others = len(self.speakers) - most
        return f"{names} and {others:,} more" if others > 0 else names


def _counted(what: str, count: int) -> str:
    """What is named with its article, as "the licence" is, goes uncounted."""
    return what if what.startswith("the ") else f"{count:,} {what}{'s' if count > 1 else ''}"
