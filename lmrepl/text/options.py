"""How text is read: what a model remembers, and what belongs to one file."""

from dataclasses import dataclass

from lmrepl.errors import OptionError

# Raised whenever the same line would give other tokens.
TOKENIZER_VERSION = 1

UNITS = ("word", "char")
SPLITS = ("lines", "prose", "paragraphs")
# What a text is made of, and so what `write` gives: paragraphs, stanzas, or items that stand alone.
GENRES = ("prose", "verse", "list")


@dataclass(frozen=True)
class TextOptions:
    """Stored in a model, and applied to its queries."""

    unit: str = "word"
    keep_case: bool = False
    pretokenized: bool = False  # keeps case too, whatever keep_case says
    split: str = "lines"  # how the training text was cut; only "prose" cuts a query into sentences

    def __post_init__(self) -> None:
        _require_choice("--unit", self.unit, UNITS)
        _require_choice("--split", self.split, SPLITS)
        for flag, value in (("--keep-case", self.keep_case), ("--pretokenized", self.pretokenized)):
            if not isinstance(value, bool):
                raise OptionError(f"{flag} is true or false, not {value!r}.")

    @property
    def folds_case(self) -> bool:
        return not (self.keep_case or self.pretokenized)

    @property
    def spaced_tokens(self) -> bool:
        """Whether the tokens are simply what stands between spaces."""
        return self.pretokenized and self.unit == "word"


@dataclass(frozen=True)
class ReadOptions:
    """Applied to each file that is read."""

    split: str = "auto"
    encoding: str | None = None
    field: str | None = None

    def __post_init__(self) -> None:
        _require_choice("--split", self.split, ("auto", *SPLITS))
        if not isinstance(self.field, str | None):
            raise OptionError(f"--field takes the name of a field, not {self.field!r}.")
        if self.encoding is not None:
            try:
                b"text".decode(self.encoding, "replace")
            except (LookupError, TypeError, ValueError):
                raise OptionError(
                    f"--encoding {self.encoding!r} is not a text encoding; "
                    "try one such as utf-8, cp1251, big5 or shift_jis."
                ) from None


def _require_choice(flag: str, value: object, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise OptionError(f"{flag} is {', '.join(choices[:-1])} or {choices[-1]}, not {value!r}.")
