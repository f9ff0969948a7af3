"""What a person may ask of a written text, and the sentences that it then has."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lmrepl.errors import LimitError, OptionError

MAX_SENTENCES, _MOST_WANTED = 2000, 20
_STANZA_LINES, _SCENE_LINES = 4, 10
_PARAGRAPH_SENTENCES = 3, 4, 5
# About what a sentence or a line takes.
_USUAL_WORDS = {"prose": 16, "verse": 6, "scene": 5}
_USUAL_CHARACTERS = {"prose": 90, "verse": 45, "scene": 45}


@dataclass(frozen=True)
class WriteOptions:
    """The limits are on the whole text, prefix included. None leaves the choice to the corpus's genre."""

    sentences: int | None = None  # in each paragraph
    lines: int | None = None  # in each stanza
    paragraphs: int | None = None
    min_words: int | None = None
    max_chars: int | None = None
    contains: tuple[str, ...] = ()
    allow_copies: bool = False
    voice: float | None = None  # how strongly a pretrained model takes on the corpus's manner
    recalls: tuple[str, ...] = ()  # as `contains`, even if the prefix has them
    max_tokens: int | None = None  # `sample`'s --max-words, which cuts the text off

    def __post_init__(self) -> None:
        for name in ("sentences", "lines", "paragraphs", "min_words", "max_chars", "max_tokens"):
            value = getattr(self, name)
            if value is not None and not (isinstance(value, int | np.integer) and value >= 1):
                flag = name.replace("tokens", "words").replace("_", "-")
                raise OptionError(f"--{flag} must be a whole number, 1 or more.")
        if self.voice is not None and not 0 <= self.voice <= 1:
            raise OptionError("--voice is a number from 0 (the model's own) to 1 (the book's).")
        if len(self.contains) > _MOST_WANTED:
            raise OptionError(f"--contains can be given at most {_MOST_WANTED} times.")
        if not all(map(str.strip, self.contains)):
            raise OptionError("--contains needs a word.")
        if self.sentences and self.lines:
            raise OptionError("Give --sentences or --lines, not both.")
        sentences = (self.sentences or self.lines or _PARAGRAPH_SENTENCES[-1]) * (self.paragraphs or 1)
        if max(sentences, (self.min_words or 0) / 10) > MAX_SENTENCES:
            raise LimitError(
                f"One text can have {MAX_SENTENCES:,} sentences and a --min-words of {10 * MAX_SENTENCES:,}; "
                "use -n for more."
            )

    def check_room(self, prefix: str, wanted: Sequence[str], spaced: bool) -> None:
        """Refuses a --max-chars that not even words of one letter could meet."""
        sentences = (self.sentences or self.lines or 1) * (self.paragraphs or 1)
        words = max((self.min_words or 0) - len(prefix.split()), sentences, len(wanted))
        least = len(prefix) + max(words, sum(map(len, wanted))) + (words - 1 if spaced else 0)
        if self.max_chars and least > self.max_chars:
            asked = f"{self.limits()} after this prefix" if prefix else self.limits()
            raise OptionError(f"No text can meet {asked}: it takes at least {least:,} characters.")

    def separators(self, genre: str, uniform: float, words_typed: int, characters_typed: int) -> list[str]:
        """What goes before each sentence to write: "" within a line, or one or two line ends.

        The genre is the corpus's, or "scene" where its lines were kept.
        """
        paragraphs = self.paragraphs or 1
        each = self.sentences or self.lines or self._fitting(genre, uniform, words_typed, characters_typed)
        in_lines = self.lines or genre == "scene" or (genre == "verse" and not self.sentences)
        paragraph = ["\n\n", *["\n" if in_lines else ""] * (each - 1)]
        return ["\n" if in_lines else "", *(paragraph * paragraphs)[1:]]

    def _fitting(self, genre: str, uniform: float, words_typed: int, characters_typed: int) -> int:
        """Sentences in a paragraph: the usual number, or what the limits call for."""
        if genre == "list":
            return 1
        paragraphs = self.paragraphs or 1
        count = {"verse": _STANZA_LINES, "scene": _SCENE_LINES}.get(genre) or _PARAGRAPH_SENTENCES[
            int(uniform * 3)
        ]
        if self.max_chars:
            count = min(count, (self.max_chars - characters_typed) // _USUAL_CHARACTERS[genre] // paragraphs)
        if self.min_words:
            count = max(count, math.ceil((self.min_words - words_typed) / _USUAL_WORDS[genre] / paragraphs))
        return max(count, 1)

    def limits(self) -> str:
        """The flags that were given, for a message."""
        names = ("sentences", "lines", "paragraphs", "min_words", "max_chars")
        flags = [f"--{name.replace('_', '-')} {value}" for name in names if (value := getattr(self, name))]
        return " ".join([*flags, *(f"--contains {word}" for word in self.contains)])
