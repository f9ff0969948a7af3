"""Generated text."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SampleWord:
    start: int
    end: int
    log10: float


@dataclass(frozen=True)
class Sample:
    text: str  # the prefix included
    new_tokens: tuple[str, ...]  # with a </s> for each sentence that ended
    log10: float  # of the new tokens, at temperature 1
    seed: int  # gives this sample again
    words: tuple[SampleWord, ...]  # where the new words are in `text`
    copied: tuple[tuple[int, int], ...] | None  # spans copied from the corpus; None if it is not at hand

    @property
    def lines(self) -> list[str]:
        """The text, cut where a line end was written. One in the prefix is only white space."""
        start = self.words[0].start if self.words else len(self.text)
        typed = len(self.text[:start].rstrip())
        first, *rest = self.text[typed:].split("\n")
        return [self.text[:typed] + first, *rest]
