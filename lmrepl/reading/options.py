"""How one file is read."""

from dataclasses import dataclass

from lmrepl.errors import OptionError, require_choice


@dataclass(frozen=True)
class ReadOptions:
    """Applied to each file that is read."""

    split: str = "auto"
    encoding: str | None = None
    field: str | None = None
    file_format: str | None = None  # a name in the registry, in place of the format that is recognised
    speaker: str | None = None  # only this person's messages, in any letter case
    no_header: bool = False  # a table's first row is a record
    keep_lines: bool = False  # each line of the source is one sequence, exactly as it stands
    as_is: bool = False  # nothing is cleaned away, as in pretokenized text, where every mark is a token

    @property
    def is_literal(self) -> bool:
        """Whether end marks, section labels and direction marks are part of the text."""
        return self.as_is or (self.file_format or "").lower() == "text"

    def __post_init__(self) -> None:
        require_choice("--split", self.split, ("auto", "lines", "prose", "paragraphs"))
        if isinstance(self.field, tuple | list):
            raise OptionError("Give --field once; only the records that score reads can have several.")
        for flag, what, name in (
            ("--field", "a field", self.field),
            ("--as", "a format", self.file_format),
            ("--speaker", "a speaker", self.speaker),
        ):
            if not isinstance(name, str | None):
                raise OptionError(f"{flag} takes the name of {what}, not {name!r}.")
        if self.encoding is not None:
            try:
                b"text".decode(self.encoding, "replace")
            except (LookupError, TypeError, ValueError):
                raise OptionError(
                    f"--encoding {self.encoding!r} is not a text encoding; "
                    "try one such as utf-8, cp1251, big5 or shift_jis."
                ) from None
